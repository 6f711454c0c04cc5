import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { readTable } from '../../src/io/dataset.ts';
import { readCells, toText, writeSource } from './tables.ts';

const ROWS = [
  ['âge', 'city', 'dose'],
  [31, 'Zürich', 1.5],
  [45, 'São Paulo', -2.25],
  [58, 'Leeds', 1200.5],
];
const CELLS = {
  âge: [31, 45, 58],
  city: ['Zürich', 'São Paulo', 'Leeds'],
  dose: [1.5, -2.25, 1200.5],
};
const clean = toText(ROWS);
const lines = clean.trimEnd().split('\n');
const codes = (findings) => findings.map(({ code }) => code);

describe('the same table', () => {
  test.each([
    ['commas', clean],
    ['semicolons', toText(ROWS, ';')],
    ['tabs', toText(ROWS, '\t')],
    ['pipes', toText(ROWS, '|')],
    ['spaces', toText(ROWS, ' ')],
    [
      'aligned spaces',
      ' âge  city        dose\n 31   Zürich      1.5\n 45  "São Paulo" -2.25\n 58 Leeds 1200.5',
    ],
    ['spaces after commas', clean.replaceAll(',', ', ').replace('São Paulo', '"São Paulo"')],
    ['decimal commas', toText(ROWS, ';').replaceAll('.', ',')],
    ['quoted decimal commas', clean.replace(/(-?\d+)\.(\d+)/g, '"$1,$2"')],
    ['every cell quoted', clean.replace(/[^,\n]+/g, '"$&"')],
    ['a quoted line break', clean.replace('São Paulo', '"São\r\nPaulo"')],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['no last line ending', clean.trimEnd()],
    ['UTF-8 with a BOM', `\uFEFF${clean}`],
    ['gzip', writeSource(gzipSync(iconv.encode(clean, 'windows-1252')), 'data.csv.gz')],
    ['UTF-16LE', iconv.encode(`\uFEFF${clean}`, 'utf16le')],
    ['UTF-16BE', iconv.encode(`\uFEFF${clean}`, 'utf16be')],
    ['Windows-1252', iconv.encode(clean, 'windows-1252')],
    ['decomposed accents', clean.normalize('NFD')],
    ['a sep= line', `sep=;\n${toText(ROWS, ';')}`],
    ['a title', `Trial 7, first wave\nExported on Monday,,\n\n${clean}`],
    ['empty rows', `\n${lines.join('\n\n,,\n')}\n\n`],
    ['trailing empty columns', clean.replaceAll('\n', ',,\n')],
    ['padded names', clean.replace('âge,city', ' âge ,city\u00A0')],
    ['a repeated header', [...lines.slice(0, 2), lines[0], ...lines.slice(2)].join('\n')],
    ['a row of units', lines.toSpliced(1, 0, 'years,,mg').join('\n')],
    ['totals', `${clean}Total,,1199.75\nMean,,399.9\n`],
    ['a footnote', `${clean},,\nSource: the registry,,\n`],
    ["an editor's text", { name: 'Untitled-1', text: clean }],
  ])('with %s', async (_, content) => {
    const { cells, faults } = await readCells(content);
    expect([cells, faults]).toEqual([CELLS, []]);
  });

  test.each([
    ['pandas', lines.map((line, k) => `${k ? k : ''},${line}`)],
    ['write.csv', lines.map((line, k) => `"${k ? k : ''}",${line}`)],
    [
      'write.table',
      lines.map((line, k) => `${k ? `"${k}" ` : ''}"${line.replaceAll(',', '" "')}"`),
    ],
  ])('with the row labels of %s', async (_, labelled) => {
    expect((await readCells(labelled.join('\n'))).cells).toEqual({
      'Unnamed: 0': [1, 2, 3],
      ...CELLS,
    });
  });
});

describe('encodings', () => {
  const generatePadding = (bytes) => `dose,city\n${'1.5,Leeds\n'.repeat(bytes / 10)}`;

  test.each(['utf8', 'windows-1252'])('one accent, late in a file in %s', async (encoding) => {
    const { cells } = await readCells(
      iconv.encode(`${generatePadding(400_000)}2,Genève\n`, encoding),
    );
    expect(cells.city.at(-1)).toBe('Genève');
  });

  test.each(['Größe', 'año', 'população', 'k~{ab~}q'])('%s in either encoding', async (word) => {
    for (const encoding of ['utf8', 'windows-1252']) {
      const { cells } = await readCells(iconv.encode(`${word},y\n${word},1\n`, encoding));
      expect(cells[word]).toEqual([word]);
    }
  });

  test('the signs that only Windows-1252 has', async () => {
    const bytes = iconv.encode('price;group\n12,50 €;Women’s\n3,10 €;18–24\n', 'windows-1252');
    expect((await readCells(bytes)).cells).toEqual({
      price: [12.5, 3.1],
      group: ['Women’s', '18–24'],
    });
  });

  test('past the part that is weighed, UTF-8 is read and Windows-1252 is reported', async () => {
    const text = `${generatePadding(4_500_000)}2,Genève\n`;
    expect((await readCells(text)).cells.city.at(-1)).toBe('Genève');
    const { warnings } = await readCells(iconv.encode(text, 'windows-1252'));
    expect(warnings[0].message).toMatch(/row 450002, column "city".*UTF-8/);
  });

  test.each(['Grφίe', 'ZÃ¼rich'])('%s is reported as garbled', async (name) => {
    expect(codes((await readCells(`${name},b\n1,2\n`)).warnings)).toEqual(['undecoded-text']);
    await expect(readCells(`${name},b\n1,2\n`, { columns: ['Größe'] })).rejects.toThrow(/as UTF-8/);
  });
});

const readColumn = async (cells, separator = ',', options) => {
  const rows = cells.map((cell, k) => [k, cell]);
  const found = await readCells(toText([['row', 'x'], ...rows], separator), options);
  return { ...found, values: found.cells.x };
};

describe('cells', () => {
  test.each([
    [
      ['1,234,567.5', '12', '1,000'],
      [1234567.5, 12, 1000],
    ],
    [
      ['1.234.567,5', '0,25', '1.000'],
      [1234567.5, 0.25, 1000],
    ],
    [
      ['1 234,5', '1\u202F000', "12'345"],
      [1234.5, 1000, 12345],
    ],
    [
      ['12,34,567', '1'],
      [1234567, 1],
    ],
    [
      ['$1,200.50', '-$3', '($40)', '$ 7'],
      [1200.5, -3, -40, 7],
    ],
    [
      [' $1,200.00 ', ' $-   ', ' -   '],
      [1200, 0, 0],
    ],
    [
      ['2,50 €', '-   €'],
      [2.5, 0],
    ],
    [
      ['1234567890123456001', '1234567890123456002'],
      ['1234567890123456001', '1234567890123456002'],
    ],
    [
      ['1.1', '1.10', '1.9', '1.20'],
      ['1.1', '1.10', '1.9', '1.20'],
    ],
    [
      ['0', '0.5', '0.50', '1.0', '1'],
      [0, 0.5, 0.5, 1, 1],
    ],
    [
      ['09:00', '14:00'],
      ['09:00', '14:00'],
    ],
    [
      ['2024/06/24 2:07:09 AM GMT+1', '2024/06/24 9:00:00 PM EST'],
      ['2024-06-24T01:07:09', '2024-06-25T02:00:00'],
    ],
    [
      ['12.5%', '40 %'],
      [12.5, 40],
    ],
    [
      ['1e-04', '+2.5E3', '.5', '−3', '4-'],
      [0.0001, 2500, 0.5, -3, -4],
    ],
    [
      ['0.1234567890123456789', '1.234'],
      [0.12345678901234568, 1.234],
    ],
    [
      ['Yes', 'yes ', 'YES', 'Yes', 'no'],
      ['Yes', 'Yes', 'Yes', 'Yes', 'no'],
    ],
    [
      ['TRUE', 'TRUE', 'True', '1', 'FALSE'],
      ['TRUE', 'TRUE', 'TRUE', 'TRUE', 'FALSE'],
    ],
    [
      ['None', 'mild', 'unknown'],
      ['None', 'mild', 'unknown'],
    ],
    [
      ['AA', 'Aa', 'aa'],
      ['AA', 'Aa', 'aa'],
    ],
    [
      ['0', '1', '2', '3+', '3+', '3+'],
      ['0', '1', '2', '3+', '3+', '3+'],
    ],
    [
      ['$500', '$1,000', 'none', 'none'],
      ['500', '1000', 'none', 'none'],
    ],
    [
      ['13/02/2024', '01/03/2024'],
      ['2024-02-13', '2024-03-01'],
    ],
    [
      ['2/13/2024', '1/3/24'],
      ['2024-02-13', '2024-01-03'],
    ],
    [
      ['01.03.2024', '5 March 2024', 'Mar 6, 2024'],
      ['2024-03-01', '2024-03-05', '2024-03-06'],
    ],
    [
      ['01jan2020', '15MAR2021:06:00:00'],
      ['2020-01-01', '2021-03-15T06:00:00'],
    ],
    [
      ['2024-01-02T03:00:00+02:00', '2024/1/2 6:30 PM'],
      ['2024-01-02T01:00:00', '2024-01-02T18:30:00'],
    ],
  ])('%j', async (cells, values) => {
    expect(await readColumn(cells)).toMatchObject({ values, faults: [] });
  });

  test.each(['', ' ', 'NA', 'n/a', 'NaN', 'null', '.', '.a', '#N/A', '#NULL!', '<NA>', '\\N'])(
    '%j is missing',
    async (gap) => {
      expect(await readColumn([1.5, gap])).toMatchObject({ values: [1.5, null], warnings: [] });
      expect(await readColumn(['a', gap])).toMatchObject({ values: ['a', null], warnings: [] });
    },
  );

  test.each([
    [['1,234', '2,345'], ';', 'ambiguous-number', /row 2, column "x".*1\.234 or 1234/],
    [['1.234', '850'], ',', 'ambiguous-number', /row 2, column "x".*Save the column/],
    [['01/02/2024', '03/04/2024'], ',', 'ambiguous-date', /row 2, column "x".*year-month-day/],
    [['$5', '€5'], ',', 'mixed-units', /row 3, column "x".*one unit/],
    [['0.5', '40%'], ',', 'mixed-units', /row 2, column "x": "0.5".*"40%" in row 3.*one way/],
    [['0%', '40%', '0.5'], ',', 'mixed-units', /row 4, column "x": "0.5"/],
    [['40%', '45', '0.5'], ',', 'mixed-units', /row 4, column "x": "0.5"/],
    [['10%', '$10', 'none', 'none'], ',', 'mixed-units', /row 3, column "x".*as words/],
    [Array.from({ length: 30 }, (_, k) => `${60 + k} kg`), ',', 'unit-in-cell', /"60 kg"/],
  ])('%j is not guessed at', async (cells, separator, code, message) => {
    const { faults } = await readColumn(cells, separator);
    expect(faults).toEqual([{ code, message: expect.stringMatching(message) }]);
  });

  test('another column settles the decimal mark and the order of a date', async () => {
    const { cells } = await readCells(
      'a;b;c;d\n1.234;0,5;01/02/2024;25/12/2024\n850;2;01/02/2024;\n',
    );
    expect(cells).toMatchObject({ a: [1234, 850], c: ['2024-02-01', '2024-02-01'] });
  });

  test.each(['refused', '<5', 'None'])('a late %j among numbers is reported', async (word) => {
    const { values, warnings } = await readColumn([...Array(30_000).keys(), word]);
    expect(values.slice(-2)).toEqual([29_999, null]);
    expect(warnings[0].message).toContain(`row 30002, column "x": the cell is not a number`);
  });

  test('the spellings of missing cells are kept for the engine', async () => {
    const cells = [...Array(20).keys(), '', 'NA', '<LOD', 'ND', '<5', 'oops', 'NA'];
    const source = writeSource(toText([['row', 'x'], ...cells.entries()]));
    const { missingCells } = (await readTable(source)).table.columns[1];
    const kinds = [...missingCells.codes.slice(20)].map(
      (code) => missingCells.spellings[code - 1]?.kind,
    );
    expect(kinds).toEqual([undefined, 'missing', 'limit', 'limit', 'limit', 'invalid', 'missing']);
  });

  test('NA is a level where it is declared as one', async () => {
    const columnOptions = [['x', { literals: ['NA'] }]];
    expect((await readColumn(['NA', 'EU', ''], ',', { columnOptions })).values).toEqual([
      'NA',
      'EU',
      null,
    ]);
  });

  test('a type comes from all the rows', async () => {
    const { values } = await readColumn([...Array(20_000).fill(''), 'a', 'b']);
    expect(values.slice(-3)).toEqual([null, 'a', 'b']);
  });

  test('codes keep their zeros and all their digits', async () => {
    const cells = ['02134', '10001', '12345678901234567', '12345678901234568'];
    expect((await readColumn(cells, ',', { categorical: ['x'] })).values).toEqual(cells);
  });
});

test.each([
  ['a quoted cell', (text) => `"${text}"`, 'row-too-long'],
  ['a cell of many lines', (text) => `"${text.replaceAll('xx', 'x\n')}"`, 'row-too-long'],
  ['a bare cell', (text) => text, 'row-too-long'],
  ['an open quote', (text) => `"${text}`, 'unclosed-quote'],
])('5 MB in %s is refused for its true cause', async (_, wrap, code) => {
  const text = `a,b\n1,2\n3,${wrap('x'.repeat(5e6))}\n5,6\n`;
  await expect(readCells({ name: 'a', text })).rejects.toMatchObject({
    code,
    message: expect.stringContaining('row 3'),
  });
});

test('a gzip file that is cut short is refused', async () => {
  const source = writeSource(gzipSync(clean).subarray(0, -12), 'data.csv.gz');
  await expect(readCells(source)).rejects.toMatchObject({ code: 'unreadable-file' });
});

test('repeated names are told apart, and reported', async () => {
  const { cells, warnings } = await readCells('x,x,y\n1,2,3\n');
  expect(cells).toEqual({ x: [1], 'x.1': [2], y: [3] });
  expect(codes(warnings)).toEqual(['repeated-column']);
});

test('"Total" is a level where it also stands higher up', async () => {
  const { cells } = await readCells('surgery,y\nTotal,1\nPartial,2\nPartial,3\nTotal,4\n');
  expect(cells.y).toEqual([1, 2, 3, 4]);
});

test('quoted line breaks survive wherever the file is cut into pieces', async () => {
  const { cells } = await readCells(`n,note\r\n${'7,"a\r\nb, ""é"""\r\n'.repeat(20_000)}`);
  expect([cells.n.length, ...new Set(cells.note)]).toEqual([20_000, 'a b, "é"']);
});
