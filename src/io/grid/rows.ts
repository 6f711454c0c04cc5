import { pluralize, quote } from '../../engine/data/names.ts';
import type { Warning } from '../../schema/diagnostic.ts';
import { isBlank } from '../cells.ts';
import type { Cell } from '../formats/format.ts';
import { createFileError, type DatasetSource } from '../source.ts';
import type { Header } from './header.ts';

const MAX_TOTAL_ROWS = 3;
const TOTAL = /^\s*((grand )?totals?|sum|summe|gesamt|mean|average|median):?\s*$/i;
/** Ends a table that was pasted from Markdown. */
const CODE_FENCE = '```';
const PROSE = /^\s*[#*]\s*\p{L}|\p{L}: |(\p{L}\S*\s+){3}/u;

export interface RowBatch {
  /** Each has a cell for every column. */
  rows: Cell[][];
  rowNumbers: number[];
}

export interface RowContext {
  source: DatasetSource;
  header: Header;
  separator?: string;
  keepsAllRecords: boolean;
  warnings: Warning[];
}

const ANOMALY_MESSAGES = {
  'label-rows': (rows: string, first: number) =>
    `passed over ${rows} of units or descriptions, from row ${first}.`,
  'note-rows': (rows: string, first: number) =>
    `passed over ${rows} with a single cell, first row ${first}.`,
  'totals-row': (rows: string, first: number) =>
    `passed over ${rows} of totals, from row ${first}.`,
  'repeated-header': (rows: string, first: number) =>
    `passed over ${rows} repeating the header, first row ${first}.`,
  'short-rows': (rows: string, first: number) =>
    `found ${rows} with fewer cells than the header, first row ${first}, and took the last cells as missing. If an earlier cell was left out, add its separator.`,
};
type ParseAnomaly = keyof typeof ANOMALY_MESSAGES;
type RecordAnomaly = (anomaly: ParseAnomaly, rowNumber: number) => void;

/** A line of text among the rows, which a spreadsheet pads with empty cells. */
function isNote(row: Cell[], width: number): boolean {
  if (row.length === 1 && width > 2) return true;
  if (width < 2 || !isBlank(row[1])) return false;
  return (
    row.every((cell, j) => j === 0 || isBlank(cell)) && PROSE.test(String(row[0]).slice(0, 200))
  );
}

function isTotal([first]: Cell[]): boolean {
  return typeof first === 'string' && TOTAL.test(first);
}

/** A test for each row in turn, which also pads or cuts a row of data to the header's width. */
function createRowFilter(
  { source, header, separator, keepsAllRecords }: RowContext,
  recordAnomaly: RecordAnomaly,
): (row: Cell[], rowNumber: number) => boolean {
  const width = header.cells.length;
  let writtenWidth = width;
  let labelRowCount = keepsAllRecords ? 0 : header.labelRowCount;
  const findAnomaly = (row: Cell[]): ParseAnomaly | undefined => {
    if (labelRowCount-- > 0) return 'label-rows';
    if (keepsAllRecords ? row.length === 1 && row[0] === CODE_FENCE : isNote(row, width))
      return 'note-rows';
    return header.cells.every((cell, j) => row[j] === cell) ? 'repeated-header' : undefined;
  };
  return (row, rowNumber) => {
    if (rowNumber === header.index + 1) writtenWidth = Math.max(width, row.length);
    if (rowNumber <= header.index + 1) return false;
    const isEmpty = row.every(isBlank);
    // An empty line is a record only in a table of one column. A line of separators always is.
    if (isEmpty && !(keepsAllRecords && (width === 1 || row.length > 1))) return false;
    const anomaly = findAnomaly(row);
    if (anomaly) recordAnomaly(anomaly, rowNumber);
    if (anomaly || row.length === width) return !anomaly;
    const hasSurplus = row.length > writtenWidth && !row.slice(width).every(isBlank);
    if (hasSurplus || (row.length < width && separator === ' ')) {
      const remedy = hasSurplus
        ? `Put double quotes around a cell that holds the separator ${quote(separator ?? '')}, or remove the surplus.`
        : 'Write NA for a missing value, since spaces cannot mark an empty cell.';
      const predicate = `has ${pluralize(row.length, 'cell')} in row ${rowNumber}, but its header names ${pluralize(width, 'column')}. ${remedy}`;
      throw createFileError(source, 'ragged-row', predicate);
    }
    if (row.length < width && !isEmpty) recordAnomaly('short-rows', rowNumber);
    while (row.length < width) row.push('');
    row.length = width;
    return true;
  };
}

/** Removes the totals from the last batch. A word that also stands higher up, or twice, is a level. */
function removeTotals(batch: RowBatch, totalCount: number, recordAnomaly: RecordAnomaly): void {
  const labels = new Set(
    batch.rows.slice(-totalCount).flatMap((row) => (isTotal(row) ? row[0] : [])),
  );
  if (labels.size !== totalCount) return;
  batch.rows.splice(-totalCount);
  for (const rowNumber of batch.rowNumbers.splice(-totalCount))
    recordAnomaly('totals-row', rowNumber);
}

/** The rows of data: without the title, units, empty rows, notes, repeats of the header and totals. */
export async function* filterDataRows(
  batches: AsyncIterable<Cell[][]>,
  context: RowContext,
): AsyncGenerator<RowBatch> {
  const anomalies = new Map<ParseAnomaly, { first: number; count: number }>();
  const recordAnomaly: RecordAnomaly = (anomaly, rowNumber) => {
    const { first = rowNumber, count = 0 } = anomalies.get(anomaly) ?? {};
    anomalies.set(anomaly, { first, count: count + 1 });
  };
  const isDataRow = createRowFilter(context, recordAnomaly);
  // A batch is held back until the next is seen, since only the very last rows can be the totals.
  let pending: RowBatch = { rows: [], rowNumbers: [] };
  let rowNumber = 0;
  let rowCount = 0;
  let totalCount = 0;
  for await (const rows of batches) {
    const batch: RowBatch = { rows: [], rowNumbers: [] };
    for (const row of rows) {
      if (!isDataRow(row, ++rowNumber)) continue;
      if (totalCount <= MAX_TOTAL_ROWS && isTotal(row)) totalCount++;
      batch.rows.push(row);
      batch.rowNumbers.push(rowNumber);
    }
    if (batch.rows.length === 0) continue;
    rowCount += batch.rows.length;
    if (pending.rows.length > 0) yield pending;
    pending = batch;
  }
  const mayHaveTotals = totalCount > 0 && totalCount <= MAX_TOTAL_ROWS && rowCount > totalCount + 1;
  if (mayHaveTotals && !context.keepsAllRecords) removeTotals(pending, totalCount, recordAnomaly);
  for (const [code, { first, count }] of anomalies) {
    const finding = ANOMALY_MESSAGES[code](pluralize(count, 'row'), first);
    const message = `In ${quote(context.source.name)}, the reader ${finding}`;
    context.warnings.push({ code, message });
  }
  if (pending.rows.length > 0) yield pending;
}
