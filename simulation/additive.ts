import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { Design } from './process.ts';

const draws = (length: number, draw: (j: number) => number) =>
  Array.from({ length }, (_, j) => draw(j));
const uniforms = (random: Random) => draws(8, () => 4 * random.uniform() - 2);

/** Standard normals, each correlated by 0.5 with the one before. */
function chained(random: Random, length: number): number[] {
  let last = random.normal();
  return draws(length, () => (last = 0.5 * last + Math.sqrt(0.75) * random.normal()));
}

/** Designs that a sum of score functions can match, each hard in its own way. */
export const additiveDesigns: Design[] = [
  {
    name: 'steps',
    covariates: uniforms,
    propensity: (x) => sigmoid(0.5 * x[0] - 0.4 * x[2]),
    baseline: (x) => 2 * Number(x[0] > 0.3) - 1.5 * Number(x[2] > -1) + 0.5 * x[3],
    effect: (x) => 1 + 1.5 * Number(x[0] > -0.7) - Number(Math.abs(x[1]) < 0.9),
    noise: () => 1,
  },
  {
    name: 'waves',
    covariates: uniforms,
    propensity: (x) => sigmoid(Math.sin(2 * x[0]) + 0.3 * x[1]),
    baseline: (x) => Math.sin(3 * x[0]) + Math.cos(2 * x[2]) + 0.3 * x[1] ** 2,
    effect: (x) => Math.sin(4 * x[1]) + 0.7 * Math.cos(1.5 * x[0]),
    noise: () => 1,
  },
  {
    name: 'skew',
    covariates: (random) => chained(random, 8).map((value, j) => (j < 5 ? Math.exp(value) : value)),
    propensity: (x) => sigmoid(-0.5 + 0.7 * Math.log(x[0]) + 0.3 * x[5]),
    baseline: (x) => Math.log(x[0]) + 0.3 * x[1] + Math.sqrt(x[3]) + x[5],
    effect: (x) => 0.7 * Math.log(x[0]) + 2 / (1 + x[2]),
    noise: () => 1,
  },
  {
    name: 'categories',
    covariates: (random) => [
      ...[4, 12, 3, 6].map((levels) => Math.floor(levels * random.uniform() ** 1.5)),
      ...chained(random, 3),
    ],
    levels: { 0: 4, 1: 12, 2: 3, 3: 6 },
    propensity: (x) => sigmoid(0.4 * x[0] - 0.5 + 0.5 * x[4]),
    baseline: (x) => [0, 1, -1, 2][x[0]] + Math.sin(x[1]) + x[4],
    effect: (x) => [1, 0.2, 1.5, 1][x[0]] + 0.5 * Math.cos(2 * x[1]) + 0.4 * x[5],
    noise: () => 1,
  },
  {
    name: 'uneven noise',
    covariates: uniforms,
    propensity: (x) => sigmoid(-0.8 + 0.5 * x[0]),
    baseline: (x) => x[0] + Math.abs(x[1]) + Math.tanh(2 * x[2]),
    effect: (x) => 1 + Math.tanh(2 * x[0]) + 0.3 * x[3] ** 2,
    noise: (x, arm) => 0.6 * Math.exp(0.5 * x[0]) * (1 + arm),
  },
  {
    name: 'many small slopes',
    covariates: (random) => chained(random, 12),
    propensity: (x) => sigmoid(0.4 * x[0] + 0.4 * x[5]),
    baseline: (x) => x.reduce((sum, value, j) => sum + value / (1 + j), 0),
    effect: (x) => x.reduce((sum, value, j) => sum + 0.12 * Math.cos(2 * j) * value, 1),
    noise: () => 1,
  },
  {
    name: 'weak moderation',
    covariates: (random) => chained(random, 10),
    propensity: (x) => sigmoid(0.6 * x[0]),
    baseline: (x) => x[0] + 0.5 * x[1] ** 2,
    effect: (x) => 1 + 0.12 * x[1] + 0.15 * Math.sin(1.5 * x[4]),
    noise: () => 1,
  },
];

/** The same effect for everybody, under confounding that an additive baseline can hold. */
export const constantEffectDesign: Design = {
  name: 'constant effect',
  covariates: (random) => chained(random, 10),
  propensity: (x) => sigmoid(-0.5 + 0.7 * x[0] - 0.5 * x[3]),
  baseline: (x) => x[0] + 0.5 * x[1] ** 2 + Math.sin(2 * x[3]),
  effect: () => 1,
  noise: () => 1,
};

/** Both the treatment and the baseline depend on products of covariates. */
export const entangledDesign: Design = {
  name: 'confounding through interactions',
  covariates: uniforms,
  propensity: (x) => sigmoid(0.7 * x[0] * x[1] + Number(x[2] > 0 && x[3] > 0 && x[4] > 0)),
  baseline: (x) => x[0] * x[1] + 3 * Number(x[2] > 0 && x[3] > 0 && x[4] > 0),
  effect: (x) => 1 + 0.5 * x[2],
  noise: () => 1,
};

const risk = (x: number[], level: number, shift = 0) =>
  sigmoid(level + 0.8 * x[0] - 0.5 * Math.abs(x[1]) + shift);

/** Yes/no outcomes, common and rare. */
export const yesNoDesigns: Design[] = [
  { name: 'common outcome', level: 0 },
  { name: 'rare outcome', level: -3.5 },
].map(({ name, level }) => ({
  name,
  covariates: (random) => chained(random, 8),
  propensity: (x) => sigmoid(0.6 * x[0]),
  baseline: (x) => risk(x, level),
  effect: (x) => risk(x, level, 0.4 + 0.6 * Math.tanh(x[3])) - risk(x, level),
}));
