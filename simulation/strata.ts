import type { Design } from './process.ts';

/**
 * A natural experiment within each of four strata, but for one in which nobody is treated. The
 * covariates are a 0/1 number, a category of three levels, and two numbers that do not matter.
 */
export const strataDesign: Design = {
  name: 'strata',
  covariates: (random) => [random.integer(2), random.integer(3), random.normal(), random.uniform()],
  levels: { 1: 3 },
  propensity: (x) => (x[0] === 1 ? (x[1] === 2 ? 0.4 : 0.8) : x[1] === 2 ? 0 : 0.3),
  baseline: (x) => 3 * x[0] - 2 * Number(x[1] === 2) + x[2],
  effect: (x) => 1 + x[0],
  noise: () => 1,
};
