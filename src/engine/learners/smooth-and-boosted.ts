import { type BinnedMatrix, learnCuts, toBins } from '../data/encoding/bins.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { type DenseMatrix, toDense } from '../data/encoding/dense.ts';
import { Random } from '../numeric/random.ts';
import { type BoostedTrees, fitBoosting, predictBoosting } from './boosting/index.ts';
import { fitLinear, type LinearModel, type LinearOptions, predictLinear } from './linear/index.ts';
import type { Problem } from './problem.ts';

/** Covariates in the two forms that the learners read. */
export interface Encoded {
  dense: DenseMatrix;
  bins: BinnedMatrix;
  cuts: number[][];
}

export interface SmoothAndBoosted {
  smooth: LinearModel;
  boosted: BoostedTrees;
}

/** The two parts of a prediction, which add up on the scale of the loss. */
export type Parts = Record<keyof SmoothAndBoosted, Float64Array>;

export interface SmoothAndBoostedOptions {
  groups?: LinearOptions['groups'];
  /** True by default. */
  flexible?: boolean;
  surfaces?: boolean;
  maxTrees: number;
  seed: number;
}

const BINS = 32;
const VALIDATION_SHARE = 0.2;
/** A tree sees about this many rows at most. */
const ROWS_PER_TREE = 12_000;

export function encodeForLearners(x: Covariates, cuts = learnCuts(x, BINS)): Encoded {
  return { dense: toDense(x), bins: toBins(x, cuts), cuts };
}

function withGroupColumn(x: BinnedMatrix, bins: Uint8Array, binCount: number): BinnedMatrix {
  return { ...x, columns: [...x.columns, { bins, binCount, ordered: false }] };
}

/**
 * A penalised spline model, and boosted trees on what it leaves. The trees stop before the first where
 * they do not help, so the whole is no worse than a linear model where that is the truth. An offset takes the
 * place of the spline model, which is then empty.
 */
export function fitSmoothAndBoosted(
  x: Encoded,
  problem: Problem,
  { groups, flexible = true, surfaces, maxTrees, seed }: SmoothAndBoostedOptions,
): SmoothAndBoosted {
  const { rows, clusters } = problem;
  const smooth = problem.offset
    ? { terms: [], coefficients: [] }
    : fitLinear(x.dense, problem, { flexible, surfaces, groups });
  const offset = new Float64Array(x.bins.rowCount);
  for (let group = 0; group < (groups?.count ?? 1); group++) {
    const members = groups ? rows.filter((row) => groups.of[row] === group) : rows;
    const scores = predictLinear(smooth, x.dense, members, group);
    for (let i = 0; i < members.length; i++) offset[members[i]] = scores[i];
  }
  const random = new Random(seed, 'validation');
  const validates = new Uint8Array(offset.length).map(() => +(random.uniform() < VALIDATION_SHARE));
  const getUnit = (row: number): number => (clusters ? clusters[row] % validates.length : row);
  const validation = rows.filter((row) => validates[getUnit(row)] === 1);
  const training = rows.filter((row) => validates[getUnit(row)] === 0);
  const boosted = fitBoosting(
    groups ? withGroupColumn(x.bins, groups.of, groups.count) : x.bins,
    { ...problem, rows: training, offset: problem.offset ?? offset },
    {
      seed,
      validation,
      maxTrees: validation.length > 0 ? maxTrees : 0,
      learningRate: 0.15,
      rowShare: Math.min(0.6, ROWS_PER_TREE / training.length),
      depth: 5,
      patience: 15,
      columnShare: 0.9,
    },
  );
  return { smooth, boosted };
}

/** Predictions for `rows`, as if they were all in one group. */
export function predictParts(
  { smooth, boosted }: SmoothAndBoosted,
  x: Encoded,
  rows: Int32Array,
  group = 0,
): Parts {
  const bins = withGroupColumn(x.bins, new Uint8Array(x.bins.rowCount).fill(group), group + 1);
  return {
    smooth: predictLinear(smooth, x.dense, rows, group),
    boosted: predictBoosting(boosted, bins, rows),
  };
}
