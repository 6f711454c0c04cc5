import { describe, expect, test } from 'vitest';
import { createFitContext, measureHeldOutAccuracy, scoreEffects } from '../../bench/accuracy.ts';
import { linear, simulateClusters } from '../../simulation/confounding.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import { productDesigns } from '../../simulation/products.ts';
import { selectCovariateRows } from '../../src/engine/data/encoding/covariates.ts';
import { bcf } from '../../src/engine/effects/estimators/bcf/index.ts';
import { causalForest } from '../../src/engine/effects/estimators/causal-forest/index.ts';
import type { Estimator } from '../../src/engine/effects/estimator.ts';
import { computeTargetWeights } from '../../src/engine/inference/target.ts';
import { mean, sigmoid } from '../../src/engine/numeric/statistics.ts';
import type { ArmResponse } from '../../src/engine/data/response.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';

const quick = { 'bcf.chains': '2', 'bcf.length': '0.3', 'forest.trees': '400' };

/** Fits, and scores the fitted rows with a model that has been through a result file. */
async function fitAndScore(
  estimator: Estimator,
  study: ArmResponse,
  context = createFitContext(study, quick),
) {
  const fit = await estimator.fit(study, context);
  const saved = estimator.parameters.parse(JSON.parse(JSON.stringify(fit.parameters)));
  const predictor = estimator.load(saved, study.x.features, getOutcomeKind(study).scale);
  return { fit, predictor, effects: predictor.intervals(study.x, 0) };
}

const width = ({ lower, upper }: { lower: number; upper: number }) => upper - lower;
const step: Design = { ...linear, name: 'step', effect: (x) => (x[0] > 0 ? 3 : 1) };

describe.each<Estimator>([bcf, causalForest])('$name', (estimator) => {
  test('finds a product of steps, and covers it', async () => {
    const problem = simulate(productDesigns[1], 2000, 1);
    const { error, coverage } = await measureHeldOutAccuracy(estimator, problem, quick);
    expect(error).toBeLessThan(0.45);
    expect(coverage).toBeGreaterThan(0.85);
  });

  test('finds effects of a level and of a missing value', async () => {
    const design: Design = {
      name: 'gaps',
      levels: { 0: 6 },
      covariates: (random) => [random.integer(6), random.uniform() < 0.3 ? NaN : random.normal()],
      propensity: (x) => (Number.isNaN(x[1]) ? 0.7 : 0.4),
      baseline: (x) => x[0] % 2,
      effect: (x) => 2 * Number(x[0] === 3) - 2 * Number(Number.isNaN(x[1])),
      noise: () => 0.5,
    };
    expect(
      (await measureHeldOutAccuracy(estimator, simulate(design, 1200, 2), quick)).error,
    ).toBeLessThan(0.3);
  });

  test('gives differences in probability for a binary outcome', async () => {
    const design: Design = {
      ...linear,
      baseline: () => 0.02,
      effect: (x) => 0.96 * sigmoid(5 * x[3]),
      noise: undefined,
    };
    const { study, truth } = simulate(design, 1000, 3);
    const { effects, predictor } = await fitAndScore(estimator, study);
    expect(scoreEffects(effects, truth).error).toBeLessThan(0.12);
    expect(Math.max(...effects.upper)).toBeLessThanOrEqual(1);
    expect(Math.min(...effects.lower)).toBeGreaterThanOrEqual(-1);
    expect(predictor.effects(study.x, 0)).toEqual(effects.estimate);
  });

  test.each([
    ['number', step],
    [
      'yes/no',
      {
        ...linear,
        baseline: (x: number[]) => 0.5 * sigmoid(x[0]),
        effect: () => 0.3,
        noise: undefined,
      },
    ],
  ])('lets only moderators move the effect on a %s', async (_, design) => {
    const study = { ...simulate(design, 500, 4).study, moderators: [1, 3] };
    const { predictor, effects } = await fitAndScore(estimator, study);
    const columns = study.x.columns.map((column, j) =>
      study.moderators.includes(j) ? column : column.toReversed(),
    );
    expect(predictor.intervals({ ...study.x, columns }, 0)).toEqual(effects);
  });

  test('averages over each estimand under confounding', async () => {
    const { study, truth } = simulate(step, 2000, 5);
    const context = createFitContext(study, quick);
    const { fit } = await fitAndScore(estimator, study, context);
    for (const estimand of ['ate', 'att', 'atc', 'overlap'] as const) {
      const target = computeTargetWeights(study, 0, estimand, await context.propensities());
      const average = fit.average(0, target);
      expect(Math.abs(average.estimate - mean(truth, target))).toBeLessThan(0.15);
      expect(width(average)).toBeLessThan(0.4);
    }
  });

  test('widens its intervals when whole clusters are assigned', async () => {
    const { study, truth } = simulateClusters(40, 25, 6);
    const clustered = await fitAndScore(estimator, study);
    expect(scoreEffects(clustered.effects, truth).coverage).toBeGreaterThan(0.9);
    // Independent rows would give 2 × 1.96 × 2 × 1.22 ÷ √1000 = 0.30, and the design effect is about 9.
    expect(scoreEffects(clustered.effects, truth).width).toBeGreaterThan(0.75);
    expect(width(clustered.fit.average(0, computeTargetWeights(study, 0, 'ate')))).toBeGreaterThan(
      0.75,
    );
  });

  test('follows the sampling weights', async () => {
    const { study } = simulate({ ...linear, effect: () => 0 }, 1200, 7);
    // Every other row responds, which no covariate reveals, and those rows stand for 90% of the population.
    const outcome = study.outcome.map((value, row) => value + 2 * study.arm[row] * (row % 2));
    const weights = study.outcome.map((_, row) => (row % 2 ? 1.8 : 0.2));
    const { effects } = await fitAndScore(estimator, { ...study, outcome, weights });
    expect(Math.abs(mean(effects.estimate) - 1.8)).toBeLessThan(0.25);
  });

  test('is invariant to units', async () => {
    const { study, truth } = simulate(step, 600, 8);
    const plain = await fitAndScore(estimator, study);
    const outcome = study.outcome.map((value) => 2 ** 30 * value);
    const scaled = await fitAndScore(estimator, { ...study, outcome });
    const back = scaled.effects.estimate.map((value) => value / 2 ** 30);
    expect(
      scoreEffects({ ...plain.effects, estimate: back }, plain.effects.estimate).error,
    ).toBeLessThan(1e-6);
    expect(scoreEffects(plain.effects, truth).error).toBeLessThan(0.5);
  });

  test('gives one answer whatever the order of its tasks, and for a row on its own', async () => {
    const { study } = simulate(step, 300, 9);
    const context = createFitContext(study, quick);
    let delay = 30;
    const run: typeof context.run = async (task, input) => {
      await new Promise((resolve) => setTimeout(resolve, (delay -= 5)));
      return task.run(structuredClone(input));
    };
    const { fit, predictor, effects } = await fitAndScore(estimator, study, context);
    expect((await estimator.fit(study, { ...context, run })).parameters).toEqual(fit.parameters);
    const alone = selectCovariateRows(study.x, Int32Array.of(17));
    expect(predictor.intervals(alone, 0).upper[0]).toBeCloseTo(effects.upper[17], 10);
    expect(predictor.effects(alone, 0)[0]).toBeCloseTo(effects.estimate[17], 6);
  });

  test('stays finite and wide on twenty rows', async () => {
    const { study, truth } = simulate(linear, 20, 3);
    const { effects } = await fitAndScore(estimator, study);
    const { error, width: meanWidth } = scoreEffects(effects, truth);
    expect(error).toBeLessThan(3);
    expect(meanWidth).toBeGreaterThan(1);
    expect(meanWidth).toBeLessThan(30);
  });
});

describe('bcf', () => {
  test('follows a smooth product, and predicts the baseline of new rows', async () => {
    const [design] = productDesigns;
    const { study } = simulate(design, 1500, 10);
    const fresh = simulate({ ...design, propensity: () => 0, noise: () => 0 }, 500, 11);
    const { fit, predictor } = await fitAndScore(bcf, study);
    const effects = predictor.intervals(fresh.study.x, 0);
    expect(scoreEffects(effects, fresh.truth).error).toBeLessThan(0.25);
    const estimate = fit.baseline!(fresh.study.x);
    expect(scoreEffects({ ...effects, estimate }, fresh.study.outcome).error).toBeLessThan(0.3);
  });

  test('is robust to outliers of the outcome', async () => {
    const { study, truth } = simulate(linear, 1200, 12);
    const outcome = study.outcome.map((value, row) => value + (row % 400 === 7 ? 80 : 0));
    const { effects } = await fitAndScore(bcf, { ...study, outcome });
    expect(scoreEffects(effects, truth).error).toBeLessThan(2.5);
  });

  test('has narrower intervals where the noise variance is small', async () => {
    const { study } = simulate({ ...step, noise: (x) => (x[0] > 0 ? 3 : 0.3) }, 1200, 13);
    const { lower, upper } = (await fitAndScore(bcf, study)).effects;
    const widths = upper.map((value, row) => value - lower[row]);
    const loud = study.x.columns[0].map((value) => Number(value > 0));
    expect(mean(widths, loud)).toBeGreaterThan(
      1.5 *
        mean(
          widths,
          loud.map((value) => 1 - value),
        ),
    );
  });
});
