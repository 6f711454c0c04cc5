// Coverage of the true effect after the first remedy of a blocking diagnostic.
import { QUESTION_DESIGNS } from '../../simulation/question-tables.ts';
import type { Suite } from '../suite.ts';
import { measureTableRates } from '../table-rates.ts';

export const suite: Suite = async function* ({ draws }) {
  for (const design of QUESTION_DESIGNS)
    if (!design.needsOtherDesign) yield await measureTableRates(design, draws(200));
};
