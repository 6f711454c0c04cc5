import { Matrix, solve } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { linear } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { fitBoosting, predictBoosting } from '../../src/engine/learners/boosting/index.ts';
import { fitLinear, predictLinear } from '../../src/engine/learners/linear/index.ts';
import { encodeForLearners } from '../../src/engine/learners/smooth-and-boosted.ts';
import { indicesWhere } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, sigmoid } from '../../src/engine/numeric/statistics.ts';

const COUNT = 3000;
const covariates = (random) => [
  random.normal(),
  random.normal(),
  random.uniform() < 0.2 ? NaN : random.normal(),
  random.integer(6),
];
const { x } = simulate({ ...linear, covariates, levels: { 3: 6 } }, COUNT, 1).study;
const { dense, bins } = encodeForLearners(x);
const [rows, validation, heldOut] = [
  [0, 2000],
  [2000, 2500],
  [2500, COUNT],
].map(([from, to]) => indicesWhere(COUNT, (row) => row >= from && row < to));
const [first, second, gappy, category] = x.columns;
const noisy = (truth, spread) => {
  const random = new Random(2);
  return truth.map((value) => value + spread * random.normal());
};
const error = (predicted, truth) =>
  Math.sqrt(mean(predicted.map((value, i) => (value - truth[heldOut[i]]) ** 2)));

describe('boosting', () => {
  test('finds steps, sets of categories and effects of missing values', () => {
    const truth = first.map(
      (value, i) => 2 * +(value > 0) * (category[i] % 2) + +Number.isNaN(gappy[i]),
    );
    const model = fitBoosting(
      bins,
      { loss: 'squared', target: noisy(truth, 0.5), rows },
      { seed: 1, validation },
    );
    expect(error(predictBoosting(model, bins, heldOut), truth)).toBeLessThan(0.25);
  });

  test('stops early when the offset leaves only noise', () => {
    const model = fitBoosting(
      bins,
      { loss: 'squared', target: noisy(first, 1), offset: first, rows },
      { seed: 1, validation },
    );
    expect(
      error(
        predictBoosting(model, bins, heldOut),
        first.map(() => 0),
      ),
    ).toBeLessThan(0.1);
  });

  test('follows the weights under logistic loss', () => {
    const target = first.map((_, i) => i % 2);
    const weights = target.map((value, i) => (value === 1 && first[i] > 0 ? 4 : 1));
    const model = fitBoosting(
      bins,
      { loss: 'logistic', target, weights, rows },
      { seed: 1, validation },
    );
    const chances = first.map((value) => (value > 0 ? 0.8 : 0.5));
    expect(error(predictBoosting(model, bins, heldOut).map(sigmoid), chances)).toBeLessThan(0.1);
  });
});

describe('the linear learner', () => {
  test('is no worse than least squares on a linear truth, in any units', () => {
    const truth = first.map((value, i) => 1e9 * (5 + value - 2 * second[i]));
    const target = noisy(truth, 1e9);
    const design = (some) =>
      new Matrix(
        Array.from(some, (row: number) => [
          ...dense.values.subarray(row * dense.width, (row + 1) * dense.width),
        ]),
      );
    const exact = solve(design(rows), Matrix.columnVector(Array.from(rows, (row) => target[row])));
    const model = fitLinear(dense, { loss: 'squared', target, rows });
    expect(error(predictLinear(model, dense, heldOut), truth)).toBeLessThan(
      error(design(heldOut).mmul(exact).to1DArray(), truth),
    );
  });

  test('finds a curve and a product in the log odds', () => {
    const chances = first.map((value, i) => sigmoid(Math.abs(value) - 1 + value * second[i]));
    const random = new Random(3);
    const target = chances.map((chance) => +(random.uniform() < chance));
    const model = fitLinear(dense, { loss: 'logistic', target, rows }, { flexible: true });
    expect(error(predictLinear(model, dense, heldOut).map(sigmoid), chances)).toBeLessThan(0.05);
  });

  test('gives a group its own slope', () => {
    const of = Uint8Array.from(first, (_, i) => i % 2);
    const target = noisy(
      first.map((value, i) => value + of[i] * (3 + second[i])),
      0.5,
    );
    const model = fitLinear(dense, { loss: 'squared', target, rows }, { groups: { of, count: 2 } });
    const truth = first.map((value, i) => value + 3 + second[i]);
    expect(error(predictLinear(model, dense, heldOut, 1), truth)).toBeLessThan(0.08);
  });
});

describe('the flexible linear model', () => {
  const fit = (truth, inputs = dense) => {
    const problem = { loss: 'squared', target: noisy(truth, 0.5), rows } as const;
    const model = JSON.parse(JSON.stringify(fitLinear(inputs, problem, { flexible: true })));
    return { model, missed: error(predictLinear(model, inputs, heldOut), truth) };
  };

  test.each([
    ['a jump at a rule', (a, b) => a + 2 * +(a > 0.37 && b < 0.81)],
    ['a slope that starts at a threshold', (a, b) => 1.5 * +(a > 0.37) * b],
    ['a bend in a sum', (a, b) => 3 * sigmoid(3 * (a - b))],
  ])('fits %s', (_, shape) => {
    expect(fit(first.map((value, i) => shape(value, second[i]))).missed).toBeLessThan(0.2);
  });

  test('fits the logarithm of a skewed column', () => {
    const amounts = (random) => [Math.exp(1.3 * random.normal()), random.normal()];
    const skewed = simulate({ ...linear, covariates: amounts }, COUNT, 1).study.x;
    const truth = skewed.columns[0].map((value) => Math.log(value + 0.2));
    expect(fit(truth, encodeForLearners(skewed).dense).missed).toBeLessThan(0.08);
  });

  test('adds no rule to a straight line', () => {
    const { model } = fit(first.map((value, i) => value - second[i]));
    expect(model.terms.filter(({ sides, slopes }) => sides || slopes)).toEqual([]);
  });
});
