import { describe, expect, test } from 'vitest';
import {
  linear,
  neverTreated,
  rareOutcome,
  simulateClusters,
  weakenedPaperDesign,
} from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { fitHeadline } from '../../bench/headline.ts';
import { HEAVY_TAILED_NOISES, simulateHeavyTails } from '../../simulation/heavy-tails.ts';
import {
  computeEValue,
  computeRobustnessValue,
} from '../../src/engine/designs/adjusted/checks/sensitivity.ts';
import { selectFeatures } from '../../src/engine/data/encoding/covariates.ts';
import { checksSchema } from '../../src/schema/checks.ts';

const checksOf = async (study, options?) =>
  checksSchema.parse(await (await fitHeadline(study, options)).checks());

describe('heterogeneity', () => {
  test("is found on the paper's design, with groups and an area near the truth", async () => {
    const { study, truth } = simulate(paperDesign, 2000, 1);
    const { detected, groups, targeting, verdict } = (await checksOf(study)).heterogeneity;
    expect([detected, verdict.status]).toEqual([true, 'pass']);
    const sorted = truth.toSorted().reverse();
    const sum = (term) => sorted.reduce((total, value, i) => total + term(value, i), 0);
    expect(groups[3].estimate).toBeCloseTo(
      sum((value, i) => (i < 500 ? value / 500 : 0)),
      0,
    );
    expect(targeting!.area.estimate).toBeCloseTo(
      sum((value, i) => (value * (-Math.log((i + 0.5) / 2000) - 1)) / 2000),
      0,
    );
    expect(targeting!.curve.at(-1)).toMatchObject({ share: 1, estimate: 0 });
  });

  test('is found in a product, which no single covariate shows', async () => {
    const { study } = simulate({ ...linear, effect: (x) => x[4] * x[5] }, 1000, 1);
    expect((await checksOf(study)).heterogeneity.detected).toBe(true);
  });

  test('is sought among the moderators alone', async () => {
    const { study } = simulate({ ...linear, effect: (x) => x[4] }, 1000, 1);
    expect((await checksOf(study)).heterogeneity.verdict.message).toContain('"x5"');
    expect((await checksOf({ ...study, moderators: [3, 5] })).heterogeneity.detected).toBe(false);
  });

  test('and a placebo effect are seldom reported when there is none', async () => {
    let [detected, alarms] = [0, 0];
    for (let seed = 1; seed <= 30; seed++) {
      const { study } =
        seed % 2 ? simulate(weakenedPaperDesign(0), 400, seed) : simulateClusters(30, 12, seed);
      const { heterogeneity, placebo } = await checksOf(study, { seed });
      detected += +heterogeneity.detected;
      alarms += +(placebo.verdict.status !== 'pass');
    }
    expect(detected).toBeLessThanOrEqual(3);
    expect(alarms).toBeLessThanOrEqual(4);
  });

  test.each([
    ['log-normal noise that grows with the moderator', 0.3, 1500, true],
    ['rare large values', 0.3, 1500, true],
    ['skewed noise in the treated arm alone', 0, 8000, false],
  ])(
    'under %s, a slope of %d on %i rows is detected: %s',
    async (name, slope, rowCount, expected) => {
      for (const seed of [101, 102]) {
        const { study } = simulateHeavyTails(HEAVY_TAILED_NOISES[name], slope, rowCount, seed);
        expect((await checksOf(study)).heterogeneity.detected).toBe(expected);
      }
    },
  );

  test('that is not detected is bounded above its true size, more tightly with more rows', async () => {
    // The outer quarters of a standard normal covariate lie 2.54 apart.
    const design = { ...linear, effect: (x) => 1 + 0.02 * x[4] };
    const [small, large] = await Promise.all(
      [300, 4800].map(
        async (rowCount) => (await checksOf(simulate(design, rowCount, 1).study)).heterogeneity,
      ),
    );
    expect(large.bound.difference).toBeGreaterThan(0.02 * 2.54);
    expect(large.bound.difference).toBeLessThan(small.bound.difference / 2.5);
    expect(small.verdict.message).toContain('could still differ by up to');
  });

  test('is not tested on a handful of rows', async () => {
    const { heterogeneity } = await checksOf(simulate(linear, 24, 1).study);
    expect(heterogeneity).toMatchObject({ detected: false, groups: [] });
    expect(heterogeneity.verdict.message).toContain('too few rows');
  });
});

test('weighting balances a confounder, at a cost in effective size', async () => {
  const { study } = simulate(linear, 3000, 1);
  const { balance, overlap } = await checksOf(study);
  const [worst] = balance.columns;
  expect(worst.name).toBe('x1');
  expect(worst.raw).toBeCloseTo(0.62, 1);
  expect(worst.weighted).toBeLessThan(0.1);
  expect(worst.withinLeaves).toBeLessThan(worst.raw / 2);
  const treated = study.arm.filter(Boolean).length;
  expect(overlap.treated.reduce((a, b) => a + b)).toBe(treated);
  expect(overlap.effectiveSize.treated / treated).toBeCloseTo(0.82, 1);
  expect([overlap.verdict.status, balance.verdict.status]).toEqual(['pass', 'pass']);
});

test('the overlap verdict warns off the rows that were left out', async () => {
  const { overlap } = await checksOf(simulate(neverTreated, 1000, 1).study);
  expect(overlap.verdict.status).toBe('caution');
  expect(overlap.bounds[0]).toBeGreaterThan(0);
});

describe('sensitivity', () => {
  test('matches published values', () => {
    // VanderWeele and Ding's risk ratio of 3.9; Cinelli and Hazlett's t of 4.18 on 783 degrees of freedom.
    expect(computeEValue(Math.log(3.9))).toBeCloseTo(7.26, 2);
    expect(computeEValue(-Math.log(3.9))).toBeCloseTo(7.26, 2);
    expect(computeRobustnessValue(4.18, Math.sqrt(783))).toBeCloseTo(0.139, 3);
  });

  test('cautions when a hidden twin of a measured confounder is all the effect there is', async () => {
    const design = {
      ...linear,
      propensity: (x) => 0.5 + 0.2 * (Math.tanh(x[0]) + Math.tanh(x[5])),
      baseline: (x) => 1.2 * x[0] + x[5],
      effect: () => 0,
    };
    const { study } = simulate(design, 3000, 1);
    const measured = [0, 1, 2];
    const { sensitivity } = await checksOf({
      ...study,
      x: selectFeatures(study.x, measured),
      moderators: measured,
    });
    expect(sensitivity.benchmarks[0].name).toBe('x1');
    expect(sensitivity.verdict).toMatchObject({
      status: 'caution',
      message: expect.stringContaining('could remove the effect'),
    });
  });

  test('a confounder that was measured twice is still the yardstick', async () => {
    const covariates = (random) => {
      const x = linear.covariates(random);
      return [...x, x[0] + 0.05 * random.normal()];
    };
    const [twice, once] = await Promise.all(
      [{ ...linear, covariates }, linear].map(
        async (design) =>
          (await checksOf(simulate(design, 2000, 1).study)).sensitivity.benchmarks[0],
      ),
    );
    expect(twice.name.split(' + ').sort()).toEqual(['x1', 'x7']);
    expect(twice.treatmentShare).toBeCloseTo(once.treatmentShare, 1);
  });

  test("bounds a hidden twin by that twin's true partial R² values", async () => {
    // With covariates of ±1, Var(a | x) = 1/4 − 0.2², and the twin keeps 1 − R_a of its variance given a.
    const treatmentShare = 0.2 ** 2 / (0.25 - 0.2 ** 2);
    const outcomeShare = (1 - treatmentShare) / (2 - treatmentShare);
    const design = {
      ...linear,
      covariates: (random) => [2 * random.integer(2) - 1, 2 * random.integer(2) - 1],
      propensity: (x) => 0.5 + 0.2 * (x[0] + x[1]),
      baseline: (x) => x[0] + x[1],
      effect: () => 0,
    };
    const { study } = simulate(design, 20_000, 1);
    const { sensitivity } = await checksOf({
      ...study,
      x: selectFeatures(study.x, [0]),
      moderators: [0],
    });
    expect(Math.abs(sensitivity.benchmarks[0].treatmentShare - treatmentShare)).toBeLessThan(0.02);
    expect(Math.abs(sensitivity.benchmarks[0].outcomeShare - outcomeShare)).toBeLessThan(0.04);
    expect(sensitivity.verdict.status).toBe('caution');
  });

  test('gives no E-value when an arm has no events', async () => {
    const { study } = simulate({ ...rareOutcome, baseline: () => 0, effect: () => 0.05 }, 600, 1);
    const { eValue, notes } = (await checksOf(study)).sensitivity;
    expect([eValue, notes]).toEqual([undefined, [expect.stringContaining('too few events')]]);
  });

  test('passes a large effect beside weak confounders', async () => {
    const { study } = simulate(
      { ...linear, baseline: (x) => 0.3 * x[0], effect: () => 2 },
      2000,
      1,
    );
    expect((await checksOf(study)).sensitivity.verdict.status).toBe('pass');
  });

  test('gives the E-value of the adjusted risk ratio', async () => {
    const baseline = (x) => 0.15 + 0.1 * Math.tanh(x[0]);
    const { study } = simulate({ ...rareOutcome, baseline, effect: baseline }, 6000, 1);
    const { eValue } = (await checksOf(study)).sensitivity;
    expect(Math.abs(eValue!.estimate - (2 + Math.SQRT2))).toBeLessThan(0.5);
    expect(eValue!.interval).toBeLessThan(eValue!.estimate);
  });
});
