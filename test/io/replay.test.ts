import { renameSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hashDataset, readDataset } from '../../src/io/dataset.ts';
import { scoreDataset } from '../../src/jobs/score.ts';
import {
  estimateStudy,
  generateStudyRows,
  getFixture,
  mapColumn,
  predictCells,
  toText,
  writeSource,
} from './tables.ts';

/** A fit whose `age`, from 20 to 80, is written as `spell` writes it. */
const fitSpelt = (spell, separator) =>
  estimateStudy(toText(mapColumn('age', spell, mapColumn('score', Math.round)), separator), {
    estimator: 'causal-forest',
  });
const predictAges = (result, ages, separator) =>
  predictCells(result, toText([['age', 'city'], ...ages.map((age) => [age, 'Leeds'])], separator));
const toDayFirst = (age) =>
  new Date(Date.UTC(2024, 0, 4 * age)).toLocaleDateString('en-GB', { timeZone: 'UTC' });

describe("a column is read in the fit's format", () => {
  test.each([
    [
      'thousands',
      (age) => (1000 * age).toLocaleString('de', { minimumFractionDigits: 2 }),
      ';',
      '70.000',
      '70000',
    ],
    ['decimals', (age) => age.toFixed(2), ';', '70.000', '70'],
    ['dates', toDayFirst, ',', '03/10/2024', '2024-10-03'],
    ['currency', (age) => `$${age}`, ',', 'USD 70', '70'],
    ['durations', (age) => `${Math.floor(age)}:30`, ',', '70:30', '70:30:00'],
    ['whole numbers', (age) => 1000 * age, ',', '70.000', '70000'],
  ])('%s', async (_, spell, separator, ambiguous, plain) => {
    const result = await fitSpelt(spell, separator);
    const [actual, expected] = await Promise.all(
      [ambiguous, plain].map((cell) => predictAges(result, [cell], separator)),
    );
    expect(actual.getColumn('cate')).toEqual(expected.getColumn('cate'));
    expect(actual.getColumn('supported')).toEqual(['true']);
  });

  test.each([
    [
      'a fraction for a percentage',
      (age) => `${age}%`,
      '0.5',
      /"0.5" is not in the unit.*values in %/,
    ],
    [
      'a percentage for a fraction',
      (age) => age / 128,
      '50%',
      /"50%" is not in the unit.*plain numbers/,
    ],
    ['another currency', (age) => `$${age}`, '¥50', /"¥50" is not in the unit.*values in \$/],
    [
      'a number that fits either way',
      (age) => 1000 * age - 20_000,
      '45.000',
      /could be 45 or 45000/,
    ],
  ])('%s is refused', async (_, spell, cell, message) => {
    await expect(predictAges(await fitSpelt(spell), [cell])).rejects.toThrow(message);
  });

  test('a bare number among durations is refused, unless it is zero', async () => {
    const result = await fitSpelt((age) => `${Math.floor(age)}:30`);
    await expect(predictAges(result, ['30:30', '40:30', '600'])).rejects.toThrow(
      /"600" is a bare number among durations/,
    );
    const scored = await predictAges(result, ['30:30', '40:30', '0']);
    expect(scored.getColumn('cate')).toHaveLength(3);
  });

  test('a fraction among percentages is refused', async () => {
    const result = await fitSpelt((age) => `${age}%`);
    await expect(predictAges(result, ['0%', '50%', '45', '0.5'])).rejects.toThrow(
      /"0.5" has no per cent sign/,
    );
  });

  test('a cell that cannot be read is unsupported, even where the fit saw gaps', async () => {
    const noise = mapColumn('city', (_, row) => (row % 4 ? (row % 23) - 3 : ''));
    const result = await estimateStudy(noise);
    const cells = ['n', 't', '<5', 'Inf', 'NA', '', 10];
    const { getColumn } = await predictCells(
      result,
      toText([['age', 'city'], ...cells.map((cell) => [50, cell])]),
    );
    expect(getColumn('supported').join()).toBe('false,false,false,false,true,true,true');
  });

  test('1.1 and 1.10 stay two levels, also in a table that has only one', async () => {
    const versions = { Leeds: '1.1', Zürich: '1.10', 'São Paulo': '1.9' };
    const rows = mapColumn('city', (city) => versions[city]);
    const result = await estimateStudy(rows, { estimator: 'causal-forest' });
    const both = (await predictCells(result, 'age,city\n50,1.1\n50,1.10\n')).getColumn('cate');
    expect(both[0]).not.toBe(both[1]);
    expect((await predictCells(result, 'age,city\n50,1.10\n')).getColumn('cate')).toEqual([
      both[1],
    ]);
  });
});

describe('each record gives one row', () => {
  test.each([
    [
      'gaps below the header',
      'id,age,w\nAnn,unknown,unknown\nBob,-,-\nc,30,1\nd,40,2\ne,50,3\n',
      ['Ann', 'Bob', 'c', 'd', 'e'],
    ],
    [
      'a long name and "Mean"',
      'id,age\nAnn,30\nMaria de la Cruz,\n,\nBob,40\n\nMean,35\n',
      ['Ann', 'Maria de la Cruz', '', 'Bob', 'Mean'],
    ],
    ['one column', 'age\n30\n""\n40\n\n50\n', ['30', '', '40', '', '50']],
  ])('with %s', async (_, text, firstCells) => {
    const result = await estimateStudy(generateStudyRows(), { covariates: ['age'] });
    const { header, getColumn } = await predictCells(result, text);
    expect(getColumn(header[0])).toEqual(firstCells);
  });

  test.each([
    ['stata-14.dta', '.a'],
    ['bytecode.sav', 'Refused'],
  ])('with the labels and dates of %s', async (name, missingCode) => {
    const result = await estimateStudy(generateStudyRows(), { covariates: ['age'] });
    const { getColumn } = await predictCells(result, getFixture(name));
    expect(getColumn('arm').slice(0, 2)).toEqual(['Placebo', 'Médicament']);
    expect(getColumn('dose').slice(0, 2)).toEqual(['', missingCode]);
    expect(getColumn('visit').filter((day) => /^\d{4}-\d\d-\d\d$/.test(day))).toHaveLength(40);
  });
});

describe.each([
  ['overwritten', (path, text) => writeFileSync(path, text)],
  ['renamed over', (path, text) => renameSync(writeSource(text, 'other.csv').path, path)],
])('a file that is %s', (_, replaceFile) => {
  const [header, ...rows] = generateStudyRows();
  const [original, reordered] = [rows, rows.toReversed()].map((body) => toText([header, ...body]));

  test('is noticed between the two passes of scoring', async () => {
    const result = await estimateStudy(original);
    const source = writeSource(`${original}old,,,\n`);
    const onWarning = () => replaceFile(source.path, `${reordered}old,,,\n`);
    await expect(
      scoreDataset(result, source, onWarning)[Symbol.asyncIterator]().next(),
    ).rejects.toMatchObject({ code: 'changed-file' });
  });

  test('is noticed during a read, whose hash is otherwise that of its bytes', async () => {
    const source = writeSource(original);
    expect((await readDataset(source)).sha256).toBe(
      await hashDataset({ name: 'a', text: original }),
    );
    const reading = readDataset(source);
    replaceFile(source.path, `${reordered}\n`);
    await expect(reading).rejects.toMatchObject({ code: 'changed-file' });
  });
});
