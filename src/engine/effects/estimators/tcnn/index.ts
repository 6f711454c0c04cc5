import { createBlockSettings } from '../../../learners/networks/settings.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { createDenseEstimator } from '../dense-networks/estimator.ts';

/** y = μ(x) + Σ 1[arm = a] τₐ(x), with one block for μ and one for each τ (Caron, Baio and Manolopoulou 2022). */
export const tcnn = createDenseEstimator({
  name: 'tcnn',
  label: 'TCNN',
  description:
    'One network for the baseline and a smaller one for the effect; finds smooth interactions.',
  method: { name: 'a targeted causal neural network', reference: REFERENCES.icnn },
  blockSettings: {
    ...createBlockSettings('mu', 'the baseline block', {
      layers: [50, 50],
      activation: 'elu',
      penalty: 0,
    }),
    ...createBlockSettings('tau', 'the effect block', {
      layers: [20],
      activation: 'relu',
      penalty: 0,
    }),
  },
  plan: ({ arms, columns, moderators, options }) => ({
    blocks: [
      { ...options('mu'), columns, armInputs: 0, outputs: [arms] },
      ...arms
        .slice(1)
        .map((arm) => ({ ...options('tau'), columns: moderators, armInputs: 0, outputs: [[arm]] })),
    ],
    proportional: moderators.length === columns.length,
  }),
});
