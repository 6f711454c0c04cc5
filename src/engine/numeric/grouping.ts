import { countBelow, allocateShared } from './arrays.ts';
import { clamp, mean } from './statistics.ts';

/** A partition of the rows. Codes run from 0 to `count` − 1; after a selection of rows some may be unused. */
export interface Grouping {
  codes: Int32Array;
  count: number;
}

/** `groupByValue` without a sort. Undefined unless the values are integers with a range below their count. */
function groupByInteger(values: Float64Array | Int32Array | Uint8Array): Grouping | undefined {
  let [lowest, highest, hasMissing] = [Infinity, -Infinity, false];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) hasMissing = true;
    else if (!Number.isInteger(value)) return undefined;
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  if (lowest > highest || highest - lowest >= values.length) return undefined;
  const codeOfOffset = new Int32Array(highest - lowest + 1);
  for (let row = 0; row < values.length; row++)
    if (!Number.isNaN(values[row])) codeOfOffset[values[row] - lowest] = 1;
  let count = 0;
  for (let offset = 0; offset < codeOfOffset.length; offset++)
    if (codeOfOffset[offset]) codeOfOffset[offset] = count++;
  const codes = allocateShared(Int32Array, values.length);
  for (let row = 0; row < values.length; row++)
    codes[row] = Number.isNaN(values[row]) ? count : codeOfOffset[values[row] - lowest];
  return { codes, count: count + Number(hasMissing) };
}

/** One group for each distinct value, in ascending order. All NaN values share the last group. */
export function groupByValue(values: Float64Array | Int32Array | Uint8Array): Grouping {
  const integerGrouping = groupByInteger(values);
  if (integerGrouping) return integerGrouping;
  const sorted = new Float64Array(values).sort();
  let count = 0;
  for (let i = 0; i < sorted.length && !Number.isNaN(sorted[i]); i++)
    if (i === 0 || sorted[i] !== sorted[count - 1]) sorted[count++] = sorted[i];
  const distinct = sorted.subarray(0, count);
  const codes = allocateShared(Int32Array, values.length);
  for (let row = 0; row < values.length; row++)
    codes[row] = Number.isNaN(values[row]) ? count : countBelow(distinct, values[row]);
  return { codes, count: count + Number(codes.includes(count)) };
}

/** One group for each distinct key, numbered in order of appearance. */
export function groupByKey(rowCount: number, getKey: (row: number) => number): Grouping {
  const codeOfKey = new Map<number, number>();
  const codes = allocateShared(Int32Array, rowCount);
  for (let row = 0; row < rowCount; row++) {
    const key = getKey(row);
    const code = codeOfKey.get(key);
    codes[row] = code ?? codeOfKey.size;
    if (code === undefined) codeOfKey.set(key, codes[row]);
  }
  return { codes, count: codeOfKey.size };
}

/** One group for each cluster that has rows, or for each row if there are no clusters. */
export function groupByCluster(rowCount: number, clusters?: Int32Array): Grouping {
  if (clusters) return groupByKey(rowCount, (row) => clusters[row]);
  const codes = allocateShared(Int32Array, rowCount);
  for (let row = 0; row < rowCount; row++) codes[row] = row;
  return { codes, count: rowCount };
}

/** Rows share a group if they do in `grouping` and have the same entry in `codes`. */
export function intersectGroups(grouping: Grouping, codes: ArrayLike<number>): Grouping {
  return groupByKey(codes.length, (row) => codes[row] * grouping.count + grouping.codes[row]);
}

/** The grouping with each row that `isIsolated` selects in a group of its own. */
export function isolateRows({ codes }: Grouping, isIsolated: (row: number) => boolean): Grouping {
  return groupByKey(codes.length, (row) => (isIsolated(row) ? -1 - row : codes[row]));
}

export function sumByGroup({ codes, count }: Grouping, values: ArrayLike<number>): Float64Array {
  const sums = new Float64Array(count);
  for (let row = 0; row < codes.length; row++) sums[codes[row]] += values[row];
  return sums;
}

/** The length of an array that `codes` can index: the largest code plus 1. */
export function countCodes(codes: ArrayLike<number>): number {
  let maxCode = 0;
  for (let row = 0; row < codes.length; row++) maxCode = Math.max(maxCode, codes[row]);
  return maxCode + 1;
}

/** Each cluster's sum of the values; the values themselves without clusters. */
export function sumByCluster(values: ArrayLike<number>, clusters?: Int32Array): ArrayLike<number> {
  return clusters ? sumByGroup({ codes: clusters, count: countCodes(clusters) }, values) : values;
}

export function countByGroup({ codes, count }: Grouping): Int32Array {
  const sizes = new Int32Array(count);
  for (let row = 0; row < codes.length; row++) sizes[codes[row]]++;
  return sizes;
}

export function centerWithinGroups(values: Float64Array, grouping: Grouping): Float64Array {
  const [sums, sizes] = [sumByGroup(grouping, values), countByGroup(grouping)];
  return values.map((value, row) => value - sums[grouping.codes[row]] / sizes[grouping.codes[row]]);
}

const MIN_GROUPS_PER_SEGMENT = 5;
/** Shorter segments would absorb the differences between groups of a few rows. */
const MIN_ROWS_PER_SEGMENT = 100;
/** Enough for a curve with a few bends, however short the table. */
const MIN_SEGMENTS = 6;
const MAX_SEGMENTS = 30;

/** The residuals of a piecewise linear regression on the codes of a grouping in ascending order. */
export function removeTrend(values: Float64Array, { codes, count }: Grouping): Float64Array {
  const maxCount = clamp(codes.length / MIN_ROWS_PER_SEGMENT, MIN_SEGMENTS, MAX_SEGMENTS);
  const segmentCount = Math.floor(Math.min(count / MIN_GROUPS_PER_SEGMENT, maxCount)) || 1;
  const segments = {
    codes: codes.map((code) => Math.floor((code * segmentCount) / count)),
    count: segmentCount,
  };
  const ranks = centerWithinGroups(new Float64Array(codes), segments);
  const centered = centerWithinGroups(values, segments);
  const [products, squares] = [centered, ranks].map((factor) =>
    sumByGroup(
      segments,
      ranks.map((rank, row) => rank * factor[row]),
    ),
  );
  const slopes = products.map((product, segment) => product / squares[segment] || 0);
  return centered.map((value, row) => value - slopes[segments.codes[row]] * ranks[row]);
}

/** An estimated correlation, and its z statistic against independence. */
export interface Correlation {
  correlation: number;
  z: number;
}

/**
 * The intraclass correlation of centred `residuals`, from the products of all pairs of rows that share a
 * group and not a cluster. Each group is weighted by the inverse of its size. The variance is that of a
 * degenerate U-statistic, so it needs no assumption about the residuals' distribution.
 */
export function estimateIntraclassCorrelation(
  residuals: Float64Array,
  grouping: Grouping,
  clusters?: Int32Array,
): Correlation {
  const units = clusters && intersectGroups(grouping, clusters);
  const unitSums = units ? sumByGroup(units, residuals) : residuals;
  const unitSizes = units && countByGroup(units);
  const groupOfUnit = units ? new Int32Array(units.count) : grouping.codes;
  units?.codes.forEach((unit, row) => (groupOfUnit[unit] = grouping.codes[row]));
  const [sums, squares, fourths, sizes, squaredSizes] = Array.from(
    { length: 5 },
    () => new Float64Array(grouping.count),
  );
  for (let unit = 0; unit < unitSums.length; unit++) {
    const group = groupOfUnit[unit];
    const square = unitSums[unit] * unitSums[unit];
    const size = unitSizes ? unitSizes[unit] : 1;
    sums[group] += unitSums[unit];
    squares[group] += square;
    fourths[group] += square * square;
    sizes[group] += size;
    squaredSizes[group] += size * size;
  }
  let [products, productVariance, pairCount] = [0, 0, 0];
  sizes.forEach((size, group) => {
    if (size * size === squaredSizes[group]) return;
    products += (sums[group] ** 2 - squares[group]) / size;
    productVariance += (2 * (squares[group] ** 2 - fourths[group])) / size ** 2;
    pairCount += size - squaredSizes[group] / size;
  });
  return {
    correlation: products / pairCount / mean(residuals.map((value) => value * value)) || 0,
    z: products / Math.sqrt(productVariance) || 0,
  };
}

/** The autocorrelation of centred `residuals` at `lag`, with a heteroscedasticity-robust z statistic. */
export function estimateAutocorrelation(residuals: Float64Array, lag: number): Correlation {
  let [products, squaredProducts, squares] = [0, 0, 0];
  for (let i = 0; i < residuals.length; i++) {
    const product = i < lag ? 0 : residuals[i] * residuals[i - lag];
    products += product;
    squaredProducts += product * product;
    squares += residuals[i] * residuals[i];
  }
  return { correlation: products / squares || 0, z: products / Math.sqrt(squaredProducts) || 0 };
}
