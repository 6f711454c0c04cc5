import { describe, expect, test } from 'vitest';
import { estimateHeadline, readRows } from '../../bench/survival.ts';
import {
  createSurvivalRequest,
  HEADLINE_PROCESSES,
  simulateSurvival,
} from '../../simulation/survival.ts';
import { selectDesign } from '../../src/engine/designs/registry.ts';
import { enforceDiagnostics } from '../../src/engine/diagnostics/detector.ts';
import { diagnoseStudy } from '../../src/engine/diagnostics/diagnose.ts';
import { applyPatch } from '../../src/schema/request.ts';
import { createFacts, WizardDriver } from '../extension/wizard-driver.ts';

const [process] = HEADLINE_PROCESSES;
const ROWS = simulateSurvival(process, 400, 1).map(({ x1, a, time, status }) => ({
  x1,
  a,
  time: Math.ceil(365 * time),
  status,
}));
const createRequest = (fields) =>
  createSurvivalRequest(process, { covariates: ['x1'], horizon: 365, ...fields });
const toDate = (days) => new Date(Date.UTC(2015, 0, days)).toISOString().slice(0, 10);
const DATED_ROWS = ROWS.map(({ time, ...row }, index) => ({
  ...row,
  entry_date: toDate((index * 137) % 700),
  last_contact: toDate(((index * 137) % 700) + time),
}));

/** The error that blocks the request, if any. */
async function findRefusal(rows, request) {
  const table = await readRows(rows, request);
  try {
    enforceDiagnostics(diagnoseStudy(selectDesign(request), table, request).warnings, request);
  } catch (error) {
    if (!error.code) throw error;
    return error;
  }
}

const applyFirstRemedy = (request, { diagnostics }) =>
  applyPatch(request, diagnostics[0].remedies[0].patch);
const estimateEffect = async (rows, request) => (await estimateHeadline(rows, request))[0].effect;
const recode = (levels, name = 'status') =>
  ROWS.map(({ status, ...row }) => ({ ...row, [name]: levels[status] }));
const expected = await estimateEffect(ROWS, createRequest());

test.each([
  [['censored', 'died']],
  [['Alive', 'Dead']],
  [['no', 'yes']],
  [['censored', 'relapse']],
])('a status of %j needs no question', async (levels) => {
  expect(await findRefusal(recode(levels), createRequest())).toBeUndefined();
  expect(await estimateEffect(recode(levels), createRequest())).toEqual(expected);
});

test.each([
  ['assumed-event', 'a status of 1 and 2', recode([1, 2]), {}],
  ['assumed-event', 'censored = 1', recode([1, 0], 'censored'), { outcome: 'censored' }],
  ['assumed-event', 'an event under the name cens', recode([0, 1], 'cens'), { outcome: 'cens' }],
  ['assumed-event', 'a reversed status under a plain name', recode([1, 0]), {}],
  ['no-start', 'an end date', DATED_ROWS, { time: 'last_contact' }],
  ['role-clash', 'the time as a covariate', ROWS, { covariates: ['x1', 'time'] }],
])('%s: %s is asked about, and the first remedy is right', async (code, _, rows, fields) => {
  const request = createRequest(fields);
  const refusal = await findRefusal(rows, request);
  expect(refusal.code).toBe(code);
  const answered = applyFirstRemedy(request, refusal);
  expect(await findRefusal(rows, answered)).toBeUndefined();
  expect(await estimateEffect(rows, answered)).toEqual(expected);
});

test.each([
  ['time-to-event', { time: undefined, horizon: undefined, covariates: ['x1', 'time'] }],
  [
    'time-to-event',
    { time: undefined, horizon: undefined, outcome: 'time', covariates: ['x1', 'status'] },
  ],
  ['no-horizon', { horizon: undefined }],
  ['horizon-past-follow-up', { horizon: 600 }],
])('%s has a first remedy that runs: %j', async (code, fields) => {
  const request = createRequest(fields);
  const refusal = await findRefusal(ROWS, request);
  expect(refusal.code).toBe(code);
  const answered = applyFirstRemedy(request, refusal);
  expect(answered).toMatchObject({ outcome: 'status', time: 'time', covariates: ['x1'] });
  expect(await findRefusal(ROWS, answered)).toBeUndefined();
});

test.each([
  ['negative-time', ROWS.with(7, { ...ROWS[7], time: -3 }), {}],
  ['horizon-past-follow-up', ROWS, { horizon: 600, allow: ['horizon-past-follow-up'] }],
  ['bad-time', ROWS.map((row) => (row.time > 547 ? { ...row, time: '>547' } : row)), {}],
  [
    'stacked-endpoints',
    ROWS.flatMap((row, id) =>
      ['OS', 'PFS'].map((PARAMCD, k) => ({ ...row, id, PARAMCD, time: row.time >> k })),
    ),
    {},
  ],
  [
    'split-follow-up',
    ROWS.flatMap((row, id) => [
      { ...row, id, from: 0, time: row.time / 5, status: 0 },
      { ...row, id, from: row.time / 5 },
    ]),
    { start: 'from', horizon: 100 },
  ],
  ['filter-on-outcome', ROWS, { where: ['time>30'] }],
  ['too-few-events', ROWS, { horizon: 1 }],
  ['missing-time', ROWS.map((row) => (row.status ? row : { ...row, time: undefined })), {}],
  ['competing-events', ROWS.map((row, k) => (k % 9 ? row : { ...row, status: 2 })), { event: '1' }],
  ['bad-status', ROWS, { outcome: 'x1', covariates: [] }],
  ['bad-status', ROWS, { event: '1', censored: '1' }],
  ['no-time', ROWS, { time: undefined, outcome: 'x1', covariates: [] }],
])('%s is refused', async (code, rows, fields) => {
  expect((await findRefusal(rows, createRequest(fields))).code).toBe(code);
});

test('a file that is sorted by time gives the same standard error', async () => {
  const effect = await estimateEffect(
    ROWS.toSorted((a, b) => a.time - b.time),
    createRequest(),
  );
  expect(effect.standardError / expected.standardError).toBeCloseTo(1, 1);
});

test('rows without a time or a status stay in the estimand', async () => {
  const gaps = [{ time: undefined }, { status: undefined }];
  const rows = ROWS.map((row, index) => ({ ...row, ...(row.x1 > 0 && gaps[index % 6]) }));
  const effect = await estimateEffect(rows, createRequest());
  expect(effect.rows).toBe(ROWS.length);
  expect(effect.standardError).toBeGreaterThan(expected.standardError);
  expect(Math.abs(effect.means.control.estimate - expected.means.control.estimate)).toBeLessThan(
    0.04,
  );
});

describe('the wizard', () => {
  const startWizard = async (rows) =>
    new WizardDriver(
      await createFacts(
        Object.fromEntries(Object.keys(rows[0]).map((name) => [name, (row) => rows[row][name]])),
      ),
    ).pickItems('a', 'status');

  /** Accepts each suggestion up to the covariates, and returns the topics. */
  function acceptSuggestions(wizard) {
    const topics = [];
    while (wizard.view.question.kind === 'pick') {
      topics.push(wizard.topic);
      wizard.pickItems(...wizard.pickedLabels);
    }
    return topics;
  }

  test('suggests the time and a horizon, and offers neither as a covariate', async () => {
    const wizard = await startWizard(ROWS);
    expect(acceptSuggestions(wizard)).toEqual(['Follow-up time', 'Horizon']);
    expect(wizard.choices).toMatchObject({ time: 'time', horizon: expect.any(Number) });
    expect(wizard.items.map(({ label }) => label)).toEqual(['x1']);
  });

  test('asks for a start date, and what 1 and 2 mean', async () => {
    const wizard = await startWizard(DATED_ROWS.map((row) => ({ ...row, status: row.status + 1 })));
    expect(acceptSuggestions(wizard)).toEqual([
      'Follow-up time',
      'Start of follow-up',
      'Event',
      'Horizon',
    ]);
    expect(wizard.choices).toMatchObject({
      time: 'last_contact',
      start: 'entry_date',
      event: '2',
      horizon: 365,
    });
  });

  test('refuses a column of negative times, and takes None for a plain yes/no outcome', async () => {
    const wizard = await startWizard(ROWS);
    expect(wizard.pickItems('x1').topic).toBe('Follow-up time');
    expect(wizard.pickItems('None').view.question.kind).toBe('multi-pick');
  });
});
