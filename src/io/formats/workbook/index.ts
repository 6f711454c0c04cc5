import { normalizeText, pluralize, quote, quoteList } from '../../../engine/data/names.ts';
import { openGrid } from '../../grid/index.ts';
import { checkColumnCount } from '../../limits.ts';
import { createFileError, type DatasetSource } from '../../source.ts';
import type { ByteSource, FileFormat, OpenOptions, TableReader } from '../format.ts';
import { Archive } from './archive.ts';
import { chooseSheet, type Sheet } from './choose-sheet.ts';
import { listRowBatches, measureExtent } from './extent.ts';
import { readStyles, SERIAL_OF_1904 } from './styles.ts';
import { readSharedStrings, readWorksheet, type WorkbookContext } from './worksheet.ts';

interface SheetEntry {
  name: string;
  path: string;
  isVisible: boolean;
}

function parseBoolean(attribute?: string): boolean {
  return attribute === '1' || attribute === 'true';
}

/** The workbook's shared parts, and its worksheets. A chart sheet is not one. */
async function readWorkbook(archive: Archive): Promise<[WorkbookContext, SheetEntry[]]> {
  const roots = [...(await archive.readRelationships('')).values()];
  const path = roots.find(({ type }) => type === 'officeDocument')?.path ?? 'xl/workbook.xml';
  const relationships = await archive.readRelationships(path);
  const findPart = (type: string): string | undefined => {
    const part = [...relationships.values()].find((item) => item.type === type)?.path;
    return [part, `xl/${type}.xml`].find((name) => name !== undefined && archive.has(name));
  };
  const entries = new Map<string, SheetEntry>();
  let serialOffset = 0;
  let needsRecalculation = false;
  await archive.parse(path, {
    onOpen(name, getAttributes, decode) {
      const attributes = getAttributes();
      if (name === 'workbookPr' && parseBoolean(attributes.date1904)) serialOffset = SERIAL_OF_1904;
      if (name === 'calcPr') needsRecalculation = parseBoolean(attributes.fullCalcOnLoad);
      if (name !== 'sheet') return;
      const idName = Object.keys(attributes).find((key) => key.endsWith(':id'));
      const part = relationships.get(attributes[idName ?? 'id']);
      if (part?.type !== 'worksheet') return;
      const isVisible = (attributes.state ?? 'visible') === 'visible';
      entries.set(part.path, { name: decode(attributes.name ?? ''), path: part.path, isVisible });
    },
  });
  const [stringsPath, stylesPath] = [findPart('sharedStrings'), findPart('styles')];
  const sharedStrings = stringsPath ? await readSharedStrings(archive, stringsPath) : [];
  const styles = stylesPath ? await readStyles(archive, stylesPath, serialOffset) : [];
  const context = { archive, sharedStrings, styles, serialOffset, needsRecalculation };
  return [context, [...entries.values()]];
}

/** The sheet that `source` names, which may be hidden, or else the visible ones. */
function selectEntries(source: DatasetSource, entries: SheetEntry[]): SheetEntry[] {
  const { sheet } = source;
  if (sheet === undefined) return entries.filter(({ isVisible }) => isVisible);
  const toKey = (name: string): string => normalizeText(name).toLowerCase();
  const entry =
    entries.find(({ name }) => name === sheet) ??
    entries.find(({ name }) => toKey(name) === toKey(sheet));
  if (entry) return [entry];
  const predicate = `has no sheet ${quote(sheet)}. Its sheets are ${quoteList(entries.map(({ name }) => name))}.`;
  throw createFileError(source, 'unknown-sheet', predicate);
}

async function openWorkbook(file: ByteSource, options: OpenOptions): Promise<TableReader> {
  const { source } = file;
  const [context, entries] = await readWorkbook(await Archive.open(file));
  const sheets: Sheet[] = [];
  for (const { name, path } of selectEntries(source, entries)) {
    const rows = await readWorksheet(path, context);
    if (rows.size > 0) sheets.push({ name, rows, extent: measureExtent(rows) });
  }
  if (sheets.length === 0 && source.sheet !== undefined) {
    const predicate = `has nothing in the sheet ${quote(source.sheet)}. Choose another sheet.`;
    throw createFileError(source, 'empty-file', predicate);
  }
  if (sheets.length === 0) return openGrid(source, { batches: [], expectedRowCount: 0 }, options);
  const { name, rows, extent } = chooseSheet(source, sheets, options.requiredColumns);
  checkColumnCount(source, extent.width);
  const grid = { batches: listRowBatches(rows, extent), expectedRowCount: extent.rowCount };
  const reader = await openGrid(source, grid, options);
  if (entries.length > 1)
    reader.sheets = { names: entries.map((entry) => entry.name), current: name };
  if (sheets.length > 1) {
    reader.warnings.push({
      code: 'several-sheets',
      message: `${quote(source.name)} has ${sheets.length} sheets, of which ${quote(name)} was read. To read another, name it in the sheet option.`,
    });
  }
  if (extent.strayCount > 0) {
    reader.warnings.push({
      code: 'stray-cells',
      message: `In ${quote(source.name)}, the reader passed over ${pluralize(extent.strayCount, 'cell')} far from the table.`,
    });
  }
  return reader;
}

export const workbookFormat: FileFormat = {
  name: 'Excel',
  extensions: ['xlsx', 'xlsm'],
  hasSheets: true,
  open: openWorkbook,
};
