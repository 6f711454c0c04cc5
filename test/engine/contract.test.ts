import { describe, expect, test } from 'vitest';
import { createFitContext } from '../../bench/accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { estimateNaiveDifference } from '../../src/engine/designs/adjusted/naive.ts';
import { estimators } from '../../src/engine/effects/registry.ts';
import { tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, sigmoid } from '../../src/engine/numeric/statistics.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';

const ROW_COUNT = 1200;
const TRUE_EFFECTS = [0.2, -0.2];
const TOLERANCE = 0.1;

/** Three arms, a binary outcome, a category and missing values. High-risk rows are mostly controls. */
function createConfoundedStudy() {
  const design = {
    name: 'contract',
    covariates: (random) => [
      random.normal(),
      random.integer(3),
      random.uniform() < 0.1 ? NaN : random.normal(),
    ],
    levels: { 1: 3 },
    propensity: () => 0.5,
    baseline: () => 0,
    effect: () => 0,
  };
  const { study } = simulate(design, ROW_COUNT, 1);
  const random = new Random(2);
  const severity = study.x.columns[0].map((value) => Math.tanh(2 * value));
  const arm = study.arm.map((_, row) =>
    random.uniform() < sigmoid(1.5 * severity[row] - 0.7) ? 0 : 1 + random.integer(2),
  );
  const outcome = tabulate(ROW_COUNT, (row) =>
    Number(random.uniform() < 0.5 + 0.28 * severity[row] + [0, ...TRUE_EFFECTS][arm[row]]),
  );
  return { ...study, arm, armCount: 3, outcome };
}

test('the unadjusted difference of means is outside the tolerance for both contrasts', () => {
  const study = createConfoundedStudy();
  TRUE_EFFECTS.forEach((truth, contrast) => {
    const { estimate } = estimateNaiveDifference(study, contrast);
    expect(Math.abs(estimate - truth)).toBeGreaterThan(1.5 * TOLERANCE);
  });
});

describe.each(estimators.map((estimator) => [estimator.name, estimator]))('%s', (_, estimator) => {
  test('recovers both effects under confounding, and scores extreme rows from its saved parameters', async () => {
    const study = createConfoundedStudy();
    const fit = await estimator.fit(study, createFitContext(study));
    const saved = estimator.parameters.parse(JSON.parse(JSON.stringify(fit.parameters)));
    const predictor = estimator.load(saved, study.x.features, getOutcomeKind(study).scale);
    const columns = [
      [1e12, NaN, -1e12],
      [0, 1, 2],
      [NaN, -1e12, 0],
    ].map((values) => Float64Array.from(values));
    TRUE_EFFECTS.forEach((truth, contrast) => {
      const average = fit.average(contrast, new Float64Array(ROW_COUNT).fill(1));
      expect(Math.abs(average.estimate - truth)).toBeLessThan(TOLERANCE);
      expect(Math.abs(mean(predictor.effects(study.x, contrast)) - truth)).toBeLessThan(TOLERANCE);
      const { estimate, lower, upper } = predictor.intervals(
        { ...study.x, rowCount: 3, columns },
        contrast,
      );
      estimate.forEach((value, row) => {
        expect(
          -1 <= lower[row] && lower[row] <= value && value <= upper[row] && upper[row] <= 1,
        ).toBe(true);
        expect(lower[row]).toBeLessThan(upper[row]);
      });
    });
  });
});
