// The part of a worksheet that holds its table, without stray cells far below or beside it.
import type { Cell } from '../format.ts';
import type { SparseRows } from './worksheet.ts';

const BATCH_ROW_COUNT = 1024;
const MAX_STRAY_CELLS = 3;
/** A stray cell lies beyond this many empty rows, or empty columns. */
const MIN_ROW_GAP = 500;
const MIN_COLUMN_GAP = 20;

export interface Extent {
  height: number;
  width: number;
  /** Those that hold a value. */
  rowCount: number;
  cellCount: number;
  strayCount: number;
}

/** The end of the used indices, before any wide gap that only a few cells follow. */
function findEnd(counts: Map<number, number>, minGap: number): [end: number, strayCount: number] {
  const indices = [...counts.keys()].sort((a, b) => b - a);
  let result: [number, number] = [(indices.at(0) ?? -1) + 1, 0];
  let cellCount = 0;
  for (let k = 0; k + 1 < indices.length; k++) {
    cellCount += counts.get(indices[k])!;
    if (cellCount > MAX_STRAY_CELLS) break;
    if (indices[k] - indices[k + 1] > minGap) result = [indices[k + 1] + 1, cellCount];
  }
  return result;
}

export function measureExtent(rows: SparseRows): Extent {
  const rowCounts = new Map<number, number>();
  const columnCounts = new Map<number, number>();
  let cellCount = 0;
  for (const [row, cells] of rows) {
    const columns = Object.keys(cells).map(Number);
    for (const column of columns) columnCounts.set(column, (columnCounts.get(column) ?? 0) + 1);
    rowCounts.set(row, columns.length);
    cellCount += columns.length;
  }
  const [height, strayBelow] = findEnd(rowCounts, MIN_ROW_GAP);
  const [width, strayBeside] = findEnd(columnCounts, MIN_COLUMN_GAP);
  const strayCount = Math.max(strayBelow, strayBeside);
  return { height, width, rowCount: rows.size, cellCount, strayCount };
}

/** Every row within the extent. One that holds no value has no cells. */
export function* listRowBatches(rows: SparseRows, { height, width }: Extent): Generator<Cell[][]> {
  const fillRow = (cells?: Cell[]): Cell[] =>
    cells ? Array.from({ length: width }, (_, column) => cells[column] ?? '') : [];
  for (let start = 0; start < height; start += BATCH_ROW_COUNT) {
    const length = Math.min(BATCH_ROW_COUNT, height - start);
    yield Array.from({ length }, (_, offset) => fillRow(rows.get(start + offset)));
  }
}
