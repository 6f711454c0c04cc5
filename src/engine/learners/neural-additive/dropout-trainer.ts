import { sliceTerm } from '../additive/design.ts';
import type { Posterior } from '../additive/gibbs.ts';
import { residualMoments, residualSquares } from '../additive/quadratic-form.ts';
import { combine } from '../../numeric/vectors.ts';
import type { Backend } from '../networks/backend.ts';
import { train } from '../networks/train.ts';
import { centerTerm } from './encoding.ts';
import type { SubnetworkBatch } from './subnetworks.ts';
import { type Trainer, type TrainingProblem, updateIntercepts } from './trainer.ts';

const TRAINING = { learningRate: 0.03, checkEvery: 50, patience: 8, tolerance: 1e-4 };

/** Trains all weights by Adam on the mean squared error, with units dropped (Caron et al. 2022). */
export class DropoutTrainer implements Trainer {
  private readonly tf: Backend;
  private readonly batches: SubnetworkBatch[];
  private readonly maxSteps: number;
  private progress = 0;
  private coefficients: Float64Array[] = [];

  constructor(tf: Backend, batches: SubnetworkBatch[], maxSteps: number) {
    this.tf = tf;
    this.batches = batches;
    this.maxSteps = maxSteps;
  }

  train({ form }: TrainingProblem, progress: number): Float64Array[] {
    const { batches } = this;
    const coefficients = form.moments.map(({ length }) => new Float64Array(length));
    const loss = (outputs: Float32Array[], gradients: Float32Array[]): number => {
      batches.forEach((batch, index) => batch.writeTerms(outputs[index], coefficients));
      const residuals = residualMoments(form, coefficients);
      updateIntercepts(form, coefficients, residuals);
      const slopes = coefficients.map((_, block) =>
        combine(
          residuals,
          form.loadings.map((loading) => (-2 * loading[block]) / form.rowCount),
        ),
      );
      batches.forEach((batch, index) => {
        for (const head of batch.heads) {
          const slope = sliceTerm(slopes[head.member.block], head.member.term);
          centerTerm(slope, head.marginals, true);
          batch.writeColumn(gradients[index], head, head.output, slope);
        }
      });
      return residualSquares(form, coefficients, residuals) / form.rowCount;
    };
    const inputs = batches.map((batch) => batch.input);
    const blocks = batches.map((batch) => batch.block);
    const maxSteps = Math.round((progress - this.progress) * this.maxSteps);
    train(this.tf, blocks, () => ({ inputs, loss }), { ...TRAINING, maxSteps });
    this.progress = progress;

    for (const batch of batches)
      batch.writeTerms(batch.block.evaluate(batch.input).outputs, coefficients);
    const residuals = residualMoments(form, coefficients);
    // With several arms the intercepts are correlated, and need more than one pass.
    for (let pass = 0; pass < 4 * coefficients.length; pass++)
      updateIntercepts(form, coefficients, residuals);
    return (this.coefficients = coefficients);
  }

  /**
   * MC dropout (Gal and Ghahramani 2016): each draw is one pass with units dropped. Dropout never perturbs an
   * intercept, so its deviations are taken from the draws of `laplace`.
   */
  samplePosterior(laplace: Posterior): Posterior {
    const draws = laplace.draws.map((laplaceDraw) => {
      const draw = this.coefficients.map((block) => block.slice());
      draw.forEach((block, b) => (block[0] += laplaceDraw[b][0] - laplace.mean[b][0]));
      for (const batch of this.batches)
        batch.writeTerms(batch.block.evaluate(batch.input, true).outputs, draw);
      return draw;
    });
    const shares = draws.map(() => 1 / draws.length);
    const mean = this.coefficients.map((_, b) =>
      combine(
        draws.map((draw) => draw[b]),
        shares,
      ),
    );
    return { mean, draws };
  }
}
