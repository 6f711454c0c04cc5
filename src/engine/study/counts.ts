// Frequency weights. Repeating each row is exact for every model, test and interval downstream.
import { InputError } from '../../schema/errors.ts';
import { formatCount } from '../../schema/format.ts';
import type { Request } from '../../schema/request.ts';
import { mapRowArrays } from '../data/levels.ts';
import { getColumns, quote } from '../data/names.ts';
import type { Table } from '../data/table.ts';
import { gather } from '../numeric/arrays.ts';

const MAX_UNITS = 10_000_000;
const MAX_CELLS = 100_000_000;

function readCounts(table: Table, name: string): Float64Array {
  const [column] = getColumns(table, [name]);
  const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;
  const isNumeric = column.kind === 'numeric' && !column.time;
  const row = isNumeric ? column.values.findIndex((value) => !isCount(value)) : 0;
  if (isNumeric && row < 0) return column.values;
  throw new InputError(
    'bad-count',
    `The counts ${quote(column.name)} must be whole numbers from 0 up, and the value in data row ${row + 1} is not. Correct it, or give the column the role of weights if it holds sampling weights.`,
  );
}

/** The table with each row repeated by its count, and the request without the counts in any other role. */
export function expandCounts(table: Table, request: Request): { table: Table; request: Request } {
  if (request.counts === undefined) return { table, request };
  const counts = readCounts(table, request.counts);
  const rowCount = counts.reduce((sum, count) => sum + count, 0);
  const maxRowCount = Math.floor(Math.min(MAX_UNITS, MAX_CELLS / table.columns.length));
  if (rowCount > maxRowCount) {
    throw new InputError(
      'too-large',
      `The counts ${quote(request.counts)} add up to ${formatCount(rowCount)} units, and the limit for this table is ${formatCount(maxRowCount)}. Analyse a random sample of the units.`,
    );
  }
  const rows = new Int32Array(rowCount);
  let end = 0;
  counts.forEach((count, row) => rows.fill(row, end, (end += count)));
  const columns = table.columns.map((column) =>
    mapRowArrays(column, (array) => gather(array, rows)),
  );
  // A remedy can add --counts to a command, but cannot remove its --weights.
  const weights = request.weights === request.counts ? undefined : request.weights;
  return {
    table: { ...table, rowCount, columns, fileRows: rows },
    request: { ...request, weights },
  };
}
