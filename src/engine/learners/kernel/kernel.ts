import * as z from 'zod';
import type { DenseMatrix } from '../../data/encoding/dense.ts';
import { dotRange, rowProducts } from '../../numeric/products.ts';

/**
 * k(x, x′) = 1 + linear z·z′ + smooth exp(−½ ‖z − z′‖²). The embedding z holds each input times its
 * relevance (Rasmussen and Williams 2006, §5.1), then one weighted sum of the inputs, so that a response
 * which bends along a risk score is as easy to learn as one which bends along a column.
 */
export const kernelSchema = z.object({
  inputs: z.array(z.number().int()).describe('The matrix columns that it reads.'),
  relevance: z.array(z.number()),
  direction: z.array(z.number()),
  linear: z.number(),
  smooth: z.number(),
});
export type Kernel = z.infer<typeof kernelSchema>;

/** The kernel's inputs for some rows, row by row. */
export function readInputs(
  matrix: DenseMatrix,
  inputs: number[],
  rows: ArrayLike<number>,
): Float64Array {
  const values = new Float64Array(rows.length * inputs.length);
  for (let i = 0, at = 0; i < rows.length; i++) {
    for (const input of inputs) values[at++] = matrix.values[rows[i] * matrix.width + input];
  }
  return values;
}

/** Rows of inputs as rows of the embedding, which is one value wider. */
export function embedInputs({ relevance, direction }: Kernel, values: Float64Array): Float64Array {
  const width = relevance.length;
  const count = values.length / width;
  const embedded = new Float64Array(count * (width + 1));
  for (let i = 0; i < count; i++) {
    let score = 0;
    for (let j = 0; j < width; j++) {
      embedded[i * (width + 1) + j] = relevance[j] * values[i * width + j];
      score += direction[j] * values[i * width + j];
    }
    embedded[i * (width + 1) + width] = score;
  }
  return embedded;
}

/** exp(−½ ‖a − b‖²) for every row of `a` and of `b`. `products` is A Bᵀ, and is overwritten. */
export function computeSimilarities(
  a: Float64Array,
  b: Float64Array,
  width: number,
  products = rowProducts(a, b, width),
): Float64Array {
  const computeHalfSquaredNorms = (rows: Float64Array): Float64Array =>
    Float64Array.from(
      { length: rows.length / width },
      (_, i) => dotRange(rows, i * width, rows, i * width, width) / 2,
    );
  const [left, right] = [computeHalfSquaredNorms(a), computeHalfSquaredNorms(b)];
  for (let i = 0; i < left.length; i++) {
    for (let j = 0; j < (a === b ? i + 1 : right.length); j++) {
      const at = i * right.length + j;
      products[at] = Math.exp(products[at] - left[i] - right[j]);
      if (a === b) products[j * right.length + i] = products[at];
    }
  }
  return products;
}
