import { Cholesky } from '../../numeric/cholesky.ts';
import { fourProducts } from '../../numeric/products.ts';
import type { Random } from '../../numeric/random.ts';
import type { Leaf, Model } from './model.ts';

export const MAX_LEAVES = 160;
const STRIDE = MAX_LEAVES + 1;

export interface Term extends Leaf {
  /** The branch's value in each row, times the root of the row's weight. */
  values: Float32Array;
  loading: number[];
  priorVariance: number;
}

/**
 * The Gaussian posterior of all leaf values together: covariance Σ = (XᵀWX + D⁻¹)⁻¹ and mean Σ XᵀWy,
 * updated by block inversion when a term is added or removed.
 */
export class Regression {
  readonly terms: Term[] = [];
  readonly mean = new Float64Array(STRIDE);
  /** One over each group's noise variance. A change takes effect at `refactorize`. */
  readonly precision: number[];
  private readonly covariance = new Float64Array(STRIDE * STRIDE);
  /** XᵀX and Xᵀy within each group, loadings included. */
  private readonly gram: Float64Array[];
  private readonly moments: Float64Array[];
  private readonly nonzeroRows: Int32Array;
  private readonly nonzeroValues: Float64Array;
  private readonly sums = new Float64Array(4);
  private readonly crossProducts = new Float64Array(STRIDE);
  private readonly projection = new Float64Array(STRIDE);
  private readonly edges: Model['groupEdges'];
  private readonly response: Float64Array;

  /** @param response The target times the root of each row's weight. Call `updateMoments` after changing it. */
  constructor(edges: Model['groupEdges'], response: Float64Array) {
    this.edges = edges;
    this.response = response;
    const groups = edges.slice(1);
    this.precision = groups.map(() => 1);
    this.gram = groups.map(() => new Float64Array(STRIDE * STRIDE));
    this.moments = groups.map(() => new Float64Array(STRIDE));
    this.nonzeroRows = new Int32Array(response.length + 1);
    this.nonzeroValues = new Float64Array(response.length + 1);
  }

  variance(k: number): number {
    return this.covariance[k * STRIDE + k];
  }

  /** Writes Σ `vector` to `product`, both on the first `count` terms that `indices` lists; the vector is 0 on all others. */
  multiplyCovariance(
    indices: Int32Array,
    vector: Float64Array,
    count: number,
    product: Float64Array,
  ): void {
    const { covariance } = this;
    for (let a = 0; a < count; a++) {
      const start = indices[a] * STRIDE;
      const own = vector[a];
      let sum = covariance[start + indices[a]] * own;
      for (let b = 0; b < a; b++) {
        const entry = covariance[start + indices[b]];
        sum += entry * vector[b];
        product[b] += entry * own;
      }
      product[a] = sum;
    }
  }

  add(term: Term): void {
    const { covariance, mean, crossProducts, projection } = this;
    const last = this.terms.push(term) - 1;
    crossProducts.fill(0);
    let moment = 0;
    this.gram.forEach((gram, group) => {
      this.fillGram(term, group);
      for (let k = 0; k <= last; k++)
        crossProducts[k] += this.precision[group] * gram[last * STRIDE + k];
      moment += this.precision[group] * this.moments[group][last];
    });
    let schurComplement = crossProducts[last];
    for (let j = 0; j < last; j++) {
      let sum = 0;
      for (let k = 0; k < last; k++) sum += covariance[j * STRIDE + k] * crossProducts[k];
      projection[j] = sum;
      schurComplement -= sum * crossProducts[j];
      moment -= crossProducts[j] * mean[j];
    }
    const variance = 1 / (Math.max(schurComplement, 0) + 1 / term.priorVariance);
    mean[last] = variance * moment;
    covariance[last * STRIDE + last] = variance;
    for (let j = 0; j < last; j++) {
      const factor = variance * projection[j];
      for (let k = 0; k < last; k++) covariance[j * STRIDE + k] += factor * projection[k];
      covariance[j * STRIDE + last] = covariance[last * STRIDE + j] = -factor;
      mean[j] -= projection[j] * mean[last];
    }
  }

  /** Removes a term, and moves the last one to its index. */
  remove(index: number): Term {
    const { covariance, mean, terms } = this;
    const last = terms.length - 1;
    for (let j = 0; j <= last; j++) {
      if (j === index) continue;
      const factor = covariance[index * STRIDE + j] / this.variance(index);
      for (let k = 0; k <= last; k++)
        covariance[j * STRIDE + k] -= factor * covariance[index * STRIDE + k];
      mean[j] -= factor * mean[index];
    }
    for (const matrix of [covariance, ...this.gram]) {
      matrix.copyWithin(index * STRIDE, last * STRIDE, last * STRIDE + last + 1);
      for (let j = 0; j < last; j++) matrix[j * STRIDE + index] = matrix[j * STRIDE + last];
    }
    for (const vector of [mean, ...this.moments]) vector[index] = vector[last];
    const term = terms[index];
    terms[index] = terms[last];
    terms.pop();
    return term;
  }

  /** Recomputes the posterior under the present variances, and returns a draw of the leaf values. */
  refactorize(random: Random): Float64Array {
    const size = this.terms.length;
    const matrix = new Float64Array(size * size);
    const moments = new Float64Array(size);
    this.gram.forEach((gram, group) => {
      const precision = this.precision[group];
      for (let j = 0; j < size; j++) {
        moments[j] += precision * this.moments[group][j];
        for (let k = 0; k <= j; k++) matrix[j * size + k] += precision * gram[j * STRIDE + k];
      }
    });
    this.terms.forEach((term, j) => (matrix[j * size + j] += 1 / term.priorVariance));
    const factor = new Cholesky(matrix, size);
    const inverse = factor.inverse();
    for (let j = 0; j < size; j++)
      this.covariance.set(inverse.subarray(j * size, (j + 1) * size), j * STRIDE);
    this.mean.set(factor.solve(moments));
    const noise = factor.solveUpper(moments.map(() => random.normal()));
    return noise.map((value, j) => value + this.mean[j]);
  }

  /** Recomputes Xᵀy after `response` has changed. */
  updateMoments(): void {
    const { edges, response } = this;
    this.moments.forEach((moments, group) => {
      const end = edges[group + 1];
      this.terms.forEach(({ values, loading }, k) => {
        let sum = 0;
        if (loading[group] !== 0)
          for (let row = edges[group]; row < end; row++) sum += values[row] * response[row];
        moments[k] = loading[group] * sum;
      });
    });
  }

  /** Writes response − X `leafValues`. */
  computeResiduals(leafValues: Float64Array, residual: Float64Array): void {
    residual.set(this.response);
    for (let group = 0; group < this.gram.length; group++) {
      const end = this.edges[group + 1];
      for (let k = 0; k < this.terms.length; k++) {
        const { values, loading } = this.terms[k];
        const factor = leafValues[k] * loading[group];
        if (factor === 0) continue;
        for (let row = this.edges[group]; row < end; row++) residual[row] -= factor * values[row];
      }
    }
  }

  /** The newest term's products with every term, over the rows of the group that reach its leaf. */
  private fillGram({ values, loading }: Term, group: number): void {
    const { terms, nonzeroRows, nonzeroValues, response, sums } = this;
    const gram = this.gram[group];
    const last = terms.length - 1;
    const end = loading[group] === 0 ? 0 : this.edges[group + 1];
    let count = 0;
    let moment = 0;
    for (let row = this.edges[group]; row < end; row++) {
      const value = values[row];
      nonzeroRows[count] = row;
      nonzeroValues[count] = value;
      moment += value * response[row];
      count += Number(value !== 0);
    }
    this.moments[group][last] = loading[group] * moment;

    const activeIndices: number[] = [];
    for (let k = 0; k <= last; k++) {
      gram[last * STRIDE + k] = gram[k * STRIDE + last] = 0;
      if (count > 0 && terms[k].loading[group] !== 0) activeIndices.push(k);
    }
    const storeProduct = (k: number, sum: number) => {
      const product = sum * loading[group] * terms[k].loading[group];
      gram[last * STRIDE + k] = gram[k * STRIDE + last] = product;
    };
    while (activeIndices.length % 4 !== 0) activeIndices.push(last);
    const column = (at: number): Float32Array => terms[activeIndices[at]].values;
    for (let at = 0; at < activeIndices.length; at += 4) {
      fourProducts(
        nonzeroRows,
        nonzeroValues,
        count,
        column(at),
        column(at + 1),
        column(at + 2),
        column(at + 3),
        sums,
      );
      for (let k = 0; k < 4; k++) storeProduct(activeIndices[at + k], sums[k]);
    }
  }
}
