import { truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { previewDataset } from '../../src/io/dataset.ts';
import * as limits from '../../src/io/limits.ts';
import { sortByRequestOrder } from '../../src/schema/feature.ts';
import {
  mapColumn,
  estimateStudy,
  readCells,
  writeSource,
  generateStudyRows,
  toText,
} from './tables.ts';

const findMessage = ({ warnings }, code) =>
  warnings.find((warning) => warning.code === code)?.message;

describe('covariates', () => {
  test('rare levels are pooled, and the result says so', async () => {
    const result = await estimateStudy(
      mapColumn('city', (city, row) => (row < 3 ? `town ${row}` : city)),
    );
    expect(sortByRequestOrder(result.features)[1].pooled).toEqual([]);
    expect(findMessage(result, 'pooled-levels')).toContain('3 rare levels');
  });

  test('a postal code is pointed out, and can be marked as categorical', async () => {
    const rows = mapColumn('city', (_, row) => ['02134', '10001', '94110'][row % 3]);
    rows[0] = ['age', 'zip', 'drug', 'score'];
    const covariates = ['age', 'zip'];
    expect(findMessage(await estimateStudy(rows, { covariates }), 'numeric-code')).toContain(
      '"zip"',
    );
    const { features } = await estimateStudy(rows, { covariates, categorical: ['zip'] });
    expect(sortByRequestOrder(features)[1].levels).toEqual(['02134', '10001', '94110']);
  });

  test('numbered hospitals are adjusted for, and numbered patients are not', async () => {
    const [header, ...rows] = generateStudyRows();
    const result = await estimateStudy(
      [['patient_id', 'hospital_id', ...header], ...rows.map((row, k) => [k, k % 25, ...row])],
      { covariates: ['patient_id', 'hospital_id', 'age'] },
    );
    expect(sortByRequestOrder(result.features)).toMatchObject([
      { name: 'hospital_id', kind: 'categorical' },
      {},
    ]);
    expect(findMessage(result, 'identifier-covariate')).toContain('"patient_id"');
  });

  test('a code for "no answer" blocks the analysis', async () => {
    const rows = mapColumn('age', (age, row) => (row < 4 ? -999 : age));
    await expect(estimateStudy(rows)).rejects.toThrow('"age" holds -999 in 4 rows');
  });

  test('a fault in a column that is not used does no harm', async () => {
    const rows = mapColumn('city', (_, row) => (row ? row : 'Inf'));
    expect((await estimateStudy(rows, { covariates: ['age'] })).rows.used).toBe(200);
  });
});

describe('the outcome', () => {
  test('rows without one are counted', async () => {
    const result = await estimateStudy(
      mapColumn('score', (score, row) => (row < 7 ? 'NA' : score)),
    );
    expect(findMessage(result, 'missing-outcome')).toBe(
      'Left out 7 of 200 rows: no value for the outcome "score".',
    );
  });

  test.each([
    ['<5', (score, row) => (row < 9 ? '<5' : score), 'censored-outcome'],
    ['-999', (score, row) => (row < 9 ? -999 : score), 'missing-code'],
    ['9 beside 0 and 1', (score, row) => (row < 9 ? 9 : Number(score > 7)), 'missing-code'],
  ])('is refused with %s in it', async (_, change, code) => {
    await expect(estimateStudy(mapColumn('score', change))).rejects.toMatchObject({ code });
  });

  test('may hold -9 or 99 among its ordinary values', async () => {
    const { warnings } = await estimateStudy(
      mapColumn('score', (_, row) => ((37 * row) % 109) - 9),
    );
    expect(warnings.map(({ code }) => code)).not.toContain('missing-code');
  });
});

test('a treatment with 1,001 values is told the limit that applies', async () => {
  const rows = mapColumn('drug', (_, row) => row, generateStudyRows(1001));
  await expect(estimateStudy(rows, { control: '0', treated: '1' })).rejects.toThrow(
    /more than 1,000/,
  );
});

test('a table with one row per event is named as such', async () => {
  const [header, ...rows] = generateStudyRows();
  const events = rows.flatMap((row) => [
    ['baseline', ...row.with(3, '')],
    ['month_6', '', '', '', row[3]],
  ]);
  await expect(estimateStudy([['redcap_event_name', ...header], ...events])).rejects.toThrow(
    /REDCap export with one row per event/,
  );
});

test('a preview reads only the start, and proposes the roles', async () => {
  const { complete, rows, columns } = await previewDataset(
    writeSource(toText(generateStudyRows(60_000))),
  );
  expect([complete, rows < 60_000]).toEqual([false, true]);
  const findTopColumn = (score) => columns.toSorted((a, b) => b[score] - a[score])[0].name;
  expect([findTopColumn('treatmentScore'), findTopColumn('outcomeScore')]).toEqual([
    'drug',
    'score',
  ]);
});

describe('limits', () => {
  const source = { name: 'big.csv' };
  const wide = (count) =>
    toText(['x', '', ''].map((p) => Array.from({ length: count }, (_, j) => p + j)));

  test('columns', async () => {
    expect(Object.keys((await readCells(wide(1_000))).cells)).toHaveLength(1_000);
    await expect(readCells(wide(5_001))).rejects.toThrow(/5,001 columns, and the limit is 5,000/);
  });

  test('rows', () => {
    expect(() => limits.checkRowCount(source, 10e6)).not.toThrow();
    expect(() => limits.checkRowCount(source, 21e6)).toThrow(/20,000,000 rows.*sample/);
  });

  test('memory', () => {
    expect(() => limits.checkMemory(source, 10e6, 30, 'reading', 8e9)).not.toThrow();
    expect(() => limits.checkMemory(source, 10e6, 30, 'analysis', 8e9)).toThrow(/11.0 GB/);
    expect(() => limits.checkMemory(source, 10e6, 100, 'reading', 8e9)).toThrow(
      /20.0 GB.*8.0 GB is free/,
    );
  });

  // The files are sparse, so they take no room.
  test.skipIf(process.platform === 'win32').each([
    ['big.csv', 9e9, /9.0 GB, and the limit is 8.0 GB/],
    ['big.xlsx', 60e6, /60 MB, and the limit is 50 MB.*CSV/],
    ['long.csv', 1e9, /more than the limit of 20,000,000 rows/],
  ])('%s of %d bytes is refused without being read', async (name, bytes, message) => {
    const file = writeSource(`a,b\n${'1,2\n'.repeat(100_000)}`, name);
    truncateSync(file.path, bytes);
    await expect(readCells(file)).rejects.toThrow(message);
  });
});
