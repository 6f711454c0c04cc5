import { createBlockSettings } from '../../../learners/networks/settings.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { createDenseEstimator } from '../dense-networks/estimator.ts';
import { planMixedBlocks } from '../dense-networks/plan.ts';

/** The S-learner: y = f(x, arm), with the arm as an input. */
export const sNn = createDenseEstimator({
  name: 's-nn',
  label: 'S-NN',
  description: 'One network that takes the treatment as an input; a baseline from the ICNN paper.',
  method: { name: 'a neural S-learner', reference: REFERENCES.metaLearners },
  blockSettings: createBlockSettings('net', 'the network', {
    layers: [50, 50],
    activation: 'elu',
    penalty: 0,
  }),
  plan: (layout) =>
    planMixedBlocks(layout, [{ armInputs: layout.arms.length - 1, outputs: [layout.arms] }]),
});
