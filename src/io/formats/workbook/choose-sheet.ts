import { hasColumns, quote, quoteList } from '../../../engine/data/names.ts';
import { createBlockingError } from '../../../schema/errors.ts';
import { Form, parseCell } from '../../cells.ts';
import type { DatasetSource } from '../../source.ts';
import type { Cell } from '../format.ts';
import type { Extent } from './extent.ts';
import type { SparseRows } from './worksheet.ts';

const SAMPLE_ROW_COUNT = 50;
/** Beside a table four times as long, a sheet with fewer rows than this is a summary. */
const MIN_TABLE_ROWS = 20;

export interface Sheet {
  name: string;
  rows: SparseRows;
  extent: Extent;
}

function listSampleRows({ rows }: Sheet): Cell[][] {
  return [...rows.values().take(SAMPLE_ROW_COUNT)].map((cells) => Object.values(cells));
}

/** A cover sheet or a code book is mostly words. */
function hasMeasurements(sheet: Sheet): boolean {
  const rows = listSampleRows(sheet);
  const hasNumber = (cells: Cell[]): boolean =>
    cells.some((cell) => parseCell(cell).form >= Form.number);
  return rows.filter(hasNumber).length >= rows.length / 4;
}

/** Keeps the sheets that pass `test`, unless none does. */
function narrowSheets(sheets: Sheet[], test: (sheet: Sheet) => boolean): Sheet[] {
  const passing = sheets.filter(test);
  return passing.length > 0 ? passing : sheets;
}

/** The one sheet that could be the data. If there are several, only the user knows. */
export function chooseSheet(source: DatasetSource, sheets: Sheet[], columns: string[] = []): Sheet {
  let candidates = narrowSheets(sheets, (sheet) =>
    listSampleRows(sheet).some((cells) => hasColumns(cells.map(String), columns)),
  );
  if (columns.length === 0) candidates = narrowSheets(candidates, hasMeasurements);
  const maxRowCount = Math.max(...candidates.map(({ extent }) => extent.rowCount));
  candidates = candidates
    .filter(({ extent }) => extent.rowCount >= Math.min(MIN_TABLE_ROWS, maxRowCount / 4))
    .sort((a, b) => b.extent.cellCount - a.extent.cellCount);
  if (candidates.length === 1) return candidates[0];
  throw createBlockingError({
    code: 'ambiguous-sheet',
    message: `${quote(source.name, Infinity)} has several sheets that could hold the data: ${quoteList(candidates.map(({ name }) => name))}. Choose one.`,
    remedies: candidates.map(({ name }) => ({
      label: `Read the sheet ${quote(name)}`,
      patch: { set: { sheet: name } },
    })),
  });
}
