import { estimateNaiveDifference } from '../../src/engine/designs/adjusted/naive.ts';
import { formatEffect, formatNumber, formatShare } from '../../src/schema/format.ts';
import {
  guideline,
  interaction,
  linear,
  neverTreated,
  rareOutcome,
  rareTreatment,
  riskScore,
  simulateClusters,
  skewed,
  thinOverlap,
  weakOverlap,
} from '../../simulation/confounding.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';
import {
  fitHeadline,
  measureHeadlineCoverage,
  loadHillstrom,
  loadLalonde,
  loadNhefs,
  loadTwins,
} from '../headline.ts';
import type { Suite } from '../suite.ts';

const createScenario = (design: Design, rows: number) => ({
  name: `${design.name}, ${rows} rows`,
  draw: (seed: number) => simulate(design, rows, seed),
});

const createClusterScenario = (count: number) => ({
  name: `clustered assignment, ${count} clusters of 20`,
  draw: (seed: number) => simulateClusters(count, 20, seed),
});
const createDefaultScenario = (design: Design) => createScenario(design, 1000);

const primaryScenarios = [
  ...[linear, interaction, rareTreatment, rareOutcome, weakOverlap].map(createDefaultScenario),
  createClusterScenario(40),
];
const secondaryScenarios = [
  ...[thinOverlap, neverTreated, guideline, riskScore, skewed].map(createDefaultScenario),
  createScenario(linear, 60),
  createClusterScenario(14),
];

export const suite: Suite = async function* ({ draws }) {
  for (const scenario of [...primaryScenarios, ...secondaryScenarios]) {
    const { name, draw } = scenario;
    const count = draws(primaryScenarios.includes(scenario) ? 400 : 200);
    const { coverage, bias, width, trimmed } = await measureHeadlineCoverage(draw, count);
    yield {
      label: `Coverage of the headline: ${name} (${count} draws)`,
      measured: `${(100 * coverage).toFixed(1)}%; bias ${formatNumber(bias, 2)}, width ${formatNumber(width, 2)}, rows left out in ${formatShare(trimmed)} of draws`,
    };
  }

  const lalonde = await loadLalonde();
  const referenceCases = [
    ['nhefs.csv', await loadNhefs(), undefined, 'Hernán and Robins: about 3.5'],
    ['lalonde_cps.csv, ATT', lalonde, 'att', 'the experiment: 1,794'],
    ['twins.csv', await loadTwins(), undefined, 'both twins: −6.9 pp'],
  ] as const;
  for (const [label, study, estimand, reference] of referenceCases) {
    const { effect } = await fitHeadline(study, { estimand });
    yield { label, measured: formatEffect(effect, getOutcomeKind(study).scale), reference };
  }
  const { effect } = await fitHeadline(lalonde);
  yield {
    label: 'lalonde_cps.csv, default estimand',
    measured: effect.population,
  };

  const hillstrom = await loadHillstrom();
  for (const [contrast, arm] of ["men's", "women's"].entries()) {
    const { estimate } = (await fitHeadline(hillstrom, { contrast })).effect;
    const randomised = estimateNaiveDifference(hillstrom, contrast).estimate;
    yield {
      label: `hillstrom.csv with all three arms: the ${arm} e-mail`,
      measured: estimate.toFixed(4),
      reference: `randomised difference in means: ${randomised.toFixed(4)}`,
    };
  }
};
