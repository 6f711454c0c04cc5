type NumberArray = Float64Array | Float32Array | Int32Array | Uint16Array | Uint8Array;

interface ArrayType<T> {
  new (buffer: ArrayBufferLike): T;
  BYTES_PER_ELEMENT: number;
}

/** A zeroed array that reaches worker threads without a copy. A web page has no shared memory, and no need of it. */
export function allocateShared<T extends NumberArray>(type: ArrayType<T>, length: number): T {
  const Memory = globalThis.SharedArrayBuffer ?? ArrayBuffer;
  return new type(new Memory(length * type.BYTES_PER_ELEMENT));
}

/** `values[rows[0]], values[rows[1]], …` in shared memory. */
export function gather<T extends NumberArray>(values: T, rows: ArrayLike<number>): T {
  const gathered = allocateShared(values.constructor as unknown as ArrayType<T>, rows.length);
  for (let i = 0; i < rows.length; i++) gathered[i] = values[rows[i]];
  return gathered;
}

export function indicesWhere(length: number, keep: (index: number) => boolean): Int32Array {
  const indices = new Int32Array(length);
  let count = 0;
  for (let i = 0; i < length; i++) if (keep(i)) indices[count++] = i;
  return indices.subarray(0, count);
}

/** `[value(0), value(1), …]` in shared memory. */
export function tabulate(length: number, value: (index: number) => number): Float64Array {
  const values = allocateShared(Float64Array, length);
  for (let i = 0; i < length; i++) values[i] = value(i);
  return values;
}

/** How many of the ascending values are strictly below `value`. */
export function countBelow(ascending: Float64Array, value: number): number {
  let low = 0;
  // Arithmetic in place of a branch, which the processor would mispredict half of the time.
  for (let size = ascending.length; size > 0; size >>>= 1)
    low += ((size + 1) >>> 1) & -Number(ascending[low + (size >>> 1)] < value);
  return low;
}

/** Whether every value that is not NaN is 0 or 1. */
export function isIndicator(values: Float64Array): boolean {
  return values.every((value) => value === 0 || value === 1 || Number.isNaN(value));
}
