import { beforeAll, describe, expect, test } from 'vitest';
import { covers, createRequest, estimateSections, toTable } from '../../bench/exposure.ts';
import {
  countDose,
  createDoseDesign,
  eventDose,
  linearDose,
  saturatingDose,
  skewedDose,
  zeroInflatedDose,
} from '../../simulation/doses.ts';
import { drawUnits } from '../../simulation/exposure.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { mean, variance } from '../../src/engine/numeric/statistics.ts';
import { createScorer, explainProfile } from '../../src/engine/scoring.ts';
import { listDoseChanges } from '../../src/schema/dose-choice.ts';
import { listDoseDecisions } from '../../src/schema/dose-wording.ts';
import { isSupportedDose } from '../../src/schema/dose.ts';

const getMean = (units, dose) => mean(units.map(({ truth }) => truth(dose)));
const runHeadline = (design, units, fields) =>
  estimateSections(toTable(units), createRequest(design, fields));

describe('the curve', () => {
  test.each([linearDose, skewedDose, zeroInflatedDose, countDose, eventDose])(
    'follows the truth: $name',
    async (design) => {
      const units = drawUnits(design, 1500, 1);
      const { effect, curve, doseResponse } = await runHeadline(design, units);
      const truth = getMean(units, doseResponse.treated) - getMean(units, doseResponse.control);
      expect(Math.abs(effect.estimate - truth)).toBeLessThan(3 * effect.standardError);
      expect(effect.standardError).toBeLessThan(truth / 4);
      for (const { dose, estimate, upper, lower } of curve.filter(isSupportedDose))
        expect(Math.abs(estimate - getMean(units, dose))).toBeLessThan(upper - lower);
    },
  );

  test.each([[['x5', 'x6']], [['x7']], [['x7', 'x8']]])(
    'of a random dose in a sorted file covers every row, given %j',
    async (covariates) => {
      const randomised = createDoseDesign('random dose', {
        getDose: (_, x, random) => 10 + 0.5 * x[6] + 2 * random.normal(),
        getResponse: (dose) => dose / 2,
      });
      const units = drawUnits(randomised, 900, 1).sort((a, b) => a.columns.t - b.columns.t);
      const { effect, curve } = await runHeadline(randomised, units, {
        covariates,
        control: '9',
        treated: '11',
      });
      expect(effect.excludedRows).toBe(0);
      expect(curve.every(isSupportedDose)).toBe(true);
      expect(Math.abs(effect.estimate - 1)).toBeLessThan(3 * effect.standardError);
      // A line would give 0.06.
      expect(Math.abs(effect.standardError - 0.1)).toBeLessThan(0.05);
    },
  );

  test('without covariates has the slope of a least-squares line', async () => {
    const units = drawUnits(saturatingDose, 500, 1);
    const [doses, outcomes] = ['t', 'y'].map((name) => units.map(({ columns }) => columns[name]));
    const centered = doses.map((dose) => dose - mean(doses));
    const slope =
      mean(centered.map((dose, row) => dose * outcomes[row])) /
      mean(centered.map((dose) => dose * dose));
    const { doseResponse } = await runHeadline(saturatingDose, units, { covariates: [] });
    expect(doseResponse.slope.estimate / slope).toBeCloseTo(1, 2);
  });

  test('is about every row when outcomes are missing by a moderator', async () => {
    const units = drawUnits(linearDose, 3000, 1).map((unit, row) =>
      unit.x[0] > 0 && row % 4 > 0 ? { ...unit, columns: { ...unit.columns, y: NaN } } : unit,
    );
    const { effect } = await runHeadline(linearDose, units, { control: '8', treated: '12' });
    expect(effect.rows).toBe(3000);
    expect(covers(effect, getMean(units, 12) - getMean(units, 8))).toBe(true);
  });

  test('leaves out the rows that never get a high dose, and says so', async () => {
    const capped = createDoseDesign('capped', {
      getDose: (latent, x) => (x[7] ? 6 + Math.tanh(latent) : 10 + 3 * latent),
      getResponse: (dose, x) => dose * (x[7] ? 2 : 0.5),
    });
    const units = drawUnits(capped, 1500, 1);
    const { effect } = await runHeadline(capped, units, {
      control: '6',
      treated: '11',
      allow: ['one-arm-covariate'],
    });
    expect(effect.estimand).toBe('ate-comparable');
    expect(effect.excludedRules[0].rule).toContain('x8 = 1');
    expect(effect.excludedRows / units.filter(({ x }) => x[7]).length).toBeCloseTo(1, 0);
    expect(covers(effect, 2.5)).toBe(true);
  });

  test('marks the doses in a gap that no row got', async () => {
    const split = createDoseDesign('gap', {
      getDose: (latent, _, random) => latent + (random.uniform() < 0.5 ? 5 : 25),
      getResponse: (dose) => dose / 10,
    });
    const units = drawUnits(split, 600, 1);
    const { curve } = await runHeadline(split, units);
    expect(curve.filter(({ dose }) => dose > 11 && dose < 19).some(isSupportedDose)).toBe(false);
    await expect(runHeadline(split, units, { treated: '15' })).rejects.toMatchObject({
      code: 'dose-out-of-range',
    });
  });
});

describe('the whole analysis', () => {
  let analysis;
  beforeAll(async () => {
    const fields = { dose: undefined, control: '20', estimator: 'bayesian-gam' };
    analysis = await analyze(
      toTable(drawUnits(saturatingDose, 2000, 1)),
      createRequest(saturatingDose, fields),
    );
  });

  test('is implied by a treatment with many values', () => {
    expect(analysis).toMatchObject({
      design: 'dose',
      request: { dose: true },
      contrasts: [{ control: '20' }],
    });
  });

  test('scores new rows', () => {
    const heldOut = drawUnits(saturatingDose, 300, 2);
    const { control, treated } = analysis.contrasts[0].doseResponse;
    const { estimate } = createScorer(analysis).score(toTable(heldOut)).contrasts[0].effects;
    const effects = heldOut.map(({ truth }) => truth(treated) - truth(control));
    const squaredError = mean(effects.map((effect, row) => (estimate[row] - effect) ** 2));
    expect(squaredError).toBeLessThan(variance(effects) / 5);
  });

  test('draws a profile’s own curve, which passes through its effect', () => {
    const [contrast] = analysis.contrasts;
    const profile = new Map(analysis.features.map(({ name }) => [name, name === 'x2' ? 1.2 : 0]));
    const { effect } = explainProfile(analysis, 0, profile);
    const changes = listDoseChanges(contrast, effect);
    expect(changes.find(({ dose }) => dose === contrast.doseResponse.treated).estimate).toBeCloseTo(
      effect.estimate,
      9,
    );
    for (const { dose, estimate } of changes)
      expect(Math.abs(estimate - 7 * (Math.exp(-20 / 30) - Math.exp(-dose / 30)))).toBeLessThan(
        0.6,
      );
  });

  test('finds the dose at which the slope equals the cost', () => {
    // The average curve is about 4.35 (1 − exp(−d / 30)).
    const cost = (4.35 / 30) * Math.exp(-40 / 30);
    const [{ best }] = listDoseDecisions(analysis, { better: 'higher', cost });
    expect(best.range[0]).toBeLessThanOrEqual(40);
    expect(best.range[1]).toBeGreaterThanOrEqual(40);
    expect(best.range[1] - best.range[0]).toBeLessThan(45);
    expect(listDoseDecisions(analysis, { better: 'lower' })[0].best.edge).toBe('lowest');
  });

  test('holds no dose of a single row', () => {
    const recorded = new Set(drawUnits(saturatingDose, 2000, 1).map(({ columns }) => columns.t));
    const { curve, doseResponse } = analysis.contrasts[0];
    expect(
      [...curve.map(({ dose }) => dose), ...doseResponse.histogram.edges].filter((dose) =>
        recorded.has(dose),
      ),
    ).toEqual([]);
  });
});

test.each([
  [{ control: '500' }, 'dose-out-of-range'],
  [{ control: 'low' }, 'unknown-level'],
  [{ control: '9', treated: '9' }, 'role-clash'],
  [{ estimand: 'att' }, 'unsupported-estimand'],
  [{ propensity: 0.5 }, 'role-clash'],
])('%o is refused', async (fields, code) => {
  const table = toTable(drawUnits(linearDose, 200, 1));
  await expect(analyze(table, createRequest(linearDose, fields))).rejects.toMatchObject({ code });
});
