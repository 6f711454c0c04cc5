// Held-out predictions that hardly depend on the seed.
import type { Context, Task } from '../context.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import type { DenseMatrix } from '../data/encoding/dense.ts';
import { getMaxColumnCount, type LinearOptions } from '../learners/linear/index.ts';
import { predictLeaveOneOut } from '../learners/linear/leave-one-out.ts';
import { LOSSES } from '../learners/loss.ts';
import type { Problem } from '../learners/problem.ts';
import type { Parts } from '../learners/smooth-and-boosted.ts';
import { indicesWhere, tabulate } from '../numeric/arrays.ts';
import { deriveSeed } from '../numeric/random.ts';
import { clamp, logit } from '../numeric/statistics.ts';
import { type FoldModel, getEncoded, predictHeldOut } from './held-out.ts';
import { sumByCluster } from '../numeric/grouping.ts';

/** The folds of each split of the rows, and how many splits may be averaged. */
export interface Splits {
  getFolds(split: number): Uint8Array;
  maxCount: number;
}

/** A model whose training rows do not depend on the fold. */
export type NuisanceModel = Omit<FoldModel, 'isTrainingRow'> & {
  isTrainingRow: (row: number) => boolean;
};

/** From this many rows on, one split is stable enough, and its folds run in parallel. */
const MAX_REPEATED_ROWS = 20_000;
/** The variance between seeds that one model may add to an estimate, relative to its sampling variance. */
const MAX_SPLIT_VARIANCE = 0.003;
const MAX_SPLITS = 16;
/** Keeps the log odds of a group without events finite. */
const MIN_MEAN = 1e-9;
/** Rows × columns × splits. */
const MAX_REPEATED_CELLS = 4e6;

export const leaveOneOutTask: Task<
  { x: DenseMatrix; problem: Problem; options: LinearOptions },
  Float64Array[]
> = {
  name: 'inference/leave-one-out',
  run: ({ x, problem, options }) => predictLeaveOneOut(x, problem, options),
};

export function getMaxSplitCount({ rowCount, features }: Covariates): number {
  if (rowCount >= MAX_REPEATED_ROWS) return 1;
  return clamp(Math.floor(MAX_REPEATED_CELLS / (rowCount * features.length)), 2, MAX_SPLITS);
}

function averageSplits(splits: Parts[][]): Parts[] {
  return splits[0].map((first, group) => {
    const average = (part: keyof Parts): Float64Array =>
      first[part].map(
        (_, row) => splits.reduce((sum, split) => sum + split[group][part][row], 0) / splits.length,
      );
    return { smooth: average('smooth'), boosted: average('boosted') };
  });
}

/**
 * The variance of one split's predictions around the mean of all splits, relative to that of the residuals.
 * That is about the share that the split adds to the variance of a doubly robust mean. With one split, the
 * whole of the trees' part counts as noise. The trees count with the weight that held-out rows give them.
 */
function estimateSplitVariance(
  splits: Parts[][],
  { problem, options }: NuisanceModel,
  rows: Int32Array,
): number {
  const { inverseLink, getVariance } = LOSSES[problem.loss];
  const getOwnPart = (parts: Parts[], part: keyof Parts, row: number): number =>
    parts[options.groups?.of[row] ?? 0][part][row];
  const average = averageSplits(splits);
  const [residuals, slopes, deviations] = [0, 1, 2].map(
    () => new Float64Array(problem.target.length),
  );
  let [gradient, curvature] = [0, 0];
  for (const row of rows) {
    const boosted = getOwnPart(average, 'boosted', row);
    const fitted = inverseLink(getOwnPart(average, 'smooth', row) + boosted);
    const weight = problem.weights?.[row] ?? 1;
    residuals[row] = weight * (problem.target[row] - fitted);
    slopes[row] = weight * getVariance(fitted);
    gradient += boosted * residuals[row];
    curvature += boosted * boosted * slopes[row];
  }
  const boostingWeight = curvature > 0 ? clamp(1 + gradient / curvature, 0, 1) : 0;
  const sumSquares = (values: Float64Array): number =>
    Float64Array.from(sumByCluster(values, problem.clusters)).reduce((sum, v) => sum + v * v, 0);
  const getScore = (parts: Parts[], row: number): number =>
    getOwnPart(parts, 'smooth', row) + boostingWeight * getOwnPart(parts, 'boosted', row);
  const total = splits.reduce((sum, split) => {
    for (const row of rows) {
      const center = splits.length > 1 ? getScore(average, row) : getOwnPart(split, 'smooth', row);
      deviations[row] = slopes[row] * (getScore(split, row) - center);
    }
    return sum + sumSquares(deviations);
  }, 0);
  return total / Math.max(splits.length - 1, 1) / sumSquares(residuals) || 0;
}

/** The fit without covariates: each group's mean, which is too simple to need cross-fitting. */
function predictMeans(rowCount: number, model: NuisanceModel): Parts[] {
  const { loss, target, weights } = model.problem;
  const { groups } = model.options;
  const [sums, totals] = [0, 1].map(() => new Float64Array(groups?.count ?? 1));
  for (let row = 0; row < rowCount; row++) {
    if (!model.isTrainingRow(row)) continue;
    sums[groups?.of[row] ?? 0] += (weights?.[row] ?? 1) * target[row];
    totals[groups?.of[row] ?? 0] += weights?.[row] ?? 1;
  }
  return Array.from(sums, (sum, group) => {
    const average = sum / totals[group] || 0;
    const score = loss === 'logistic' ? logit(clamp(average, MIN_MEAN, 1 - MIN_MEAN)) : average;
    return { smooth: new Float64Array(rowCount).fill(score), boosted: new Float64Array(rowCount) };
  });
}

/**
 * For each group, every row's prediction from models that did not see it. The spline model is fitted once
 * and leaves out one row at a time, which takes no random split. That does not serve for clusters, nor for
 * columns so many that they are screened. Whatever needs folds is averaged over repeated splits
 * (Chernozhukov et al. 2018), until the splits' noise is negligible.
 */
export async function predictOverSplits(
  x: Covariates,
  splitPlan: Splits,
  model: NuisanceModel,
  context: Context,
): Promise<Parts[]> {
  if (x.features.length === 0) return predictMeans(x.rowCount, model);
  const { dense } = getEncoded(x);
  const flexible = !context.hasLinearNuisances;
  const { problem } = model;
  const options = {
    ...model.options,
    flexible,
    surfaces: flexible,
    maxTrees: flexible ? model.options.maxTrees : 0,
  };
  const rows = indicesWhere(x.rowCount, model.isTrainingRow);
  const leavesOneOut =
    !context.usesSingleSplit &&
    !problem.clusters &&
    x.rowCount < MAX_REPEATED_ROWS &&
    dense.width <= getMaxColumnCount(rows.length);
  const smooth = leavesOneOut
    ? await context.run(leaveOneOutTask, {
        x: dense,
        problem: { ...problem, rows },
        options: { flexible, surfaces: flexible, groups: options.groups },
      })
    : undefined;
  const offset = smooth && tabulate(x.rowCount, (row) => smooth[options.groups?.of[row] ?? 0][row]);
  const foldModel = {
    ...model,
    problem: { ...problem, offset },
    options,
  };
  const predictSplit = async (split: number): Promise<Parts[]> => {
    const seed = deriveSeed(context.seed, 'split', split);
    const parts = await predictHeldOut(x, splitPlan.getFolds(split), foldModel, {
      ...context,
      seed,
    });
    return smooth ? parts.map(({ boosted }, group) => ({ smooth: smooth[group], boosted })) : parts;
  };

  const splits: Parts[][] = [];
  for (let count = smooth ? 1 : Math.min(2, splitPlan.maxCount); splits.length < count;) {
    const indices = Array.from({ length: count - splits.length }, (_, k) => splits.length + k);
    splits.push(...(await Promise.all(indices.map(predictSplit))));
    if (count === splitPlan.maxCount) break;
    const required = Math.ceil(estimateSplitVariance(splits, model, rows) / MAX_SPLIT_VARIANCE);
    count = Math.min(required, 3 * count, splitPlan.maxCount);
  }
  return averageSplits(splits);
}
