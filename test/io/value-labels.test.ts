import { describe, expect, test } from 'vitest';
import {
  estimateStudy,
  generateStudyRows,
  mapColumn,
  predictCells,
  readCells,
  writeSource,
} from './tables.ts';
import { writeSpss } from './writers/spss.ts';
import { writeStata } from './writers/stata.ts';

const writeDta = (rows, options) => writeSource(writeStata(rows, options), 'data.dta');
const readColumn = async (values, options) =>
  (await readCells(writeDta([['x'], ...values.map((value) => [value])], options))).cells.x;

describe('value labels', () => {
  test.each([
    [
      'on every value are levels',
      [1, 2, null],
      { 1: 'NA', 2: 'EU', 3: 'unused' },
      ['NA', 'EU', null],
    ],
    ['on most values are levels', [1, 2, 3], { 1: 'low', 2: 'high' }, ['low', 'high', '3']],
    [
      'on the ends of a scale are not',
      [1, 2, 3, 4, 5],
      { 1: 'never', 5: 'always' },
      [1, 2, 3, 4, 5],
    ],
    ['that are numbers are those numbers', [1, 2], { 1: '10', 2: '25' }, [10, 25]],
    [
      'for a refusal among numbers are missing',
      [30, 41, 52, 998],
      { 998: "Don't know" },
      [30, 41, 52, null],
    ],
  ])('%s', async (_, values, x, expected) => {
    expect(await readColumn(values, { labels: { x } })).toEqual(expected);
  });

  test('name the arms, which their numbers name too', async () => {
    const source = writeDta(generateStudyRows(), { labels: { drug: { 0: 'Old', 1: 'New' } } });
    for (const control of ['old', '0'])
      expect((await estimateStudy(source, { control })).contrasts[0]).toMatchObject({
        control: 'Old',
        treated: 'New',
      });
  });

  test('on an outcome raise a question before its codes are averaged', async () => {
    const rows = mapColumn('score', (score) => 1 + Number(score > 6) + Number(score > 8));
    const source = writeDta(rows, { labels: { score: { 1: 'poor', 2: 'fair', 3: 'good' } } });
    await expect(estimateStudy(source)).rejects.toMatchObject({ code: 'labelled-outcome' });
    const { contrasts } = await estimateStudy(source, { allow: ['labelled-outcome'] });
    expect(contrasts).toEqual((await estimateStudy(rows)).contrasts);
  });

  test('are ignored in scoring where the fit saw the numbers', async () => {
    const rows = mapColumn('city', (city) => city.length % 3);
    const source = writeDta(rows, { labels: { city: { 0: 'south', 2: 'north' } } });
    for (const categorical of [[], ['city']]) {
      const result = await estimateStudy(rows, { categorical });
      expect((await predictCells(result, source)).getColumn('supported')).toContain('true');
    }
  });
});

test.each([
  ['%td', -1, '1959-12-31'],
  ['%-tdCCYY-NN-DD', 366, '1961-01-01'],
  ['%tc', 90_000_000, '1960-01-02T01:00:00'],
  ['%tcHH:MM', 5_400_000, 90],
  ['%tw', 53, '1961-01-08'],
  ['%tm', -1, '1959-12-01'],
  ['%tq', 5, '1961-04-01'],
  ['%th', 3, '1961-07-01'],
  ['%ty', 2020, 2020],
])("Stata's format %s", async (x, stored, expected) => {
  expect(await readColumn([stored], { formats: { x } })).toEqual([expected]);
});

test("SPSS's weighting is pointed out", async () => {
  const source = writeSource(
    writeSpss(
      [
        ['x', 'w'],
        [1, 2],
      ],
      { weightSlot: 2 },
    ),
    'data.sav',
  );
  expect((await readCells(source)).warnings).toMatchObject([
    { code: 'file-weights', columns: ['w'] },
  ]);
});
