// Regression on Float32Array columns.
import { Cholesky } from './cholesky.ts';
import { fourProducts } from './products.ts';
import { addCombination, dot } from './vectors.ts';

/**
 * XᵀWX for the given columns, row by row. `known` is that of the first few, which is not computed
 * again. Four columns share each pass over the rows, and indicators skip their zeros.
 */
export function computeWeightedGram(
  columns: Float32Array[],
  weights: Float64Array,
  known: Float64Array = new Float64Array(0),
): Float64Array {
  const size = columns.length;
  const knownSize = Math.sqrt(known.length);
  const gram = new Float64Array(size * size);
  for (let j = 0; j < knownSize; j++)
    gram.set(known.subarray(j * knownSize, (j + 1) * knownSize), j * size);
  const scaled = new Float64Array(weights.length + 1);
  const rows = new Int32Array(weights.length + 1);
  const sums = new Float64Array(4);
  for (let j = knownSize; j < size; j++) {
    const column = columns[j];
    let count = 0;
    for (let i = 0; i < weights.length; i++) {
      rows[count] = i;
      scaled[count] = weights[i] * column[i];
      count += Number(scaled[count] !== 0);
    }
    for (let k = 0; k <= j; k += 4) {
      const at = (step: number): Float32Array => columns[Math.min(k + step, j)];
      fourProducts(rows, scaled, count, at(0), at(1), at(2), at(3), sums);
      for (let m = k; m <= Math.min(k + 3, j); m++)
        gram[j * size + m] = gram[m * size + j] = sums[m - k];
    }
  }
  return gram;
}

/** Xᵀ values. */
export function computeMoments(columns: Float32Array[], values: Float64Array): Float64Array {
  return Float64Array.from(columns, (column) => dot(column, values));
}

/** start + X coefficients, in a new array. */
export function computeLinearPredictor(
  columns: Float32Array[],
  coefficients: Float64Array,
  start: Float64Array,
): Float64Array {
  return addCombination(start.slice(), columns, coefficients, 1);
}

/** The factor of gram + diag(penalties). */
export function factorizePenalized(gram: Float64Array, penalties: ArrayLike<number>): Cholesky {
  const size = penalties.length;
  const matrix = gram.slice();
  for (let j = 0; j < size; j++) matrix[j * size + j] += penalties[j];
  return new Cholesky(matrix, size);
}

/** Solves (XᵀWX + diag(penalties)) b = moments: a ridge fit, or a Newton step if `moments` is a gradient. */
export function solveRidge(
  columns: Float32Array[],
  weights: Float64Array,
  penalties: ArrayLike<number>,
  moments: ArrayLike<number>,
): Float64Array {
  return factorizePenalized(computeWeightedGram(columns, weights), penalties).solve(moments);
}
