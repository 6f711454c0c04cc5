import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { Design } from './process.ts';

const normals = (random: Random) => Array.from({ length: 10 }, () => random.normal());
const uniforms = (random: Random) => Array.from({ length: 10 }, () => random.uniform());

/** Designs whose effect is a product of covariates, so that no sum of score functions can match it. */
export const productDesigns: Design[] = [
  {
    name: 'product of two',
    covariates: normals,
    propensity: (x) => sigmoid(0.6 * x[0] - 0.4 * x[2]),
    baseline: (x) => x[0] + Math.sin(2 * x[2]) + 0.5 * x[3] * x[4],
    effect: (x) => 1 + x[0] * x[1],
    noise: () => 1,
  },
  {
    name: 'product of steps',
    covariates: uniforms,
    propensity: (x) => 0.2 + 0.6 * x[2],
    baseline: (x) => 2 * x[2] + 2 * Number(x[3] > 0.5) * x[0],
    effect: (x) => 3 * Number(x[0] > 0.4) * Number(x[1] > 0.6),
    noise: () => 1,
  },
  {
    name: 'product of three',
    covariates: (random) => uniforms(random).map((u, j) => (j === 2 ? Number(u > 0.5) : 2 * u - 1)),
    propensity: (x) => sigmoid(x[0] + x[3] * x[4]),
    baseline: (x) => 2 * Math.sin(Math.PI * x[0] * x[3]) + x[4],
    effect: (x) => 4 * x[0] * x[1] * x[2],
    noise: () => 0.7,
  },
];
