import { dot } from './vectors.ts';

const MAX_STEPS_PER_COLUMN = 200;
const TOLERANCE = 1e-7;

/**
 * The weights w ≥ 0 with Σ w = 1 that minimise |Σ w_j columns[j] − target|² + ridge |w|². Each step moves weight
 * between the two columns whose gradients differ most, by the exact line search (Platt 1998).
 */
export function fitSimplexWeights(
  columns: Float64Array[],
  target: Float64Array,
  ridge: number,
): Float64Array {
  const { length: size } = columns;
  const gram = columns.map((column, j) =>
    Float64Array.from(columns, (other, k) => dot(column, other) + (j === k ? ridge : 0)),
  );
  const weights = new Float64Array(size).fill(1 / size);
  const gradient = weights.map((_, j) => dot(gram[j], weights) - dot(columns[j], target));
  const scale = gram.reduce((sum, row, j) => sum + row[j], 0) / size;
  for (let step = 0; step < MAX_STEPS_PER_COLUMN * size; step++) {
    let [from, to] = [-1, 0];
    for (let j = 0; j < size; j++) {
      if (weights[j] > 0 && (from < 0 || gradient[j] > gradient[from])) from = j;
      if (gradient[j] < gradient[to]) to = j;
    }
    const gap = gradient[from] - gradient[to];
    if (!(gap > TOLERANCE * scale)) break;
    const curvature = gram[from][from] + gram[to][to] - 2 * gram[from][to];
    const moved = curvature > 0 ? Math.min(gap / curvature, weights[from]) : weights[from];
    weights[from] -= moved;
    weights[to] += moved;
    for (let j = 0; j < size; j++) gradient[j] += moved * (gram[to][j] - gram[from][j]);
  }
  return weights;
}
