import { dotRange } from './products.ts';

/**
 * The Cholesky factor of a symmetric positive definite matrix, on typed arrays for use in hot loops.
 * Matrices are `size` × `size`, row by row, and only the lower triangle is read.
 */
export class Cholesky {
  /** L, with L Lᵀ equal to the matrix. */
  readonly lower: Float64Array;
  readonly size: number;

  constructor(matrix: Float64Array, size: number) {
    this.size = size;
    const lower = (this.lower = new Float64Array(size * size));
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        const sum = matrix[i * size + j] - dotRange(lower, i * size, lower, j * size, j);
        // A pivot lost to rounding is floored, which acts as a tiny ridge on a singular matrix.
        lower[i * size + j] =
          i === j
            ? Math.sqrt(Math.max(sum, 1e-13 * matrix[i * size + i], 1e-300))
            : sum / lower[j * size + j];
      }
    }
  }

  /** Overwrites `vector` with L⁻¹ vector. */
  solveLower(vector: Float64Array): Float64Array {
    const { lower, size } = this;
    for (let i = 0; i < size; i++) {
      vector[i] = (vector[i] - dotRange(lower, i * size, vector, 0, i)) / lower[i * size + i];
    }
    return vector;
  }

  /** Overwrites `vector` with L⁻ᵀ vector. Standard normals become a draw whose precision is the matrix. */
  solveUpper(vector: Float64Array): Float64Array {
    const { lower, size } = this;
    for (let i = size - 1; i >= 0; i--) {
      const value = (vector[i] /= lower[i * size + i]);
      for (let k = 0; k < i; k++) vector[k] -= lower[i * size + k] * value;
    }
    return vector;
  }

  /** matrix⁻¹ vector, in a new array. */
  solve(vector: ArrayLike<number>): Float64Array {
    return this.solveUpper(this.solveLower(Float64Array.from(vector)));
  }

  /** The whole inverse, both triangles. */
  inverse(): Float64Array {
    const { lower, size } = this;
    // Row j of `columns` is column j of L⁻¹, so that both products run along rows.
    const columns = new Float64Array(size * size);
    for (let j = 0; j < size; j++) {
      for (let i = j; i < size; i++) {
        const sum = Number(i === j) - dotRange(lower, i * size + j, columns, j * size + j, i - j);
        columns[j * size + i] = sum / lower[i * size + i];
      }
    }
    const inverse = new Float64Array(size * size);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        const sum = dotRange(columns, i * size + i, columns, j * size + i, size - i);
        inverse[i * size + j] = inverse[j * size + i] = sum;
      }
    }
    return inverse;
  }

  logDeterminant(): number {
    let sum = 0;
    for (let i = 0; i < this.size; i++) sum += Math.log(this.lower[i * this.size + i]);
    return 2 * sum;
  }
}
