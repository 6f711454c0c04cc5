import { describe, expect, test } from 'vitest';
import { yesNoDesigns } from '../../simulation/additive.ts';
import { simulate } from '../../simulation/process.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { InputError } from '../../src/schema/errors.ts';
import { evaluateInteraction, evaluateScore } from '../../src/schema/scores.ts';
import { additiveModels, fitAndPredict, simulateSmallStudy, sumScores } from './fixtures.ts';

const withMissingValues = simulateSmallStudy({
  covariates: (random) => [
    random.normal(),
    random.integer(4),
    random.uniform() < 0.2 ? NaN : random.normal(),
    7,
  ],
  levels: { 1: 4 },
  effect: (x) => [0, 1, 0, -1][x[1]] + (Number.isNaN(x[2]) ? 2 : x[2]),
});

describe.each(additiveModels)('$name', (estimator) => {
  test('categories are points, and a missing number has a score of its own', async () => {
    const { moderating, moderators, error } = await fitAndPredict(estimator, withMissingValues);
    expect(moderators).toEqual(['x3', 'x2']);
    const [number, category] = moderating.terms;
    expect(category.shape).toBe('points');
    expect(category.estimate[1] - category.estimate[3]).toBeCloseTo(2, 0);
    expect(evaluateScore(number, NaN) - evaluateScore(number, 0)).toBeCloseTo(2, 0);
    expect(number.missing!.share).toBeCloseTo(0.2, 1);
    expect(error).toBeLessThan(0.15);
  });

  test('the scores add up to the effects and the baseline, and the effects to their average', async () => {
    const { fit, effects, predictor, moderating, prognostic } = await fitAndPredict(
      estimator,
      withMissingValues,
      {
        interactions: 'x2:x3',
      },
    );
    const baseline = fit.baseline!(withMissingValues.study.x);
    for (let row = 0; row < 50; row++) {
      expect(sumScores(moderating, withMissingValues, row)).toBeCloseTo(effects.estimate[row], 5);
      expect(sumScores(prognostic, withMissingValues, row)).toBeCloseTo(baseline[row], 5);
    }
    expect(predictor.effects(withMissingValues.study.x, 0)).toEqual(effects.estimate);
    const treated = Float64Array.from(withMissingValues.study.arm);
    expect(fit.average(0, treated).estimate).toBeCloseTo(mean(effects.estimate, treated), 5);
  });

  test('the same seed gives the same fit, and other units the same answer', async () => {
    const plain = await fitAndPredict(estimator, simulateSmallStudy());
    expect((await fitAndPredict(estimator, simulateSmallStudy())).fit.parameters).toEqual(
      plain.fit.parameters,
    );
    const shifted = simulateSmallStudy({
      covariates: (random) => Array.from({ length: 4 }, () => 1e9 + random.normal()),
    });
    const { study, truth } = simulateSmallStudy();
    const outcome = study.outcome.map((value) => 1e9 * value);
    const { effects } = await fitAndPredict(estimator, {
      truth,
      study: { ...study, outcome, x: shifted.study.x },
    });
    effects.estimate.forEach((value, row) =>
      expect(value / 1e9).toBeCloseTo(plain.effects.estimate[row], 1),
    );
  });

  test('each arm has its own effect over one baseline', async () => {
    const simulation = simulateSmallStudy({ effect: () => 0 }, 1500);
    const { study } = simulation;
    const [, , third, fourth] = study.x.columns;
    const truths = [third.map((value) => 1 + value), fourth.map((value) => -Math.abs(value))];
    const arm = study.arm.map((treated, row) => treated * (1 + (row % 2)));
    const outcome = study.outcome.map(
      (value, row) => value + (arm[row] ? truths[arm[row] - 1][row] : 0),
    );
    const { scores, predictor } = await fitAndPredict(estimator, {
      ...simulation,
      study: { ...study, arm, armCount: 3, outcome },
    });
    expect(scores.map(({ moderating }) => moderating.terms[0].feature)).toEqual(['x3', 'x4']);
    expect(scores[1].prognostic).toEqual(scores[0].prognostic);
    truths.forEach((truth, contrast) => {
      const errors = predictor
        .effects(study.x, contrast)
        .map((value, row) => (value - truth[row]) ** 2);
      expect(Math.sqrt(mean(errors))).toBeLessThan(0.15);
    });
  });

  describe('interactions', () => {
    const product = simulateSmallStudy({ effect: (x) => x[2] * x[3] });

    test('a screen finds a product', async () => {
      const { moderating, error } = await fitAndPredict(estimator, product);
      expect(moderating.interactions).toMatchObject([
        { features: ['x3', 'x4'], source: 'screened' },
      ]);
      expect(evaluateInteraction(moderating.interactions[0], 1, -1)).toBeCloseTo(-1, 0);
      expect(error).toBeLessThan(0.15);
    });

    test('a named pair is fitted without the screen', async () => {
      const { moderating } = await fitAndPredict(estimator, product, {
        interactions: 'x2:x1',
        'interactions.screened': '0',
      });
      expect(moderating.interactions).toMatchObject([{ features: ['x2', 'x1'], source: 'named' }]);
    });

    test.each(['x1:nope', 'x1', 'x1:x1', 'x1:x3'])(
      '%s is refused when x1 and x2 moderate',
      async (interactions) => {
        const limited = { ...product, study: { ...product.study, moderators: [0, 1] } };
        await expect(fitAndPredict(estimator, limited, { interactions })).rejects.toThrow(
          InputError,
        );
      },
    );
  });

  describe('a yes/no outcome', () => {
    test('has effects and scores as differences in probability', async () => {
      const simulation = simulate(yesNoDesigns[0], 6000, 1);
      const { error, coverage, moderating, prognostic } = await fitAndPredict(
        estimator,
        simulation,
      );
      expect(error).toBeLessThan(0.05);
      expect(coverage).toBeGreaterThan(0.88);
      expect(moderating.terms[0].feature).toBe('x4');
      expect(
        evaluateScore(moderating.terms[0], 1) - evaluateScore(moderating.terms[0], -1),
      ).toBeCloseTo(0.19, 1);
      expect(prognostic.average.estimate).toBeCloseTo(0.42, 1);
    });

    test('stays within ±1 when the treatment decides it', async () => {
      const { effects } = await fitAndPredict(
        estimator,
        simulateSmallStudy({ noise: undefined, baseline: () => 0, effect: () => 1 }, 300),
      );
      expect(Math.max(...effects.upper)).toBeLessThanOrEqual(1);
      expect(mean(effects.estimate)).toBeGreaterThan(0.95);
    });

    test('rare events raise no false pairs', async () => {
      const rare = simulateSmallStudy(
        { noise: undefined, baseline: () => 0.01, effect: () => 0.01 },
        1500,
      );
      const { prognostic, coverage } = await fitAndPredict(estimator, rare);
      expect(prognostic.interactions).toEqual([]);
      expect(coverage).toBeGreaterThan(0.9);
    });
  });

  test.each([
    ['a number', simulateSmallStudy()],
    ['yes/no', simulate(yesNoDesigns[0], 1000, 1)],
  ])('the effect on %s varies with the moderators alone', async (_, { study, truth }) => {
    const { moderating, predictor, effects } = await fitAndPredict(estimator, {
      truth,
      study: { ...study, moderators: [2] },
    });
    expect(moderating.terms.map((term) => term.feature)).toEqual(['x3']);
    const columns = study.x.columns.map((column, j) => (j === 2 ? column : column.toReversed()));
    expect(predictor.effects({ ...study.x, columns }, 0)).toEqual(effects.estimate);
  });
});
