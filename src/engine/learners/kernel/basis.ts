import * as z from 'zod';
import type { DenseMatrix } from '../../data/encoding/dense.ts';
import { pack, unpack } from '../../numeric/packing.ts';
import type { Random } from '../../numeric/random.ts';
import {
  embedInputs,
  type Kernel,
  kernelSchema,
  readInputs,
  computeSimilarities,
} from './kernel.ts';

const JITTER = 1e-7;

export const savedBasisSchema = z.object({ kernel: kernelSchema, anchors: z.base64() });
export type SavedBasis = z.infer<typeof savedBasisSchema>;

/** Anchors take each covariate from a different random row, so they lie where the data do, yet none is a row. */
export function drawBasis(
  kernel: Kernel,
  matrix: DenseMatrix,
  count: number,
  random: Random,
): SavedBasis {
  const { inputs } = kernel;
  const values = new Float64Array(count * inputs.length);
  for (let anchor = 0, at = 0; anchor < count; anchor++) {
    let row = 0;
    inputs.forEach((input, j) => {
      if (j === 0 || matrix.featureIndices[input] !== matrix.featureIndices[inputs[j - 1]])
        row = random.integer(matrix.rowCount);
      values[at++] = matrix.values[row * matrix.width + input];
    });
  }
  return { kernel, anchors: pack(Float32Array.from(embedInputs(kernel, values))) };
}

/**
 * A Gaussian process as a Bayesian linear model, by the subset of regressors (Rasmussen and Williams
 * 2006, §8.3.1). Its functions are the similarity to each anchor, the embedding, and a constant.
 */
export class Basis {
  readonly size: number;
  private readonly kernel: Kernel;
  private readonly anchors: Float64Array;
  private readonly width: number;
  private readonly anchorCount: number;

  constructor({ kernel, anchors }: SavedBasis) {
    this.kernel = kernel;
    this.anchors = Float64Array.from(unpack(Float32Array, anchors));
    this.width = kernel.inputs.length + 1;
    this.anchorCount = this.anchors.length / this.width;
    this.size = this.anchorCount + this.width + 1;
  }

  /** The functions' values, row by row. */
  evaluate(matrix: DenseMatrix, rows: ArrayLike<number>): Float64Array {
    const { size, width, anchorCount } = this;
    const embedded = embedInputs(this.kernel, readInputs(matrix, this.kernel.inputs, rows));
    const similarities = computeSimilarities(embedded, this.anchors, width);
    const values = new Float64Array(rows.length * size).fill(1);
    for (let i = 0; i < rows.length; i++) {
      values.set(similarities.subarray(i * anchorCount, (i + 1) * anchorCount), i * size);
      values.set(embedded.subarray(i * width, (i + 1) * width), i * size + anchorCount);
    }
    return values;
  }

  /** Adds the coefficients' prior precision to a matrix of `total` columns, from its diagonal entry `first`. */
  addPrior(precision: Float64Array, total: number, first: number): void {
    const { size, anchorCount, anchors, kernel } = this;
    const similarities = computeSimilarities(anchors, anchors, this.width);
    for (let i = 0; i < size; i++) {
      const row = (first + i) * total + first;
      if (i >= anchorCount) precision[row + i] += i === size - 1 ? 1 : 1 / kernel.linear;
      else
        for (let j = 0; j <= i; j++)
          precision[row + j] +=
            (similarities[i * anchorCount + j] + (i === j ? JITTER : 0)) / kernel.smooth;
    }
  }
}
