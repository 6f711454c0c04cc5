import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { Design } from './process.ts';

/** A design whose best rule has depth 2, at this cost and in this direction. */
export type PolicyDesign = Design & { higherIsBetter: boolean; cost: number };

const uniforms = (count: number) => (random: Random) =>
  Array.from({ length: count }, () => 2 * random.uniform() - 1);

const usual = {
  covariates: uniforms(10),
  propensity: (x: number[]) => sigmoid(x[0] - x[3]),
  baseline: (x: number[]) => x[0] + 2 * x[3] ** 2 + x[4],
  noise: () => 1,
  higherIsBetter: true,
  cost: 0,
};

export const policyDesigns: PolicyDesign[] = [
  { ...usual, name: 'one corner', effect: (x) => (x[0] > -0.2 && x[1] > 0.1 ? 1.5 : -1) },
  {
    ...usual,
    name: 'three splits, at a cost',
    effect: (x) => ((x[0] > 0.2 ? x[1] > -0.4 : x[2] > 0.3) ? 3 : 1),
    cost: 2,
  },
  {
    ...usual,
    name: 'exclusive or among 40',
    covariates: uniforms(40),
    effect: (x) => 4 * x[21] * x[33],
  },
  {
    ...usual,
    name: 'a band, lower is better',
    effect: (x) => 6 * x[1] ** 2 - 2.5,
    higherIsBetter: false,
    cost: 0.5,
  },
  {
    ...usual,
    name: 'a category and gaps',
    covariates: (random) => [
      ...uniforms(5)(random),
      random.integer(4),
      random.uniform() < 0.2 ? NaN : random.normal(),
    ],
    levels: { 5: 4 },
    effect: (x) => (x[5] === 2 || !(x[6] < 0.7) ? 1 : -1),
  },
  {
    ...usual,
    name: 'yes/no outcome',
    baseline: (x) => 0.45 + 0.1 * x[3],
    effect: (x) => (x[1] < 0.4 && x[2] > -0.4 ? 0.35 : -0.3),
    noise: undefined,
  },
];
