/** Σ a[aStart + k] b[bStart + k] over k < length. */
export function dotRange(
  a: Float32Array | Float64Array,
  aStart: number,
  b: Float64Array,
  bStart: number,
  length: number,
): number {
  // Four sums let the processor overlap the additions.
  let s0 = 0,
    s1 = 0,
    s2 = 0,
    s3 = 0;
  let k = 0;
  for (; k + 3 < length; k += 4) {
    s0 += a[aStart + k] * b[bStart + k];
    s1 += a[aStart + k + 1] * b[bStart + k + 1];
    s2 += a[aStart + k + 2] * b[bStart + k + 2];
    s3 += a[aStart + k + 3] * b[bStart + k + 3];
  }
  for (; k < length; k++) s0 += a[aStart + k] * b[bStart + k];
  return s0 + s1 + s2 + s3;
}

/**
 * A Bᵀ, for row-major matrices whose rows hold `width` values. It works on tiles of 2 × 4 results, which
 * is several times as fast as ml-matrix, and computes half of them when A and B are the same array.
 */
export function rowProducts(a: Float64Array, b: Float64Array, width: number): Float64Array {
  const [rows, columns] = [a.length / width, b.length / width];
  const result = new Float64Array(rows * columns);
  for (let i = 0; i < rows; i += 2) {
    // An odd last row is paired with itself.
    const next = Math.min(i + 1, rows - 1);
    const end = a === b ? next + 1 : columns;
    let j = 0;
    for (; j + 3 < end; j += 4)
      multiplyTile(
        a,
        i * width,
        next * width,
        b,
        j * width,
        width,
        result,
        i * columns + j,
        next * columns + j,
      );
    for (; j < end; j++) {
      result[i * columns + j] = dotRange(a, i * width, b, j * width, width);
      result[next * columns + j] = dotRange(a, next * width, b, j * width, width);
    }
  }
  if (a !== b) return result;
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < i; j++) result[j * rows + i] = result[i * rows + j];
  return result;
}

function multiplyTile(
  a: Float64Array,
  first: number,
  second: number,
  b: Float64Array,
  start: number,
  width: number,
  result: Float64Array,
  firstOut: number,
  secondOut: number,
): void {
  let p0 = 0,
    p1 = 0,
    p2 = 0,
    p3 = 0,
    q0 = 0,
    q1 = 0,
    q2 = 0,
    q3 = 0;
  for (let k = 0, at = start; k < width; k++, at++) {
    const p = a[first + k];
    const q = a[second + k];
    const b0 = b[at];
    const b1 = b[at + width];
    const b2 = b[at + 2 * width];
    const b3 = b[at + 3 * width];
    p0 += p * b0;
    p1 += p * b1;
    p2 += p * b2;
    p3 += p * b3;
    q0 += q * b0;
    q1 += q * b1;
    q2 += q * b2;
    q3 += q * b3;
  }
  result[firstOut] = p0;
  result[firstOut + 1] = p1;
  result[firstOut + 2] = p2;
  result[firstOut + 3] = p3;
  result[secondOut] = q0;
  result[secondOut + 1] = q1;
  result[secondOut + 2] = q2;
  result[secondOut + 3] = q3;
}

export function transpose(matrix: Float64Array, width: number): Float64Array {
  const rows = matrix.length / width;
  const result = new Float64Array(matrix.length);
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < width; j++) result[j * rows + i] = matrix[i * width + j];
  return result;
}

/** Σ values[i] · column[rows[i]] over i < count, for four columns that share the loads of one pass. */
export function fourProducts(
  rows: Int32Array,
  values: Float64Array,
  count: number,
  first: Float32Array,
  second: Float32Array,
  third: Float32Array,
  fourth: Float32Array,
  sums: Float64Array,
): void {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  for (let i = 0; i < count; i++) {
    const row = rows[i];
    const value = values[i];
    a += value * first[row];
    b += value * second[row];
    c += value * third[row];
    d += value * fourth[row];
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}
