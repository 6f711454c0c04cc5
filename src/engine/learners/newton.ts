// The two halves of a Newton step on a generalised linear model. Each caller has its own damping and stopping rule.
import { computeMoments, solveRidge } from '../numeric/least-squares.ts';
import { LOSSES, type LossName } from './loss.ts';

/** The loss to second order in each row's score, times the row's weight. */
export interface LossExpansion {
  /** Minus the first derivative: the weighted residual. */
  residuals: Float64Array;
  curvatures: Float64Array;
}

/** A row of weight 0 may have NaN as its target. */
export function expandLoss(
  loss: LossName,
  target: ArrayLike<number>,
  scores: Float64Array,
  weights?: Float64Array,
): LossExpansion {
  const { inverseLink, getVariance } = LOSSES[loss];
  const [residuals, curvatures] = [0, 1].map(() => new Float64Array(scores.length));
  for (let row = 0; row < scores.length; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    const expected = inverseLink(scores[row]);
    residuals[row] = weight * (target[row] - expected);
    curvatures[row] = weight * getVariance(expected);
  }
  return { residuals, curvatures };
}

/**
 * The change in the columns' coefficients that minimises the expansion plus Σ penalty × deviation² / 2.
 * @param deviations Each coefficient less the value that its penalty shrinks it toward.
 */
export function computeNewtonStep(
  columns: Float32Array[],
  { residuals, curvatures }: LossExpansion,
  penalties: ArrayLike<number>,
  deviations: ArrayLike<number>,
): Float64Array {
  const gradient = computeMoments(columns, residuals).map(
    (moment, j) => moment - penalties[j] * deviations[j],
  );
  return solveRidge(columns, curvatures, penalties, gradient);
}
