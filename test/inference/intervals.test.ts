import { expect, test } from 'vitest';
import { linear, rareOutcome, simulateClusters } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { assignFolds, getFoldStructure } from '../../src/engine/inference/folds.ts';
import { estimateMeanInterval } from '../../src/engine/inference/mean-interval.ts';
import {
  estimateNaiveDifference,
  estimateWeightedDifference,
} from '../../src/engine/designs/adjusted/naive.ts';

test("a mean's interval is Student's when no row stands out", () => {
  // The standard error is √(3.5 / 6), and t with 5 degrees of freedom is 2.5706.
  const { estimate, upper } = estimateMeanInterval([1, 2, 3, 4, 5, 6]);
  expect(estimate).toBe(3.5);
  expect(upper - estimate).toBeCloseTo(2.5706 * Math.sqrt(3.5 / 6), 3);
});

test('copies of a row within its cluster add no precision', () => {
  const values = [1, 4, 2, 8, 5, 7];
  const clusters = Int32Array.from({ length: 18 }, (_, i) => i % 6);
  const copied = estimateMeanInterval([...values, ...values, ...values], undefined, clusters);
  expect(copied.upper).toBeCloseTo(estimateMeanInterval(values).upper, 10);
});

test('weighting by the true propensity removes the bias of the naive difference', () => {
  const { study } = simulate(linear, 20_000, 1);
  const treated = study.outcome.map((_, row) =>
    linear.propensity(
      study.x.columns.map((column) => column[row]),
      undefined!,
    ),
  );
  const weighted = estimateWeightedDifference(study, 0, {
    control: { weights: treated.map((p, row) => (1 - study.arm[row]) / (1 - p)) },
    treated: { weights: treated.map((p, row) => study.arm[row] / p) },
  });
  expect(estimateNaiveDifference(study, 0).lower).toBeGreaterThan(2);
  expect(Math.abs(weighted.estimate - 1)).toBeLessThan(0.15);
});

test("folds share out each arm's events evenly", () => {
  const { study } = simulate(rareOutcome, 1000, 1);
  const fold = assignFolds(getFoldStructure(study), 5, 1);
  const events = [0, 1, 2, 3, 4].map(
    (k) => fold.filter((own, row) => own === k && study.arm[row] * study.outcome[row] === 1).length,
  );
  expect(Math.max(...events) - Math.min(...events)).toBeLessThanOrEqual(1);
});

test('folds keep clusters whole, and each has both arms', () => {
  const { study } = simulateClusters(20, 5, 1);
  const fold = assignFolds(getFoldStructure(study), 4, 1);
  expect(new Set(Array.from(fold, (k, row) => `${study.clusters![row]} ${k}`)).size).toBe(20);
  expect(new Set(Array.from(fold, (k, row) => `${study.arm[row]} ${k}`)).size).toBe(8);
});
