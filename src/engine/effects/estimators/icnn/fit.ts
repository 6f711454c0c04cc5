import type { Task } from '../../../context.ts';
import type { Schedule } from '../../../learners/additive/gibbs.ts';
import { type BackendName, loadBackend } from '../../../learners/networks/backend.ts';
import { BayesianTrainer } from '../../../learners/neural-additive/bayesian-trainer.ts';
import { DropoutTrainer } from '../../../learners/neural-additive/dropout-trainer.ts';
import { linearizeSubnetworks } from '../../../learners/neural-additive/laplace.ts';
import {
  type Architectures,
  createSubnetworks,
} from '../../../learners/neural-additive/subnetworks.ts';
import type { Trainer } from '../../../learners/neural-additive/trainer.ts';
import { Random } from '../../../numeric/random.ts';
import { createBaselineCouplings } from '../additive/baseline-coupling.ts';
import {
  createFinalRegression,
  describePosterior,
  type FinalFitInput,
} from '../additive/final-fit.ts';
import type { Regression } from '../additive/regression.ts';
import { copyFlatVerdicts, type Description } from '../additive/scores.ts';
import type { AdditiveOptions } from '../additive/settings.ts';

export interface NeuralOptions extends AdditiveOptions {
  backend: BackendName;
  architectures: Architectures;
  stepCount: number;
}

const STEP_COUNTS = { validation: 12, bayesian: 24, dropout: 1500 };

/** A validation fit only ranks estimators, so it never uses MC dropout. */
export function getStepCount({ effort, uncertainty }: AdditiveOptions): number {
  return STEP_COUNTS[effort === 'validation' ? effort : uncertainty];
}

/** A loss that is not quadratic is expanded about the networks' output after each of these shares of the steps. */
const PHASE_ENDS = [0.125, 0.5, 1];
/**
 * Every term's prior is its subnetwork's Jacobian, so there are no families to choose among. A row's bounds are the
 * sixth draws from each end, which enclose 94.6% of the posterior with 220 draws, and 94.0% with 200.
 */
const LAPLACE_SCHEDULE: Schedule = { burnIn: 20, draws: 220, spacing: 1, families: [] };

/** Trains from the initial weights, and leaves the networks' outputs in `regression.coefficients`. */
function trainNetworks(regression: Regression, trainer: Trainer): void {
  regression.estimateTermNoise();
  const noiseVariance = regression.noise;
  for (const [phase, progress] of (regression.isQuadratic ? [1] : PHASE_ENDS).entries()) {
    if (phase > 0) regression.updateQuadraticForm();
    const couplings = phase > 0 ? createBaselineCouplings(regression) : [];
    const problem = { ...regression.priorLimits, form: regression.form, noiseVariance, couplings };
    regression.coefficients = trainer.train(problem, progress);
  }
}

/** Fits a neural additive model. The estimate of each term is the output of its trained subnetwork. */
export const neuralFitTask: Task<FinalFitInput<NeuralOptions>, Description> = {
  name: 'neural additive fit',
  async run(input) {
    const { options } = input;
    const random = new Random(options.seed, 'neural additive fit');
    const regression = createFinalRegression(input, random);
    const { members } = regression;
    const tf = await loadBackend(options.backend);
    const batches = createSubnetworks(tf, members, options.architectures, regression.form, random);
    const trainer =
      options.uncertainty === 'dropout' && options.effort === 'full'
        ? new DropoutTrainer(tf, batches, options.stepCount)
        : new BayesianTrainer(tf, batches, options.stepCount, regression.coefficients);
    trainNetworks(regression, trainer);
    const mean = regression.coefficients;
    if (options.effort === 'validation')
      return describePosterior(regression, { mean, draws: [mean, mean] }, options);

    for (const [member, basis] of linearizeSubnetworks(tf, batches, regression.form))
      member.basis = basis;
    const laplace = regression.sample(LAPLACE_SCHEDULE, createBaselineCouplings(regression));
    if (trainer instanceof BayesianTrainer)
      return describePosterior(regression, { mean, draws: laplace.draws }, options);
    return copyFlatVerdicts(
      describePosterior(regression, trainer.samplePosterior(laplace), options),
      describePosterior(regression, laplace, options),
    );
  },
};
