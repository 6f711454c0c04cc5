import { expect, test } from 'vitest';
import { createFitContext } from '../../bench/accuracy.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import { computeInfluence } from '../../src/engine/effects/influence.ts';
import { findEstimator } from '../../src/engine/effects/registry.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { createVector } from '../../src/engine/numeric/vectors.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';

test("for two arm means, the influence is the change in a mean when the row's outcome is removed", () => {
  const arm = Uint8Array.of(0, 0, 0, 1, 1, 1, 1);
  const outcome = Float64Array.of(1, 2, 6, 4, 5, 9, 10);
  const [control, treated] = [3, 7];
  const toBlocks = (first: number, second: number) =>
    [first, second - first].map((value) => new Float64Array(arm.length).fill(value));
  const random = new Random(1);
  const { baseline, effects } = computeInfluence({
    arm,
    mean: toBlocks(control, treated),
    draws: Array.from({ length: 20_000 }, () =>
      toBlocks(control + random.normal() / Math.sqrt(3), treated + random.normal() / 2),
    ),
    score: outcome.map((value, row) => value - (arm[row] ? treated : control)),
    information: new Float64Array(arm.length).fill(1),
  });
  // Without row 2 the control's mean is 1.5, and without row 6 the treated arm's is 6.
  expect(baseline[2]).toBeCloseTo(1.5, 1);
  expect(effects[0][2]).toBeCloseTo(-1.5, 1);
  expect(baseline[6]).toBeCloseTo(0, 1);
  expect(effects[0][6]).toBeCloseTo(1, 1);
});

const design: Design = {
  name: 'many slopes',
  covariates: (random) => Array.from({ length: 16 }, () => random.normal()),
  propensity: () => 0.5,
  baseline: (x) => 0.25 * x.reduce((sum, value) => sum + value),
  effect: (x) => 1 + 0.5 * (x[0] + x[1] + x[2]),
  noise: () => 1,
};

test.each(['bayesian-gam', 'icnn', 'bcf', 'gaussian-process'])(
  "%s: a row's noise raises its fitted value, and not its leave-one-out prediction",
  async (name) => {
    const estimator = findEstimator(name);
    const effort = ['bcf', 'gaussian-process'].includes(name) ? 'validation' : 'full';
    const [fittedDegrees, leftOutDegrees]: number[][] = [[], []];
    for (const seed of [1, 2]) {
      const { study } = simulate(design, 400, seed);
      const expected = simulate({ ...design, noise: () => 0 }, 400, seed).study.outcome;
      const context = { ...createFitContext(study), effort, needsInfluence: true } as const;
      const { parameters, baseline, influence } = await estimator.fit(study, context);
      const { x, arm, outcome } = study;
      const control = baseline!(x);
      const effects = estimator
        .load(parameters, x.features, getOutcomeKind(study).scale)
        .effects(x, 0);
      // Σ noise × error estimates the degrees of freedom (Efron 2004), which are 0 out of sample.
      const countDegrees = (getChange: (row: number) => number) =>
        400 *
        mean(
          createVector(400, (row) => {
            const error = control[row] + arm[row] * effects[row] - getChange(row) - expected[row];
            return (outcome[row] - expected[row]) * error;
          }),
        );
      fittedDegrees.push(countDegrees(() => 0));
      leftOutDegrees.push(
        countDegrees((row) => influence!.baseline[row] + arm[row] * influence!.effects[0][row]),
      );
    }
    expect(mean(fittedDegrees)).toBeGreaterThan(18);
    const remainingShare = mean(leftOutDegrees) / mean(fittedDegrees);
    expect(remainingShare).toBeLessThan(1 / 3);
    // ICNN's Laplace posterior is wider than its networks' sensitivity to a row, so it overcorrects.
    // So does the Gaussian process, which counts each of its kernels' hyperparameters as a degree of freedom.
    expect(remainingShare).toBeGreaterThan(
      { icnn: -2 / 3, 'gaussian-process': -1 }[name] ?? -1 / 3,
    );
  },
);
