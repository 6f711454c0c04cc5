import { describe, expect, test, vi } from 'vitest';
import { measureMeanAccuracy, simulateProblems } from '../../bench/accuracy.ts';
import { additiveDesigns } from '../../simulation/additive.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { createAdditiveEstimator } from '../../src/engine/effects/estimators/additive/estimator.ts';
import { neuralFitTask } from '../../src/engine/effects/estimators/icnn/fit.ts';
import { icnn, readIcnnOptions } from '../../src/engine/effects/estimators/icnn/index.ts';
import { rNam } from '../../src/engine/effects/estimators/r-nam/index.ts';
import { HiddenOptimizer } from '../../src/engine/learners/neural-additive/hidden-optimizer.ts';
import { fitAndPredict, simulateSmallStudy } from './fixtures.ts';

const untrainedIcnn = createAdditiveEstimator({
  ...icnn,
  readOptions: (study, context) => ({ ...readIcnnOptions(study, context), stepCount: 0 }),
  fitTask: neuralFitTask,
});

describe('training', () => {
  test('switched off, leaves no curve: nothing comes from the pilot fits', async () => {
    const problems = simulateProblems(paperDesign, 1);
    const trained = await measureMeanAccuracy(icnn, problems);
    expect((await measureMeanAccuracy(untrainedIcnn, problems)).error).toBeGreaterThan(
      10 * trained.error,
    );
    const { moderating, prognostic } = await fitAndPredict(untrainedIcnn, problems[0]);
    for (const term of [...moderating.terms, ...prognostic.terms])
      expect(term).toMatchObject({ importance: 0, flat: true });
  });

  test.each(additiveDesigns.slice(0, 2))(
    'of the output layers alone is clearly worse on $name',
    async (design) => {
      const problems = simulateProblems(design, 2);
      const trained = await measureMeanAccuracy(icnn, problems);
      const step = vi.spyOn(HiddenOptimizer.prototype, 'step').mockReturnValue();
      const frozen = await measureMeanAccuracy(icnn, problems).finally(() => step.mockRestore());
      expect(frozen.error).toBeGreaterThan(1.25 * trained.error);
    },
  );
});

describe('settings', () => {
  const simulation = simulateSmallStudy();

  test.each([
    { 'tau.activation': 'softplus', 'mu.activation': 'elu' },
    { 'tau.layers': '8,8', 'mu.layers': '12' },
    { 'tau.dropout': '0.2' },
  ])('%o changes the fit, which stays accurate', async (settings) => {
    const { error, effects, moderators } = await fitAndPredict(icnn, simulation, settings);
    expect(effects.estimate).not.toEqual((await fitAndPredict(icnn, simulation)).effects.estimate);
    expect(moderators).toEqual(['x3']);
    expect(error).toBeLessThan(0.12);
  });

  test('a large penalty flattens its block alone', async () => {
    const { moderating, prognostic } = await fitAndPredict(icnn, simulation, {
      'tau.penalty': '1e6',
    });
    expect(moderating.terms[0].importance).toBeLessThan(0.01);
    expect(prognostic.terms[0].importance).toBeGreaterThan(0.8);
  });
});

describe('MC dropout', () => {
  test("beats the paper's error on its design, and covers", async () => {
    const problems = simulateProblems(paperDesign, 5);
    const { error, coverage } = await measureMeanAccuracy(icnn, problems, {
      uncertainty: 'dropout',
    });
    expect(error).toBeLessThan(0.331);
    // One draw's coverage has a standard deviation of 0.055, so 0.92 is tested to two standard errors.
    expect(coverage).toBeGreaterThan(0.92 - (2 * 0.055) / Math.sqrt(problems.length));
  });

  test('finds a number and a category that moderate, and nothing else', async () => {
    const simulation = simulateSmallStudy({
      covariates: (random) => [
        random.normal(),
        random.normal(),
        random.normal(),
        random.integer(3),
      ],
      levels: { 3: 3 },
      effect: (x) => x[2] + [0, 1, 0][x[3]],
    });
    const { scores, moderators, error } = await fitAndPredict(icnn, simulation, {
      uncertainty: 'dropout',
    });
    expect(scores[0]).toMatchObject({ model: 'icnn', uncertainty: 'dropout' });
    expect(moderators).toEqual(['x3', 'x4']);
    expect(error).toBeLessThan(0.3);
  });
});

test('R-NAM gives the covariates that do not moderate an output for the baseline alone', async () => {
  const { study, truth } = simulateSmallStudy();
  const limited = { truth, study: { ...study, moderators: [2] } };
  const { moderating, prognostic, error } = await fitAndPredict(rNam, limited);
  expect(moderating.terms.map(({ feature }) => feature)).toEqual(['x3']);
  expect(prognostic.terms).toHaveLength(4);
  expect(error).toBeLessThan(0.12);
});
