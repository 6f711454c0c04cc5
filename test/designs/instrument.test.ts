import { describe, expect, test } from 'vitest';
import { covers, createRequest, estimateSections, toTable } from '../../bench/exposure.ts';
import { drawUnits } from '../../simulation/exposure.ts';
import {
  conditionalInstrument,
  createChoice,
  createInstrumentDesign,
  numericInstrument,
  oneSidedCompliance,
  strongInstrument,
} from '../../simulation/instruments.ts';
import { toJsonOutput } from '../../src/cli/json.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { estimateRatio } from '../../src/engine/inference/anderson-rubin.ts';
import {
  estimateMeanInterval,
  estimateMeanWithInfluence,
} from '../../src/engine/inference/mean-interval.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { createScorer } from '../../src/engine/scoring.ts';
import { effectsTable } from '../../src/schema/tables/effects.ts';
import { describeHeadline } from '../../src/schema/wording.ts';

function getComplierEffect(units) {
  return mean(
    units.map(({ truth }) => truth.effect),
    units.map(({ truth }) => truth.compliance),
  );
}

function runHeadline(design, rowCount, fields) {
  const units = drawUnits(design, rowCount, 1);
  return estimateSections(toTable(units), createRequest(design, fields)).then((sections) => ({
    units,
    ...sections,
  }));
}

describe('the Anderson–Rubin interval', () => {
  function drawRatio(random, strength) {
    const noise = Array.from({ length: 400 }, () => random.normal());
    const denominator = noise.map((value) => strength + value);
    const numerator = denominator.map((value, row) => 2 * value + 3 * noise[row] + random.normal());
    return {
      numerator,
      denominator,
      ratio: estimateRatio(
        estimateMeanWithInfluence(numerator),
        estimateMeanWithInfluence(denominator),
      ),
    };
  }

  test('ends where the test of a − θ b = 0 just rejects', () => {
    const { numerator, denominator, ratio } = drawRatio(new Random(1), 0.3);
    for (const end of [ratio.lower, ratio.upper]) {
      const { estimate, upper } = estimateMeanInterval(
        numerator.map((value, row) => value - end * denominator[row]),
      );
      expect(Math.abs(estimate) / (upper - estimate)).toBeCloseTo(1, 2);
    }
  });

  test.each([0, 0.1, 0.5])('covers when the denominator is %s', (strength) => {
    const random = new Random(2);
    const ratios = Array.from({ length: 600 }, () => drawRatio(random, strength).ratio);
    expect(mean(ratios.map((ratio) => Number(!ratio || covers(ratio, 2))))).toBeGreaterThan(0.93);
  });
});

describe('the effect on compliers', () => {
  test.each([conditionalInstrument, oneSidedCompliance, numericInstrument])(
    'is recovered where adjustment is biased: $name',
    async (design) => {
      const { units, effect, alternatives } = await runHeadline(design, 3000);
      const truth = getComplierEffect(units);
      expect(Math.abs(effect.estimate - truth)).toBeLessThan(3 * effect.standardError);
      expect(effect.standardError).toBeLessThan(0.12);
      expect(covers(alternatives[0], truth)).toBe(false);
    },
  );

  test('without covariates is the Wald ratio', async () => {
    const { units, effect, compliance } = await runHeadline(strongInstrument, 800, {
      covariates: [],
    });
    const getDifference = (name) => {
      const [off, on] = [0, 1].map((z) =>
        mean(units.filter(({ columns }) => columns.z === z).map(({ columns }) => columns[name])),
      );
      return on - off;
    };
    expect(effect.estimate).toBeCloseTo(getDifference('y') / getDifference('t'), 6);
    expect(compliance.offerEffect.estimate).toBeCloseTo(getDifference('y'), 6);
    expect(compliance.complierShare.estimate).toBeCloseTo(getDifference('t'), 6);
  });

  test('comes with the true means of the compliers', async () => {
    const { units, compliance } = await runHeadline(oneSidedCompliance, 3000);
    const [{ name, compliers, everyone }] = compliance.compliers;
    expect(name).toBe('x2');
    expect(
      covers(
        compliers,
        mean(
          units.map(({ x }) => x[1]),
          units.map(({ truth }) => truth.compliance),
        ),
      ),
    ).toBe(true);
    expect(compliers.lower).toBeGreaterThan(everyone);
  });

  test('is the same when the instrument discourages, and scales with the named amounts', async () => {
    const units = drawUnits(numericInstrument, 600, 1);
    const mirrored = units.map((unit) => ({
      ...unit,
      columns: { ...unit.columns, z: -1 * unit.columns.z },
    }));
    const plain = await estimateSections(toTable(units), createRequest(numericInstrument));
    const scaled = await estimateSections(
      toTable(mirrored),
      createRequest(numericInstrument, { control: '1', treated: '3' }),
    );
    expect(Math.abs(scaled.effect.estimate / 2 - plain.effect.estimate)).toBeLessThan(
      plain.effect.standardError / 3,
    );
    expect(
      scaled.compliance.firstStage.estimate + plain.compliance.firstStage.estimate,
    ).toBeCloseTo(0, 1);
  });
});

describe('the whole analysis', () => {
  const runAnalysis = (design, rowCount) =>
    analyze(
      toTable(drawUnits(design, rowCount, 1)),
      createRequest(design, { estimator: 'bayesian-gam' }),
    );

  test('scores new rows, and states the exclusion restriction in the columns’ names', async () => {
    const analysis = await runAnalysis(strongInstrument, 2000);
    const [{ checks, scores }] = analysis.contrasts;
    const heldOut = drawUnits(strongInstrument, 300, 2);
    const { estimate } = createScorer(analysis).score(toTable(heldOut)).contrasts[0].effects;
    expect(
      Math.sqrt(mean(heldOut.map(({ truth }, row) => (estimate[row] - truth.effect) ** 2))),
    ).toBeLessThan(0.4);
    expect(
      scores.moderating.terms
        .slice(0, 2)
        .map(({ feature }) => feature)
        .sort(),
    ).toEqual(['x1', 'x4']);
    expect(scores.prognostic.terms[0].feature).toBe('x1');
    expect([checks.firstStage, checks.monotonicity].map(({ verdict }) => verdict.status)).toEqual([
      'pass',
      'pass',
    ]);
    expect(analysis.assumption).toContain('z changes y through t and in no other way');
  });

  test('gives no number and no model for an instrument that moves nothing', async () => {
    const useless = createInstrumentDesign('useless', {
      getTreatment: createChoice(() => 0),
      getEffect: () => 1,
    });
    const analysis = await runAnalysis(useless, 500);
    const [contrast] = analysis.contrasts;
    expect(contrast.effect).toBeUndefined();
    expect(describeHeadline(analysis, contrast)).toContain('unbounded');
    expect(toJsonOutput(analysis).effects[0]).toMatchObject({
      estimate: null,
      lower: null,
      upper: null,
    });
    expect(() => createScorer(analysis)).toThrow('too weak an instrument');
    const { rows } = effectsTable.createTable(analysis);
    expect(rows[0].cells).toEqual(['not identified']);
    expect(rows[1].cells[0].value).toBe(contrast.compliance.offerEffect.estimate);
  });

  test('names a group that the instrument pushes the other way', async () => {
    const defiant = createInstrumentDesign('defiers', {
      getTreatment: createChoice((x) => (x[7] ? -2 : 5)),
      getEffect: () => 1,
    });
    const { verdict } = (await runAnalysis(defiant, 800)).contrasts[0].checks.monotonicity;
    expect(verdict.status).toBe('fail');
    expect(verdict.message).toContain('where x8 = 1');
  });
});

test.each([
  [{ estimand: 'att' }, 'unsupported-estimand'],
  [{ covariates: ['x1', 'z'] }, 'role-clash'],
  [{ estimator: 'bicause-tree' }, 'unsupported-estimator'],
])('%o is refused', async (fields, code) => {
  const table = toTable(drawUnits(strongInstrument, 200, 1));
  await expect(analyze(table, createRequest(strongInstrument, fields))).rejects.toMatchObject({
    code,
  });
});
