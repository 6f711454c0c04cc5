import type { Factor } from '../../data/factor.ts';
import { centerColumn } from '../../learners/fixed-effects.ts';
import type { Cholesky } from '../../numeric/cholesky.ts';
import { groupByCluster, type Grouping } from '../../numeric/grouping.ts';
import {
  computeLinearPredictor,
  computeMoments,
  computeWeightedGram,
  factorizePenalized,
} from '../../numeric/least-squares.ts';
import { dot } from '../../numeric/vectors.ts';

/** Relative to a column's own sum of squares. It keeps a column that others reproduce from making the fit singular. */
const RIDGE = 1e-9;
/** Passes of centring within each of several crossed factors. */
const CROSSED_PASSES = 6;
/** With more rows than this no row's leverage matters, and it is not computed. */
const MAX_LEVERAGE_ROWS = 20_000;
const MAX_LEVERAGE = 0.5;
/** With more clusters than this no cluster's leverage matters, and rows are left out singly. */
const MAX_JACKKNIFE_CLUSTERS = 200;
/** The share of a cluster's Gram matrix that is removed. The rest keeps a column that only it varies in solvable. */
const REMOVED_GRAM_SHARE = 0.9;

/** Weighted least squares with an intercept, or with one for each level of the `strata`. */
export class LeastSquares {
  readonly coefficients: Float64Array;
  /** 0 in a row of weight 0. */
  readonly residuals: Float64Array;
  readonly residualSquares: number;
  private readonly columns: Float32Array[];
  private readonly gram: Float64Array;
  private readonly penalties: number[];
  private readonly factor: Cholesky;
  private readonly weights: Float64Array;

  constructor(
    columns: ArrayLike<number>[],
    target: Float64Array,
    weights: Float64Array,
    strata: Factor[] = [],
  ) {
    const factors =
      strata.length > 0 ? strata : [{ codes: new Int32Array(target.length), count: 1 }];
    const center = <Values extends Float32Array | Float64Array>(values: Values): Values => {
      for (let pass = factors.length > 1 ? CROSSED_PASSES : 1; pass > 0; pass--)
        for (const factor of factors) centerColumn(values, weights, factor);
      return values;
    };
    const uncentered = columns.map((column) => new Float32Array(column));
    this.penalties = uncentered.map(
      (column) => RIDGE * (column.reduce((sum, value) => sum + value * value, 0) || 1),
    );
    this.weights = weights;
    this.columns = uncentered.map(center);
    this.gram = computeWeightedGram(this.columns, weights);
    this.factor = factorizePenalized(this.gram, this.penalties);
    const centered = center(target.map((value, row) => (weights[row] > 0 ? value : 0)));
    const weighted = centered.map((value, row) => weights[row] * value);
    this.coefficients = this.factor.solve(computeMoments(this.columns, weighted));
    const negated = this.coefficients.map((value) => -value);
    this.residuals = computeLinearPredictor(this.columns, negated, centered).map((value, row) =>
      weights[row] > 0 ? value : 0,
    );
    this.residualSquares = dot(weighted, this.residuals);
  }

  /** The weights a with Σ a y = contrast · coefficients. */
  computeRowWeights(contrast: ArrayLike<number>): Float64Array {
    const direction = this.factor.solve(contrast);
    const values = computeLinearPredictor(
      this.columns,
      direction,
      new Float64Array(this.weights.length),
    );
    return values.map((value, row) => value * this.weights[row]);
  }

  private computeClusterJackknifeResiduals({ codes, count }: Grouping): Float64Array {
    const members = Array.from({ length: count }, (): number[] => []);
    codes.forEach((cluster, row) => members[cluster].push(row));
    const result = new Float64Array(codes.length);
    for (const rows of members) {
      const columns = this.columns.map((column) => Float32Array.from(rows, (row) => column[row]));
      const [weights, residuals] = [this.weights, this.residuals].map((values) =>
        Float64Array.from(rows, (row) => values[row]),
      );
      const remainingGram = computeWeightedGram(columns, weights).map(
        (value, cell) => this.gram[cell] - REMOVED_GRAM_SHARE * value,
      );
      const weighted = residuals.map((value, i) => weights[i] * value);
      const shift = factorizePenalized(remainingGram, this.penalties).solve(
        computeMoments(columns, weighted),
      );
      computeLinearPredictor(columns, shift, residuals).forEach(
        (value, i) => (result[rows[i]] = value),
      );
    }
    return result;
  }

  /** Each residual had its row or its cluster been left out, as in the HC3 variance (MacKinnon and White 1985). */
  computeJackknifeResiduals(clusters?: Int32Array): Float64Array {
    const { columns, weights, residuals } = this;
    const grouping = clusters && groupByCluster(weights.length, clusters);
    if (grouping && grouping.count <= MAX_JACKKNIFE_CLUSTERS)
      return this.computeClusterJackknifeResiduals(grouping);
    if (weights.length > MAX_LEVERAGE_ROWS) return residuals;
    const values = new Float64Array(columns.length);
    return residuals.map((residual, row) => {
      for (let j = 0; j < columns.length; j++) values[j] = columns[j][row];
      this.factor.solveLower(values);
      return residual / (1 - Math.min(weights[row] * dot(values, values), MAX_LEVERAGE));
    });
  }
}
