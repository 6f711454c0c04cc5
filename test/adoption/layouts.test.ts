import { describe, expect, test } from 'vitest';
import { linearTrendPanel, oneTreatedPanel } from '../../simulation/adoption-panels.ts';
import { findPeriods } from '../../src/engine/designs/panel/study/periods.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { applyPatch } from '../../src/schema/request.ts';
import { analyzeRows, captureError, estimateRows, findAdoptions, simulateRows } from './panels.ts';

const ROWS = simulateRows({ unitCount: 120 });
const ADOPTIONS = findAdoptions(ROWS);
const { effect: EXPECTED } = await estimateRows(ROWS);

function getEffect({ contrasts }) {
  return contrasts[0].effect;
}

function listCodes({ warnings }) {
  return warnings.map(({ code }) => code);
}

/** The analysis after the first remedy of the one question that blocks it. */
async function applyFirstRemedy(rows, fields, code) {
  const error = await captureError(analyzeRows(rows, fields));
  const questions = error?.diagnostics.filter(({ remedies }) => remedies.length > 0);
  expect(questions?.map((diagnostic) => diagnostic.code)).toEqual([code]);
  return analyzeRows(
    rows,
    applyPatch({ covariates: [], ...fields }, error.diagnostics[0].remedies[0].patch),
  );
}

describe('periods', () => {
  test.each([
    ['2018Q4', '2019Q1', '2019Q3'],
    ['Q4 2018', 'Q1 2019', 'Q3 2019'],
    ['Q4-18', 'Q1-19', 'Q3-19'],
    ['4Q18', '1Q19', '3Q19'],
    ['18Q4', '19Q1', '19Q3'],
    ['2019m9', '2019m10', '2020m1'],
    ['Nov-18', 'Dec-18', 'Feb-19'],
    ['11/2018', '12/2018', '02/2019'],
    ['2018-W52', '2019-W01', '2019-W10'],
    ['1999/00', '2000/01', '2001/02'],
    ['Fall 2018', 'Spring 2019', 'Fall 2019'],
    ['wave 2', 'wave 9', 'wave 10'],
    ['week -2', 'week -1', 'week 3'],
    ['February', 'April', 'December'],
    ['pre', 'post'],
    ['before', 'during', 'after'],
    ['baseline', 'follow-up 1', 'follow-up 2'],
    ['no', 'yes'],
  ])('%s precedes %s', (...labels) => {
    const column = {
      kind: 'categorical',
      name: 'period',
      levels: labels.toReversed(),
      codes: Int32Array.from(labels.keys()),
    };
    expect(findPeriods(column)?.labels).toEqual(labels);
  });

  test.each([
    ['quarters', (index) => `Q${(index % 4) + 1} ${2019 + (index >> 2)}`],
    ['dates', (index) => `2020-0${index + 1}-15`],
  ])('%s give the result of years', async (_, formatPeriod) => {
    const rows = ROWS.toReversed().map((row) => ({
      ...row,
      unit: `store ${row.unit}`,
      period: formatPeriod(row.period - 2001),
    }));
    const analysis = await analyzeRows(rows);
    expect(getEffect(analysis).lower).toBeCloseTo(EXPECTED.lower, 10);
    expect(analysis.contrasts[0].cohorts[0].period).toBe(formatPeriod(3));
  });

  test('labels without an order are refused', async () => {
    const rows = ROWS.map((row) => ({ ...row, period: 'hgfedcba'[row.period - 2001] }));
    expect((await captureError(analyzeRows(rows))).code).toBe('unordered-periods');
  });
});

describe('questions', () => {
  test.each([
    ['staggered', ROWS],
    [
      'with one treated unit',
      simulateRows({
        ...oneTreatedPanel,
        periodCount: 8,
        drawAdoption: (_, __, unit) => (unit ? Infinity : 5),
      }),
    ],
  ])('a panel that is not declared is offered as one: %s', async (_, rows) => {
    const fields = { unit: undefined, period: undefined, covariates: ['period'] };
    const { request, design } = await applyFirstRemedy(rows, fields, 'panel-data');
    expect([design, request.unit, request.period]).toEqual(['panel', 'unit', 'period']);
  });

  test('a treatment that switches off is cut at the switch', async () => {
    const isReversed = ({ unit, period }) => ADOPTIONS.get(unit) === 2004 && period >= 2007;
    const rows = ROWS.map((row) => (isReversed(row) ? { ...row, t: 0 } : row));
    const { effect } = await estimateRows(ROWS.filter((row) => !isReversed(row)));
    expect(getEffect(await applyFirstRemedy(rows, {}, 'treatment-reversal')).estimate).toBeCloseTo(
      effect.estimate,
      10,
    );
  });

  test('a treatment that only switches off is read as a withdrawal', async () => {
    const rows = ROWS.map((row) => ({ ...row, t: 1 - row.t }));
    expect(getEffect(await applyFirstRemedy(rows, {}, 'treatment-reversal')).estimate).toBeCloseTo(
      EXPECTED.estimate,
      10,
    );
  });

  test.each([
    ['a column of first treated periods', (row) => ({ start: ADOPTIONS.get(row.unit) ?? 0 })],
    ['a column that switches on', (row) => ({ active: row.t })],
  ])('a marker of the treated group is completed by %s', async (_, addColumns) => {
    const rows = ROWS.map((row) => ({
      ...row,
      ...addColumns(row),
      t: Number(ADOPTIONS.has(row.unit)),
    }));
    expect(getEffect(await applyFirstRemedy(rows, {}, 'group-indicator')).estimate).toBeCloseTo(
      EXPECTED.estimate,
      10,
    );
  });

  test('a marker of the treated group is completed by a column that marks the later periods', async () => {
    const block = ROWS.filter(({ unit }) => [2006, undefined].includes(ADOPTIONS.get(unit)));
    const rows = block.map((row) => ({
      ...row,
      post: Number(row.period >= 2006),
      t: Number(ADOPTIONS.has(row.unit)),
    }));
    const analysis = await applyFirstRemedy(rows, { covariates: ['post'] }, 'group-indicator');
    expect(getEffect(analysis).estimate).toBeCloseTo(
      (await estimateRows(block)).effect.estimate,
      10,
    );
  });

  test('a covariate that changes with adoption is asked about, and then read before adoption', async () => {
    const random = new Random(1);
    const rows = ROWS.map((row) => ({ ...row, staff: row.x2 + row.t * (2 + random.normal()) }));
    const { effect } = await estimateRows(ROWS, { covariates: ['x2'] });
    expect(
      getEffect(await applyFirstRemedy(rows, { covariates: ['staff'] }, 'covariate-changes'))
        .estimate,
    ).toBeCloseTo(effect.estimate, 10);
  });

  test('covariates that drift, or that restate the design, raise no question', async () => {
    const random = new Random(1);
    const rows = ROWS.map((row) => ({
      ...row,
      age: (row.unit % 37) + row.period - 1980,
      income: row.x2 + random.normal(),
      start: ADOPTIONS.get(row.unit) ?? 0,
      since: ADOPTIONS.has(row.unit) ? row.period - ADOPTIONS.get(row.unit) : '',
      late: Number(row.period > 2005),
    }));
    const analysis = await analyzeRows(rows, {
      covariates: ['age', 'income', 'start', 'since', 'late', 'period'],
      cluster: 'unit',
    });
    expect(analysis.features.map(({ name }) => name).sort()).toEqual(['age', 'income']);
    expect(getEffect(analysis).excludedRows).toBe(0);
  });

  test.each([
    ['no-comparison-units', ROWS.filter(({ unit }) => ADOPTIONS.get(unit) === 2004), {}],
    ['no-comparison-units', ROWS.filter(({ unit }) => ADOPTIONS.has(unit)), { neverTreated: true }],
    ['no-repeated-units', ROWS.map((row, unit) => ({ ...row, unit })), {}],
    ['mixed-treatment', [...ROWS, { ...ROWS[7], t: 1 - ROWS[7].t }], {}],
    ['cluster-within-unit', ROWS.map((row) => ({ ...row, wave: row.period })), { cluster: 'wave' }],
    ['unsupported-estimand', ROWS, { estimand: 'ate' }],
    ['missing-role', ROWS, { period: undefined }],
    ['missing-role', ROWS, { unit: undefined, period: undefined, neverTreated: true }],
  ])('refuses with %s', async (code, rows, fields) => {
    expect((await captureError(analyzeRows(rows, fields)))?.code).toBe(code);
  });
});

describe('units', () => {
  test('those treated from the start are left out, and counted', async () => {
    const always = ROWS.slice(0, 80).map((row) => ({
      ...row,
      unit: -row.unit,
      t: 1,
      y: row.y + row.period,
    }));
    const analysis = await analyzeRows([...always, ...ROWS]);
    expect(getEffect(analysis).estimate).toBeCloseTo(EXPECTED.estimate, 10);
    expect(analysis.rows.leftOut).toMatchObject([{ code: 'always-treated', n: 80 }]);
  });

  test('with none never treated, the estimate stops before the last adoption', async () => {
    const rows = ROWS.filter(({ unit }) => ADOPTIONS.has(unit));
    const { effect } = await estimateRows(rows);
    expect(effect.estimate).toBeCloseTo(
      (await estimateRows(rows.filter(({ period }) => period < 2008))).effect.estimate,
      10,
    );
    expect(effect).toMatchObject({ estimand: 'att-comparable', excludedRows: ADOPTIONS.size });
  });

  test('those that adopt state by state are clustered by state', async () => {
    const random = new Random(1);
    const rows = simulateRows({ unitCount: 40 }).flatMap((row) =>
      [0, 1, 2, 3, 4].map((county) => ({
        ...row,
        state: `S${row.unit}`,
        unit: 10 * row.unit + county,
        y: row.y + 0.01 * random.normal(),
      })),
    );
    const analysis = await analyzeRows(rows, { covariates: ['state'] });
    const { effect } = await estimateRows(simulateRows({ unitCount: 40 }));
    expect(listCodes(analysis)).toContain('adoption-clusters');
    expect(getEffect(analysis).standardError).toBeCloseTo(effect.standardError, 2);
  });

  test('adopters in a category without controls are left out', async () => {
    const rows = simulateRows(linearTrendPanel).map((row, _, all) => ({
      ...row,
      pilot: Number(row.unit % 5 === 0 && all[8 * row.unit - 5].t === 1),
    }));
    const { effect } = await estimateRows(rows, { covariates: ['x1', 'pilot'] });
    expect(effect.excludedRows).toBe(rows.filter(({ pilot, t }) => pilot && t).length);
  });
});

test.each([40, 120])('each of %i regions gets a trend of its own', async (regionCount) => {
  const random = new Random(1);
  const slopes = Array.from({ length: regionCount }, () => random.normal());
  const getRegion = (unit) => unit % regionCount;
  const drawAdoption = (_, draws, unit) =>
    draws.uniform() < 0.5 + 0.4 * Math.sign(slopes[getRegion(unit + 1)]) ? 2 : Infinity;
  const rows = simulateRows({ unitCount: 8 * regionCount, periodCount: 3, drawAdoption }).map(
    (row) => ({
      ...row,
      region: getRegion(row.unit),
      y: row.y + 3 * slopes[getRegion(row.unit)] * (row.period - 2001),
    }),
  );
  const { effect } = await estimateRows(rows, { covariates: ['region'], categorical: ['region'] });
  expect(Math.abs(effect.estimate - 1)).toBeLessThan(2.5 * effect.standardError);
  expect(effect.standardError).toBeLessThan(0.4);
});

describe('repeated cross-sections', () => {
  function sampleRespondents(rows, count, getMeanAge = () => 0) {
    const random = new Random(1);
    return rows.flatMap((row) =>
      Array.from({ length: count }, () => {
        const age = getMeanAge(row) + random.normal();
        return { ...row, age, y: row.y + 2 * age };
      }),
    );
  }

  test('a change of composition is not taken for an effect', async () => {
    const rows = sampleRespondents(ROWS, 4, ({ t }) => t);
    const analysis = await applyFirstRemedy(rows, { covariates: ['age'] }, 'covariate-changes');
    expect(getEffect(analysis).estimate).toBeCloseTo(EXPECTED.estimate, 4);
    expect(getEffect(analysis).rows).toBe(4 * EXPECTED.rows);
  });

  test('two regions need consent to treat their rows as independent', async () => {
    const cells = [0, 1].flatMap((unit) =>
      [0, 1].map((period) => ({
        unit,
        period,
        t: unit * period,
        y: unit + period + unit * period,
      })),
    );
    const effect = getEffect(
      await applyFirstRemedy(sampleRespondents(cells, 400), {}, 'few-units'),
    );
    expect(effect.lower < 1 && effect.upper > 1).toBe(true);
    expect(effect.standardError).toBeCloseTo(Math.sqrt((4 * 2 ** 2) / 400), 1);
  });
});
