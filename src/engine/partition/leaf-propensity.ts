import type { DenseMatrix } from '../data/encoding/dense.ts';
import { fitRidge } from '../learners/linear/ridge.ts';
import { Inputs } from '../learners/linear/terms.ts';
import { type Problem, gatherSample } from '../learners/problem.ts';
import { mean, sigmoid, variance } from '../numeric/statistics.ts';
import { dot } from '../numeric/vectors.ts';

/** A wider leaf uses its least balanced columns, so that time grows linearly with the width. */
const MAX_COLUMNS = 100;
/** Rows of the smaller arm for each coefficient that is not shrunk. */
const ROWS_PER_FREE_COLUMN = 5;

/**
 * P(treated | x) within a leaf, by logistic regression. Shrinking a coefficient leaves its column
 * imbalanced after weighting, so as many as the smaller arm supports are not shrunk.
 */
export function fitLeafPropensity(x: DenseMatrix, problem: Problem): Float64Array {
  const sample = gatherSample(problem);
  const { target, weights } = sample;
  const inputs = new Inputs(x, problem.rows);
  const share = mean(target, weights);
  const residuals = target.map((treated, i) => weights[i] * (treated - share));
  const columns = x.featureIndices
    .map((_, j) => inputs.column(j))
    .map((column) => ({ column, spread: Math.sqrt(variance(column)) }))
    .filter(({ spread }) => spread > 1e-6)
    .map(({ column, spread }) => ({
      column,
      imbalance: Math.abs(dot(column, residuals)) / spread,
    }))
    .sort((a, b) => b.imbalance - a.imbalance)
    .slice(0, MAX_COLUMNS)
    .map(({ column }) => column);
  const smallerArm = target.length * Math.min(mean(target), 1 - mean(target));
  const free = Math.min(columns.length, Math.floor(smallerArm / ROWS_PER_FREE_COLUMN));
  const intercept = inputs.evaluate({ columns: [] });
  return fitRidge([intercept, ...columns], 1 + free, sample).scores.map(sigmoid);
}
