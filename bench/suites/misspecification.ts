import { guideline, simulateClusters, weakOverlap } from '../../simulation/confounding.ts';
import { MISSPECIFIED_DESIGNS } from '../../simulation/misspecification.ts';
import { simulate } from '../../simulation/process.ts';
import { loadNhefs, loadTwins, measureSeedSpread } from '../headline.ts';
import type { Suite } from '../suite.ts';
import { measureTableRates } from '../table-rates.ts';

export const suite: Suite = async function* ({ draws }) {
  for (const design of MISSPECIFIED_DESIGNS) yield await measureTableRates(design, draws(200));

  const studies = {
    'nhefs.csv': await loadNhefs(),
    'twins.csv': await loadTwins(),
    'a guideline, 100 rows': simulate(guideline, 100, 1).study,
    'a guideline, 10,000 rows': simulate(guideline, 10_000, 1).study,
    'weak overlap, 1,000 rows': simulate(weakOverlap, 1000, 1).study,
    '40 clusters of 20': simulateClusters(40, 20, 1).study,
  };
  const seedCount = Math.max(draws(20), 2);
  for (const [name, study] of Object.entries(studies)) {
    yield {
      label: `Standard deviation over ${seedCount} seeds, in standard errors: ${name}`,
      measured: (await measureSeedSpread(study, seedCount)).toFixed(3),
    };
  }
};
