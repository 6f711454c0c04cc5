import { expect, test } from 'vitest';
import { answerTable } from '../../bench/table-rates.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { selectDesign } from '../../src/engine/designs/registry.ts';
import { diagnoseStudy } from '../../src/engine/diagnostics/diagnose.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { sigmoid } from '../../src/engine/numeric/statistics.ts';
import { readRequested } from '../../src/io/dataset.ts';

const repeat = (length, create) => Array.from({ length }, (_, index) => create(index));
const drawArm = (random, logOdds) => Number(random.uniform() < sigmoid(logOdds));
const shuffleRows = (rows, random) =>
  Array.from(random.shuffle(Int32Array.from(rows.keys())), (index) => rows[index]);

async function diagnoseRows(rows) {
  const request = createDefaultRequest(rows);
  const { table } = await readRequested(createCsvSource(rows), request);
  const { study, warnings } = diagnoseStudy(selectDesign(request), table, request);
  return { clusterCount: new Set(study.clusters).size, codes: warnings.map(({ code }) => code) };
}

/** Every table that this checks has a true effect of 0. */
async function expectNoBias(rows, code) {
  const { effect, warnings } = await answerTable(createCsvSource(rows), createDefaultRequest(rows));
  if (code) expect(warnings.map((warning) => warning.code)).toContain(code);
  expect(Math.abs(effect.estimate)).toBeLessThan(3 * effect.standardError);
}

test.each([
  ['integer codes beside a dominant predictor', (level) => level + 11, 8],
  ['decimal codes', (level) => (250 + 3.17 * level).toFixed(1), 0.5],
])('%s get fixed effects', async (_, formatLevel, slope) => {
  const random = new Random(1);
  const levelEffects = repeat(80, () => random.normal());
  const rows = repeat(1000, () => {
    const [level, prior] = [random.integer(80), random.normal()];
    const t = drawArm(random, levelEffects[level] + 0.5 * prior);
    const y = levelEffects[level] + slope * prior + 0.5 * random.normal();
    return { practice: formatLevel(level), prior, t, y };
  });
  await expectNoBias(rows, 'fixed-effects');
});

test.each([
  ['Unix seconds', (date) => date.getTime() / 1000],
  ['Unix milliseconds', (date) => date.getTime()],
  ['yyyymmdd', (date) => date.toISOString().slice(0, 10).replaceAll('-', '')],
])('weekends are found in a date written as %s', async (_, formatDate) => {
  const random = new Random(2);
  const rows = repeat(600, () => {
    const date = new Date(Date.UTC(2022, 0, 1, 0, random.integer(1_000_000)));
    const isWeekend = Number(date.getUTCDay() % 6 === 0);
    const t = drawArm(random, 2 * isWeekend - 0.5);
    return { created: formatDate(date), t, y: 3 * isWeekend + random.normal() };
  });
  expect((await diagnoseRows(rows)).codes).toContain('calendar-effects');
});

function generatePeople(random) {
  return repeat(150, (index) => ({
    baseline: { site: `S${index % 10}`, serial: Math.floor(index / 10), t: random.integer(2) },
    intercept: 2 * random.normal(),
  }));
}

test('units that only two columns identify together are clustered', async () => {
  const random = new Random(3);
  const rows = generatePeople(random).flatMap(({ baseline, intercept }) =>
    repeat(4, () => ({ ...baseline, pulse: random.normal(), y: intercept + random.normal() })),
  );
  expect((await diagnoseRows(shuffleRows(rows, random))).clusterCount).toBe(150);
});

test('stacked imputations without an identifier are clustered by person', async () => {
  const random = new Random(4);
  const people = repeat(150, () => ({
    income: random.uniform() < 0.4 ? undefined : random.normal(),
    t: random.integer(2),
    y: random.normal(),
  }));
  const rows = repeat(5, () =>
    people.map((person) => ({ ...person, income: person.income ?? random.normal() })),
  ).flat();
  expect((await diagnoseRows(rows)).clusterCount).toBe(150);
});

test('replicates of a design that alternates the arms are independent', async () => {
  const random = new Random(5);
  const rows = repeat(600, (row) => {
    const depth = Math.floor(row / 2) % 30;
    return { depth, t: row % 2, y: depth / 10 + random.normal() };
  });
  expect((await diagnoseRows(rows)).clusterCount).toBe(0);
});

test('a shuffled series is examined in the order of its index', async () => {
  const random = new Random(6);
  const arms = repeat(50, () => random.integer(2));
  let level = 0;
  const rows = repeat(700, (step) => {
    level = 0.9 * level + random.normal();
    return { step, t: arms[Math.floor(step / 14)], y: level };
  });
  expect((await diagnoseRows(shuffleRows(rows, random))).codes).toContain('serial-correlation');
});

test('a confounder with a long tail is adjusted for, and is no copy of the outcome', async () => {
  const random = new Random(7);
  const rows = repeat(1000, () => {
    const claims = Math.exp(1.5 * random.normal());
    return { claims, t: drawArm(random, 0.6 * Math.log(claims)), y: 3 * claims + random.normal() };
  });
  await expectNoBias(rows);
});

test('the level "Unknown" of a confounder is a gap', async () => {
  const random = new Random(8);
  const rows = repeat(1000, () => {
    const grade = random.integer(3);
    const [t, y] = [drawArm(random, 1.2 * (grade - 1)), 3 * grade + random.normal()];
    return { grade: random.uniform() < 0.3 ? 'Unknown' : ['low', 'mid', 'high'][grade], t, y };
  });
  await expectNoBias(rows, 'confounder-gaps');
});

test.each([
  ['BloodPressure', true],
  ['weekly_hours', false],
  ['weight_gain', false],
])('zeros in %s are reported as a code: %s', async (name, expected) => {
  const random = new Random(9);
  const rows = repeat(300, () => ({
    [name]: random.uniform() < 0.1 ? 0 : Math.round(50 + 8 * random.normal()),
    t: random.integer(2),
    y: random.normal(),
  }));
  expect((await diagnoseRows(rows)).codes.includes('missing-code')).toBe(expected);
});

test('a propensity that the share treated contradicts blocks the analysis', async () => {
  const random = new Random(10);
  const rows = repeat(300, () => ({ t: Number(random.uniform() < 0.3), y: random.normal() }));
  const answerWith = (propensity) =>
    answerTable(createCsvSource(rows), createDefaultRequest(rows, { propensity }));
  await expect(answerWith(0.7)).rejects.toMatchObject({ code: 'propensity-mismatch' });
  expect((await answerWith(0.3)).warnings).toEqual([]);
});

test('the visits of the oldest person, who is 77, are no code', async () => {
  const random = new Random(11);
  const ages = [...repeat(100, () => 30 + 2 * random.integer(20)), 69, 70, 71, 72, 77];
  const rows = ages.flatMap((age, id) =>
    repeat(6, () => ({ id, age, t: id % 2, y: random.normal() })),
  );
  expect((await diagnoseRows(rows)).codes).not.toContain('missing-code');
});

test('numbered people with four rows each and a changing treatment get fixed effects', async () => {
  const random = new Random(12);
  for (let draw = 0; draw < 5; draw++) {
    const rows = repeat(150, (tag) => {
      const frailty = random.normal();
      return repeat(4, () => ({ tag, t: drawArm(random, frailty), y: frailty + random.normal() }));
    }).flat();
    expect((await diagnoseRows(shuffleRows(rows, random))).codes).toContain('fixed-effects');
  }
});
