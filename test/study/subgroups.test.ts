import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  computeTargetWeight,
  generateSubgroupRows,
  WEIGHTED_SUBGROUP_DESIGNS,
} from '../../simulation/subgroups.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { findColumn } from '../../src/engine/data/names.ts';
import { testEqualEffects } from '../../src/engine/effects/subgroups/difference-test.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { expandCounts } from '../../src/engine/study/counts.ts';
import { applyRowFilter } from '../../src/engine/study/row-filter.ts';
import { readRequested } from '../../src/io/dataset.ts';
import { ROWS_OUTPUT } from '../../src/io/output-kinds.ts';
import { writeAtomically } from '../../src/io/write.ts';
import { getCellText } from '../../src/schema/tables/model.ts';
import { TABLES } from '../../src/schema/tables/registry.ts';

async function readRows(rows, fields) {
  const request = createDefaultRequest(rows, {
    covariates: [],
    estimator: 'bicause-tree',
    ...fields,
  });
  const { table } = await readRequested(createCsvSource(rows), request);
  return { table, request };
}

async function analyzeRows(rows, fields) {
  const { table, request } = await readRows(rows, fields);
  let csv = '';
  const analysis = await analyze(table, request, {
    onRows: (chunks) => (csv = [...chunks].join('')),
  });
  const lines = Papa.parse(csv, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
  return { analysis, contrast: analysis.contrasts[0], csv, lines };
}

const generateRows = (rowCount, design = {}) =>
  generateSubgroupRows({ name: 'test', ...design }, 1, rowCount).map(({ site, ...row }) =>
    design.clusterSize ? { site, ...row } : row,
  );
const getMean = (rows, name) => mean(rows.map((row) => row[name]));
const covariates = ['age', 'sex', 'noise'];

describe('--where', () => {
  const text = [
    't;y;age >= 65;net income;visit;smoker;home town',
    '0;1;1;1.250,50;31/01/2024 09:00;Yes;A=B',
    '1;2;0;900,00;01/02/2024 10:30;No;Köln',
    '0;3;1;;02/02/2024 08:00;Yes;Köln',
    '1;4;0;2.000,00;15/03/2024 23:00;;New York',
  ].join('\n');
  async function listKeptRows(where) {
    const request = createDefaultRequest([{}], { where });
    const { table } = await readRequested({ name: 'visits.csv', text }, request);
    return [...applyRowFilter(table, request).table.fileRows];
  }

  test.each([
    [['age >= 65 = 1'], [0, 2]],
    [['"age >= 65"==no'], [1, 3]],
    [['net income > 1.000'], [0, 3]],
    [['net_income<=1250,5'], [0, 1]],
    [['net income != 900'], [0, 3]],
    [['net income = NA'], [2]],
    [['visit = 01/02/2024'], [1]],
    [
      ['visit <= 2024-02-02', 'visit > 31 Jan 2024'],
      [1, 2],
    ],
    [['smoker = yes'], [0, 2]],
    [['home town = A=B'], [0]],
    [["home town != 'new york'"], [0, 1, 2]],
  ])('%j keeps rows %j', async (where, expected) => {
    expect(await listKeptRows(where)).toEqual(expected);
  });

  test.each([
    ['smoker', /not COLUMN OP VALUE/],
    ['smokr = yes', /did you mean "smoker"/],
    ['home town = Paris', /no level "Paris"/],
    ['home town > Köln', /no order/],
    ['net income > high', /holds numbers/],
    ['net income > 5000', /No row has/],
  ])('refuses %s', async (condition, message) => {
    await expect(listKeptRows([condition])).rejects.toThrow(message);
  });

  test('equals an analysis of the kept rows, and counts the others by arm', async () => {
    const rows = generateRows(300).map((row, index) => ({
      ...row,
      y: index % 25 ? row.y : undefined,
    }));
    const { analysis, contrast, lines } = await analyzeRows(rows, { where: ['age >= 40'] });
    const kept = rows.filter(({ age }) => age >= 40);
    expect(contrast.effect).toEqual((await analyzeRows(kept, {})).contrast.effect);
    expect(lines.map(({ row }) => rows[row - 1])).toEqual(kept);
    const countByArm = (members) =>
      [members, ...[0, 1].map((arm) => members.filter(({ t }) => t === arm))].map(({ length }) =>
        String(length),
      );
    expect(
      TABLES.flow.createTable(analysis).rows.map(({ cells }) => cells.map(getCellText)),
    ).toEqual(
      [
        rows,
        rows.filter(({ age }) => age < 40),
        kept.filter(({ y }) => y === undefined),
        kept.filter(({ y }) => y !== undefined),
      ].map(countByArm),
    );
  });

  test('blocks a filter on the outcome', async () => {
    await expect(analyzeRows(generateRows(100), { where: ['y > 2'] })).rejects.toThrow(
      /selects on the outcome/,
    );
  });

  test.each([
    [{ time: 'age', where: ['age > 30'] }, ['age']],
    [{ instrument: 'sex', where: ['t > 0'] }, ['t']],
    [{ where: ['t > 0'] }, undefined],
    [{ where: ['y > -100', 'y != NA', 'age > 30'] }, undefined],
  ])('with %j, the columns blocked as outcomes are %j', async (fields, expected) => {
    const { table, request } = await readRows(generateRows(100), fields);
    const { warnings } = applyRowFilter(table, request);
    expect(warnings.find(({ code }) => code === 'filter-on-outcome')?.columns).toEqual(expected);
  });

  test.each([{ weights: 'cell' }, { propensity: 'cell' }, { time: 'cell', horizon: 1 }])(
    "an error about %j cites the file's row",
    async (fields) => {
      const rows = generateRows(100, { isBinary: true }).map((row, index) => ({
        ...row,
        index,
        cell: index === 79 ? -2 : 0.5,
      }));
      await expect(analyzeRows(rows, { ...fields, where: ['index >= 30'] })).rejects.toThrow(
        /data row 80\b/,
      );
    },
  );

  test('the robustness analysis varies the kept rows alone', async () => {
    const rows = generateRows(150).map((row, index) => ({
      ...row,
      noise: row.region === 'west' && index % 9 === 0 ? undefined : row.noise,
    }));
    const listVariants = async (table, where) =>
      (await analyzeRows(table, { covariates: ['noise'], where, robustness: true })).contrast
        .robustness;
    expect(await listVariants(rows, ['region != west'])).toEqual(
      await listVariants(
        rows.filter(({ region }) => region !== 'west'),
        undefined,
      ),
    );
  });
});

describe('selection in a randomised experiment', () => {
  const random = new Random(1, 'selection');
  const rows = Array.from({ length: 600 }, (_, index) => {
    const t = Math.floor(3 * random.uniform());
    const device = random.uniform() < 0.5 ? 'mobile' : 'desktop';
    const clicked = Number(random.uniform() < 0.2 + 0.2 * t);
    return { t, device, clicked, visits: index % 10, y: clicked + random.normal() };
  });
  const analyzeExperiment = (fields) =>
    analyzeRows(rows, { randomised: true, control: '0', ...fields });

  test.each([{ where: ['clicked = 1', 'device = mobile'] }, { by: ['device', 'clicked'] }])(
    'blocks a post-treatment column in %j',
    async (fields) => {
      await expect(analyzeExperiment(fields)).rejects.toMatchObject({
        diagnostics: [{ code: 'selection-after-treatment', columns: ['clicked'] }],
      });
    },
  );

  test('accepts pre-treatment columns, and a filter on the arm', async () => {
    const { contrast } = await analyzeExperiment({
      where: ['device = mobile', 't != 2'],
      by: ['visits:5'],
    });
    expect(contrast.subgroups).toHaveLength(2);
  });
});

describe('--by', () => {
  test('without covariates, each subgroup equals an analysis of its rows', async () => {
    const rows = generateRows(300);
    const { contrast } = await analyzeRows(rows, { by: ['age:50'] });
    const { effect } = (await analyzeRows(rows, { where: ['age < 50'] })).contrast;
    const { estimate, lower, pValue, means } = effect;
    expect(contrast.subgroups[0]).toMatchObject({
      level: '< 50',
      rows: effect.rows,
      estimate,
      lower,
      pValue,
      means,
    });
  });

  test("the test of difference is Welch's analysis of variance", () => {
    // R: oneway.test(weight ~ group, PlantGrowth)
    const groups = [
      [5.032, 0.583_091_4],
      [4.661, 0.793_675_7],
      [5.526, 0.442_573_3],
    ];
    const effects = groups.map(([estimate, deviation]) => ({
      summary: { estimate },
      uncertainty: { standardError: deviation / Math.sqrt(10), freedom: 9 },
    }));
    expect(testEqualEffects(effects)).toBeCloseTo(0.017_39, 5);
  });

  test.each(['ate', 'att'])(
    'recovers the %s in subgroups, and the projection',
    async (estimand) => {
      const rows = generateRows(1500);
      const { contrast, lines, analysis } = await analyzeRows(rows, {
        covariates,
        estimand,
        by: ['sex', 'region'],
      });
      for (const { column, level, estimate, standardError, rows: rowCount } of contrast.subgroups) {
        const members = rows.filter(
          (row) => String(row[column]) === level && (estimand === 'ate' || row.t),
        );
        expect(rowCount).toBe(members.length);
        expect(Math.abs(estimate - getMean(members, 'effect'))).toBeLessThan(3 * standardError);
      }
      expect(contrast.subgroupTests.map(({ pValue }) => pValue < 0.001)).toEqual([true, false]);
      contrast.projection.terms.forEach(({ estimate, standardError }, index) =>
        expect(Math.abs(estimate - [0.02, 1, 0][index])).toBeLessThan(3 * standardError),
      );

      const [{ before, after }] = contrast.baseline.characteristics;
      const controls = lines.filter(({ arm }) => arm === 0);
      const ages = controls.map(({ row }) => rows[row - 1].age);
      expect(before.control.mean).toBeCloseTo(mean(ages), 8);
      expect(after.control.mean).toBeCloseTo(
        mean(
          ages,
          controls.map(({ weight }) => weight),
        ),
        8,
      );
      expect(before.standardizedDifference).toBeGreaterThan(0.4);
      expect(Math.abs(after.standardizedDifference)).toBeLessThan(0.12);
      for (const name of ['baseline', 'subgroups', 'projection']) {
        const table = TABLES[name].createTable(analysis);
        expect(new Set(table.rows.map(({ cells }) => cells.length))).toEqual(
          new Set([table.columns.length]),
        );
      }
    },
  );

  test.for(WEIGHTED_SUBGROUP_DESIGNS)('recovers the effects with $name', async (design) => {
    const rows = generateRows(600, design);
    const { contrast } = await analyzeRows(rows, { ...design.request, covariates, by: ['age:50'] });
    contrast.subgroups.forEach(({ estimate, standardError, rows: rowCount }, index) => {
      const members = rows.filter(({ age }) => Number(age >= 50) === index);
      const weights = members.map((row) => computeTargetWeight(design, row));
      const truth = mean(
        members.map(({ effect }) => effect),
        weights,
      );
      expect(rowCount).toBe(weights.filter((weight) => weight > 0).length);
      expect(Math.abs(estimate - truth)).toBeLessThan(3 * standardError);
    });
    const { term, estimate, standardError } = contrast.projection.terms[1];
    expect(term).toBe('1 vs 0');
    expect(Math.abs(estimate - 1)).toBeLessThan(3 * standardError);
  });

  test('discloses no rare label and no recorded value', async () => {
    const rows = generateRows(201).map((row, index) =>
      index < 4 ? { ...row, region: 'Holm Island' } : row,
    );
    const { contrast, analysis } = await analyzeRows(rows, { by: ['region', 'age'] });
    expect(JSON.stringify(analysis)).not.toContain('Holm Island');
    const quartiles = contrast.subgroups.filter(({ column }) => column === 'age');
    expect(quartiles.map((subgroup) => subgroup.rows)).toEqual([51, 50, 50, 50]);
    for (const { age } of rows) expect(JSON.stringify(quartiles)).not.toContain(String(age));
  });

  test('cuts dates at whole days', async () => {
    const rows = generateRows(120).map((row, index) => ({
      ...row,
      enrolled: new Date(Date.UTC(2024, 0, 1 + index)).toISOString().slice(0, 10),
    }));
    const { contrast } = await analyzeRows(rows, { by: ['enrolled'] });
    expect(contrast.subgroups.map((subgroup) => subgroup.rows)).toEqual([30, 30, 30, 30]);
    expect(contrast.subgroups[1].level).toBe('> 2024-01-30 to 2024-02-29');
  });

  test('gives no interval for a subgroup of one cluster', async () => {
    const rows = generateRows(800, { clusterSize: 40 });
    const { contrast } = await analyzeRows(rows, { cluster: 'site', by: ['site'] });
    expect(contrast.subgroups.filter(({ unavailable }) => unavailable)).toHaveLength(20);
  });
});

describe('--rows', () => {
  test('merges the units of a row with a count, for each contrast', async () => {
    const rows = ['a', 'b', 'c'].flatMap((t, arm) =>
      [0, 1].map((y) => ({ t, y, n: 20 + 10 * y * arm })),
    );
    const { lines } = await analyzeRows(rows, { counts: 'n', control: 'a' });
    expect(lines.map(({ row, contrast }) => `${row}${contrast}`).join(' ')).toBe(
      '1b 2b 3b 4b 5b 6b 1c 2c 3c 4c 5c 6c',
    );
    expect(lines[3].weight / lines[2].weight).toBeCloseTo(1.5);
  });

  test('repeats the spellings of missing cells with their rows', async () => {
    const rows = [1, 'NA', 3].map((y, index) => ({ t: index % 2, y, n: [2, 1, 0][index] }));
    const { table, request } = await readRows(rows, { counts: 'n' });
    const { missingCells } = findColumn(expandCounts(table, request).table, 'y');
    expect([...missingCells.codes]).toEqual([0, 0, 1]);
  });

  test('keeps text inert, and replaces only its own kind of file', async () => {
    const { csv } = await analyzeRows(
      generateRows(60).map((row, index) => ({ ...row, patient_id: `=P${index}` })),
      {},
    );
    expect(csv).toContain("\n1,'=P0,");
    const directory = mkdtempSync(join(tmpdir(), 'ceteris-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const path = join(directory, 'rows.csv');
    writeFileSync(path, csv);
    await writeAtomically(path, [csv, csv], [], ROWS_OUTPUT);
    expect(readFileSync(path, 'utf8')).toBe(csv + csv);
    writeFileSync(path, 'row,arm,weight\n');
    await expect(writeAtomically(path, [csv], [], ROWS_OUTPUT)).rejects.toThrow(
      /not be overwritten/,
    );
  });
});
