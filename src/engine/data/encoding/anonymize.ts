// A saved model's knots and cuts follow the data, yet must not disclose any row's value.
import { mean } from '../../numeric/statistics.ts';

/** A result holds no value, and no mean of values, that belongs to fewer rows than this. */
export const MIN_DISCLOSED_ROWS = 5;
/** Irrational, so that a surrogate on evenly spaced data never equals a recorded value. */
const RANK_OFFSET = 1 / Math.PI;

/** The means of consecutive blocks of five values; the last block takes the remainder. */
function computeBlockMeans(sorted: Float64Array): Float64Array {
  const count = Math.floor(sorted.length / MIN_DISCLOSED_ROWS);
  return new Float64Array(count).map((_, block) => {
    const start = block * MIN_DISCLOSED_ROWS;
    const end = block === count - 1 ? sorted.length : start + MIN_DISCLOSED_ROWS;
    let sum = 0;
    for (let rank = start; rank < end; rank++) sum += sorted[rank];
    return sum / (end - start);
  });
}

/** The first point past `extreme` in whole steps from `origin`, which discloses only their number. */
function stepPast(extreme: number, origin: number, step: number): number {
  return step === 0 ? origin : origin + step * (Math.floor((extreme - origin) / step) + 1);
}

/**
 * Replaces each rare value of a sorted sample with a surrogate that is interpolated between block
 * means (microaggregation; Defays and Nanopoulos 1993). The result is sorted, spans the sample, keeps
 * every value of five or more rows, and keeps integers integral.
 * @param sorted At least five values.
 * @param recorded The same before any outlier was clamped, which must not make a value common.
 */
export function anonymizeSorted(sorted: Float64Array, recorded = sorted): Float64Array {
  const lastRank = sorted.length - 1;
  const [minimum, maximum] = [sorted[0], sorted[lastRank]];
  const isIntegral = sorted.every(Number.isInteger);
  // An indicator's two codes describe the column, not a row.
  if (minimum === maximum || (isIntegral && maximum - minimum === 1)) return sorted;

  const means = computeBlockMeans(sorted);
  const lastBlock = means.length - 1;
  const deviation = mean(
    sorted.subarray(0, 2 * MIN_DISCLOSED_ROWS).map((value) => Math.abs(value - means[0])),
  );
  const getStep = (outer: number, inner: number): number =>
    (lastBlock === 0 ? deviation : Math.abs(means[outer] - means[inner])) / 2;
  const below = stepPast(minimum, means[0], -getStep(0, 1));
  const lowest = minimum >= 0 ? Math.max(below, 0) : below;
  const highest = stepPast(maximum, means[lastBlock], getStep(lastBlock, lastBlock - 1));

  const center = (MIN_DISCLOSED_ROWS - 1) / 2;
  const lastCenter = lastBlock * MIN_DISCLOSED_ROWS + center;
  const interpolate = (rank: number): number => {
    if (rank < center) return lowest + ((means[0] - lowest) * rank) / center;
    if (rank >= lastCenter)
      return highest - ((highest - means[lastBlock]) * (lastRank - rank)) / (lastRank - lastCenter);
    const position = (rank - center) / MIN_DISCLOSED_ROWS;
    const block = Math.floor(position);
    return means[block] + (position - block) * (means[block + 1] - means[block]);
  };

  const result = sorted.slice();
  let floor = -Infinity;
  let rareStart = 0;
  for (let start = 0, end = 0; start <= lastRank; start = end) {
    while (end <= lastRank && sorted[end] === sorted[start]) end++;
    let recordedCount = 0;
    for (let rank = start; rank < end; rank++)
      recordedCount += Number(recorded[rank] === sorted[rank]);
    if (recordedCount >= MIN_DISCLOSED_ROWS) {
      floor = sorted[start];
      for (let rank = rareStart; rank < start; rank++) result[rank] = Math.min(result[rank], floor);
      rareStart = end;
      continue;
    }
    const [isFirst, isLast] = [start === 0, end > lastRank];
    const surrogate = isFirst
      ? lowest
      : isLast
        ? highest
        : interpolate((start + end - 1) / 2 + RANK_OFFSET);
    const round = isFirst ? Math.floor : isLast ? Math.ceil : Math.round;
    result.fill(Math.max(isIntegral ? round(surrogate) : surrogate, floor), start, end);
  }
  return result;
}
