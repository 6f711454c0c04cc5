import { beforeAll, expect, test } from 'vitest';
import { mapColumn, estimateStudy, predictCells, generateStudyRows, toText } from './tables.ts';

let result;
beforeAll(
  async () => void (result = await estimateStudy(generateStudyRows(), { estimator: 'r-nam' })),
);

const predict = (text, fitted = result) => predictCells(fitted, text);

test('columns are matched by name, and levels however spelt', async () => {
  const clean = await predict('age,city\n30.5,Leeds\n70,Zürich\n');
  const other = await predict('note;City;AGE\na; LEEDS;30,5\nb;zürich;70\n');
  expect(other.getColumn('cate')).toEqual(clean.getColumn('cate'));
  expect(other.getColumn('supported')).toEqual(['true', 'true']);
  const [young, old] = clean.getColumn('cate').map(Number);
  expect(old).toBeGreaterThan(young);
});

test('names match across case and joining, as R and SAS change them', async () => {
  const rows = generateStudyRows().with(0, ['größe cm', 'home_city', 'drug', 'score']);
  const fitted = await estimateStudy(rows, { covariates: rows[0].slice(0, 2) });
  const { getColumn } = await predict('GRÖSSE_CM,home.city\n50,Leeds\n', fitted);
  expect(getColumn('supported')).toEqual(['true']);
});

test("a row's effect does not depend on the rest of the file", async () => {
  const rows = generateStudyRows(9_000, 2);
  const { getColumn } = await predict(toText(rows));
  expect(getColumn('cate')).toHaveLength(9_000);
  expect((await predict(toText([rows[0], rows.at(-1)]))).getColumn('cate')).toEqual([
    getColumn('cate').at(-1),
  ]);
});

test('every absent column is named', async () => {
  await expect(predict('agee,town\n1,a\n')).rejects.toThrow(
    /"age" \(did you mean "agee"\?\), "city"/,
  );
});

test('an unseen level, a value out of range, a gap and a word are scored but marked', async () => {
  const { getColumn, warnings } = await predict(
    'age,city\n50,Leeds\n50,Oslo\n500,Leeds\n,Leeds\n50,\nold,Leeds\n',
  );
  expect(getColumn('supported')).toEqual(['true', 'false', 'false', 'false', 'false', 'false']);
  expect(getColumn('cate').every((cell) => cell !== '' && Number.isFinite(Number(cell)))).toBe(
    true,
  );
  expect(warnings.at(-1).message).toContain('5 of 6 rows');
});

test('dates where the fit saw numbers are refused', async () => {
  await expect(predict('age,city\n1970-02-20,Leeds\n')).rejects.toThrow(/held numbers/);
});

test('TRUE and 1 stand for each other', async () => {
  for (const levels of [
    [0, 1],
    ['FALSE', 'TRUE'],
  ]) {
    const fitted = await estimateStudy(
      mapColumn('city', (city) => levels[Number(city === 'Leeds')]),
    );
    for (const cells of ['50,1\n50,0', '50,TRUE\n50,FALSE'])
      expect((await predict(`age,city\n${cells}`, fitted)).getColumn('supported')).toEqual([
        'true',
        'true',
      ]);
  }
});

test('cells pass through as they were written', async () => {
  const cells = [
    '007',
    '1.50',
    '-3',
    '-1e-3',
    'NA',
    ' padded ',
    '1,5',
    '12345678901234567890',
    '<b>',
  ];
  const { getColumn } = await predict(
    toText([['id', 'age', 'city'], ...cells.map((id) => [id, '050', 'leeds'])]),
  );
  expect(getColumn('id')).toEqual(cells);
  expect([getColumn('age')[0], getColumn('city')[0]]).toEqual(['050', 'leeds']);
});

test('no cell or name becomes a formula or a control code', async () => {
  const cells = ['=1+1', '+A1', '-A1', '@SUM(A1)', '\u001b[2J'];
  const { header, getColumn } = await predict(
    toText([['=id', 'age', 'city'], ...cells.map((id) => [id, 50, 'Leeds'])]),
  );
  expect(getColumn(header[0])).toEqual(["'=1+1", "'+A1", "'-A1", "'@SUM(A1)", '\uFFFD[2J']);
  expect(header[0]).toBe("'=id");
});

test('an input column named like an output is kept under another name', async () => {
  const { header, getColumn } = await predict('age,city,cate\n50,Leeds,earlier\n');
  expect(header.join()).toBe('age,city,cate_input,cate,cate_lower,cate_upper,leaf,supported');
  expect(getColumn('cate_input')).toEqual(['earlier']);
});
