import { tabulate } from '../src/engine/numeric/arrays.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { linear } from './confounding.ts';
import { simulate, type Simulation } from './process.ts';

/** Noise of mean 0, given the first and fifth covariates and the arm. */
type Noise = (random: Random, confounder: number, moderator: number, arm: number) => number;

function drawStudent3(random: Random): number {
  return (
    random.normal() /
    Math.sqrt((random.normal() ** 2 + random.normal() ** 2 + random.normal() ** 2) / 3)
  );
}

function drawLogNormal(random: Random): number {
  return Math.exp(random.normal()) - Math.exp(0.5);
}

export const HEAVY_TAILED_NOISES: Record<string, Noise> = {
  "Student's t with 3 degrees of freedom": drawStudent3,
  'log-normal noise that grows with the moderator': (random, _, moderator) =>
    0.5 * Math.exp(0.7 * moderator) * drawLogNormal(random),
  'log-normal noise that grows with a confounder and the arm': (random, confounder, _, arm) =>
    0.4 * (1 + arm) * Math.exp(0.5 * confounder) * drawLogNormal(random),
  'skewed noise in the treated arm alone': (random, _, moderator, arm) =>
    0.5 * Math.exp(0.7 * moderator) * (arm ? drawLogNormal(random) : random.normal()),
  'rare large values': (random, confounder) => {
    const probability = 0.03 * Math.exp(Math.tanh(confounder));
    return 0.3 * random.normal() + 10 * (Number(random.uniform() < probability) - probability);
  },
};

/** Linear confounding, with an effect of 1 + `slope` × the fifth covariate. */
export function simulateHeavyTails(
  noise: Noise,
  slope: number,
  rowCount: number,
  seed: number,
): Simulation {
  const { study, truth } = simulate(
    { ...linear, effect: (x) => 1 + slope * x[4], noise: () => 0 },
    rowCount,
    seed,
  );
  const { x, arm } = study;
  const random = new Random(seed, 'heavy tails');
  const outcome = tabulate(
    rowCount,
    (row) => study.outcome[row] + noise(random, x.columns[0][row], x.columns[4][row], arm[row]),
  );
  return { study: { ...study, outcome }, truth };
}
