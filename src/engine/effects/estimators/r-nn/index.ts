import { createBlockSettings } from '../../../learners/networks/settings.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { createDenseEstimator } from '../dense-networks/estimator.ts';
import { planMixedBlocks } from '../dense-networks/plan.ts';

/** y = μ(x) + Σ 1[arm = a] τₐ(x), with μ and every τ as outputs of one block. */
export const rNn = createDenseEstimator({
  name: 'r-nn',
  label: 'R-NN',
  description:
    'One network with outputs for the baseline and the effect; a baseline from the ICNN paper.',
  method: { name: 'a neural R-learner', reference: REFERENCES.rLearner },
  blockSettings: createBlockSettings('net', 'the network', {
    layers: [50, 50],
    activation: 'elu',
    penalty: 0,
  }),
  plan: (layout) =>
    planMixedBlocks(layout, [
      { outputs: [layout.arms, ...layout.arms.slice(1).map((arm) => [arm])] },
    ]),
});
