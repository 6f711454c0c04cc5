// Functions of the dose from which its curve is built.
import { countBelow } from '../../numeric/arrays.ts';
import { quantile, variance } from '../../numeric/statistics.ts';

export type DoseFunction = (dose: number) => number;

/** A value with this share of the rows, at the low end, gets a level of its own: having none may differ from having little. */
const MIN_MASS_SHARE = 0.1;
/** Doses are skewed if the 90th percentile is this many times as far from the median as the 10th. */
const MIN_SKEW_RATIO = 1.8;
/** The outer knots of a spline, as in Harrell (2015). */
const OUTER_KNOT_PROBABILITY = 0.04;

/**
 * The non-linear terms of a restricted cubic spline, with up to `knotCount` knots at quantiles of `sorted`.
 * They are linear beyond the outer knots.
 */
export function createSplineTerms(sorted: ArrayLike<number>, knotCount: number): DoseFunction[] {
  const getProbability = (k: number): number =>
    OUTER_KNOT_PROBABILITY + (k * (1 - 2 * OUTER_KNOT_PROBABILITY)) / (knotCount - 1);
  const knots = [
    ...new Set(Array.from({ length: knotCount }, (_, k) => quantile(sorted, getProbability(k)))),
  ];
  const [penultimate, last] = knots.slice(-2);
  const cube = (value: number, knot: number): number =>
    value > knot ? ((value - knot) / (last - knots[0])) ** 3 : 0;
  return knots
    .slice(0, -2)
    .map(
      (knot) => (value) =>
        cube(value, knot) -
        (cube(value, penultimate) * (last - knot) - cube(value, last) * (penultimate - knot)) /
          (last - penultimate),
    );
}

/** For right-skewed doses, the shifted logarithm that makes the 10th and 90th percentiles symmetric about the median. */
function createLogTransform(sorted: Float64Array, lowest: number): DoseFunction | undefined {
  const [low, median, high] = [0.1, 0.5, 0.9].map((probability) => quantile(sorted, probability));
  if (!(median > low && high - median > MIN_SKEW_RATIO * (median - low))) return undefined;
  const origin = (low * high - median * median) / (low + high - 2 * median);
  const shift = Math.max(lowest - origin, (median - lowest) / 10);
  return (dose) => Math.log1p(Math.max(dose - lowest, 0) / shift);
}

export class DoseBasis {
  readonly line: DoseFunction;
  /** Present for skewed doses, whose splines are then in its scale. */
  readonly logarithm?: DoseFunction;
  /** The indicator of more than the lowest dose, if many rows have exactly that one. */
  readonly aboveMass?: DoseFunction;
  private readonly transformed: Float64Array;
  /** The most functions that the distinct doses can tell apart, besides a constant. */
  private readonly maxSize: number;

  constructor(sorted: Float64Array) {
    const [lowest, median] = [sorted[0], quantile(sorted, 0.5)];
    const spread = Math.sqrt(variance(sorted));
    this.line = (dose) => (dose - median) / spread;
    this.maxSize = sorted.reduce(
      (count, dose, i) => count + Number(i > 0 && dose > sorted[i - 1]),
      0,
    );
    const aboveLowest = sorted.subarray(
      countBelow(
        sorted,
        sorted.find((dose) => dose > lowest)!,
      ),
    );
    const hasMass = aboveLowest.length <= (1 - MIN_MASS_SHARE) * sorted.length;
    if (hasMass) this.aboveMass = (dose) => Number(dose > lowest);
    const spanned = hasMass ? aboveLowest : sorted;
    this.logarithm = createLogTransform(spanned, lowest);
    this.transformed = spanned.map(this.logarithm ?? this.line);
  }

  /** The line, the other simple shapes, and then spline terms until there are `smoothCount` smooth functions. */
  listFunctions(smoothCount: number): DoseFunction[] {
    const { line, logarithm, aboveMass } = this;
    const simple = logarithm && smoothCount > 1 ? [line, logarithm] : [line];
    const splineCount = smoothCount - simple.length;
    const splines = (
      splineCount > 0 ? createSplineTerms(this.transformed, splineCount + 2) : []
    ).map(
      (term): DoseFunction =>
        (dose) =>
          term((logarithm ?? line)(dose)),
    );
    return [...simple, ...(aboveMass ? [aboveMass] : []), ...splines].slice(0, this.maxSize);
  }
}
