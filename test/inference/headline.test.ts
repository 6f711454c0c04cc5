import { describe, expect, test } from 'vitest';
import { createFitContext } from '../../bench/accuracy.ts';
import {
  guideline,
  interaction,
  linear,
  neverTreated,
  rareOutcome,
  rareTreatment,
  riskScore,
  simulateClusters,
  weakOverlap,
} from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { fitHeadline, measureHeadlineCoverage } from '../../bench/headline.ts';
import { estimateWeightedDifference } from '../../src/engine/designs/adjusted/naive.ts';
import { fitSupport, loadSupport } from '../../src/engine/effects/support.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, sigmoid, variance } from '../../src/engine/numeric/statistics.ts';

const varying = { ...linear, effect: (x) => 1 + 2 * x[0] };

function expectCovers({ lower, upper }, truth, widest) {
  expect(lower).toBeLessThan(truth);
  expect(upper).toBeGreaterThan(truth);
  expect(upper - lower).toBeLessThan(widest);
}

describe('coverage', () => {
  test.each([linear, interaction, rareTreatment, rareOutcome, weakOverlap, guideline, riskScore])(
    '$name',
    async (design) => {
      const { coverage, width, error } = await measureHeadlineCoverage(
        (seed) => simulate(design, 600, seed),
        20,
      );
      expect(coverage).toBeGreaterThanOrEqual(0.85);
      expect(width).toBeLessThan(8 * error);
    },
  );

  test('clustered assignment', async () => {
    const { coverage, error } = await measureHeadlineCoverage(
      (seed) => simulateClusters(30, 15, seed),
      20,
    );
    expect(coverage).toBeGreaterThanOrEqual(0.85);
    expect(error).toBeLessThan(0.5);
  });
});

describe('estimands', () => {
  test.each(['ate', 'att', 'atc', 'overlap'] as const)('%s', async (estimand) => {
    const { study, truth } = simulate(varying, 3000, 1);
    const { effect, target } = await fitHeadline(study, { estimand });
    expect(effect.estimand).toBe(estimand);
    expectCovers(effect, mean(truth, target), 0.35);
  });

  test('plain weighting can be about the same population', async () => {
    const { study, truth } = simulate({ ...varying, baseline: () => 0 }, 3000, 1);
    const { parts, target } = await fitHeadline(study, { estimand: 'att' });
    expectCovers(estimateWeightedDifference(study, 0, parts), mean(truth, target), 0.4);
    expect(mean(truth, target) - mean(truth)).toBeGreaterThan(0.4);
  });

  test('sampling weights change the population', async () => {
    const { study, truth } = simulate(varying, 3000, 1);
    const weights = study.x.columns[0].map((value) => (value > 0 ? 1.6 : 0.4));
    expectCovers((await fitHeadline({ ...study, weights })).effect, mean(truth, weights), 0.35);
    expect(mean(truth, weights) - mean(truth)).toBeGreaterThan(0.7);
  });

  test('each of three arms is compared with the control over all rows', async () => {
    const { study, truth } = simulate(varying, 3000, 2);
    const random = new Random(1);
    const arm = study.arm.map((own, row) =>
      random.uniform() < 0.6 * sigmoid(study.x.columns[0][row]) ? 2 : own,
    );
    const outcome = study.outcome.map((value, row) =>
      arm[row] === 2 ? value - study.arm[row] * truth[row] - 3 : value,
    );
    const three = { ...study, arm, outcome, armCount: 3 };
    expectCovers((await fitHeadline(three)).effect, mean(truth), 0.4);
    expectCovers((await fitHeadline(three, { contrast: 1 })).effect, -3, 0.4);
  });

  test("the outcome's units change only the answer's", async () => {
    const { study } = simulate(interaction, 500, 1);
    const plain = (await fitHeadline(study)).effect;
    for (const unit of [1e9, 1e-9]) {
      const { effect } = await fitHeadline({
        ...study,
        outcome: study.outcome.map((value) => unit * (value + 1000)),
      });
      expect(effect.estimate / unit).toBeCloseTo(plain.estimate, 4);
      expect(effect.upper / unit).toBeCloseTo(plain.upper, 4);
    }
  });
});

describe('propensities', () => {
  test('are nearly constant in a randomised trial', async () => {
    const { study } = simulate({ ...linear, propensity: () => 0.3 }, 1000, 1);
    const [, treated] = await createFitContext(study).propensities();
    expect(Math.sqrt(variance(treated))).toBeLessThan(0.02);
  });

  test('are used as given when known', async () => {
    const { study } = simulate({ ...linear, propensity: () => 0.3 }, 1000, 1);
    const given = (chance) =>
      fitHeadline({ ...study, knownPropensity: study.outcome.map(() => chance) });
    const right = await given(0.3);
    expect(right.estimate.nuisances.propensity[1][7]).toBeCloseTo(0.3, 12);
    expect(right.warnings).toEqual([]);
  });
});

describe('overlap', () => {
  const { study } = simulate(neverTreated, 2000, 1);

  test.each([undefined, 'ate'] as const)(
    'a group that is never treated is left out and described (%s)',
    async (estimand) => {
      const { effect, warnings } = await fitHeadline(study, { estimand });
      expect(effect.estimand).toBe('ate-comparable');
      expectCovers(effect, 1, 0.3);
      expect(effect.excludedRules[0].rule).toMatch(/^x1 > 0\.[78]/);
      expect(warnings).toMatchObject([{ code: 'poor-overlap' }]);
    },
  );

  test('the effect on the treated does not need that group', async () => {
    expect((await fitHeadline(study, { estimand: 'att' })).effect).toMatchObject({
      estimand: 'att',
      excludedRows: 0,
    });
  });

  test('a rare arm alone is no reason to leave rows out', async () => {
    const rare = simulate({ ...linear, propensity: () => 0.02 }, 3000, 1).study;
    expect((await fitHeadline(rare)).effect).toMatchObject({ estimand: 'ate', rows: 3000 });
  });

  test('the saved support model marks new rows of that group', async () => {
    const { comparable } = await fitHeadline(study);
    const saved = JSON.parse(JSON.stringify([fitSupport({ x: study.x, comparable }, 1)]));
    const fresh = { ...simulate(neverTreated, 1000, 2).study.x, features: study.x.features };
    const supported = loadSupport(saved, study.x.features)[0](fresh);
    expect(
      mean(supported.map((is, row) => +(is === +(fresh.columns[0][row] <= 0.8)))),
    ).toBeGreaterThan(0.97);
  });

  test('a treatment that follows a fixed rule is refused, with the columns of the rule', async () => {
    const fixed = simulate(
      { ...linear, propensity: (x) => +(x[0] > 0 && x[1] > 0) },
      1500,
      1,
    ).study;
    await expect(fitHeadline(fixed)).rejects.toMatchObject({
      code: 'no-overlap',
      diagnostics: [{ columns: expect.arrayContaining(['x1', 'x2']) }],
    });
  });
});

test('an arm without events still has an uncertain risk', async () => {
  const { study } = simulate(
    { ...rareOutcome, propensity: () => 0.1, baseline: () => 0.05, effect: () => -0.05 },
    300,
    1,
  );
  const { effect } = await fitHeadline(study);
  expect(effect.upper).toBeGreaterThan(0);
});
