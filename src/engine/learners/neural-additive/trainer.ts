import type { PriorLimits } from '../additive/block-prior.ts';
import type { Coupling } from '../additive/coupling.ts';
import type { QuadraticForm } from '../additive/quadratic-form.ts';
import { addScaled } from '../../numeric/vectors.ts';

/** The loss, as a weighted squared error: a likelihood other than the normal is expanded again for each phase. */
export interface TrainingProblem extends PriorLimits {
  form: QuadraticForm;
  /** Of a row of weight 1, for members that have no `noise` of their own. */
  noiseVariance: number;
  couplings: Coupling[];
}

export interface Trainer {
  /** Continues until the share `progress` of all steps is done, and returns the coefficients by block. */
  train(problem: TrainingProblem, progress: number): Float64Array[];
}

/** Sets each block's intercept to its least-squares value given all else, and updates the residual moments. */
export function updateIntercepts(
  { loadings, grams }: QuadraticForm,
  coefficients: Float64Array[],
  residuals: Float64Array[],
): void {
  coefficients.forEach((block, b) => {
    let [score, precision] = [0, 0];
    loadings.forEach((loading, g) => {
      score += loading[b] * residuals[g][0];
      precision += loading[b] ** 2 * grams[g][0][0];
    });
    const change = score / precision || 0;
    block[0] += change;
    loadings.forEach((loading, g) => addScaled(residuals[g], grams[g][0], -loading[b] * change));
  });
}
