import * as z from 'zod';
import {
  getBlockOptions,
  createBlockSettings,
  networkSettings,
} from '../../../learners/networks/settings.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { parseSettings } from '../../../settings.ts';
import { createAdditiveEstimator } from '../additive/estimator.ts';

import { getStepCount, neuralFitTask } from '../icnn/fit.ts';

const settings = z.object({
  ...networkSettings,
  ...createBlockSettings('net', 'each covariate’s network', {
    layers: [20, 20],
    activation: 'relu',
    penalty: 0,
  }),
});

/** y = Σ μⱼ(xⱼ) + Σ 1[arm = a] τₐⱼ(xⱼ), with μⱼ and every τₐⱼ as outputs of one network for covariate j. */
export const rNam = createAdditiveEstimator({
  name: 'r-nam',
  label: 'R-NAM',
  description:
    'One network per covariate for both baseline and effect; a baseline from the ICNN paper.',
  method: {
    name: 'a neural additive model with one network per covariate',
    reference: REFERENCES.icnn,
  },
  settings,
  readOptions(_, { seed, effort, settings: given }) {
    const parsed = parseSettings(settings, given);
    const { uncertainty, backend } = parsed;
    const options = { seed, effort, uncertainty, namedPairs: [], maxScreenedPairs: 0 };
    const architectures = { shared: getBlockOptions(parsed, 'net') };
    return { ...options, backend, architectures, stepCount: getStepCount(options) };
  },
  fitTask: neuralFitTask,
});
