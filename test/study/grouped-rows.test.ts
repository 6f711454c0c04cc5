import { describe, expect, test } from 'vitest';
import { answerDraw, answerTable } from '../../bench/table-rates.ts';
import { createLevelDesign, GROUPED_DESIGNS } from '../../simulation/grouped-tables.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { fitFixedEffects } from '../../src/engine/learners/fixed-effects.ts';
import { groupByValue } from '../../src/engine/numeric/grouping.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, sigmoid } from '../../src/engine/numeric/statistics.ts';
import { createScorer } from '../../src/engine/scoring.ts';
import { readRequested } from '../../src/io/dataset.ts';

const generateRows = (design) => design.generateRows(new Random(1, design.name));
const answerRows = (rows, fields) =>
  answerTable(createCsvSource(rows), createDefaultRequest(rows, fields));
const listResolvedCodes = ({ warnings }) =>
  warnings.filter(({ severity }) => severity === 'resolved').map(({ code }) => code);

async function analyzeRows(rows, fields) {
  const request = createDefaultRequest(rows, { estimator: 'icnn', ...fields });
  const { table } = await readRequested(createCsvSource(rows), request);
  const analysis = await analyze(table, request);
  const [scores] = createScorer(analysis).score(table).contrasts;
  return { analysis, contrast: analysis.contrasts[0], scores };
}

/** The least-squares slope of y on t after centring both, and the covariate, within each level. */
function estimateWithinSlope(rows, column, covariate) {
  const levels = Map.groupBy(rows, (row) => row[column]);
  const center = (name) =>
    rows.map((row) => row[name] - mean(levels.get(row[column]).map((other) => other[name])));
  const [t, x, y] = ['t', covariate, 'y'].map(center);
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  return (dot(t, y) * dot(x, x) - dot(x, y) * dot(t, x)) / (dot(t, t) * dot(x, x) - dot(t, x) ** 2);
}

test.each([
  ['integerLevels', 'fixed-effects'],
  ['smallLevels', 'fixed-effects'],
  ['longTail', 'fixed-effects'],
  ['weekend', 'calendar-effects'],
  ['visits', 'repeated-identifier'],
  ['shuffledVisits', 'repeated-rows'],
  ['consecutiveVisits', 'serial-correlation'],
  ['imputations', 'repeated-identifier'],
  ['series', 'serial-correlation'],
])('%s is resolved as %s, and its estimate is near the true effect', async (key, code) => {
  const design = GROUPED_DESIGNS[key];
  const answer = await answerDraw(design, 1);
  const { estimate, lower, upper } = answer.effect;
  expect(listResolvedCodes(answer)).toContain(code);
  expect(Math.abs(estimate - design.effect)).toBeLessThan(0.75 * (upper - lower));
});

describe('a confounder with many levels', () => {
  const rows = generateRows(createLevelDesign('wards', { rowCount: 1200, levelCount: 120 }));

  test('the fixed-effects fit equals the within estimator', () => {
    const toColumn = (name) => Float32Array.from(rows, (row) => row[name]);
    const { slopes } = fitFixedEffects({
      loss: 'squared',
      target: rows.map(({ y }) => y),
      weights: new Float64Array(rows.length).fill(1),
      offset: new Float64Array(rows.length),
      columns: [toColumn('t'), toColumn('severity')],
      penalties: [1e-9, 1e-9],
      factors: [groupByValue(Float64Array.from(rows, ({ ward }) => Number(ward.slice(1))))],
    });
    expect(slopes[0]).toBeCloseTo(estimateWithinSlope(rows, 'ward', 'severity'), 5);
  });

  test('the headline, the tree and the per-row effects agree with plain fixed effects', async () => {
    const { analysis, contrast, scores } = await analyzeRows(rows);
    const expected = estimateWithinSlope(rows, 'ward', 'severity');
    expect(contrast.naive.estimate - expected).toBeGreaterThan(1.5);
    expect(Math.abs(contrast.effect.estimate - expected)).toBeLessThan(0.12);
    expect(Math.abs(contrast.tree.ate - expected)).toBeLessThan(0.4);
    expect(Math.abs(mean(scores.effects.estimate) - expected)).toBeLessThan(0.3);

    const saved = JSON.stringify(analysis);
    for (const [ward, members] of Map.groupBy(rows, (row) => row.ward)) {
      if (members.length < 5) expect(saved).not.toMatch(new RegExp(`[" ]${ward}[" .]`));
      if (members.every(({ t }) => t === members[0].t))
        expect(scores.supported[rows.indexOf(members[0])]).toBe(0);
    }
  });

  test('small levels in a randomised trial cost no rows', async () => {
    const random = new Random(2);
    const trial = rows.map((row) => ({
      ...row,
      ward: `W${random.integer(500)}`,
      t: random.integer(2),
    }));
    expect((await answerRows(trial)).effect.excludedRows).toBe(0);
  });
});

describe('independent rows with discrete covariates', () => {
  const random = new Random(3);
  const rows = Array.from({ length: 600 }, () => {
    const [age, sex] = [20 + random.integer(50), random.integer(2)];
    const t = Number(random.uniform() < sigmoid((age - 45) / 15));
    return { age, sex, t, y: Number((((age - 45) / 12) ** 2 + t + random.normal()).toFixed(2)) };
  });

  test.each([
    ['nothing', () => 0],
    ['a covariate', (a, b) => a.age - b.age],
    ['arm and a covariate', (a, b) => a.t - b.t || a.age - b.age],
    ['arm and outcome', (a, b) => a.t - b.t || a.y - b.y],
    ['outcome', (a, b) => a.y - b.y],
  ])('are left as they are when sorted by %s', async (_, compare) => {
    expect(listResolvedCodes(await answerRows(rows.toSorted(compare)))).toEqual([]);
  });

  test('count once when the table holds two copies', async () => {
    const [once, twice] = [await answerRows(rows), await answerRows([...rows, ...rows])];
    const getWidth = ({ effect }) => effect.upper - effect.lower;
    expect(getWidth(twice) / getWidth(once)).toBeGreaterThan(0.88);
    expect(getWidth(twice) / getWidth(once)).toBeLessThan(1.2);
  });
});

test('an identifier that the request does not name gives the result of --cluster', async () => {
  const rows = generateRows(GROUPED_DESIGNS.visits);
  const covariates = ['age', 'smoker'];
  const [detected, declared] = [
    await answerRows(rows, { covariates }),
    await answerRows(rows, { covariates, cluster: 'who' }),
  ];
  expect(detected.effect).toEqual(declared.effect);
});

describe('an aggregated table', () => {
  const cells = generateRows(GROUPED_DESIGNS.aggregated);
  const covariates = ['stage', 'sex'];

  test('with --counts gives the result of one row per unit', async () => {
    const units = cells.flatMap(({ Freq, ...cell }) => Array.from({ length: Freq }, () => cell));
    const { effect } = await answerRows(cells, { covariates, counts: 'Freq' });
    expect(effect).toEqual((await answerRows(units)).effect);
  });

  test.each([{}, { covariates }, { covariates, weights: 'Freq' }])(
    'is asked about under %o, and the remedy counts every unit',
    async (request) => {
      const answer = await answerDraw({ ...GROUPED_DESIGNS.aggregated, request }, 1);
      expect(answer).toMatchObject({ blockingCode: 'aggregated-table', effect: { rows: 3000 } });
    },
  );

  test.each([
    [1.5, 'bad-count'],
    [-1, 'bad-count'],
    [1e9, 'too-large'],
  ])('refuses a count of %d', async (Freq, code) => {
    const changed = cells.with(0, { ...cells[0], Freq });
    await expect(answerRows(changed, { covariates, counts: 'Freq' })).rejects.toMatchObject({
      code,
    });
  });
});

describe('a level that is always treated', () => {
  const rows = generateRows(GROUPED_DESIGNS.oneArmLevel);
  const peatCount = rows.filter(({ soil }) => soil === 'peat').length;

  test('is excluded, named with the arm that it lacks, and unsupported in predictions', async () => {
    const { contrast, scores } = await analyzeRows(rows);
    expect(contrast.effect).toMatchObject({
      excludedRows: peatCount,
      excludedRules: [{ rule: 'soil = peat', n: peatCount, missingArm: '0' }],
    });
    expect(rows.filter(({ soil }, row) => soil === 'peat' && scores.supported[row])).toEqual([]);
  });

  test('takes nothing from the effect on the controls', async () => {
    expect((await answerRows(rows, { estimand: 'atc' })).effect.excludedRows).toBe(0);
  });

  test('an outlier does not hide a confounder from the tree', async () => {
    const confounded = rows.filter(({ soil }) => soil !== 'peat');
    const { contrast } = await analyzeRows(confounded.with(0, { ...confounded[0], u: 1e6 }), {
      estimator: 'bicause-tree',
      fitOnly: true,
    });
    expect(contrast.tree.nodes[0].feature).toBe('u');
  });
});
