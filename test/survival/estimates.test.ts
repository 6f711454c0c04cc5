import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { estimateHeadline, measureRowAccuracy, readRows } from '../../bench/survival.ts';
import {
  computeTrueEffect,
  createSurvivalRequest,
  HEADLINE_PROCESSES,
  listHeterogeneousProcesses,
  simulateSurvival,
} from '../../simulation/survival.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { createTimeGrid } from '../../src/engine/outcomes/survival/horizon.ts';

const [confounding, informative, crossing, , competing] = HEADLINE_PROCESSES;
const [smooth] = listHeterogeneousProcesses(1);

async function analyzeRows(rows, process, fields) {
  const request = createSurvivalRequest(process, fields);
  return analyze(await readRows(rows, request), request);
}

/** The textbook Aalen–Johansen risk of status 1, and the area above its curve. */
function computeAalenJohansen(rows, horizon) {
  const sumWeights = (matches) => rows.reduce((sum, row) => sum + matches(row) * (row.w ?? 1), 0);
  let [survival, risk, time] = [1, 0, horizon];
  for (const at of new Set(rows.map((row) => row.time).sort((a, b) => a - b))) {
    if (at > horizon) break;
    const atRisk = sumWeights((row) => row.time >= at);
    const gain = (survival * sumWeights((row) => row.time === at && row.status === 1)) / atRisk;
    risk += gain;
    time -= gain * (horizon - at);
    survival *= 1 - sumWeights((row) => row.time === at && row.status > 0) / atRisk;
  }
  return { risk, time };
}

function expectWithinErrors(effect, truth, errorCount = 2.5) {
  expect(Math.abs(effect.estimate - truth)).toBeLessThan(errorCount * effect.standardError);
}

describe('without covariates', () => {
  test.each([
    ['risk', undefined],
    ['time', undefined],
    ['risk', 'w'],
    ['time', 'w'],
  ])(
    'the %s is Aalen–Johansen’s, with ties, three arms and weights %s',
    async (measure, weights) => {
      const random = new Random(1, measure);
      const rows = Array.from({ length: 450 }, (_, row) => ({
        a: row % 3,
        time: random.integer(14),
        status: random.integer(3),
        ...(weights && { w: 0.5 + random.uniform() }),
      }));
      const fields = { covariates: [], control: '0', horizon: 10, measure, weights };
      const contrasts = await estimateHeadline(rows, createSurvivalRequest(competing, fields));
      for (const [index, { effect, naive, risks }] of contrasts.entries()) {
        expect(naive.estimate).toBeCloseTo(effect.estimate, 9);
        for (const [side, arm] of Object.entries({ control: 0, treated: index + 1 })) {
          const own = rows.filter(({ a }) => a === arm);
          expect(effect.means[side].estimate).toBeCloseTo(
            computeAalenJohansen(own, 10)[measure],
            9,
          );
          for (const point of risks) {
            const { risk } = computeAalenJohansen(own, point.time);
            expect(point[side].estimate).toBeCloseTo(risk, 9);
            expect(point.unadjusted[side]).toBeCloseTo(risk, 9);
            expect(point.atRisk[side]).toBe(own.filter(({ time }) => time >= point.time).length);
          }
        }
      }
    },
  );

  // Remission times of Freireich et al. (1963); a negative one is censored. The expected values are R's coxph and survdiff.
  const REMISSIONS = [
    6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32, -32, -34, -35, 1, 1,
    2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23,
  ].map((time, row) => ({
    a: Number(row < 21),
    time: Math.abs(time),
    status: Number(time > 0),
    w: 1 + ((row + 1) % 3),
  }));

  test('the hazard ratio and the log-rank test are R’s', async () => {
    const estimate = async (weights) =>
      (
        await estimateHeadline(
          REMISSIONS,
          createSurvivalRequest(confounding, { covariates: [], horizon: 10, weights }),
        )
      )[0];
    const plain = await estimate();
    expect(plain.hazardRatio.estimate).toBeCloseTo(0.20760352, 7);
    expect(plain.hazardRatio.upper).toBeCloseTo(0.435, 1);
    expect(plain.logRank).toMatchObject({
      statistic: expect.closeTo(16.792941, 5),
      isWeighted: false,
    });
    const weighted = await estimate('w');
    expect(weighted.hazardRatio.estimate).toBeCloseTo(0.21720781, 7);
    expect(weighted.logRank.isWeighted).toBe(true);
  });
});

describe('with covariates', () => {
  test.each([
    ['risk', 'ate', informative],
    ['time', 'att', informative],
    ['risk', 'atc', competing],
    ['time', 'overlap', competing],
  ])(
    'the %s over the %s is right, and Kaplan–Meier’s is not',
    async (measure, estimand, process) => {
      const rows = simulateSurvival(process, 4000, 1);
      const getWeight = (row) => {
        const propensity = process.getPropensity(Object.values(row));
        return { ate: 1, att: row.a, atc: 1 - row.a, overlap: propensity * (1 - propensity) }[
          estimand
        ];
      };
      const truth = mean(
        rows.map((row) => computeTrueEffect(process, row, measure)),
        rows.map(getWeight),
      );
      const request = createSurvivalRequest(process, { measure, estimand });
      const [{ effect, naive, risks }] = await estimateHeadline(rows, request);
      expectWithinErrors(effect, truth);
      expect(Math.abs(naive.estimate - truth)).toBeGreaterThan(3 * effect.standardError);
      if (measure === 'risk') expect(risks.at(-1)).toMatchObject({ time: 1, ...effect.means });
    },
  );

  test('censoring that depends on the covariates biases no randomised trial', async () => {
    const process = {
      ...informative,
      getPropensity: () => 0.5,
      event: (x, _, time) => 0.6 * time * Math.exp(1.2 * x[0]),
      censoring: (x, arm, time) => (arm ? 0.9 * time * Math.exp(0.6 * x[0]) : 0.1 * time),
    };
    const request = createSurvivalRequest(process, { randomised: true, covariates: ['x1', 'x2'] });
    const [{ effect, naive }] = await estimateHeadline(simulateSurvival(process, 8000, 1), request);
    expectWithinErrors(effect, 0);
    expect(naive.upper).toBeLessThan(0);
  });

  test('a covariate that decides the censoring time does not narrow the interval', async () => {
    const rows = simulateSurvival(confounding, 1000, 1).map((row, index) => {
      const end = 0.1 + (1.2 * ((index * 37) % 100)) / 100;
      return { ...row, end, ...(row.time > end && { time: end, status: 0 }) };
    });
    const estimateError = async (covariates) =>
      (await estimateHeadline(rows, createSurvivalRequest(confounding, { covariates })))[0].effect
        .standardError;
    expect((await estimateError(['x1', 'end'])) / (await estimateError(['x1']))).toBeGreaterThan(
      0.9,
    );
  });

  test('rows that are repeated within clusters do not narrow the intervals', async () => {
    const rows = simulateSurvival(confounding, 400, 1).map((row, id) => ({ ...row, id }));
    const [[single], [tripled]] = await Promise.all([
      estimateHeadline(rows, createSurvivalRequest(confounding, { covariates: ['x1'] })),
      estimateHeadline(
        [...rows, ...rows, ...rows],
        createSurvivalRequest(confounding, { covariates: ['x1'], cluster: 'id' }),
      ),
    ]);
    for (const select of [(c) => c.effect, (c) => c.hazardRatio, (c) => c.risks.at(-1).treated]) {
      const [first, second] = [single, tripled]
        .map(select)
        .map(({ lower, upper }) => upper - lower);
      expect(Math.abs(Math.log(second / first))).toBeLessThan(0.2);
    }
  });

  test.each([
    ['bayesian-gam', 'risk', smooth, 0.075],
    ['icnn', 'time', smooth, 0.055],
    ['bayesian-gam', 'risk', competing, 0.05],
  ])('%s finds each row’s effect on the %s', async (estimator, measure, process, maxError) => {
    const accuracy = await measureRowAccuracy(process, 3000, { estimator, measure, seed: 1 });
    expect(accuracy.error).toBeLessThan(maxError);
    expect(accuracy.coverage).toBeGreaterThan(0.85);
  });
});

describe('the checks', () => {
  const fields = { covariates: ['x1', 'x7'], estimator: 'bayesian-gam' };

  test('find crossing hazards, and pass full follow-up', async () => {
    const { contrasts } = await analyzeRows(simulateSurvival(crossing, 800, 1), crossing, fields);
    const { censoring, proportionalHazards } = contrasts[0].checks;
    expect(censoring.verdict.status).toBe('pass');
    expect(proportionalHazards.pValue).toBeLessThan(0.001);
  });

  test('name a kind of row that is never followed to the horizon', async () => {
    const rows = simulateSurvival(confounding, 800, 1).map((row) =>
      row.x7 === 1 && row.time > 0.6 ? { ...row, time: 0.6, status: 0 } : row,
    );
    const { checks } = (await analyzeRows(rows, confounding, fields)).contrasts[0];
    expect(checks.censoring.verdict).toEqual({
      status: 'fail',
      message: expect.stringContaining('x7 > 0'),
    });
    expect(checks.proportionalHazards.verdict.status).toBe('pass');
  });
});

test('the curves’ times are round, and at least five follow-ups end between any two', async () => {
  const times = fc.array(fc.double({ min: 0, max: 50, noNaN: true }), {
    minLength: 5,
    size: 'large',
  });
  await fc.assert(
    fc.property(times, fc.integer({ min: 1, max: 60 }), (values, horizon) => {
      const grid = createTimeGrid(Float64Array.from(values), horizon);
      expect(grid.at(-1)).toBe(horizon);
      for (const [k, end] of grid.length > 1 ? grid.entries() : []) {
        expect(Number(end.toFixed(3))).toBe(end);
        const count = values.filter(
          (value) => value > (grid[k - 1] ?? -1) * (1 + 1e-12) && value <= end * (1 + 1e-12),
        ).length;
        expect(count).toBeGreaterThanOrEqual(5);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
