import { type Grouping, sumByGroup } from '../numeric/grouping.ts';
import { clamp } from '../numeric/statistics.ts';
import { addScaled, type Vector } from '../numeric/vectors.ts';
import type { LossName } from './loss.ts';
import { computeNewtonStep, expandLoss, type LossExpansion } from './newton.ts';

export interface FixedEffectsProblem {
  loss: LossName;
  target: ArrayLike<number>;
  /** 0 for a row that is scored and not fitted. */
  weights: Float64Array;
  offset: Float64Array;
  /** Regressors of order 1, and the ridge penalty on the slope of each. */
  columns: Float32Array[];
  penalties: number[];
  factors: Grouping[];
}

const MAX_ITERATIONS = 25;
/** Iteration ends when the residual sum of squares changes by less than this share. */
const TOLERANCE = 1e-5;
/** The longest Newton step in log odds. A level with one class only has no finite intercept. */
const MAX_LOGISTIC_STEP = 1.5;

/** Subtracts from `column` its `weights`-weighted mean in each level. */
export function centerColumn(
  column: Vector,
  weights: Float64Array,
  { codes, count }: Grouping,
): void {
  const [sums, totals] = [new Float64Array(count), new Float64Array(count)];
  for (let row = 0; row < codes.length; row++) {
    sums[codes[row]] += weights[row] * column[row];
    totals[codes[row]] += weights[row];
  }
  const means = sums.map((sum, level) => sum / totals[level] || 0);
  for (let row = 0; row < codes.length; row++) column[row] -= means[codes[row]];
}

/**
 * A generalised linear model with an unpenalised intercept for every level of every factor. Newton steps
 * on the intercepts alternate with one on the slopes, whose columns are centred within the levels
 * (Gaure 2013; Stammann 2018), so an iteration takes time in proportion to the rows, whatever the level count.
 */
export function fitFixedEffects(problem: FixedEffectsProblem): {
  scores: Float64Array;
  slopes: Float64Array;
} {
  const { target, weights, penalties, factors } = problem;
  const maxStep = problem.loss === 'logistic' ? MAX_LOGISTIC_STEP : Infinity;
  const scores = problem.offset.slice();
  const columns = problem.columns.map((column) => column.slice());
  const slopes = new Float64Array(columns.length);
  let expansion: LossExpansion;

  /** Returns the residual sum of squares. */
  const updateResiduals = (): number => {
    expansion = expandLoss(problem.loss, target, scores, weights);
    const { residuals } = expansion;
    let squares = 0;
    for (let row = 0; row < scores.length; row++)
      if (weights[row] > 0) squares += (residuals[row] * residuals[row]) / weights[row];
    return squares;
  };
  const updateIntercepts = (factor: Grouping): void => {
    const { codes } = factor;
    const gradient = sumByGroup(factor, expansion.residuals);
    const information = sumByGroup(factor, expansion.curvatures);
    const steps = gradient.map((sum, k) => clamp(sum / information[k] || 0, -maxStep, maxStep));
    for (let row = 0; row < codes.length; row++) scores[row] += steps[codes[row]];
  };
  const updateSlopes = (): void => {
    for (const factor of factors)
      for (const column of columns) centerColumn(column, expansion.curvatures, factor);
    const steps = computeNewtonStep(columns, expansion, penalties, slopes);
    const length = Math.min(1, maxStep / (2 * Math.hypot(...steps)));
    steps.forEach((step, j) => {
      slopes[j] += length * step;
      addScaled(scores, columns[j], length * step);
    });
  };

  let squares = updateResiduals();
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const previousSquares = squares;
    if (iteration > 0 && columns.length > 0) {
      updateSlopes();
      updateResiduals();
    }
    for (const factor of factors) {
      updateIntercepts(factor);
      squares = updateResiduals();
    }
    if (iteration > 0 && Math.abs(previousSquares - squares) <= TOLERANCE * squares) break;
  }
  return { scores, slopes };
}
