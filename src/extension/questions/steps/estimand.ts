import type { Estimand } from '../../../schema/request.ts';
import { getEstimandLabel } from '../../../schema/wording.ts';
import { createPick, type Step } from '../question.ts';

const ESTIMANDS: [Estimand | undefined, string][] = [
  [undefined, 'Over all rows, or over those that can be compared if some cannot'],
  ['ate', 'What if everybody were treated rather than nobody?'],
  ['att', 'What did the treatment do for those who had it?'],
  ['atc', 'What would it do for those who did not have it?'],
  ['overlap', 'Gives most weight to rows that could have had either treatment'],
];

export const estimandStep: Step = {
  label: 'Estimand',
  fields: ['estimand'],
  describe({ choices: { estimand, dose, instrument, unit } }) {
    if (estimand) return getEstimandLabel(estimand);
    return dose || (instrument ?? unit) !== undefined ? undefined : 'automatic';
  },
  ask: ({ choices }) =>
    createPick({
      placeholder: 'Estimand: over whom is the effect averaged?',
      rows: ESTIMANDS.map(([value, detail]) => ({
        label: value ? getEstimandLabel(value) : 'Automatic',
        detail,
        picked: value === choices.estimand,
        value,
      })),
      accept: (estimand) => ({ estimand }),
    }),
};
