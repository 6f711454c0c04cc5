import { expect, test } from 'vitest';
import { answerDraw, answerTable } from '../../bench/table-rates.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { findAdjacentCodes } from '../../src/engine/diagnostics/adjacent-codes.ts';
import { groupByValue } from '../../src/engine/numeric/grouping.ts';
import { Random } from '../../src/engine/numeric/random.ts';

/** How many of 100 samples of 1,000 rows get codes, for rows that `drawRow` gives as [value, mean outcome]. */
function countDetections(drawRow) {
  const sampleRows = Int32Array.from({ length: 1000 }, (_, row) => row);
  return Array.from({ length: 100 }, (_, seed) => {
    const random = new Random(seed, 'adjacent codes');
    const rows = Array.from(sampleRows, () => drawRow(random));
    const values = Float64Array.from(rows, ([value]) => value);
    const outcome = Float64Array.from(rows, ([, center]) => center + random.normal());
    return findAdjacentCodes({ values }, { kind: 'numeric', values: outcome }, sampleRows);
  }).filter((codes) => codes.length > 0).length;
}

test.each([0.5, -0.5])('8 and 9 after a scale of 1 to 7 with slope %d are codes', (slope) => {
  const count = countDetections((random) => {
    const point = 1 + random.integer(7);
    return [random.uniform() < 0.15 ? 8 + random.integer(2) : point, slope * point];
  });
  expect(count).toBeGreaterThanOrEqual(92);
});

test.each([
  ['no trend', () => 0],
  ['a linear trend', (point) => point],
  ['a plateau', (point) => Math.min(point, 7)],
  ['a peak at 5', (point) => -0.3 * (point - 5) ** 2],
  ['a peak at 6', (point) => -0.3 * (point - 6) ** 2],
  ['a peak at 7', (point) => -0.3 * (point - 7) ** 2],
])('a scale of 1 to 9 with %s has no codes', (_, getMean) => {
  const count = countDetections((random) => {
    const point = 1 + random.integer(9);
    return [point, getMean(point)];
  });
  expect(count).toBeLessThanOrEqual(1);
});

test('mostly unique text is adjusted for where its frequent values confound', async () => {
  const random = new Random(1, 'employers');
  const rows = Array.from({ length: 800 }, (_, row) => {
    const isLarge = random.uniform() < 0.17;
    const t = Number(random.uniform() < (isLarge ? 0.85 : 0.4));
    const employer = isLarge ? `Large firm ${random.integer(3)}` : `Small firm ${row}`;
    return { employer, age: random.normal(), t, y: t + 5 * Number(isLarge) + random.normal() };
  });
  const { effect } = await answerTable(createCsvSource(rows), createDefaultRequest(rows));
  expect(Math.abs(effect.estimate - 1)).toBeLessThan(0.25);
  expect(effect.rows).toBeGreaterThan(700);
});

test('integers are grouped as the same values are after scaling to fractions', () => {
  const values = Float64Array.of(3, -1, NaN, 3, 0, 5, -1, NaN, 0);
  expect(groupByValue(values)).toEqual(groupByValue(values.map((value) => value / 7)));
});

test.each([
  [90, 'capped-duration'],
  [Infinity, undefined],
])('a duration without a status, followed for %d days, is blocked as %s', async (limit, code) => {
  const answer = await answerDraw(
    {
      name: 'capped duration',
      request: { outcome: 'days_to_return', covariates: ['age'] },
      generateRows: (random) =>
        Array.from({ length: 300 }, () => ({
          age: random.normal(),
          t: random.integer(2),
          days_to_return: Math.min(Math.ceil(-50 * Math.log(random.uniform())), limit),
        })),
    },
    1,
  );
  expect(answer.blockingCode).toBe(code);
});
