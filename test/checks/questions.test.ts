import { describe, expect, test } from 'vitest';
import { drawTable, listBlocking } from '../../bench/blocking.ts';
import { answerDraw } from '../../bench/table-rates.ts';
import { thinOverlap } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { CLEAN_DESIGNS, QUESTION_DESIGNS } from '../../simulation/question-tables.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { findMissingCodes } from '../../src/engine/diagnostics/code-search.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { createScorer, explainProfile } from '../../src/engine/scoring.ts';
import { readRequested } from '../../src/io/dataset.ts';
import { parseDeclaration } from '../../src/schema/declaration.ts';
import { applyPatch } from '../../src/schema/request.ts';

const findDesign = (name) => QUESTION_DESIGNS.find((design) => design.name === name)!;

/** Rows in which `a` confounds an effect of 1, with the columns that `change` adds or replaces. */
function generateRows(change) {
  const random = new Random(1, 'questions');
  return Array.from({ length: 400 }, (_, index) => {
    const a = 20 + random.integer(40);
    const t = Number(random.uniform() < a / 80);
    const row = { a, t, y: Number((a / 20 + t + random.normal()).toFixed(2)) };
    return { ...row, ...change(row, index, random) };
  });
}

const listBlockingFor = (rows, fields?) =>
  listBlocking(createCsvSource(rows), createDefaultRequest(rows, fields));

async function fitRows(rows, fields?) {
  const request = createDefaultRequest(rows, {
    estimator: 'bicause-tree',
    fitOnly: true,
    ...fields,
  });
  const { table } = await readRequested(createCsvSource(rows), request);
  return { table, analysis: await analyze(table, request) };
}

test.each(QUESTION_DESIGNS)('$name is blocked as $code', async (design) => {
  const [source, request] = drawTable(design, 1);
  const [first, ...others] = await listBlocking(source, request);
  expect(first.code).toBe(design.code);
  for (const { message } of [first, ...others]) expect(message).not.toMatch(/--[a-z]/);
  if (design.needsOtherDesign) return;
  expect(await listBlocking(source, applyPatch(request, first.remedies[0].patch))).toEqual([]);
});

test.each(CLEAN_DESIGNS)('$name is not blocked', async (design) => {
  expect(await listBlocking(...drawTable(design, 1))).toEqual([]);
});

test('a strong confounder is no later reading of the outcome', async () => {
  const { x, arm, outcome } = simulate(thinOverlap, 1000, 1).study;
  const rows = Array.from(arm, (t, row) => ({
    ...Object.fromEntries(x.features.map(({ name }, j) => [name, x.columns[j][row]])),
    t,
    y: outcome[row],
  }));
  expect(await listBlockingFor(rows)).toEqual([]);
});

test.each([
  ['yes as 1, no as 2, with 7, 9', 0.1],
  ['uptake as the treatment, beside v3', 0.35],
  ['change score with v3 and v4', 0.8],
])('the first remedy for "%s" gives the true effect', async (name, tolerance) => {
  const design = findDesign(name);
  const { effect } = await answerDraw(design, 1);
  expect(Math.abs(effect.estimate - design.effect)).toBeLessThan(tolerance);
});

test.each([
  ['wt71', 'wt82', 1],
  ['score_post', 'score_pre', -1],
])('of %s and %s, the first remedy keeps the baseline', async (first, second, direction) => {
  const rows = generateRows(({ y }, _, random) => {
    const value = 70 + random.integer(30);
    return { [first]: value, [second]: (value + y).toFixed(2) };
  });
  const [{ remedies }] = await listBlockingFor(rows);
  expect(remedies[0].patch).toEqual({ exclude: [direction > 0 ? second : first] });
});

test.each([1, 2, 3])('an unnamed baseline that confounds is kept (seed %d)', async (seed) => {
  const design = findDesign('change score with v3 and v4');
  const [{ remedies }] = await listBlocking(...drawTable(design, seed));
  expect(remedies[0].patch).toEqual({ exclude: ['v4'] });
});

test('a status with complete follow-up is an ordinary outcome', async () => {
  const rows = generateRows(({ y }, index) => ({
    y: Number(y > 3),
    followup_days: y > 3 ? 1 + (index % 29) : 30,
  }));
  expect(await listBlockingFor(rows, { covariates: ['a'] })).toEqual([]);
});

test('faulty columns, codes, leakage and the event are listed in one error', async () => {
  const rows = generateRows(({ a, t, y }, index) => ({
    a: index % 20 ? a : -999,
    ratio: index ? index % 37 : 'Inf',
    mass: `${50 + (index % 41)} kg`,
    form: t ? 'pill' : 'none',
    y: y > 2.5 ? 'left' : 'stayed',
  }));
  expect((await listBlockingFor(rows)).map(({ code }) => code)).toEqual([
    'missing-code',
    'infinite-value',
    'unit-in-cell',
    'assumed-event',
    'treatment-reproduced',
  ]);
});

describe('the search for codes', () => {
  test.each([
    ['a yes/no column', { 0: 200, 1: 100, 9: 1 }, [9]],
    ['both ends', { '-9': 12, 1: 50, 2: 90, 3: 60, 98: 4, 99: 7 }, [-9, 98, 99]],
    ['a scale that ends at 9', { 6: 50, 7: 90, 8: 60, 9: 30, 99: 8 }, [99]],
    ['a long tail', { 0: 3000, 1: 1100, 2: 400, 3: 100, 4: 50, 5: 22, 7: 1, 8: 1 }, []],
    ['doubling doses', { 1: 50, 2: 50, 4: 50, 8: 50 }, []],
    ['a sign', { '-1': 150, 1: 150 }, []],
  ])('%s', (_, counts, expected) => {
    const values = Float64Array.from(
      Object.entries(counts).flatMap(([value, count]) => Array(count).fill(Number(value))),
    );
    expect(findMissingCodes(values, Int32Array.from(values.keys()), true)).toEqual(expected);
  });

  test('"Don\'t know" does not count as no', async () => {
    const rows = generateRows(({ y }, index) => ({
      y: index % 10 ? (y > 2.5 ? 'yes' : 'no') : "Don't know",
    }));
    const [{ remedies }] = await listBlockingFor(rows, { event: 'yes' });
    const { analysis } = await fitRows(rows, remedies[0].patch.set);
    expect([analysis.rows.used, analysis.outcome.event]).toEqual([360, 'yes']);
  });

  test('an overridden code of fewer than five rows is not saved', async () => {
    const rows = generateRows(({ a }, index) => ({ a: index < 2 ? 9999 : a }));
    const { warnings } = (await fitRows(rows, { allow: ['missing-code'] })).analysis;
    expect(warnings.map(({ code }) => code)).toContain('missing-code');
    expect(JSON.stringify(warnings)).not.toContain('9999');
  });
});

describe('declarations', () => {
  test.each([
    ['income=77, 99', 'income', ['77', '99']],
    ['a=b="x,y"', 'a=b', ['x,y']],
    ['lead=<=5', 'lead', ['<=5']],
  ])('%s is parsed', (text, column, labels) => {
    expect(parseDeclaration(text)).toEqual({ column, labels });
  });

  test.each([
    ['a', 'bad-declaration'],
    ['absent=9', 'unknown-column'],
  ])('%s is refused', async (text, code) => {
    await expect(fitRows(generateRows(Object), { missing: [text] })).rejects.toMatchObject({
      code,
    });
  });

  test('missing codes equal empty cells, in the fit and in its replay', async () => {
    const [coded, blank] = await Promise.all(
      [-999, ''].map((cell) =>
        fitRows(
          generateRows((_, index) => ({ b: index % 10 ? index % 23 : cell })),
          cell === '' ? {} : { missing: ['b=-999'] },
        ),
      ),
    );
    expect(coded.analysis.contrasts).toEqual(blank.analysis.contrasts);
    const score = ({ analysis, table }) => createScorer(analysis).score(table);
    expect(score(coded)).toEqual(score(blank));
    const explain = (b) =>
      explainProfile(
        coded.analysis,
        0,
        new Map([
          ['a', 40],
          ['b', b],
        ]),
      );
    expect(explain(-999)).toEqual(explain(undefined));
  });

  test('NA can be a cluster', async () => {
    const countries = 'NA ZA KE NG GH TZ UG ZM BW MW'.split(' ');
    const rows = generateRows((_, index) => ({ country: countries[index % 10] }));
    const fields = { covariates: ['a'], cluster: 'country' };
    const [{ remedies }] = await listBlockingFor(rows, fields);
    const fits = await Promise.all(
      remedies.slice(0, 2).map(({ patch }) => fitRows(rows, { ...fields, ...patch.set })),
    );
    expect(fits.map(({ analysis }) => analysis.rows.used)).toEqual([400, 360]);
  });

  test('an outcome below a limit can become yes/no', async () => {
    const rows = generateRows(({ y }) => ({ y: y < 1.5 ? '<LOD' : y }));
    const [{ remedies }] = await listBlockingFor(rows);
    const { analysis } = await fitRows(rows, remedies[0].patch.set);
    expect([analysis.rows.used, analysis.outcome.event]).toEqual([400, '<LOD']);
    expect(analysis.contrasts[0].naive.upper).toBeLessThan(0);
  });

  test.each([
    ['<25', 25],
    ['<LOD', 25],
  ])('%s in a covariate is the limit, in the fit and in its replay', async (text, limit) => {
    const { table, analysis } = await fitRows(generateRows(({ a }) => ({ a: a < 25 ? text : a })));
    const expected = generateRows(Object).map(({ a }) => Math.max(a, limit));
    expect(analysis.warnings.map(({ code }) => code)).toContain('limit-values');
    expect([...createScorer(analysis).score(table).x.columns[0]]).toEqual(expected);
  });

  test('the result lists the excluded columns', async () => {
    const rows = generateRows(({ y }) => ({ total: 10 * y }));
    const request = applyPatch(createDefaultRequest(rows), { exclude: ['total'] });
    const { analysis } = await fitRows(rows, { covariates: ['a'], exclude: request.exclude });
    expect(analysis.warnings).toContainEqual(
      expect.objectContaining({ code: 'excluded-columns', columns: ['total'] }),
    );
  });
});
