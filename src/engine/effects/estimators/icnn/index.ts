import type { ArmResponse } from '../../../data/response.ts';
import {
  getBlockOptions,
  createBlockSettings,
  networkSettings,
} from '../../../learners/networks/settings.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { parseSettings } from '../../../settings.ts';
import type { FitContext } from '../../estimator.ts';
import { createAdditiveEstimator } from '../additive/estimator.ts';
import { pairSettings, readAdditiveOptions } from '../additive/settings.ts';
import { getStepCount, neuralFitTask, type NeuralOptions } from './fit.ts';

const settings = pairSettings.extend({
  ...networkSettings,
  ...createBlockSettings('mu', 'the baseline block', {
    layers: [20, 20],
    activation: 'relu',
    penalty: 0,
  }),
  ...createBlockSettings('tau', 'the effect block', {
    layers: [50],
    activation: 'tanh',
    penalty: 0,
  }),
});

export function readIcnnOptions(study: ArmResponse, context: FitContext): NeuralOptions {
  const parsed = parseSettings(settings, context.settings);
  const options = { ...readAdditiveOptions(study, context), uncertainty: parsed.uncertainty };
  return {
    ...options,
    backend: parsed.backend,
    architectures: {
      baseline: getBlockOptions(parsed, 'mu'),
      effect: getBlockOptions(parsed, 'tau'),
    },
    stepCount: getStepCount(options),
  };
}

/** The interpretable causal neural network of Caron, Baio and Manolopoulou (2022). */
export const icnn = createAdditiveEstimator({
  name: 'icnn',
  label: 'ICNN',
  description:
    'One small neural network per covariate for the baseline and for the effect, with credible bands.',
  method: { name: 'an interpretable causal neural network', reference: REFERENCES.icnn },
  settings,
  readOptions: readIcnnOptions,
  fitTask: neuralFitTask,
});
