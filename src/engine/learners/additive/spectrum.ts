import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { centerShape, type Basis } from './bases.ts';
import { addScaled, combine, dot, multiply, createVector } from '../../numeric/vectors.ts';

/**
 * A prior and the data's precision G, diagonalised together: the term is Σ u_r · directions[r] with independent
 * standard normal u_r under the prior, and directions[r]ᵀ G directions[s] is `gains[r]` if r = s, otherwise 0.
 */
export interface Spectrum {
  directions: Basis;
  gains: Float64Array;
}

/** A direction with less than this share of the prior's variance is left out. */
const RANK_TOLERANCE = 1e-7;

/** Fewer shapes with the same covariance, if there are: its pivoted Cholesky factor. */
function compress(shapes: Basis): Basis {
  const size = shapes[0].length;
  const remaining = createVector(size, (i) =>
    shapes.reduce((sum, shape) => sum + shape[i] ** 2, 0),
  );
  const minPivot = RANK_TOLERANCE * Math.max(...remaining);
  const factor: Basis = [];
  while (factor.length < shapes.length) {
    const pivot = remaining.indexOf(Math.max(...remaining));
    if (!(remaining[pivot] > minPivot)) break;
    const column = new Float64Array(size);
    for (const shape of shapes) addScaled(column, shape, shape[pivot]);
    for (const earlier of factor) addScaled(column, earlier, -earlier[pivot]);
    const norm = Math.sqrt(remaining[pivot]);
    for (let i = 0; i < size; i++) {
      column[i] /= norm;
      remaining[i] -= column[i] ** 2;
    }
    factor.push(column);
  }
  return factor;
}

/** Centres the shapes, and scales them so that their variances over the data add up to 1. */
export function standardise(shapes: Basis, precision: Float64Array[], mass: Float64Array): Basis {
  const total = mass.reduce((sum, value) => sum + value, 0);
  const level = shapes.map((shape) => centerShape(shape, mass));
  const spread = level.reduce((sum, shape) => sum + dot(shape, multiply(precision, shape)), 0);
  const size = shapes.reduce((sum, shape) => sum + dot(shape, shape), 0);
  if (!(spread > 1e-12 * total * size)) return [];
  const scale = Math.sqrt(total / spread);
  return level.map((shape) => createVector(shape.length, (i) => shape[i] * scale));
}

export function diagonalise(shapes: Basis, precision: Float64Array[]): Spectrum {
  const factor = compress(shapes);
  const inner = factor.map((shape) => multiply(factor, multiply(precision, shape)));
  if (factor.length === 1) return { directions: factor, gains: inner[0] };
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(new Matrix(inner), {
    assumeSymmetric: true,
  });
  return {
    directions: factor.map((_, r) => combine(factor, eigenvectorMatrix.getColumn(r))),
    gains: Float64Array.from(realEigenvalues, (gain) => Math.max(gain, 0)),
  };
}
