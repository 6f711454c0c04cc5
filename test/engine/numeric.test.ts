import * as fc from 'fast-check';
import { inverse, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { getSortedSample } from '../../src/engine/data/encoding/numeric-feature.ts';
import { countBelow } from '../../src/engine/numeric/arrays.ts';
import { Cholesky } from '../../src/engine/numeric/cholesky.ts';
import { pack, unpack } from '../../src/engine/numeric/packing.ts';
import { rowProducts } from '../../src/engine/numeric/products.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, variance } from '../../src/engine/numeric/statistics.ts';

const draws = (length, draw) => Float64Array.from({ length }, draw);
const largestGap = (values, matrix) =>
  Matrix.sub(Matrix.from1DArray(matrix.rows, matrix.columns, values), matrix)
    .abs()
    .max();

describe('linear algebra agrees with ml-matrix', () => {
  const size = fc.integer({ min: 1, max: 13 });

  test('products, for every remainder of the tile size', async () => {
    await fc.assert(
      fc.property(size, size, size, (rows, columns, width) => {
        const random = new Random(rows, columns, width);
        const [a, b] = [rows, columns].map((count) => draws(count * width, () => random.normal()));
        const [left, right] = [
          Matrix.from1DArray(rows, width, a),
          Matrix.from1DArray(columns, width, b),
        ];
        expect(largestGap(rowProducts(a, b, width), left.mmul(right.transpose()))).toBeLessThan(
          1e-12,
        );
        expect(largestGap(rowProducts(a, a, width), left.mmul(left.transpose()))).toBeLessThan(
          1e-12,
        );
      }),
      { seed: 1 },
    );
  });

  test('the inverse from a Cholesky factor', () => {
    const random = new Random(2);
    const rows = draws(9 * 20, () => random.normal());
    const gram = rowProducts(rows, rows, 20);
    expect(
      largestGap(new Cholesky(gram, 9).inverse(), inverse(Matrix.from1DArray(9, 9, gram))),
    ).toBeLessThan(1e-12);
  });
});

describe('random numbers', () => {
  test.each([
    ['uniform', (random) => random.uniform(), 0.5, 1 / 12],
    ['normal', (random) => random.normal(), 0, 1],
    ['gamma(0.4)', (random) => random.gamma(0.4), 0.4, 0.4],
    ['gamma(3)', (random) => random.gamma(3), 3, 3],
  ])('%s has the right moments', (name, draw, center, spread) => {
    const random = new Random(3, name);
    const values = draws(200_000, () => draw(random));
    expect(Math.abs(mean(values) - center)).toBeLessThan(0.01 * Math.sqrt(spread));
    expect(Math.abs(variance(values) / spread - 1)).toBeLessThan(0.03);
  });

  test('neighbouring tasks start from unrelated draws', () => {
    const first = draws(20_000, (_, task) => new Random(1, 'tree', task).normal());
    expect(Math.abs(mean(first.subarray(1).map((value, i) => value * first[i])))).toBeLessThan(
      0.025,
    );
    expect(variance(first)).toBeCloseTo(1, 1);
  });
});

test('a view of a longer array survives packing', () => {
  const view = Float32Array.of(1, -2.5, 1e-9, 4).subarray(1, 3);
  expect(unpack(Float32Array, pack(view))).toEqual(view);
});

test('a column is sorted alike whether it holds small codes or other numbers', async () => {
  const code = fc.integer({ min: 0, max: 256 });
  const anything = fc.oneof(code, fc.constantFrom(NaN, -1, 0.5, 2 ** 32));
  await fc.assert(
    fc.property(fc.oneof(fc.array(code), fc.array(anything)), (values) => {
      const expected = values.filter((value) => !Number.isNaN(value)).toSorted((a, b) => a - b);
      expect([...getSortedSample(Float64Array.from(values))]).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test('the count of smaller values is exact, with ties and at any length', async () => {
  const small = fc.integer({ min: 0, max: 9 });
  await fc.assert(
    fc.property(fc.array(small, { maxLength: 40, size: 'max' }), small, (values, value) => {
      expect(countBelow(Float64Array.from(values).sort(), value)).toBe(
        values.filter((other) => other < value).length,
      );
    }),
    { seed: 1 },
  );
});
