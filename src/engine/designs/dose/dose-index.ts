// What the covariates say about the dose, reduced to an index (Imai and van Dyk 2004).
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import type { Context } from '../../context.ts';
import type { ArmResponse } from '../../data/response.ts';
import { getFoldCount } from '../../inference/cross-fit.ts';
import { assignFolds } from '../../inference/folds.ts';
import { type FoldModel, predictHeldOut } from '../../inference/held-out.ts';
import type { Problem } from '../../learners/problem.ts';
import { countBelow } from '../../numeric/arrays.ts';
import { deriveSeed } from '../../numeric/random.ts';
import { mean, variance } from '../../numeric/statistics.ts';
import { addScaled } from '../../numeric/vectors.ts';
import { createSplineTerms, type DoseBasis } from './basis.ts';
import type { DoseStudy } from './prepare-study.ts';

const ROWS_PER_KNOT = 100;
const MAX_INDEX_KNOTS = 5;
/** With fewer rows a cross-fitted index is too noisy to remove the confounding, so the covariates are controls too. */
const MIN_INDEX_ONLY_ROWS = 150;
const MIN_ROWS_PER_LINEAR_CONTROL = 4;

export interface DoseIndex {
  /** Standardised: the expected normal score of the dose and, with a mass at the lowest dose, the log odds of more. */
  indices: Float64Array[];
  /** Flexible functions of them, given which the dose is taken to be as good as random. */
  controls: Float64Array[];
  /**
   * Whether the covariates are among the controls. No fit of the outcome is then a regressor: with folds of a few
   * rows, what the covariates leave of it is mostly the row's own outcome.
   */
  hasLinearControls: boolean;
}

/** Mean 0 and variance 1; undefined for a constant. */
export function standardize(values: Float64Array): Float64Array | undefined {
  const [center, spread] = [mean(values), Math.sqrt(variance(values))];
  if (!(spread > 1e-9 * Math.abs(center))) return undefined;
  return values.map((value) => (value - center) / spread);
}

/** A held-out prediction, standardised; undefined unless it rises with its `target`, in which NaN is ignored. */
export function standardizePrediction(
  prediction: Float64Array,
  target: ArrayLike<number>,
): Float64Array | undefined {
  const standardized = standardize(prediction);
  const used = prediction.map((_, row) => Number(!Number.isNaN(target[row])));
  const center = standardized ? mean(standardized, used) : 0;
  const products = standardized?.map((value, row) => (value - center) * target[row] || 0);
  return products && mean(products) > 0 ? standardized : undefined;
}

/** Φ⁻¹ of each dose's mid-rank, which no outlier or skew affects. */
function computeNormalScores(dose: Float64Array): Float64Array {
  const [ascending, descending] = [dose.toSorted(), dose.map((value) => -value).sort()];
  return dose.map((value) => {
    const excess = countBelow(ascending, value) - countBelow(descending, -value);
    return normalQuantile(0.5 + excess / (2 * dose.length), 0, 1);
  });
}

/**
 * Held-out scores for `target`, from one split. A leave-one-out fit would not do: among rows with the same
 * covariates it falls with the row's own target, which a spline or a ranking of it would recover.
 */
async function predictIndex(
  { x, arm, outcome, weights, clusters }: ArmResponse,
  name: string,
  problem: Pick<Problem, 'loss' | 'target'>,
  context: Context,
): Promise<Float64Array | undefined> {
  if (x.features.length === 0) return undefined;
  const fold = assignFolds(
    { group: arm, clusters },
    getFoldCount(x.rowCount),
    deriveSeed(context.seed, name),
  );
  const model: FoldModel = {
    name,
    problem: { ...problem, weights, clusters },
    options: { maxTrees: 80, surfaces: true },
    // The outcome is regressed on the rows that have one, so it is among them that the index must balance.
    isTrainingRow: (row) => !Number.isNaN(outcome[row]),
  };
  const [{ smooth, boosted }] = await predictHeldOut(x, fold, model, context);
  return standardizePrediction(addScaled(smooth, boosted, 1), problem.target);
}

/** The covariates as standardised linear terms; none if the rows with an outcome are many, or too few for them all. */
function listLinearControls({ x, outcome }: ArmResponse): Float64Array[] {
  const rowCount = outcome.reduce((count, value) => count + Number(!Number.isNaN(value)), 0);
  if (rowCount >= MIN_INDEX_ONLY_ROWS) return [];
  const terms = x.features.flatMap((feature, j) => {
    const column = x.columns[j];
    if (feature.kind === 'categorical')
      return feature.levels.slice(1).map((_, k) => column.map((code) => Number(code === k + 1)));
    const center = mean(column.filter((value) => !Number.isNaN(value)));
    return [
      column.map((value) => value - center || 0),
      column.map((value) => Number(Number.isNaN(value))),
    ];
  });
  const controls = terms.map(standardize).filter((values) => values !== undefined);
  return controls.length * MIN_ROWS_PER_LINEAR_CONTROL <= rowCount ? controls : [];
}

export async function fitDoseIndex(
  { whole, dose }: DoseStudy,
  { aboveMass }: DoseBasis,
  context: Context,
): Promise<DoseIndex> {
  const predictions = await Promise.all([
    predictIndex(
      whole,
      'dose index',
      { loss: 'squared', target: computeNormalScores(dose) },
      context,
    ),
    aboveMass &&
      predictIndex(whole, 'mass index', { loss: 'logistic', target: dose.map(aboveMass) }, context),
  ]);
  const indices = predictions.filter((index) => index !== undefined);
  const knotCount = Math.min(Math.floor(dose.length / ROWS_PER_KNOT), MAX_INDEX_KNOTS);
  const splines = indices.flatMap((index) =>
    knotCount < 3
      ? []
      : createSplineTerms(index.toSorted(), knotCount).map((term) => index.map(term)),
  );
  const linear = listLinearControls(whole);
  const controls = [...indices, ...splines, ...linear];
  return { indices, controls, hasLinearControls: linear.length > 0 };
}
