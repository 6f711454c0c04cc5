import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { Design } from './process.ts';

/** Five covariates that matter among `width`. The share `categorical` of the others have eight levels. */
export function wideDesign(width: number, categorical = 0): Design {
  const isCategorical = (j: number) => j >= 4 && j - 4 < categorical * (width - 4);
  const indices = Array.from({ length: width }, (_, j) => j);
  return {
    name: `${width} covariates`,
    covariates: (random) =>
      indices.map((j) => (isCategorical(j) ? random.integer(8) : random.normal())),
    levels: Object.fromEntries(indices.filter(isCategorical).map((j) => [j, 8])),
    propensity: (x) => sigmoid(0.5 * x[0] - 0.4 * x[1]),
    baseline: (x) => x[0] + Math.abs(x[1]) + 0.5 * x[2] * x[3] + Number(x[4] > 1),
    effect: (x) => 1 + Math.tanh(x[0]) + 0.5 * x[1] * x[2],
    noise: () => 1,
  };
}
