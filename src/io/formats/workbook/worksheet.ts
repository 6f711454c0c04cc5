// The cells of one worksheet (ECMA-376, part 1, section 18.3).
import { Form, parseCell } from '../../cells.ts';
import { assertFormat, type Cell, type TypedCell } from '../format.ts';
import type { Archive, Attributes, XmlHandlers } from './archive.ts';
import { type CellStyle, UNIX_EPOCH_SERIAL } from './styles.ts';

const MAX_SHEET_ROWS = 2 ** 20;
const MAX_SHEET_COLUMNS = 2 ** 14;

export interface WorkbookContext {
  archive: Archive;
  sharedStrings: string[];
  styles: CellStyle[];
  serialOffset: number;
  /** The writer asks for every formula to be computed on opening. */
  needsRecalculation: boolean;
}

/** The rows that hold a value, by their index. Each is sparse. */
export type SparseRows = Map<number, Cell[]>;

interface Position {
  row: number;
  column: number;
}

const UNCOMPUTED_FORMULA: TypedCell = {
  value: NaN,
  fault: {
    code: 'uncomputed-formula',
    message: 'is a formula that was never computed. Open the workbook in Excel and save it.',
  },
  toString: () => '',
};

function parseReference(reference: string): Position {
  let column = 0;
  let index = 0;
  for (; reference.charCodeAt(index) >= 65; index++)
    column = 26 * column + (reference.charCodeAt(index) & 31);
  return { row: Number(reference.slice(index)) - 1, column: column - 1 };
}

/** Collects the text of `<v>` and `<t>` elements, without phonetic guides. */
function createTextCollector(): Required<XmlHandlers> & { takeText(): string } {
  let text = '';
  let isInText = false;
  let isInGuide = false;
  return {
    onOpen(name) {
      if (name === 'rPh') isInGuide = true;
      isInText = (name === 'v' || name === 't') && !isInGuide;
    },
    onClose(name) {
      if (name === 'rPh') isInGuide = false;
      isInText = false;
    },
    onText(chunk) {
      if (isInText) text += chunk;
    },
    takeText() {
      const escaped = text;
      text = '';
      if (!escaped.includes('_x')) return escaped;
      return escaped.replace(/_x([\dA-F]{4})_/g, (_, code: string) =>
        String.fromCharCode(parseInt(code, 16)),
      );
    },
  };
}

export async function readSharedStrings(archive: Archive, path: string): Promise<string[]> {
  const collector = createTextCollector();
  const strings: string[] = [];
  await archive.parse(path, {
    ...collector,
    onClose(name) {
      collector.onClose(name);
      if (name === 'si') strings.push(collector.takeText());
    },
  });
  return strings;
}

function toCell(text: string, { t: type = 'n', s }: Attributes, context: WorkbookContext): Cell {
  if (text === '') return '';
  if (type === 'b') return text === '1' || text === 'true' ? 'TRUE' : 'FALSE';
  if (type === 's') {
    const shared = context.sharedStrings[Number(text)] as string | undefined;
    assertFormat(shared !== undefined, 'a cell refers to an absent string');
    return shared;
  }
  const style = context.styles[Number(s ?? 0)] as CellStyle | undefined;
  if (type === 'd') {
    const { form, value } = parseCell(text);
    const cell = form === Form.date && style?.(value + UNIX_EPOCH_SERIAL - context.serialOffset);
    return typeof cell === 'object' && cell.isTime ? cell : text;
  }
  const stored = type === 'n' ? Number(text) : NaN;
  return Number.isFinite(stored) ? (style?.(stored) ?? stored) : text;
}

/** Copies the value of each merged range down its first column. A title merged across stays one cell. */
function fillMergedCells(rows: SparseRows, ranges: string[]): void {
  let budget = 64 * MAX_SHEET_ROWS;
  for (const range of ranges) {
    const [first, last = first] = range.split(':').map(parseReference);
    const value = rows.get(first.row)?.[first.column];
    if (value === undefined) continue;
    budget -= Math.max(0, last.row - first.row) || 0;
    assertFormat(budget >= 0, 'its merged cells overlap');
    for (let row = first.row + 1; row <= last.row; row++) {
      const cells = rows.get(row);
      if (cells) cells[first.column] = value;
    }
  }
}

export async function readWorksheet(path: string, context: WorkbookContext): Promise<SparseRows> {
  const rows: SparseRows = new Map();
  const mergedRanges: string[] = [];
  const collector = createTextCollector();
  // Some writers store 0 as the result of every formula.
  let zeroFormulas: Position[] | undefined = context.needsRecalculation ? [] : undefined;
  let [row, column] = [-1, -1];
  let attributes: Attributes = {};
  let hasFormula = false;

  const storeCell = (): void => {
    const text = collector.takeText();
    const isUncomputed = hasFormula && text === '' && !/str/i.test(attributes.t ?? '');
    const cell = isUncomputed ? UNCOMPUTED_FORMULA : toCell(text, attributes, context);
    if (hasFormula && text === '0') zeroFormulas?.push({ row, column });
    else if (hasFormula) zeroFormulas = undefined;
    if (cell === '') return;
    const isInSheet = row >= 0 && row < MAX_SHEET_ROWS && column >= 0 && column < MAX_SHEET_COLUMNS;
    assertFormat(isInSheet && Number.isInteger(row), 'a cell lies outside the sheet');
    if (!rows.has(row)) rows.set(row, []);
    rows.get(row)![column] = cell;
  };
  await context.archive.parse(path, {
    onText: (text) => collector.onText(text),
    onOpen(name, getAttributes, decode) {
      collector.onOpen(name, getAttributes, decode);
      if (name === 'c') {
        attributes = getAttributes();
        hasFormula = false;
        if (attributes.r === undefined) column++;
        else ({ row, column } = parseReference(attributes.r));
      } else if (name === 'row') {
        row = Number(getAttributes().r ?? row + 2) - 1;
        column = -1;
      } else if (name === 'f') hasFormula = true;
      else if (name === 'mergeCell') mergedRanges.push(getAttributes().ref ?? '');
    },
    onClose(name) {
      collector.onClose(name);
      if (name === 'c') storeCell();
    },
  });
  for (const position of zeroFormulas ?? []) {
    const cells = rows.get(position.row);
    if (cells) cells[position.column] = UNCOMPUTED_FORMULA;
  }
  fillMergedCells(rows, mergedRanges);
  return rows;
}
