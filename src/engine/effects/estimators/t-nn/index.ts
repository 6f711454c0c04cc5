import { createBlockSettings } from '../../../learners/networks/settings.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { createDenseEstimator } from '../dense-networks/estimator.ts';
import { planMixedBlocks } from '../dense-networks/plan.ts';

/** The T-learner: y = fₐ(x), with a network of its own for each arm. */
export const tNn = createDenseEstimator({
  name: 't-nn',
  label: 'T-NN',
  description: 'A separate network for each arm; suits arms whose outcomes have little in common.',
  method: { name: 'a neural T-learner', reference: REFERENCES.metaLearners },
  blockSettings: createBlockSettings('net', 'each arm’s network', {
    layers: [50, 50],
    activation: 'elu',
    penalty: 0,
  }),
  plan: (layout) =>
    planMixedBlocks(
      layout,
      layout.arms.map((arm) => ({ outputs: [[arm]] })),
    ),
});
