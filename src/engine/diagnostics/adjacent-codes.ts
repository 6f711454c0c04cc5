// Codes that continue a scale without a gap: 8 and 9 after 1 to 7. Only the outcome tells them from its points.
import { getValuesOrCodes, type Column, type NumericColumn } from '../data/table.ts';
import { isMissing } from '../data/levels.ts';
import { mean, variance } from '../numeric/statistics.ts';

const LAST_POINT = 7;
const CODES = [8, 9];
const MIN_GROUP_ROWS = 10;
const MIN_Z = 4;
/** The part of the scale's whole trend by which the outcome must fall back at the codes. */
const MIN_REVERSAL_SHARE = 0.25;

/** The mean of `values`, with the variance of that mean. */
function summarize(values: number[]): { center: number; noise: number } {
  const array = Float64Array.from(values);
  return { center: mean(array), noise: variance(array) / (values.length - 1) };
}

/** The z statistic of the second mean against the first, and their difference. */
function compareMeans(first: number[], second: number[]): { difference: number; z: number } {
  const [from, to] = [first, second].map(summarize);
  const difference = to.center - from.center;
  return { difference, z: difference / Math.sqrt(from.noise + to.noise) };
}

/**
 * The codes among 8 and 9, if the outcome has a trend from the scale's start up to 7, and then falls back
 * at once to a level that both share, as the mean of rows from all over the scale would.
 */
export function findAdjacentCodes(
  { values }: NumericColumn,
  outcome: Column,
  sampleRows: Int32Array,
): number[] {
  if (outcome.kind === 'categorical' && outcome.levels.length > 2) return [];
  const outcomes = getValuesOrCodes(outcome);
  const byPoint = Array.from({ length: 10 }, (): number[] => []);
  for (const row of sampleRows) {
    if (Number.isNaN(values[row]) || isMissing(outcome, row)) continue;
    if (!byPoint[values[row]]) return [];
    byPoint[values[row]].push(outcomes[row]);
  }
  const [low, middle, high, coded] = [[0, 1, 2], [3, 4, 5], [6, LAST_POINT], CODES].map((points) =>
    points.flatMap((point) => byPoint[point]),
  );
  const groups = [low, middle, byPoint[LAST_POINT], coded];
  if (groups.some(({ length }) => length < MIN_GROUP_ROWS)) return [];
  const trend = compareMeans(low, high);
  const direction = Math.sign(trend.difference);
  const reversal = compareMeans(coded, byPoint[LAST_POINT]);
  const codes = CODES.filter((code) => byPoint[code].length > 0);
  // A smooth inverted U flattens before its peak, and goes on falling from 8 to 9.
  const isRising = direction * compareMeans(middle, high).z > MIN_Z;
  const keepsFalling = direction * compareMeans(byPoint[9], byPoint[8]).z > MIN_Z / 2;
  const isReversed =
    direction * reversal.z > MIN_Z && reversal.difference / trend.difference > MIN_REVERSAL_SHARE;
  return Math.abs(trend.z) > MIN_Z && isRising && isReversed && !keepsFalling ? codes : [];
}
