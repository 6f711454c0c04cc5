import { tabulate } from '../../numeric/arrays.ts';
import { clamp } from '../../numeric/statistics.ts';

const SWEEPS = 200;

export function weightedSum(columns: Float64Array[], shares: number[]): Float64Array {
  return tabulate(columns[0].length, (i) =>
    shares.reduce((sum, share, k) => sum + share * columns[k][i], 0),
  );
}

/**
 * The shares w ≥ 0 with Σ w = 1 that minimise Σ_rows weight (target − Σ w column)² + strength ‖w − toward‖²
 * (Breiman 1996, "Stacked regressions"). Each step moves the best amount between one pair of columns.
 */
export function fitStackingWeights(
  columns: Float64Array[],
  target: Float64Array,
  weights: Float64Array,
  prior?: { toward: number[]; strength: number },
): number[] {
  const { toward = columns.map(() => 1 / columns.length), strength = 0 } = prior ?? {};
  const errors = columns.map((column) => column.map((value, i) => value - target[i]));
  const gram = errors.map((a) =>
    errors.map((b) => a.reduce((sum, value, i) => sum + weights[i] * value * b[i], 0)),
  );
  const shares = [...toward];
  const getGradient = (j: number): number =>
    shares.reduce((sum, share, k) => sum + share * gram[j][k], strength * (shares[j] - toward[j]));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (let j = 1; j < shares.length; j++) {
      for (let k = 0; k < j; k++) {
        const curvature = gram[j][j] + gram[k][k] - 2 * gram[j][k] + 2 * strength;
        if (!(curvature > 0)) continue;
        const step = clamp((getGradient(k) - getGradient(j)) / curvature, -shares[j], shares[k]);
        shares[j] += step;
        shares[k] -= step;
      }
    }
  }
  return shares;
}
