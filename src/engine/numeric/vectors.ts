import { dotRange } from './products.ts';

export type Vector = Float32Array | Float64Array;

export function dot(left: Vector, right: Float64Array): number {
  return dotRange(left, 0, right, 0, left.length);
}

/** target += factor · source, over the length of `target`. */
export function addScaled(target: Float64Array, source: Vector, factor: number): Float64Array {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
  return target;
}

/** target += scale · Σ factors[i] · vectors[i]. Four vectors share each pass, which halves the time. */
export function addCombination(
  target: Float64Array,
  vectors: Vector[],
  factors: Float64Array,
  scale: number,
): Float64Array {
  let v = 0;
  for (; v + 3 < vectors.length; v += 4) {
    const a = vectors[v],
      b = vectors[v + 1],
      c = vectors[v + 2],
      d = vectors[v + 3];
    const p = scale * factors[v],
      q = scale * factors[v + 1],
      r = scale * factors[v + 2],
      s = scale * factors[v + 3];
    for (let i = 0; i < target.length; i++)
      target[i] += p * a[i] + q * b[i] + (r * c[i] + s * d[i]);
  }
  for (; v < vectors.length; v++) addScaled(target, vectors[v], scale * factors[v]);
  return target;
}

/** Σ factors[i] · vectors[i] */
export function combine(vectors: Float64Array[], factors: ArrayLike<number>): Float64Array {
  return addCombination(
    new Float64Array(vectors[0].length),
    vectors,
    Float64Array.from(factors),
    1,
  );
}

/** The product of a matrix, given by its rows, and a vector. */
export function multiply(rows: Float64Array[], vector: Float64Array): Float64Array {
  const product = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) product[i] = dot(rows[i], vector);
  return product;
}

/** Like `tabulate`, in ordinary memory, which is much cheaper to allocate for a short vector. */
export function createVector(length: number, value: (index: number) => number): Float64Array {
  const vector = new Float64Array(length);
  for (let i = 0; i < length; i++) vector[i] = value(i);
  return vector;
}
