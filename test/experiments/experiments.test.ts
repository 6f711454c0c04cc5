import { describe, expect, test } from 'vitest';
import { estimateExperiment, measureVarianceLeft } from '../../bench/experiments.ts';
import {
  createExperiment,
  drawEvent,
  drawLinear,
  drawNonlinear,
  getVaryingPropensities,
} from '../../simulation/experiments.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { describeMethods } from '../../src/engine/methods/paragraph.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { createScorer, listDecisions } from '../../src/engine/scoring.ts';
import { readRequested } from '../../src/io/dataset.ts';
import { toCommandLine } from '../../src/schema/command-line.ts';
import { formatAllocation, parseAllocation } from '../../src/schema/experiment.ts';

async function analyzeRows(rows, fields) {
  const request = createDefaultRequest(rows, { estimator: 'bicause-tree', ...fields });
  const { table } = await readRequested(createCsvSource(rows), request);
  return analyze(table, request);
}

function generateRows(means, options) {
  const design = createExperiment('test', means, { drawOutcome: drawLinear, ...options });
  return design.generateRows(new Random(1));
}

/** Rows of one arm, with `eventCount` events among `rowCount`. */
function createArmRows(t, eventCount, rowCount) {
  return Array.from({ length: rowCount }, (_, row) => ({ t, y: Number(row < eventCount) }));
}

describe('without covariates', () => {
  const rows = [
    ...[4.1, 5.3, 3.8, 6.0, 4.9, 5.5].map((y) => ({ t: 'control', y })),
    ...[6.2, 8.9, 5.1, 9.4, 7.7, 6.8, 10.1].map((y) => ({ t: 'drug', y })),
  ];

  test.each(['ate', 'att', 'atc', 'overlap'])('the %s is Welch’s test', async (estimand) => {
    const [{ effect }] = (await analyzeRows(rows, { randomised: true, estimand })).contrasts;
    // R: t.test(drug, control)
    expect(effect.standardError).toBeCloseTo(0.7699692252, 7);
    expect(effect.pValue).toBeCloseTo(0.00560305633, 9);
  });

  test('every row is scored with the average effect, and the assumption is stated', async () => {
    const analysis = await analyzeRows(rows, { estimator: 'auto' });
    const [{ effect }] = analysis.contrasts;
    const scores = createScorer(analysis).score({ rowCount: 2, columns: [], warnings: [] });
    expect([...scores.contrasts[0].effects.upper]).toEqual([effect.upper, effect.upper]);
    expect(analysis.assumption).toContain('only an association');
    expect(describeMethods(analysis).paragraph).not.toMatch(/BICauseTree|doubly robust|held-out/);
    expect(toCommandLine(analysis.request, 'ab.csv', 'posix')).toContain('--no-covariates');
  });

  test('the advice agrees with the headline', async () => {
    const analysis = await analyzeRows(rows, { randomised: true });
    const [{ title, gains }] = listDecisions(analysis, { better: 'higher', cost: 0.5 });
    expect(title).toBe('Treat everybody.');
    expect(gains[0].lower).toBeCloseTo(analysis.contrasts[0].effect.lower - 0.5, 9);
  });

  test('a table of counts gives the same answer as its rows', async () => {
    const counted = [
      { t: 0, y: 1, n: 30 },
      { t: 0, y: 0, n: 270 },
      { t: 1, y: 1, n: 50 },
      { t: 1, y: 0, n: 200 },
    ];
    const [fromCounts, fromRows] = await Promise.all([
      analyzeRows(counted, { counts: 'n', covariates: [], allocation: '0=1,1=1' }),
      analyzeRows([...createArmRows(0, 30, 300), ...createArmRows(1, 50, 250)], {
        allocation: '0=1,1=1',
      }),
    ]);
    expect(fromCounts.contrasts).toEqual(fromRows.contrasts);
    const [{ effect }] = fromCounts.contrasts;
    expect(effect.events.treated).toEqual({ events: 50, rows: 250 });
    expect([effect.ratio.estimate, effect.oddsRatio.estimate]).toEqual([
      expect.closeTo(2, 9),
      expect.closeTo(2.25, 9),
    ]);
  });

  test('an arm without events has a risk that is still uncertain, and no ratio', async () => {
    const eventRows = [...createArmRows(0, 0, 50), ...createArmRows(1, 12, 50)];
    const [{ effect }] = (await analyzeRows(eventRows, { randomised: true })).contrasts;
    expect(effect.means.control.upper).toBeGreaterThan(0.02);
    expect(effect.ratio).toBeUndefined();
  });

  test('where one arm loses its worst outcomes, no figure claims an effect', async () => {
    const lossy = generateRows([5, 5], { rowCount: 3000 }).map(({ t, y }) => ({
      t,
      y: t === 1 && y < 3.5 ? undefined : y,
    }));
    const [{ effect }] = (await analyzeRows(lossy, { randomised: true })).contrasts;
    expect(effect.bounds.missingAtRandom.lower).toBeGreaterThan(0);
    expect(effect.pValue).toBeGreaterThan(0.05);
    expect(effect.ratio.lower).toBeLessThan(1);
  });
});

describe('the allocation', () => {
  const rows = [...createArmRows('A', 100, 1000), ...createArmRows('B', 130, 1200)];
  const analyzeAllocation = (allocation) => analyzeRows(rows, { control: 'A', allocation });

  test('fails where the arms’ sizes contradict it', async () => {
    const { contrasts, warnings } = await analyzeAllocation('A=50%,B=50%');
    // R: chisq.test(c(1000, 1200))
    expect(contrasts[0].checks.allocation.pValue).toBeCloseTo(2.007865612e-5, 10);
    expect(warnings).toMatchObject([{ code: 'allocation-mismatch' }]);
    expect((await analyzeAllocation('B=6,A=5')).contrasts[0].checks.allocation.pValue).toBeCloseTo(
      1,
    );
  });

  test.each([
    ['A=1', 'bad-allocation'],
    ['A=1,B=0', 'bad-allocation'],
    ['A=1,A=2', 'bad-allocation'],
    ['A=1,C=2', 'unknown-level'],
  ])('%s is refused', async (allocation, code) => {
    await expect(analyzeAllocation(allocation)).rejects.toMatchObject({ code });
  });

  test('counts clusters where they were assigned', async () => {
    const random = new Random(1);
    const clustered = Array.from({ length: 20 }, (_, site) =>
      Array.from({ length: site % 2 ? 30 : 10 }, () => ({ site, t: site % 2, y: random.normal() })),
    ).flat();
    const fields = { covariates: [], cluster: 'site', allocation: '0=1,1=1' };
    const [{ checks }] = (await analyzeRows(clustered, fields)).contrasts;
    expect(checks.allocation.rows[1]).toEqual(['1', '10 (50.0%)', '10 (50.0%)']);
  });

  test('keeps commas and equals signs in the arms’ names', () => {
    const entries = [
      ['10 mg, daily', 1],
      ['dose=high', 2.5],
    ];
    expect(parseAllocation(formatAllocation(entries))).toEqual(entries);
    expect(parseAllocation('10 mg, daily=1, dose=high=2.5')).toEqual(entries);
  });
});

describe('with covariates', () => {
  test('a column that the treatment moved blocks the run, and a rare level does not', async () => {
    const options = { rowCount: 1500, covariateCount: 3, getPropensities: () => [0.9, 0.1] };
    let rareCount = 0;
    const rows = generateRows([5, 6], options).map((row) => ({
      ...row,
      x3: row.x3 + 0.6 * row.t,
      flag: Number(row.t === 1 && rareCount++ < 3),
    }));
    const error = await analyzeRows(rows, { randomised: true }).catch((caught) => caught);
    expect(error.diagnostics).toMatchObject([{ code: 'imbalance-beyond-chance', columns: ['x3'] }]);

    const [excluded, allowed] = await Promise.all([
      analyzeRows(rows, { randomised: true, covariates: ['x1', 'x2', 'flag'] }),
      analyzeRows(rows, { randomised: true, allow: ['imbalance-beyond-chance'] }),
    ]);
    expect(Object.keys(excluded.contrasts[0].checks)).toEqual([
      'allocation',
      'balance',
      'heterogeneity',
    ]);
    expect(allowed.contrasts[0].checks).toHaveProperty('overlap');
  });

  test('a nonlinear outcome keeps less variance than a regression leaves, as the result states', async () => {
    const options = { rowCount: 500, covariateCount: 4, drawOutcome: drawNonlinear };
    const { adjusted, regression, stated } = await measureVarianceLeft(
      createExperiment('nonlinear', [0, 1], options),
      15,
    );
    expect(adjusted).toBeLessThan(0.7 * regression);
    expect(stated).toBeGreaterThan(0.18);
    expect(stated).toBeLessThan(0.4);
  });
});

test.each([
  ['is linear in it', (x) => x],
  ['is linear in its logarithm', Math.log],
])('a long-tailed covariate leaves only the noise of an outcome that %s', async (_, transform) => {
  const drawOutcome = (mean, [x], random) => mean + transform(x) + random.normal();
  const options = { rowCount: 1000, covariateCount: 2, skew: 1.5, drawOutcome };
  const { effect } = await estimateExperiment(createExperiment('tail', [0, 1], options), 1);
  expect(effect.standardError / Math.sqrt(4 / 1000)).toBeCloseTo(1, 0.5);
  expect(effect.estimate).toBeCloseTo(1, 0.4);
});

describe('several arms', () => {
  test.each([
    ['the ATE', {}, undefined],
    ['the ATT', { estimand: 'att' }, 900],
  ])('every pair is compared over one population, with %s', async (_, request, commonRows) => {
    const options = { rowCount: 900, covariateCount: 3, drawOutcome: drawEvent, request };
    const design = createExperiment('pairs', [0.2, 0.2, 0.45], options);
    const { comparisons, contrasts } = await estimateExperiment(design, 1);
    const [first, second, between] = comparisons.pairs;
    expect(comparisons.commonRows).toBe(commonRows);
    expect(between.estimate).toBeCloseTo(second.estimate - first.estimate, 9);
    expect(comparisons.pairs.map(({ adjustedPValue }) => adjustedPValue < 0.05)).toEqual([
      false,
      true,
      true,
    ]);
    expect(first.estimate === contrasts[0].effect.estimate).toBe(commonRows === undefined);
  });

  test('a known propensity removes confounding by a column that the table lacks', async () => {
    const rows = generateRows([5, 5, 6], {
      rowCount: 6000,
      getPropensities: getVaryingPropensities,
      request: { propensity: 'p' },
    });
    const { contrasts } = await analyzeRows(rows, { covariates: [], propensity: 'p' });
    expect(contrasts[1].naive.lower).toBeGreaterThan(1.4);
    expect(contrasts.map(({ effect }) => effect.estimate)).toEqual([
      expect.closeTo(0, 0.6),
      expect.closeTo(1, 0.6),
    ]);
  });

  test('a number is the probability of each treated arm, and any other reading is refused', async () => {
    const getPropensities = () => [0.6, 0.2, 0.2];
    const rows = generateRows([5, 5, 6], { rowCount: 2000, getPropensities });
    const { contrasts } = await analyzeRows(rows, { propensity: 0.2 });
    expect(contrasts[1].effect.estimate).toBeCloseTo(contrasts[1].naive.estimate, 9);
    for (const [propensity, code] of [
      [0.4, 'propensity-mismatch'],
      [0.6, 'bad-propensity'],
    ])
      await expect(analyzeRows(rows, { propensity })).rejects.toMatchObject({ code });
  });
});
