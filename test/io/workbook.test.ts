import { afterEach, describe, expect, test, vi } from 'vitest';
import writeExcelFile from 'write-excel-file/node';
import { previewDataset } from '../../src/io/dataset.ts';
import { describeHeadline } from '../../src/schema/wording.ts';
import {
  estimateStudy,
  generateStudyRows,
  mapColumn,
  predictCells,
  readCells,
  writeSource,
} from './tables.ts';
import { writeWorkbook } from './writers/workbook.ts';

const writeSheets = (...args) => writeSource(writeWorkbook(...args), 'data.xlsx');
const readColumn = async (cells, workbookXml) => {
  const rows = [['row', 'x'], ...cells.map((cell, k) => [k, cell])];
  const found = await readCells(writeSheets([{ rows }], workbookXml));
  return { ...found, values: found.cells.x };
};

afterEach(() => vi.unstubAllEnvs());

test("another writer's types and shared strings, below a title", async () => {
  const data = [
    ['Trial 7'],
    [],
    ['dose', 'typed', 'flag', 'when'],
    [1.234, '12', true, { value: new Date('2024-02-01'), format: 'dd/mm/yyyy' }],
    [850, 13, false, null],
  ];
  const source = writeSource(await writeExcelFile(data).toBuffer(), 'data.xlsx');
  expect((await readCells(source)).cells).toEqual({
    dose: [1.234, 850],
    typed: [12, 13],
    flag: ['TRUE', 'FALSE'],
    when: ['2024-02-01', null],
  });
});

describe('cells', () => {
  test.each([
    [{ value: 0.1239, format: '0.0%' }, 12.39],
    [{ value: 0.07, format: 9 }, 7],
    [{ value: 1.05, format: '[h]:mm:ss' }, 1512],
    [{ value: 0.38333333333333, format: 20 }, 552],
    [{ value: 45322.38333333333, format: 22 }, '2024-01-31T09:12:00'],
    [{ value: 1234.567, format: '#,##0.0 "days"' }, 1234.567],
    [{ value: '#DIV/0!', type: 'e' }, null],
    [{ xml: '<f>1+1</f><v>2</v>' }, 2],
    [
      {
        xml: '<is><r><t>a_x000A_</t></r><r><t>b</t></r><rPh><t>c</t></rPh></is>',
        type: 'inlineStr',
      },
      'a b',
    ],
  ])('%j', async (cell, value) => {
    expect(await readColumn([cell])).toMatchObject({ values: [value], faults: [] });
  });

  test.each(['Asia/Tokyo', 'America/Los_Angeles'])('dates are the same in %s', async (zone) => {
    vi.stubEnv('TZ', zone);
    const cells = [
      { value: '2024-01-01T00:00:00', type: 'd', format: 14 },
      { value: 45292, format: 14 },
    ];
    expect((await readColumn(cells)).values).toEqual(['2024-01-01', '2024-01-01']);
  });

  test('the 1904 date system', async () => {
    const { values } = await readColumn(
      [{ value: 43830, format: 14 }],
      '<workbookPr date1904="true"/>',
    );
    expect(values).toEqual(['2024-01-01']);
  });

  test.each([
    ['<f>A2*2</f><v></v>', ''],
    ['<f>A2*2</f><v>0</v>', '<calcPr fullCalcOnLoad="1"/>'],
  ])('the uncomputed formula %s is named', async (xml, workbookXml) => {
    const { faults } = await readColumn([{ xml }], workbookXml);
    expect(faults[0].message).toMatch(/row 2, column "x".*Open the workbook in Excel and save it/);
  });

  test('a merged cell fills its rows, and a merged title stays a title', async () => {
    const rows = [
      ['Trial 7'],
      ['site', 'y'],
      ['North', 1],
      [null, 2],
      ['South', 3],
      [null, 4],
      [null, 5],
    ];
    const { cells } = await readCells(writeSheets([{ rows, merges: ['A1:B1', 'A3:A4', 'A5:A6'] }]));
    expect(cells.site).toEqual(['North', 'North', 'South', 'South', null]);
  });

  test.each(['XFD1048576', 'A1048576', 'XFD3'])(
    'a stray cell at %s is passed over',
    async (reference) => {
      const extraRows = `<row><c r="${reference}"><v>1</v></c></row>`;
      const { cells, warnings } = await readCells(
        writeSheets([{ rows: generateStudyRows(20), extraRows }]),
      );
      expect([Object.keys(cells).length, cells.age.length]).toEqual([4, 20]);
      expect(warnings.map(({ code }) => code)).toEqual(['stray-cells']);
    },
  );
});

test('the effect on a duration is in minutes', async () => {
  const rows = generateStudyRows();
  const toDuration = (_, row) => ({
    value: (60 + 30 * rows[row + 1][2] + (row % 3) / 60) / 1440,
    format: 46,
  });
  const result = await estimateStudy(writeSheets([{ rows: mapColumn('score', toDuration) }]), {
    fitOnly: false,
  });
  expect(result.contrasts[0].effect.estimate).toBeCloseTo(30, 0);
  expect(describeHeadline(result, result.contrasts[0])).toMatch(/raises score by [\d.]+ minutes/);
});

describe('sheets', () => {
  const data = { name: 'Data', rows: generateStudyRows(40) };

  test.each([
    ['a cover sheet', { rows: [['Trial 7']] }],
    [
      'a longer code book',
      { rows: Array.from({ length: 99 }, (_, k) => [`item ${k}`, 'its meaning']) },
    ],
    ['a hidden sheet', { rows: generateStudyRows(99), state: 'veryHidden' }],
    ['a chart sheet', { type: 'chartsheet' }],
    ['a summary', { rows: generateStudyRows(2) }],
  ])('%s is passed over', async (_, other) => {
    const { cells } = await readCells(writeSheets([{ name: 'Other', ...other }, data]));
    expect(cells.age).toHaveLength(40);
  });

  test('two that could be meant raise a question, whose remedy chooses one', async () => {
    const source = writeSheets([
      { name: 'Raw', rows: generateStudyRows(90) },
      { name: 'Clean', rows: generateStudyRows(80) },
    ]);
    const { code, diagnostics } = await estimateStudy(source).catch((error) => error);
    const choices = diagnostics[0].remedies.map(({ patch }) => patch.set);
    expect([code, choices]).toEqual(['ambiguous-sheet', [{ sheet: 'Raw' }, { sheet: 'Clean' }]]);
    expect((await estimateStudy(source, choices[1])).rows.read).toBe(80);
    await expect(readCells({ ...source, sheet: 'Row' })).rejects.toThrow(
      /no sheet "Row".*"Raw", "Clean"/,
    );
  });

  test('the profile lists them all, and an empty one is refused by name', async () => {
    const source = writeSheets([{ name: 'Blank', rows: [] }, data]);
    const { sheets } = await previewDataset(source);
    expect(sheets).toEqual({ names: ['Blank', 'Data'], current: 'Data' });
    await expect(previewDataset({ ...source, sheet: 'Blank' })).rejects.toThrow(/sheet "Blank"/);
  });

  test('the requested columns tell two tables apart', async () => {
    const other = { name: 'Costs', rows: generateStudyRows(90).with(0, ['a', 'b', 'c', 'd']) };
    expect(
      (await readCells(writeSheets([other, data]), { columns: ['age'] })).cells.age,
    ).toHaveLength(40);
  });
});

test('cells pass through scoring as Excel shows them', async () => {
  const shown = [
    [{ value: 2134, format: '00000' }, '02134'],
    [{ value: 0.38333333333333, format: 'hh:mm' }, '09:12'],
    [{ value: 43830, format: 'yyyy-mm-dd' }, '2024-01-01'],
    [{ value: 0.125, format: '0.0%' }, '12.5%'],
    [{ value: '#DIV/0!', type: 'e' }, '#DIV/0!'],
  ];
  const rows = [['age', 'city', 'x'], ...shown.map(([cell]) => [50, 'Leeds', cell])];
  const result = await estimateStudy(generateStudyRows());
  const { getColumn } = await predictCells(
    result,
    writeSheets([{ rows }], '<workbookPr date1904="1"/>'),
  );
  expect(getColumn('x')).toEqual(shown.map(([, text]) => text));
});

test.each(['', 'a,b\n1,2\n'])('%j is refused', async (content) => {
  await expect(readCells(writeSource(content, 'data.xlsx'))).rejects.toMatchObject({
    code: 'unreadable-file',
  });
});
