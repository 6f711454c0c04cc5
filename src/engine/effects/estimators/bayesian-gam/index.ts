import type { Task } from '../../../context.ts';
import { FAMILIES } from '../../../learners/additive/bases.ts';
import type { Schedule } from '../../../learners/additive/gibbs.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { Random } from '../../../numeric/random.ts';
import { createBaselineCouplings } from '../additive/baseline-coupling.ts';
import { createAdditiveEstimator } from '../additive/estimator.ts';
import {
  createFinalRegression,
  describePosterior,
  type FinalFitInput,
} from '../additive/final-fit.ts';
import type { Description } from '../additive/scores.ts';
import { type AdditiveOptions, pairSettings, readAdditiveOptions } from '../additive/settings.ts';

const SCHEDULES: Record<AdditiveOptions['effort'], Schedule> = {
  full: { burnIn: 40, draws: 200, spacing: 1, families: FAMILIES },
  validation: { burnIn: 20, draws: 10, spacing: 6, families: ['line', 'spline', 'walk'] },
};

const fitTask: Task<FinalFitInput, Description> = {
  name: 'bayesian-gam fit',
  run(input) {
    const { options } = input;
    const regression = createFinalRegression(input, new Random(options.seed, 'icnn finish'));
    const couplings = createBaselineCouplings(regression);
    const posterior = regression.sample(SCHEDULES[options.effort], couplings);
    return describePosterior(regression, posterior, options);
  },
};

/** A generalised additive model for μ and τ in which a Gibbs sampler chooses each term's prior and scale. */
export const bayesianGam = createAdditiveEstimator({
  name: 'bayesian-gam',
  label: 'Bayesian GAM',
  description:
    'One line, spline or step function per covariate for the baseline and the effect, with credible bands.',
  method: { name: 'a Bayesian generalised additive model', reference: REFERENCES.additiveModel },
  settings: pairSettings,
  readOptions: readAdditiveOptions,
  fitTask,
});
