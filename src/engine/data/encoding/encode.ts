import { InputError } from '../../../schema/errors.ts';
import type { CategoricalFeature, Feature, NumericFeature } from '../../../schema/feature.ts';
import { allocateShared, tabulate } from '../../numeric/arrays.ts';
import {
  createLevelLookup,
  getLevelKey,
  isUnreadable,
  toCategorical,
  parseTruthValue,
} from '../levels.ts';
import { quote, getColumns } from '../names.ts';
import type { Column, Table } from '../table.ts';
import type { Covariates } from './covariates.ts';

/** The column's numbers, in shared memory. In a column of 1 and 0, yes and no stand for those; other words give NaN. */
function toNumbers(column: Column, feature: NumericFeature): Float64Array {
  if (column.kind === 'categorical') {
    const isBinary = feature.grid.every((value) => value === 0 || value === 1);
    const numbers = column.levels.map((label) => {
      const value = Number(getLevelKey(label));
      return Number.isFinite(value) ? value : isBinary ? parseTruthValue(label) : NaN;
    });
    return tabulate(column.codes.length, (row) => numbers[column.codes[row]] ?? NaN);
  }
  const { values } = column;
  if (Boolean(column.time) !== feature.time && values.some((value) => !Number.isNaN(value))) {
    const [held, holds] = feature.time ? ['dates', 'numbers'] : ['numbers', 'dates'];
    throw new InputError(
      'changed-type',
      `Column ${quote(column.name)} held ${held} in the analysis, but holds ${holds} here. Write it as it was written there.`,
    );
  }
  return values.buffer instanceof ArrayBuffer
    ? tabulate(values.length, (row) => values[row])
    : values;
}

function encodeNumbers(
  column: Column,
  feature: NumericFeature,
  isOutOfRange?: Uint8Array,
): Float64Array {
  const values = toNumbers(column, feature);
  if (!isOutOfRange) return values;
  const [lowest, highest] = [feature.grid[0], feature.grid.at(-1)!];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const isInRange = Number.isNaN(value)
      ? feature.hasMissing &&
        (column.kind === 'numeric' ? !isUnreadable(column, row) : column.codes[row] < 0)
      : value >= lowest && value <= highest;
    if (!isInRange) isOutOfRange[row] = 1;
  }
  return values;
}

/** An unseen level joins the pooled level, or else the commonest, and marks its row as out of range. */
function encodeLevels(
  column: Column,
  feature: CategoricalFeature,
  isOutOfRange?: Uint8Array,
): Float64Array {
  const { codes, levels } = toCategorical(column);
  const { pooled, pooledLevel, missingLevel } = feature;
  const own = feature.levels.slice(0, pooledLevel ?? missingLevel);
  const find = createLevelLookup([...own, ...pooled]);
  const levelOfCode = levels.map((label) => Math.min(find(label), own.length));
  const encoded = allocateShared(Float64Array, codes.length);
  for (let row = 0; row < codes.length; row++) {
    const level = codes[row] < 0 ? (missingLevel ?? -1) : levelOfCode[codes[row]];
    encoded[row] = level < 0 ? (pooledLevel ?? 0) : level;
    if (level < 0 && isOutOfRange) isOutOfRange[row] = 1;
  }
  return encoded;
}

export function encodeColumn(
  column: Column,
  feature: Feature,
  isOutOfRange?: Uint8Array,
): Float64Array {
  return feature.kind === 'numeric'
    ? encodeNumbers(column, feature, isOutOfRange)
    : encodeLevels(column, feature, isOutOfRange);
}

/**
 * Replays a fitted encoding on a table, whose columns are matched by name. A row is out of range if it has
 * a level or a missing value that the fit did not see, or a number outside the fitted range.
 */
export function encodeTable(
  table: Table,
  features: Feature[],
): { x: Covariates; isOutOfRange: Uint8Array } {
  const isOutOfRange = new Uint8Array(table.rowCount);
  const names = features.map(({ name }) => name);
  const columns = getColumns(table, names).map((column, j) =>
    encodeColumn(column, features[j], isOutOfRange),
  );
  return { x: { rowCount: table.rowCount, features, columns }, isOutOfRange };
}
