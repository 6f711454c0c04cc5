// The exhaustive search for trees of depth 2 at most whose leaves each get one of several arms.
import type { PolicyRule } from '../../../schema/policy.ts';
import type { CandidateSplit, SearchColumn } from './candidate-splits.ts';
import { computeCumulativeSums, getSidePaths, MIN_GAIN_RATIO, SHAPES } from './search.ts';

type Splits = PolicyRule['splits'];

/** Each treated arm's scores against the control, and the rows' weights. */
export interface ArmScoredRows {
  scores: Float64Array[];
  weights: Float64Array;
}

/** One side of a root split, with its best further split at each cost. */
interface Side {
  /** Σ w Γ for each treated arm, then Σ w. */
  totals: Float64Array;
  values: Float64Array;
  splits: (CandidateSplit | undefined)[];
}

interface Root {
  candidate: CandidateSplit;
  /** Its run of bins, then the rest. */
  sides: Side[];
}

/** A leaf is worth max(0, maxₐ Σ w Γₐ − cost × Σ w): its best arm does not depend on the cost. */
function getLeafValue(totals: Float64Array, cost: number): number {
  return Math.max(0, Math.max(...totals.subarray(0, -1)) - cost * totals.at(-1)!);
}

/** @param part The totals of the rows on one side of `candidate`. */
function considerSplit(
  side: Side,
  candidate: CandidateSplit,
  part: Float64Array,
  costs: Float64Array,
  minWeight: number,
): void {
  const armCount = part.length - 1;
  const weight = part[armCount];
  const restWeight = side.totals[armCount] - weight;
  if (weight < minWeight || restWeight < minWeight) return;
  let sum = -Infinity;
  let restSum = -Infinity;
  for (let arm = 0; arm < armCount; arm++) {
    sum = Math.max(sum, part[arm]);
    restSum = Math.max(restSum, side.totals[arm] - part[arm]);
  }
  for (let k = 0; k < costs.length; k++) {
    const value =
      Math.max(0, sum - costs[k] * weight) + Math.max(0, restSum - costs[k] * restWeight);
    if (value === 0) break;
    if (value <= side.values[k] * MIN_GAIN_RATIO) continue;
    side.values[k] = value;
    side.splits[k] = candidate;
  }
}

function listRoots(
  first: SearchColumn,
  columns: SearchColumn[],
  { scores, weights }: ArmScoredRows,
  costs: Float64Array,
  minWeight: number,
): Root[] {
  const [all, run, rest] = [0, 1, 2].map(() => new Float64Array(scores.length + 1));
  const createSide = (totals: Float64Array): Side => ({
    totals: totals.slice(),
    values: costs.map((cost) => getLeafValue(totals, cost)),
    splits: Array.from(costs, () => undefined),
  });
  type Range = Pick<CandidateSplit, 'from' | 'to'>;
  const wholeRange = { from: 0, to: first.binCount };
  let roots: Root[] | undefined;
  for (const second of columns) {
    const tables = scores.map((own) =>
      computeCumulativeSums(first, second, { scores: own, weights }),
    );
    const stride = 2 * (second.binCount + 1);
    const sumCells = (outer: Range, inner: Range, totals: Float64Array): void => {
      for (let k = 0; k < totals.length; k++) {
        const table = tables[k % tables.length];
        const high = outer.to * stride + Number(k === tables.length);
        const low = outer.from * stride + Number(k === tables.length);
        totals[k] =
          table[high + 2 * inner.to] -
          table[low + 2 * inner.to] -
          (table[high + 2 * inner.from] - table[low + 2 * inner.from]);
      }
    };
    const divideCells = (outer: Range, inner: Range): void => {
      sumCells(outer, inner, run);
      for (let k = 0; k < rest.length; k++) rest[k] = all[k] - run[k];
    };
    roots ??= first.candidates.flatMap((candidate) => {
      sumCells(wholeRange, { from: 0, to: second.binCount }, all);
      divideCells(candidate, { from: 0, to: second.binCount });
      if (Math.min(run.at(-1)!, rest.at(-1)!) < minWeight) return [];
      return { candidate, sides: [createSide(run), createSide(rest)] };
    });
    for (const child of second.candidates) {
      sumCells(wholeRange, child, all);
      for (const { candidate, sides } of roots) {
        divideCells(candidate, child);
        considerSplit(sides[0], child, run, costs, minWeight);
        considerSplit(sides[1], child, rest, costs, minWeight);
      }
    }
  }
  return roots ?? [];
}

/**
 * At each of the ascending `costs`, the splits of the trees with one, two and three of them that maximise the
 * scores of the arms that they give, net of cost (Zhou, Athey and Wager 2023). No leaf weighs less than `minWeight`.
 */
export function searchArmTrees(
  columns: SearchColumn[],
  rows: ArmScoredRows,
  costs: Float64Array,
  minWeight: number,
): Splits[][] {
  const roots = columns.flatMap((first) => listRoots(first, columns, rows, costs, minWeight));
  return Array.from(costs, (cost, k) => {
    const best: ({ value: number; root: Root; shape: boolean[] } | undefined)[] = [];
    for (const root of roots) {
      const [first, second] = root.sides;
      const undivided = root.sides.map(({ totals }) => getLeafValue(totals, cost));
      for (const shape of SHAPES) {
        if ((shape[0] && !first.splits[k]) || (shape[1] && !second.splits[k])) continue;
        const value =
          (shape[0] ? first.values[k] : undivided[0]) +
          (shape[1] ? second.values[k] : undivided[1]);
        const size = Number(shape[0]) + Number(shape[1]);
        if (value > (best[size]?.value ?? 0) * MIN_GAIN_RATIO) best[size] = { value, root, shape };
      }
    }
    return best
      .filter((found) => found !== undefined)
      .map(({ root: { candidate, sides }, shape }) => [
        { path: '', ...candidate.split },
        ...getSidePaths(candidate).flatMap((path, side) =>
          shape[side] ? { path, ...sides[side].splits[k]!.split } : [],
        ),
      ]);
  });
}
