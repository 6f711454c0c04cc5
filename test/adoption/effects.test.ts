import { describe, expect, test } from 'vitest';
import * as panels from '../../simulation/adoption-panels.ts';
import { estimateSyntheticEffect } from '../../src/engine/designs/panel/synthetic-control.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { fitSimplexWeights } from '../../src/engine/numeric/simplex.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { estimateRows, findAdoptions, simulateRows } from './panels.ts';

/** Each treated row's change since its base period, less the mean change of its controls. */
function listRowEffects(rows, isControl) {
  const adoptions = findAdoptions(rows);
  const outcomes = new Map(rows.map(({ unit, period, y }) => [`${unit} ${period}`, y]));
  const units = [...new Set(rows.map(({ unit }) => unit))];
  return rows
    .filter(({ t }) => t === 1)
    .map(({ unit, period }) => {
      const cohort = adoptions.get(unit);
      const getChange = (id) =>
        outcomes.get(`${id} ${period}`) - outcomes.get(`${id} ${cohort - 1}`);
      const controls = units.filter((id) => isControl(adoptions.get(id) ?? Infinity, period));
      return {
        cohort,
        offset: period - cohort,
        effect: getChange(unit) - mean(controls.map(getChange)),
      };
    });
}

function averageEffects(cells) {
  return mean(cells.map(({ effect }) => effect));
}

function includesValue({ lower, upper }, value) {
  return lower <= value && value <= upper;
}

describe('without covariates', () => {
  test.each([
    ['not yet treated', false, (adoption, period) => adoption > period],
    ['never treated', true, (adoption) => adoption === Infinity],
  ])('the effects equal their definition, with controls %s', async (_, neverTreated, isControl) => {
    const rows = simulateRows({ unitCount: 80 });
    const cells = listRowEffects(rows, isControl);
    const { effect, cohorts, eventStudy } = await estimateRows(rows, { neverTreated });
    expect(effect.estimate).toBeCloseTo(averageEffects(cells), 10);
    expect(effect).toMatchObject({ estimand: 'att', rows: cells.length });
    expect(cohorts.map(({ period }) => period)).toEqual(['2004', '2006', '2008']);
    for (const { period, estimate } of cohorts)
      expect(estimate).toBeCloseTo(
        averageEffects(cells.filter(({ cohort }) => cohort === +period)),
        10,
      );
    expect(eventStudy.map(({ offset }) => offset)).toEqual([-7, -6, -5, -4, -3, -2, 0, 1, 2, 3, 4]);
    for (const point of eventStudy.filter(({ offset }) => offset >= 0)) {
      expect(point.estimate).toBeCloseTo(
        averageEffects(cells.filter(({ offset }) => offset === point.offset)),
        10,
      );
      expect(point.band.upper).toBeGreaterThan(point.upper);
    }
  });

  test('two periods give the difference in mean changes, with Welch’s standard error', async () => {
    const rows = simulateRows({
      periodCount: 2,
      drawAdoption: (_, __, unit) => (unit < 150 ? 1 : Infinity),
    });
    const changes = rows
      .filter(({ period }) => period === 2002)
      .map(({ y }, unit) => y - rows[2 * unit].y);
    const [treated, control] = [changes.slice(0, 150), changes.slice(150)];
    const getMeanVariance = (values) =>
      mean(values.map((value) => (value - mean(values)) ** 2)) / (values.length - 1);
    const { effect, alternatives, checks } = await estimateRows(rows, {}, ['preTrends']);
    expect(effect.estimate).toBeCloseTo(mean(treated) - mean(control), 10);
    expect(effect.standardError).toBeCloseTo(
      Math.sqrt(getMeanVariance(treated) + getMeanVariance(control)),
      3,
    );
    expect(alternatives[0].estimate).toBeCloseTo(effect.estimate, 10);
    expect(checks.preTrends.verdict.message).toMatch(/cannot be tested/);
  });

  test('a whole weight equals as many copies of the unit', async () => {
    const rows = simulateRows({ unitCount: 60 }).map((row) => ({ ...row, w: 1 + (row.unit % 2) }));
    const copies = rows.filter(({ w }) => w === 2).map((row) => ({ ...row, unit: -row.unit }));
    const [weighted, copied] = [
      await estimateRows(rows, { weights: 'w' }),
      await estimateRows([...rows, ...copies]),
    ];
    expect(weighted.effect.estimate).toBeCloseTo(copied.effect.estimate, 10);
    expect(weighted.alternatives[0].estimate).toBeCloseTo(copied.alternatives[0].estimate, 8);
  });

  test('the order of the rows changes nothing', async () => {
    const rows = simulateRows(panels.unbalancedPanel);
    const { effect } = await estimateRows(rows);
    const shuffled = await estimateRows(new Random(1).shuffle([...rows]));
    expect(shuffled.effect.lower).toBeCloseTo(effect.lower, 10);
  });
});

test.each([
  panels.linearTrendPanel,
  panels.nonlinearTrendPanel,
  panels.unbalancedPanel,
  panels.oneTreatedPanel,
])('the interval covers the truth: $name', async (design) => {
  const errors = [];
  for (let seed = 1; seed <= 25; seed++) {
    const { rows, effect: truth } = panels.simulatePanel(design, seed);
    const { effect } = await estimateRows(rows, { covariates: design.covariates });
    errors.push({
      isCovered: includesValue(effect, truth),
      z: (effect.estimate - truth) / effect.standardError,
    });
  }
  expect(errors.filter(({ isCovered }) => isCovered).length).toBeGreaterThanOrEqual(21);
  expect(Math.abs(mean(errors.map(({ z }) => z)))).toBeLessThan(0.6);
  expect(mean(errors.map(({ z }) => z * z))).toBeGreaterThan(0.4);
});

describe('trends before adoption', () => {
  const checkIds = ['preTrends', 'trendSensitivity'];

  test('a trend that follows a covariate fails the test until it is adjusted for', async () => {
    const rows = simulateRows(panels.linearTrendPanel);
    expect((await estimateRows(rows, {}, checkIds)).checks.preTrends.verdict.status).toBe('fail');
    expect(
      (await estimateRows(rows, { covariates: ['x1'] }, checkIds)).checks.preTrends.verdict.status,
    ).toBe('pass');
  });

  test('the slope that the test claims to detect is detected about four times in five', async () => {
    const design = { unitCount: 100, drawAdoption: (_, __, unit) => (unit < 50 ? 5 : Infinity) };
    const isDetected = [];
    for (let seed = 1; seed <= 60; seed++) {
      const rows = simulateRows(design, seed);
      const slope = (await estimateRows(rows, {}, ['preTrends'])).checks.preTrends.detectableSlope;
      const tilted = rows.map((row) => ({
        ...row,
        y: row.y + slope * row.period * Number(row.unit <= 50),
      }));
      isDetected.push(
        Number((await estimateRows(tilted, {}, ['preTrends'])).checks.preTrends.pValue < 0.05),
      );
    }
    expect(Math.abs(mean(isDetected) - 0.8)).toBeLessThan(0.13);
  });

  test('with little noise, the breakdown value is the effect over the extrapolated step', async () => {
    const random = new Random(1);
    // A step of 0.5 before adoption, and an effect of 3 at horizons 1 and 2.
    const gaps = [0, 0.5, 0.5, 3.5, 3.5];
    const rows = Array.from({ length: 40 }, (_, unit) =>
      gaps.map((gap, period) => ({
        unit,
        period,
        t: Number(unit < 20 && period > 2),
        y: gap * Number(unit < 20) + 1e-4 * random.normal(),
      })),
    ).flat();
    const { trendSensitivity } = (await estimateRows(rows, {}, checkIds)).checks;
    expect(trendSensitivity.breakdownMagnitude).toBeCloseTo(3 / (0.5 * 1.5), 2);
    expect(trendSensitivity.breakdownSlope).toBeCloseTo(3 / 1.5, 2);
  });
});

describe('few treated units', () => {
  test('one treated unit has a placebo interval, and a synthetic control beside it', async () => {
    const { rows, effect: truth } = panels.simulatePanel(panels.oneTreatedPanel, 1);
    const { effect, alternatives, trends } = await estimateRows(rows);
    expect(effect.population).toMatch(/29 placebo units/);
    expect(alternatives.map(({ label }) => label)).toEqual([
      'Synthetic control weighting',
      'Two-way fixed effects',
    ]);
    expect(includesValue(alternatives[0], truth)).toBe(true);
    expect(trends.series[1].isShifted).toBe(true);
    expect(
      trends.series[1].means.filter((value) => rows.some(({ y }) => Math.abs(y - value) < 1e-9)),
    ).toEqual([]);
  });

  test('the synthetic control follows a trend that only some donors share', () => {
    const random = new Random(1);
    const createSeries = (slope, effect) => ({
      before: Float64Array.from(
        { length: 20 },
        (_, period) => slope * period + 0.05 * random.normal(),
      ),
      after: slope * 22 + effect,
    });
    const donors = Array.from({ length: 20 }, (_, index) => createSeries(index / 20, 0));
    // Plain difference in differences from the last period gives 2 + 3 × (0.8 − 0.475).
    expect(Math.abs(estimateSyntheticEffect(createSeries(0.8, 2), donors, 5) - 2)).toBeLessThan(
      0.2,
    );
  });

  test('simplex weights recover a convex combination', () => {
    const random = new Random(2);
    const columns = Array.from({ length: 6 }, () =>
      Float64Array.from({ length: 12 }, () => random.normal()),
    );
    const target = columns[1].map((value, row) => 0.3 * value + 0.7 * columns[4][row]);
    const weights = fitSimplexWeights(columns, target, 0);
    [0, 0.3, 0, 0, 0.7, 0].forEach((expected, j) => expect(weights[j]).toBeCloseTo(expected, 4));
  });
});
