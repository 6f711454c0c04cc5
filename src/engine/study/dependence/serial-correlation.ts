// Neighbouring rows that resemble each other: a time series, or the consecutive rows of unnamed units.
import type { Covariates } from '../../data/encoding/covariates.ts';
import { quote } from '../../data/names.ts';
import type { NumericColumn } from '../../data/table.ts';
import { gather, indicesWhere, allocateShared } from '../../numeric/arrays.ts';
import { estimateAutocorrelation, type Grouping } from '../../numeric/grouping.ts';
import { mapPair, type Observations, type ResidualPair } from '../residuals.ts';
import { type Dependence, MIN_Z } from './dependence.ts';
import { removeCovariateEffects } from './model-residuals.ts';

/** The lag-1 autocorrelation of the estimate's scores below which the variance changes by a few percent. */
const MIN_SCORE_CORRELATION = 0.02;
const MIN_BLOCK_COUNT = 16;
const MAX_LAG = 500;
/** A block is this many times as long as the scores' autocorrelation lasts. */
const BLOCK_LENGTH_FACTOR = 4;
/** With fewer changes of arm, the file is sorted by arm. */
const MIN_ARM_CHANGES = 6;

/** The autocorrelation of treatment × outcome, which is the product of theirs. */
function getScoreCorrelation({ treatment, outcome }: ResidualPair, lag: number): number {
  return (
    estimateAutocorrelation(treatment, lag).correlation *
    estimateAutocorrelation(outcome, lag).correlation
  );
}

function isAutocorrelated(pair: ResidualPair): boolean {
  const { treatment, outcome } = mapPair(pair, (values) => estimateAutocorrelation(values, 1).z);
  return (
    Math.min(treatment, outcome) > MIN_Z && getScoreCorrelation(pair, 1) > MIN_SCORE_CORRELATION
  );
}

/** Whether the rows are sorted by outcome within each arm, which correlates independent rows. */
function isSortedByOutcome({ arm, outcome }: Observations): boolean {
  let [rises, falls] = [0, 0];
  for (let row = 1; row < arm.length; row++) {
    if (arm[row] !== arm[row - 1]) continue;
    if (outcome[row] > outcome[row - 1]) rises++;
    else if (outcome[row] < outcome[row - 1]) falls++;
  }
  return Math.min(rises, falls) <= 0.1 * (rises + falls);
}

function countArmChanges(arm: Uint8Array): number {
  return arm.filter((level, row) => row > 0 && level !== arm[row - 1]).length;
}

/** Consecutive blocks of at least `length` rows. Each ends at a change of arm if one comes soon enough. */
function createBlocks(order: Int32Array, arm: Uint8Array, length: number): Grouping {
  const codes = allocateShared(Int32Array, order.length);
  let [block, start] = [0, 0];
  order.forEach((row, position) => {
    const size = position - start;
    if (size >= 2 * length || (size >= length && arm[row] !== arm[order[position - 1]]))
      [block, start] = [block + 1, position];
    codes[row] = block;
  });
  return { codes, count: block + 1 };
}

function findBlocks(
  order: Int32Array,
  x: Covariates,
  arm: Uint8Array,
  pair: ResidualPair,
): Grouping | undefined {
  const sortPair = (residuals: ResidualPair): ResidualPair =>
    mapPair(residuals, (values) => gather(values, order));
  const sorted = sortPair(pair);
  if (!isAutocorrelated(sorted)) return undefined;
  const maxLength = order.length / MIN_BLOCK_COUNT;
  let range = 1;
  while (range < MAX_LAG && getScoreCorrelation(sorted, range) > MIN_SCORE_CORRELATION)
    range = Math.ceil(1.2 * range);
  // In a file sorted by arm, a correlation that never fades comes from a second sort key.
  if (countArmChanges(gather(arm, order)) < MIN_ARM_CHANGES && range > maxLength / 2)
    return undefined;
  const blocks = createBlocks(order, arm, Math.min(BLOCK_LENGTH_FACTOR * range, maxLength));
  return isAutocorrelated(sortPair(removeCovariateEffects(pair, x, blocks.codes)))
    ? blocks
    : undefined;
}

/** Examines the rows in the order of each of the `dates`, and then in the order of the file. */
export function findSerialCorrelation(
  dates: NumericColumn[],
  x: Covariates,
  observations: Observations,
  pair: ResidualPair,
): Dependence | undefined {
  if (dates.length === 0 && !isAutocorrelated(pair)) return undefined;
  const fileOrder = indicesWhere(x.rowCount, () => true);
  // Rows with the same date keep the file's order, so a sorted file says nothing unless dates are distinct.
  const isFileSorted = isSortedByOutcome(observations);
  for (const date of [...dates, undefined]) {
    if (isFileSorted && (!date || new Set(date.values).size < x.rowCount / 2)) continue;
    const order = date
      ? fileOrder.toSorted((a, b) => (date.values[a] || 0) - (date.values[b] || 0) || a - b)
      : fileOrder;
    const clusters = findBlocks(order, x, observations.arm, pair);
    if (!clusters) continue;
    return {
      code: 'serial-correlation',
      columns: date ? [date.name] : [],
      clusters,
      finding: `Consecutive rows${date ? `, in the order of ${quote(date.name)},` : ''} are correlated in treatment and outcome.`,
    };
  }
  return undefined;
}
