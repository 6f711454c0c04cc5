// A covariate's cell that gives only a limit, such as `<5` or `<LOD`, takes the value of that limit.
import type { Warning } from '../../schema/diagnostic.ts';
import type { Analysis } from '../../schema/result.ts';
import { tabulate } from '../numeric/arrays.ts';
import { getRange } from './levels.ts';
import { findColumn, quoteList } from './names.ts';
import type { MissingCells, NumericColumn, Table } from './table.ts';

/** The code of the diagnostic that lists the covariates whose limits a fit replaced. */
const CODE = 'limit-values';

const UPPER_LIMIT = /^[>≥]|\+$|^ulo/i;
const PLAIN_BOUND = /^[<>≤≥]?=? ?(-?\d+(?:\.\d{1,2}|\.\d{4,})?|0\.\d+)\+?$/;
/** `ND` is also "not done". */
const AMBIGUOUS_LIMIT = /^n\.?d\.?$/i;

function getLimit({ text, kind }: MissingCells['spellings'][number], range: number[]): number {
  if (kind !== 'limit' || AMBIGUOUS_LIMIT.test(text)) return NaN;
  return Number(PLAIN_BOUND.exec(text)?.[1] ?? range[Number(UPPER_LIMIT.test(text))]);
}

/**
 * The column with each limit as a number, or the same object if it has none.
 * @param fittedRange The lowest and highest value, which stand for limits that name no number.
 */
function replaceLimits(column: NumericColumn, fittedRange?: number[]): NumericColumn {
  const { missingCells, values } = column;
  if (column.time || !missingCells?.spellings.some(({ kind }) => kind === 'limit')) return column;
  const range = fittedRange ?? getRange(values);
  const limits = [NaN, ...missingCells.spellings.map((spelling) => getLimit(spelling, range))];
  if (!limits.some(Number.isFinite)) return column;
  const codes = missingCells.codes.map((code) => (Number.isFinite(limits[code]) ? 0 : code));
  const hasStrayText = missingCells.spellings.some(
    ({ kind }, index) => kind !== 'missing' && !Number.isFinite(limits[index + 1]),
  );
  return {
    ...column,
    values: tabulate(values.length, (row) =>
      codes[row] === missingCells.codes[row] ? values[row] : limits[missingCells.codes[row]],
    ),
    missingCells: { ...missingCells, codes },
    warnings: column.warnings?.filter(({ code }) => hasStrayText || code !== 'stray-text'),
  };
}

/** Replaces the limits in the `covariates` of a table that is being fitted, and reports it. */
export function learnLimits(
  table: Table,
  covariates: string[],
): { table: Table; warnings: Warning[] } {
  const selected = new Set(covariates.map((name) => findColumn(table, name)));
  const columns = table.columns.map((column) =>
    column.kind === 'numeric' && selected.has(column) ? replaceLimits(column) : column,
  );
  const names = columns.filter((column, j) => column !== table.columns[j]).map(({ name }) => name);
  if (names.length === 0) return { table, warnings: [] };
  const message = `Cells of ${quoteList(names)} that give only a limit were taken as equal to it, or to the nearest measured value if it has no number.`;
  return {
    table: { ...table, columns },
    warnings: [{ code: CODE, severity: 'resolved', columns: names, message }],
  };
}

/** Replaces the limits in new rows, in the covariates where the fit did. */
export function replayLimits(table: Table, { warnings, features }: Analysis): Table {
  const names = warnings.find(({ code }) => code === CODE)?.columns;
  if (!names) return table;
  const columns = table.columns.map((column) => {
    const feature = features.find(
      ({ name }) => names.includes(name) && findColumn(table, name) === column,
    );
    return column.kind === 'numeric' && feature?.kind === 'numeric'
      ? replaceLimits(column, [feature.grid[0], feature.grid.at(-1)!])
      : column;
  });
  return { ...table, columns };
}
