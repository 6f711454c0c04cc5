import type { DenseMatrix } from '../data/encoding/dense.ts';
import { getMaxColumnCount } from '../learners/linear/index.ts';
import {
  computeLinearPredictor,
  factorizePenalized,
  computeWeightedGram,
} from '../numeric/least-squares.ts';
import { Inputs } from '../learners/linear/terms.ts';
import { indicesWhere } from '../numeric/arrays.ts';
import { mean } from '../numeric/statistics.ts';

/** The ridge is this many rows per column, which bounds the added variance however many columns there are. */
const ROWS_PER_COLUMN = 1;

/** Each column's weighted mean and variance. */
export function computeColumnMoments(
  x: DenseMatrix,
  weights: Float64Array,
): { means: Float64Array; variances: Float64Array } {
  const { width, values } = x;
  const [means, squares] = [new Float64Array(width), new Float64Array(width)];
  const total = mean(weights) * weights.length;
  for (let row = 0; row < weights.length; row++) {
    const weight = weights[row] / total;
    if (weight === 0) continue;
    for (let j = 0; j < width; j++) {
      const value = values[row * width + j];
      means[j] += weight * value;
      squares[j] += weight * value * value;
    }
  }
  return { means, variances: squares.map((square, j) => square - means[j] ** 2) };
}

/**
 * Tilts one arm's weights so that its covariates' means match the target's: w (1 + (x − x̄)ᵀλ), with
 * λ = (Var_w x + ridge)⁻¹ (x̄_target − x̄) (Deville and Särndal 1992). Both sets of weights sum to 1.
 *
 * Penalised models shrink many weak confounders, in the propensity and the outcome alike, and the
 * product of the two errors is a bias that double robustness does not remove. This removes its linear
 * part, and does not look at the outcome.
 */
export function calibrateWeights(
  x: DenseMatrix,
  weights: Float64Array,
  target: Float64Array,
  designEffect: number,
): Float64Array {
  const { means, variances } = computeColumnMoments(x, weights);
  const { means: targetMeans, variances: targetVariances } = computeColumnMoments(x, target);
  const spread = variances.map((variance, j) => Math.max(variance, targetVariances[j]));
  const gap = (j: number): number => targetMeans[j] - means[j];
  const chosen = [...indicesWhere(x.width, (j) => spread[j] > 1e-9)]
    .sort((j, k) => gap(k) ** 2 / spread[k] - gap(j) ** 2 / spread[j])
    .slice(0, getMaxColumnCount(x.rowCount));
  if (chosen.length === 0) return weights;

  const rows = indicesWhere(weights.length, (row) => weights[row] > 0);
  const own = new Float64Array(rows.length).map((_, i) => weights[rows[i]]);
  const inputs = new Inputs(x, rows);
  const columns = chosen.map((j) => inputs.column(j));
  const gram = computeWeightedGram(columns, own).map(
    (value, cell) =>
      value - means[chosen[cell % chosen.length]] * means[chosen[Math.floor(cell / chosen.length)]],
  );
  const effectiveRows = 1 / own.reduce((sum, weight) => sum + weight * weight, 0) / designEffect;
  const ridge = (ROWS_PER_COLUMN * chosen.length) / effectiveRows;
  const slopes = factorizePenalized(
    gram,
    chosen.map((j) => ridge * spread[j]),
  ).solve(chosen.map(gap));
  const shift = chosen.reduce((sum, j, k) => sum + slopes[k] * means[j], 0);
  const tilt = computeLinearPredictor(
    columns,
    slopes,
    new Float64Array(rows.length).fill(1 - shift),
  );
  const tilted = new Float64Array(weights.length);
  for (let i = 0; i < rows.length; i++) tilted[rows[i]] = own[i] * tilt[i];
  return tilted;
}
