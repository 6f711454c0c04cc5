// Divides the analysed rows by a --by column. No label or cut point belongs to fewer than five rows.
import { InputError } from '../../../schema/errors.ts';
import type { Request } from '../../../schema/request.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { MISSING_LABEL } from '../../data/factor.ts';
import {
  compareLabels,
  countLevels,
  formatLevel,
  listDistinctValues,
  MAX_LEVELS,
  selectColumnRows,
  toCategorical,
} from '../../data/levels.ts';
import { findColumn, getColumns, quote } from '../../data/names.ts';
import type { Column, NumericColumn, Table } from '../../data/table.ts';
import { countBelow } from '../../numeric/arrays.ts';
import { splitSubgroupSpec } from '../../study/conditions.ts';
import { parseColumnValue } from '../../study/row-filter.ts';

/** A number with at most this many values has a subgroup for each. */
const MAX_DISCRETE_VALUES = 5;
const POOLED_LABEL = '(rare levels)';

export interface SubgroupColumn {
  column: Column;
  /** Ascending. Each is the lowest value of a subgroup. */
  cutPoints: number[];
}

export interface SubgroupGrouping {
  labels: string[];
  /** Indices into `labels`. */
  codes: Int32Array;
}

function countCommonLevels(column: Column): number {
  return countLevels(toCategorical(column)).filter(({ n }) => n >= MIN_DISCLOSED_ROWS).length;
}

function resolveSubgroupColumn(table: Table, request: Request, text: string): SubgroupColumn {
  const spec = splitSubgroupSpec(
    text,
    table.columns.map(({ name }) => name),
  );
  const [column] = getColumns(table, [spec.column]);
  const createError = (reason: string) =>
    new InputError('bad-subgroup', `Cannot form subgroups by ${quote(text)}: ${reason}`);
  for (const role of ['treatment', 'outcome', 'time', 'instrument', 'period'] as const) {
    if (findColumn(table, request[role]) === column)
      throw createError(
        `it is the ${role}. Choose a characteristic that was fixed before treatment.`,
      );
  }
  if (column.kind === 'numeric') {
    const values = spec.cutPoints.map((cutPoint) => parseColumnValue(table, column, cutPoint));
    return { column, cutPoints: [...new Set(values)].sort((a, b) => a - b) };
  }
  if (spec.cutPoints.length > 0)
    throw createError('the column holds levels, so it takes no cut points.');
  const levelCount = countCommonLevels(column);
  if (levelCount === 0 || levelCount > MAX_LEVELS)
    throw createError(
      `it has ${levelCount} levels of at least ${MIN_DISCLOSED_ROWS} rows, and needs from 1 to ${MAX_LEVELS}.`,
    );
  return { column, cutPoints: [] };
}

/** Finds and validates the request's `by` columns, before any model is fitted. */
export function resolveSubgroupColumns(table: Table, request: Request): SubgroupColumn[] {
  const columns = (request.by ?? []).map((text) => resolveSubgroupColumn(table, request, text));
  const repeated = columns.find(
    ({ column }, index) => columns.findIndex((other) => other.column === column) < index,
  );
  if (!repeated) return columns;
  throw new InputError(
    'bad-subgroup',
    `The subgroups name ${quote(repeated.column.name)} twice. Give all its cut points in one entry, as in age:50:65.`,
  );
}

/** The number with the fewest digits strictly between `low` and `high`. */
function findRoundNumber(low: number, high: number): number {
  const middle = (low + high) / 2;
  for (let digits = 1; digits < 16; digits++) {
    const rounded = Number(middle.toPrecision(digits));
    if (low < rounded && rounded < high) return rounded;
  }
  return middle;
}

/** Each is the highest value of a subgroup. A rare value gives way to a number that divides the rows alike. */
function findQuartiles({ values, time }: NumericColumn): number[] {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  const hasWholeDays = time && sorted.every(Number.isInteger);
  const quartiles = [0.25, 0.5, 0.75].map((probability) => {
    const quartile = sorted[Math.floor(probability * (sorted.length - 1))];
    // A quartile that ties with the maximum would leave the last subgroup empty.
    const value = quartile === sorted.at(-1) ? sorted[sorted.indexOf(quartile) - 1] : quartile;
    const end = sorted.lastIndexOf(value) + 1;
    if (end - sorted.indexOf(value) >= MIN_DISCLOSED_ROWS) return value;
    const cutPoint = findRoundNumber(value, sorted[end]);
    // Between adjacent days, a time of day would disclose the date no less.
    return hasWholeDays ? Math.floor(cutPoint) : cutPoint;
  });
  return [...new Set(quartiles)].sort((a, b) => a - b);
}

function groupByIntervals(column: NumericColumn, given: number[]): SubgroupGrouping {
  const { values, time } = column;
  const isLeftClosed = given.length > 0;
  const cutPoints = Float64Array.from(isLeftClosed ? given : findQuartiles(column));
  const texts = Array.from(cutPoints, (value) => formatLevel(value, time));
  const labels = [
    `${isLeftClosed ? '<' : '≤'} ${texts[0]}`,
    ...texts
      .slice(1)
      .map((text, index) =>
        isLeftClosed ? `${texts[index]} to < ${text}` : `> ${texts[index]} to ${text}`,
      ),
    `${isLeftClosed ? '≥' : '>'} ${texts.at(-1)}`,
    MISSING_LABEL,
  ];
  const codes = Int32Array.from(values, (value) => {
    if (Number.isNaN(value)) return labels.length - 1;
    const index = countBelow(cutPoints, value);
    return index + Number(isLeftClosed && cutPoints[index] === value);
  });
  return { labels, codes };
}

function groupByLevels(column: Column): SubgroupGrouping {
  const categories = toCategorical(column);
  const levels = countLevels(categories)
    .filter(({ n }) => n >= MIN_DISCLOSED_ROWS)
    .sort(
      (a, b) =>
        (a.storedValue ?? Infinity) - (b.storedValue ?? Infinity) ||
        compareLabels(a.label, b.label),
    );
  const newCodes = new Map(levels.map(({ code }, index) => [code, index]));
  return {
    labels: [
      ...levels.map(
        ({ label }) =>
          (column.kind === 'numeric' && column.valueLabels?.get(Number(label))) || label,
      ),
      POOLED_LABEL,
      MISSING_LABEL,
    ],
    codes: categories.codes.map((code) => newCodes.get(code) ?? levels.length + Number(code < 0)),
  };
}

/** The subgroup of each of `sourceRows`, numbers in rising order. Some labels may have no rows. */
export function groupRows(
  { column, cutPoints }: SubgroupColumn,
  sourceRows: Int32Array,
): SubgroupGrouping {
  const selected = selectColumnRows(column, sourceRows);
  const isContinuous =
    selected.kind === 'numeric' &&
    (cutPoints.length > 0 ||
      listDistinctValues(selected.values, MAX_DISCRETE_VALUES + 1).length > MAX_DISCRETE_VALUES);
  return isContinuous ? groupByIntervals(selected, cutPoints) : groupByLevels(selected);
}
