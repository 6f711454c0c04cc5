import { dropoutByModerator, MISSING_DATA_DESIGNS } from '../../simulation/missing-data.ts';
import type { Suite } from '../suite.ts';
import { measureTableRates } from '../table-rates.ts';

export const suite: Suite = async function* ({ draws }) {
  for (const design of MISSING_DATA_DESIGNS) {
    const figure = await measureTableRates(design, draws(200));
    yield design === dropoutByModerator
      ? { ...figure, reference: 'The effect varies, so heterogeneity is not false here' }
      : figure;
  }
};
