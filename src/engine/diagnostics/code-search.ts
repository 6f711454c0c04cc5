// Finds the numbers of a column that stand for "no answer": 9 beside a scale of 1 to 5, 77, −999.
import { gather } from '../numeric/arrays.ts';

const MAX_DIGITS = 9;
/** The largest null probability at which a gap before the codes is significant. */
const MAX_GAP_PROBABILITY = 5e-4;
/** A code this many spans from the other values needs no further evidence. */
const MIN_FAR_SPANS = 4;
const MAX_ADJACENT_SPANS = 0.2;
const MAX_CODE_SHARE = 0.4;
/** A scale whose last point has this many rows, and the next none, ends there. */
const MIN_END_COUNT = 20;
const MAX_SCALE_POINTS = 20;
/** A code amid the other values needs this many rows, and this multiple of each neighbour's. */
const SPIKE = {
  codes: [99, 999, 9999, -9, -99, -999, -9999],
  minCount: 15,
  minRatio: 4,
  radius: 5,
};

function listCodes(): number[] {
  const codes = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99];
  for (let digitCount = 2; digitCount <= MAX_DIGITS; digitCount++) {
    const nines = 10 ** digitCount - 1;
    codes.push(...[0, 1, 2, 3, 4].map((offset) => nines - offset));
    codes.push(...[5, 6, 7, 8].map((digit) => (digit * nines) / 9));
  }
  return [7, 8, 9, ...codes, ...[1, 2, 3, 4, 5, 6, 7, 8, 9, ...codes].map((code) => -code)];
}

const CODES = new Set(listCodes());

type Histogram = Map<number, number>;

function increment(histogram: Histogram, value: number): void {
  histogram.set(value, (histogram.get(value) ?? 0) + 1);
}

/** The range of the values that are not in `CODES`, and the exact counts of the codes outside it. */
function scanExtremes(values: Float64Array): { range: number[]; outerCounts: Histogram } {
  let [lowest, highest] = [Infinity, -Infinity];
  const counts: Histogram = new Map();
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!(value < lowest || value > highest)) continue;
    if (CODES.has(value)) increment(counts, value);
    else [lowest, highest] = [Math.min(lowest, value), Math.max(highest, value)];
  }
  const outerCounts = new Map([...counts].filter(([code]) => code < lowest || code > highest));
  return { range: lowest <= highest ? [lowest, highest] : [], outerCounts };
}

interface Distribution {
  /** Distinct values, ordered towards the end that is being examined. */
  values: number[];
  counts: Histogram;
  rowCount: number;
}

/** Whether the values from index `start` on are separated from the others as codes are, and no tail is. */
function isSeparated({ values, counts, rowCount }: Distribution, start: number): boolean {
  if (start < 2) return false;
  const [first, edge, code] = [values[0], values[start - 1], values[start]];
  const [span, distance] = [Math.abs(edge - first), Math.abs(code - edge)];
  const isSingleDigit = Math.abs(code) < 10;
  // −9 at the upper end is only a large value, and −2 below −1, 1 and 2 is a point of the scale.
  if (code * (code - edge) < 0 || code === -first) return false;
  const isFar = distance > MIN_FAR_SPANS * span;
  if (isFar && !isSingleDigit) return true;

  const peers = values.slice(start).filter((value) => Math.abs(value - code) < 5);
  const peerRowCount = peers.reduce((sum, value) => sum + counts.get(value)!, 0);
  const isScale = Number.isInteger(span) && start === span + 1;
  const isDense = isScale || start > MAX_SCALE_POINTS || (!isSingleDigit && 2 * start > span);
  if (!(isDense || isFar) || peerRowCount > MAX_CODE_SHARE * rowCount) return false;
  if (code < 0 && isSingleDigit && !isFar) {
    if (edge < 0) return false;
    // A negative number in a quantity that is otherwise never negative.
    const edgeCount = Math.max(counts.get(edge)!, counts.get(values[start - 2])!);
    const isLargeQuantity = start > MAX_SCALE_POINTS && values[start >> 1] > -50 * code;
    if (peerRowCount >= 3 && (isLargeQuantity || peerRowCount > 3 * edgeCount + 10)) return true;
  }
  // Days per week often skip 6.
  if (code === 7 && start === values.length - 1 && edge > 4) return false;

  const stepCount = Math.min(3, start - 1);
  const step = Math.abs(edge - values[start - 1 - stepCount]) / stepCount;
  const emptyCount = distance / step - 1;
  if (emptyCount < 0.999) return false;
  if (isScale && counts.get(edge)! >= MIN_END_COUNT && (emptyCount > 1 || peerRowCount > 2))
    return true;
  // The repeated rows of one unit, such as a person of 77, fill a value just past the edge as they fill the edge.
  if (!isScale && distance < MAX_ADJACENT_SPANS * span && peerRowCount <= 2 * counts.get(edge)!)
    return false;
  // In a tail whose density does not rise, a row past the edge is no likelier on a code than in the gap.
  const probability = (peers.length / (peers.length + emptyCount)) ** peerRowCount;
  return probability < MAX_GAP_PROBABILITY && (peerRowCount > 1 || distance > span);
}

/** The longest run of separated codes at the end of the distribution. */
function findTrailingCodes(distribution: Distribution): number[] {
  const { values } = distribution;
  let start = values.findLastIndex((value) => !CODES.has(value)) + 1;
  while (start < values.length && !isSeparated(distribution, start)) start++;
  return values.slice(start);
}

function findSpikes(sample: Float64Array, [lowest, highest]: number[]): number[] {
  return SPIKE.codes.filter((code) => {
    if (!(lowest < code - SPIKE.radius && code + SPIKE.radius < highest)) return false;
    const neighbours: Histogram = new Map([[code, 0]]);
    for (const value of sample)
      if (Math.abs(value - code) <= SPIKE.radius) increment(neighbours, value);
    const count = neighbours.get(code)!;
    neighbours.delete(code);
    return (
      count >= SPIKE.minCount &&
      count > SPIKE.minRatio * Math.max(0, ...neighbours.values()) &&
      // Among a few price points or doses, every value is a spike.
      new Set(sample).size > MAX_SCALE_POINTS
    );
  });
}

/**
 * The values that look like codes, ascending.
 * @param sampleRows A sample of the rows, on which the shape of the distribution is examined.
 * @param searchesSpikes Also look for a code amid the other values.
 */
export function findMissingCodes(
  values: Float64Array,
  sampleRows: Int32Array,
  searchesSpikes: boolean,
): number[] {
  const { range, outerCounts } = scanExtremes(values);
  const sample = gather(values, sampleRows);
  const spikes = searchesSpikes ? findSpikes(sample, range) : [];
  if (outerCounts.size === 0) return spikes.sort((a, b) => a - b);
  const counts: Histogram = new Map(range.map((value) => [value, 0]));
  for (const value of sample) if (!Number.isNaN(value)) increment(counts, value);
  const samplingRatio = values.length / sample.length;
  for (const [value, count] of counts) counts.set(value, Math.max(1, count * samplingRatio));
  for (const [code, count] of outerCounts) counts.set(code, count);
  const distribution = { counts, rowCount: values.length };
  const ascending = [...counts.keys()].sort((a, b) => a - b);
  // Codes at one end would stretch the span by which those at the other are judged.
  const lowCodes = findTrailingCodes({
    ...distribution,
    values: ascending.filter((value) => value < 10 || !outerCounts.has(value)).reverse(),
  });
  const highCodes = findTrailingCodes({
    ...distribution,
    values: ascending.slice(lowCodes.length),
  });
  return [...lowCodes, ...spikes, ...highCodes].sort((a, b) => a - b);
}
