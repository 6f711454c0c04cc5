import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import { CholeskyDecomposition } from 'ml-matrix';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { Design } from './process.ts';

const indices = Array.from({ length: 10 }, (_, j) => j);
const correlation = indices.map((j) =>
  indices.map((k) => 0.1 ** Math.abs(j - k) + (j === k ? 0 : 0.1)),
);
const factor = new CholeskyDecomposition(correlation).lowerTriangularMatrix.to2DArray();

/** The design of Caron, Baio and Manolopoulou (2022, appendix A), as its authors ran it. */
export const paperDesign: Design = {
  name: 'paper',
  covariates(random) {
    const normals = indices.map(() => random.normal());
    return factor.map((row, j) => {
      const uniform = normalCdf(
        row.reduce((sum, weight, k) => sum + weight * normals[k], 0),
        0,
        1,
      );
      return j < 5 ? 6 * uniform - 3 : Number(uniform > 0.7);
    });
  },
  propensity: (x, random) => sigmoid(-1.5 + 0.5 * x[0] + random.uniform() / 10),
  baseline: (x) => 6 + 0.3 * Math.exp(x[0]) + x[1] ** 2 + 1.5 * Math.abs(x[2]) + 0.8 * x[3],
  effect: (x) => 3 + 0.8 * x[0] ** 2,
  noise: () => 0.5,
};
