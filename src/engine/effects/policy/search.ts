import type { PolicyRule } from '../../../schema/policy.ts';
import { countBelow } from '../../numeric/arrays.ts';
import type { CandidateSplit, ScoredRows, SearchColumn } from './candidate-splits.ts';

/** A later tree must win by this share, so that rounding never breaks a tie. */
export const MIN_GAIN_RATIO = 1 + 1e-9;

/** Σ w Γ and Σ w over some rows. */
export interface WeightedSum {
  sum: number;
  weight: number;
}

/** A tree of depth 2 at most. At threshold t it treats the leaves whose mean score exceeds t. */
export interface Stratification {
  splits: PolicyRule['splits'];
  leaves: (WeightedSum & { path: string })[];
}

/** The best split of one side of a root split at each threshold, and what it gains. */
class BestSplits {
  readonly gains: Float64Array;
  readonly sums: Float64Array;
  readonly weights: Float64Array;
  readonly candidates: (CandidateSplit | undefined)[];
  private readonly thresholds: Float64Array;
  private readonly minWeight: number;
  readonly whole: WeightedSum;

  constructor(thresholds: Float64Array, minWeight: number, whole: WeightedSum) {
    this.thresholds = thresholds;
    this.minWeight = minWeight;
    this.whole = whole;
    this.gains = new Float64Array(thresholds.length);
    this.sums = new Float64Array(thresholds.length);
    this.weights = new Float64Array(thresholds.length);
    this.candidates = Array.from(thresholds, () => undefined);
  }

  /**
   * A split only pays at thresholds between its two sides' means. There it gains what the side that
   * goes against the whole is worth: min |Σ w (Γ − t)| over the two sides.
   */
  considerSplit(candidate: CandidateSplit, sum: number, weight: number): void {
    const { thresholds, gains } = this;
    const restSum = this.whole.sum - sum;
    const restWeight = this.whole.weight - weight;
    if (weight < this.minWeight || restWeight < this.minWeight) return;
    const lowest = Math.min(sum / weight, restSum / restWeight);
    const highest = Math.max(sum / weight, restSum / restWeight);
    for (let k = countBelow(thresholds, lowest); k < thresholds.length; k++) {
      const t = thresholds[k];
      if (t >= highest) break;
      const gain = Math.min(Math.abs(sum - t * weight), Math.abs(restSum - t * restWeight));
      if (gain <= gains[k] * MIN_GAIN_RATIO) continue;
      gains[k] = gain;
      this.sums[k] = sum;
      this.weights[k] = weight;
      this.candidates[k] = candidate;
    }
  }

  /** This side as a subtree at `path`: split as is best at threshold `k`, or whole. */
  createSubtree(path: string, k: number, divided: boolean): Stratification {
    const candidate = divided ? this.candidates[k] : undefined;
    if (!candidate) return { splits: [], leaves: [{ path, ...this.whole }] };
    const [sum, weight] = [this.sums[k], this.weights[k]];
    const [run, rest] = getSidePaths(candidate);
    return {
      splits: [{ path, ...candidate.split }],
      leaves: [
        { path: path + run, sum, weight },
        { path: path + rest, sum: this.whole.sum - sum, weight: this.whole.weight - weight },
      ],
    };
  }
}

export function getSidePaths({ runIsLeft }: CandidateSplit): [string, string] {
  return runIsLeft ? ['L', 'R'] : ['R', 'L'];
}

/** Entry 2 (a × width + b) is Σ w Γ over the rows with first bin < a and second bin < b; the next is Σ w. */
export function computeCumulativeSums(
  first: SearchColumn,
  second: SearchColumn,
  rows: ScoredRows,
): Float64Array {
  const { scores, weights } = rows;
  const stride = 2 * (second.binCount + 1);
  const table = new Float64Array((first.binCount + 1) * stride);
  for (let i = 0; i < scores.length; i++) {
    const cell = (first.bins[i] + 1) * stride + 2 * (second.bins[i] + 1);
    table[cell] += weights[i] * scores[i];
    table[cell + 1] += weights[i];
  }
  for (let start = stride; start < table.length; start += stride) {
    for (let cell = start + 2; cell < start + stride; cell++) table[cell] += table[cell - 2];
    for (let cell = start; cell < start + stride; cell++) table[cell] += table[cell - stride];
  }
  return table;
}

interface Root {
  candidate: CandidateSplit;
  /** Its run of bins, then the rest. */
  sides: BestSplits[];
}

/** Every allowed split on one column as the root, each with its sides' best splits. */
function listRoots(
  first: SearchColumn,
  columns: SearchColumn[],
  rows: ScoredRows,
  createSide: (whole: WeightedSum) => BestSplits | undefined,
): Root[] {
  let roots: Root[] | undefined;
  for (const second of columns) {
    const table = computeCumulativeSums(first, second, rows);
    const stride = 2 * (second.binCount + 1);
    const sumCells = (a: number, b: number, from: number, to: number, part: number) =>
      table[b * stride + 2 * to + part] -
      table[a * stride + 2 * to + part] -
      (table[b * stride + 2 * from + part] - table[a * stride + 2 * from + part]);
    const sumBins = (a: number, b: number): WeightedSum => ({
      sum: sumCells(a, b, 0, second.binCount, 0),
      weight: sumCells(a, b, 0, second.binCount, 1),
    });
    roots ??= first.candidates.flatMap((candidate) => {
      const [all, run] = [sumBins(0, first.binCount), sumBins(candidate.from, candidate.to)];
      const inside = createSide(run);
      const outside = createSide({ sum: all.sum - run.sum, weight: all.weight - run.weight });
      return inside && outside ? [{ candidate, sides: [inside, outside] }] : [];
    });
    for (const child of second.candidates) {
      const allSum = sumCells(0, first.binCount, child.from, child.to, 0);
      const allWeight = sumCells(0, first.binCount, child.from, child.to, 1);
      for (const { candidate, sides } of roots) {
        const sum = sumCells(candidate.from, candidate.to, child.from, child.to, 0);
        const weight = sumCells(candidate.from, candidate.to, child.from, child.to, 1);
        sides[0].considerSplit(child, sum, weight);
        sides[1].considerSplit(child, allSum - sum, allWeight - weight);
      }
    }
  }
  return roots ?? [];
}

/** Which sides of the root are split again. */
export const SHAPES = [
  [false, false],
  [true, false],
  [false, true],
  [true, true],
];

/**
 * At each ascending threshold t, the trees with one, two and three splits that maximise
 * Σ w (Γ − t) over the rows that they treat (Athey and Wager 2021), by exhaustive search. A size
 * that gains nothing is left out. No leaf weighs less than `minWeight`.
 */
export function searchTrees(
  columns: SearchColumn[],
  rows: ScoredRows,
  thresholds: Float64Array,
  minWeight: number,
): Stratification[][] {
  const createSide = (whole: WeightedSum) =>
    whole.weight < minWeight ? undefined : new BestSplits(thresholds, minWeight, whole);
  const roots = columns.flatMap((first) => listRoots(first, columns, rows, createSide));

  return Array.from(thresholds, (t, k) => {
    const best: ({ gain: number; root: Root; shape: boolean[] } | undefined)[] = [];
    for (const root of roots) {
      const [a, b] = root.sides.map(({ whole }) => whole.sum - t * whole.weight);
      const own = a * b < 0 ? Math.min(Math.abs(a), Math.abs(b)) : 0;
      const [first, second] = root.sides.map(({ gains }) => gains[k]);
      for (const shape of SHAPES) {
        if ((shape[0] && first === 0) || (shape[1] && second === 0)) continue;
        const gain = own + (shape[0] ? first : 0) + (shape[1] ? second : 0);
        const size = Number(shape[0]) + Number(shape[1]);
        if (gain > (best[size]?.gain ?? 0) * MIN_GAIN_RATIO) best[size] = { gain, root, shape };
      }
    }
    return best
      .filter((found) => found !== undefined)
      .map(({ root: { candidate, sides }, shape }) => {
        const parts = getSidePaths(candidate).map((path, side) =>
          sides[side].createSubtree(path, k, shape[side]),
        );
        return {
          splits: [{ path: '', ...candidate.split }, ...parts.flatMap(({ splits }) => splits)],
          leaves: parts.flatMap(({ leaves }) => leaves),
        };
      });
  });
}
