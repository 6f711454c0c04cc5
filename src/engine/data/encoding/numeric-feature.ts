import type { NumericFeature } from '../../../schema/feature.ts';
import { countBelow } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { clamp, mean, quantile, variance } from '../../numeric/statistics.ts';
import { anonymizeSorted, MIN_DISCLOSED_ROWS } from './anonymize.ts';
import type { Covariates } from './covariates.ts';

const GRID_SIZE = 33;
/** The share of values at each end that may be outliers. */
const TAIL_SHARE = 0.02;
/** Quantiles of a longer column come from this many of its values, which place them to within 1%. */
const QUANTILE_SAMPLE = 16_384;

/** Sorts in place. Small counts and codes, which most columns hold, are tallied in place of being compared. */
export function sortValues(values: Float64Array): Float64Array {
  const tallies = new Int32Array(256);
  for (let i = 0; i < values.length; i++) {
    if ((values[i] & 255) !== values[i]) return values.sort();
    tallies[values[i]]++;
  }
  let start = 0;
  tallies.forEach((tally, value) => values.fill(value, start, (start += tally)));
  return values;
}

/** The recorded values in ascending order. A long column gives a fixed sample and its two extremes. */
export function getSortedSample(values: Float64Array): Float64Array {
  const recorded = new Float64Array(values.length);
  let count = 0;
  let lowest = Infinity;
  let highest = -Infinity;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (Number.isNaN(value)) continue;
    recorded[count++] = value;
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  if (count <= QUANTILE_SAMPLE) return sortValues(recorded.subarray(0, count));
  const sample = new Random(0)
    .shuffle(recorded.subarray(0, count), QUANTILE_SAMPLE)
    .slice(0, QUANTILE_SAMPLE);
  sample.set([lowest, highest]);
  return sortValues(sample);
}

/** Every distinct value if there are at most `size`, otherwise the distinct ones among `size` quantiles. */
export function createQuantileGrid(ascending: Float64Array, size: number): number[] {
  const distinct: number[] = [];
  for (let i = 0; i < ascending.length && distinct.length <= size; i++) {
    if (i === 0 || ascending[i] !== ascending[i - 1]) distinct.push(ascending[i]);
  }
  if (distinct.length <= size) return distinct;
  return [...new Set(Array.from({ length: size }, (_, k) => quantile(ascending, k / (size - 1))))];
}

/** The sorted values without outliers: those in the outer 2% that lie past a gap wider than all before it. */
export function removeOutliers(sorted: Float64Array): Float64Array {
  let first = Math.min(Math.ceil(TAIL_SHARE * sorted.length), (sorted.length - 1) >> 2);
  let last = sorted.length - 1 - first;
  const isNear = (gap: number): boolean => {
    const span = sorted[last] - sorted[first];
    return span === 0 || gap <= 1.5 * span;
  };
  while (first > 0 && isNear(sorted[first] - sorted[first - 1])) first--;
  while (last < sorted.length - 1 && isNear(sorted[last + 1] - sorted[last])) last++;
  return sorted.subarray(first, last + 1);
}

/**
 * A sorted sample as a result may hold it, rank for rank. Outliers too few to hide among each other
 * first join the nearest inlier. Empty if the sample has fewer than five values.
 */
function toDisclosable(sorted: Float64Array): Float64Array {
  if (sorted.length < MIN_DISCLOSED_ROWS) return new Float64Array(0);
  const inliers = removeOutliers(sorted);
  const first = countBelow(sorted, inliers[0]);
  const end = first + inliers.length;
  const clamped = sorted.slice();
  if (first < MIN_DISCLOSED_ROWS) clamped.fill(sorted[first], 0, first);
  if (sorted.length - end < MIN_DISCLOSED_ROWS) clamped.fill(sorted[end - 1], end);
  return anonymizeSorted(clamped, sorted);
}

/** The source of every knot and cut that is saved. */
export function getAnonymizedSample(values: Float64Array): Float64Array {
  return toDisclosable(getSortedSample(values));
}

/** The covariates with each rare number replaced by its surrogate, for a model that saves input values. */
export function anonymizeCovariates(x: Covariates): Covariates {
  const columns = x.columns.map((column, j) => {
    if (x.features[j].kind === 'categorical') return column;
    const sorted = getSortedSample(column);
    const surrogates = toDisclosable(sorted);
    return column.map((value) =>
      Number.isNaN(value) ? value : (surrogates[countBelow(sorted, value)] ?? NaN),
    );
  });
  return { ...x, columns };
}

export function learnNumericFeature(
  name: string,
  values: Float64Array,
  time = false,
): NumericFeature {
  const sample = getSortedSample(values);
  const sorted =
    sample.length >= MIN_DISCLOSED_ROWS ? sample : new Float64Array(MIN_DISCLOSED_ROWS);
  const inliers = removeOutliers(sorted);
  // Two central spans beyond the tails' edges, values stop counting toward the scale, even without a gap.
  const [low, high] = [quantile(sorted, TAIL_SHARE), quantile(sorted, 1 - TAIL_SHARE)];
  const margin = 2 * (high - low) || Infinity;
  const [lowerLimit, upperLimit] = [
    Math.max(low - margin, inliers[0]),
    Math.min(high + margin, inliers.at(-1)!),
  ];
  const fenced = sorted
    .slice()
    .fill(lowerLimit, 0, countBelow(sorted, lowerLimit))
    .fill(upperLimit, countBelow(sorted, upperLimit));
  const disclosed = toDisclosable(sorted);
  const fences = inliers.length < sorted.length ? removeOutliers(disclosed) : undefined;
  return {
    kind: 'numeric',
    name,
    time,
    ...(time && { hasTimeOfDay: values.some((days) => Math.abs(days % 1) > 0) }),
    hasMissing: values.includes(NaN),
    grid: createQuantileGrid(disclosed, GRID_SIZE),
    median: quantile(disclosed, 0.5),
    center: mean(fenced),
    scale: sorted[0] === sorted.at(-1) ? 1 : Math.sqrt(variance(fenced)),
    ...(fences && { fences: [fences[0], fences.at(-1)!] }),
  };
}

/** An outlier is moved to the nearest usual value, so that no model extrapolates to it. */
export function clampToFences({ fences }: NumericFeature, value: number): number {
  return fences ? clamp(value, fences[0], fences[1]) : value;
}
