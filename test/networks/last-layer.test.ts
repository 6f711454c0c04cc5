import { expect, test } from 'vitest';
import { fitLastLayer, INTERCEPT } from '../../src/engine/learners/networks/last-layer.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { logit, mean, variance } from '../../src/engine/numeric/statistics.ts';

const ROWS = 2000;
const rows = Int32Array.from({ length: ROWS }, (_, row) => row);

/** The mode and the draws' standard deviation when the only feature is a constant. */
function fitConstant(outcome, more = {}) {
  const strata = [{ rows, columns: [0], features: new Float64Array(ROWS).fill(1) }];
  const start = new Float64Array(ROWS);
  const problem = {
    strata,
    outcome,
    start,
    groups: [INTERCEPT],
    loss: 'squared',
    dispersion: 1,
    ...more,
  };
  const [mode, ...draws] = fitLastLayer(problem, 1000, new Random(1)).draws;
  return { mode, deviation: Math.sqrt(variance(draws)) };
}

test('a mean gets its usual standard error, even when the dispersion is wrong', () => {
  const random = new Random(2);
  const outcome = Float64Array.from(rows, () => 1 + 3 * random.normal());
  const { mode, deviation } = fitConstant(outcome);
  expect(mode).toBeCloseTo(mean(outcome), 3);
  expect(deviation / (3 / Math.sqrt(ROWS))).toBeCloseTo(1, 1);
});

test('rows that repeat within clusters count once', () => {
  const random = new Random(3);
  const values = Array.from({ length: ROWS / 10 }, () => random.normal());
  const clusters = rows.map((row) => Math.floor(row / 10));
  const { deviation } = fitConstant(
    Float64Array.from(clusters, (id) => values[id]),
    { clusters },
  );
  expect(deviation / Math.sqrt(variance(values) / values.length)).toBeCloseTo(1, 1);
});

test('a binary outcome gets its log odds and their standard error', () => {
  const { mode, deviation } = fitConstant(
    Float64Array.from(rows, (row) => Number(row % 5 === 0)),
    { loss: 'logistic' },
  );
  expect(mode).toBeCloseTo(logit(0.2), 2);
  expect(deviation * Math.sqrt(ROWS * 0.2 * 0.8)).toBeCloseTo(1, 1);
});

test('a group of irrelevant features is shrunk, and a useful one is not', () => {
  const random = new Random(4);
  const features = Float64Array.from({ length: ROWS * 22 }, () => random.normal());
  const outcome = Float64Array.from(
    rows,
    (row) => features[22 * row] - features[22 * row + 1] + random.normal(),
  );
  const columns = [...Array(22).keys()];
  const groups = columns.map((column) => (column < 2 ? 0 : 2));
  const start = new Float64Array(ROWS);
  const problem = {
    strata: [{ rows, columns, features }],
    outcome,
    start,
    groups,
    loss: 'squared',
    dispersion: 1,
  };
  const [first, second, ...idle] = fitLastLayer(problem, 0, random).draws;
  expect(first).toBeCloseTo(1, 1);
  expect(second).toBeCloseTo(-1, 1);
  // Least squares would leave each with a variance of 1 / ROWS.
  expect(mean(idle.map((value) => value * value))).toBeLessThan(0.3 / ROWS);
});
