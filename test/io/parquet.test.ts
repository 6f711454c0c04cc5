import { readFileSync } from 'node:fs';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { readTable } from '../../src/io/dataset.ts';
import { getFixture, readCells, writeSource } from './tables.ts';

const writeParquet = (columnData, options) =>
  writeSource(new Uint8Array(parquetWriteBuffer({ columnData, ...options })), 'data.parquet');

test('the physical types', async () => {
  const source = writeParquet([
    { name: 'long', data: [5n, null], type: 'INT64' },
    { name: 'id', data: [2n ** 60n + 1n, 2n ** 60n + 2n], type: 'INT64' },
    { name: 'single', data: [1.5, NaN], type: 'FLOAT' },
    { name: 'double', data: [1.234, 850], type: 'DOUBLE' },
    { name: 'flag', data: [true, false], type: 'BOOLEAN' },
    { name: 'when', data: [new Date('2024-02-01'), null], type: 'TIMESTAMP' },
    { name: '__proto__', data: ['é', null], type: 'STRING' },
  ]);
  expect(Object.entries((await readCells(source)).cells)).toEqual([
    ['long', [5, null]],
    ['id', ['1152921504606846977', '1152921504606846978']],
    ['single', [1.5, null]],
    ['double', [1.234, 850]],
    ['flag', ['true', 'false']],
    ['when', ['2024-02-01', null]],
    ['__proto__', ['é', null]],
  ]);
});

test("Arrow's durations, times, long decimals and numbered columns", async () => {
  expect((await readCells(getFixture('arrow.parquet'))).cells).toEqual({
    0: [0.1, 0.3, null],
    wait: [9, -1.5, null],
    stay: [1440, 0, null],
    clock: [552, 0.5, null],
    day: ['1950-02-01', '2024-01-01', null],
    stamp: ['2024-01-01T09:30:00', null, null],
    price: [1.234, -0.1, null],
    id: ['100000000000000000001', '100000000000000000002', null],
    city: ['Zürich', 'Leeds', null],
    tags: ['["a"]', '["b","c"]', null],
  });
});

test('a page that fails its checksum is refused, if its column is in use', async () => {
  const bytes = readFileSync(getFixture('arrow.parquet').path);
  bytes.write('Lords', bytes.indexOf('Leeds'));
  const source = writeSource(bytes, 'data.parquet');
  await expect(readCells(source)).rejects.toThrow(/a page fails its checksum/);
  const { cells } = await readCells(source, { columns: ['wait'], includeUnrequested: true });
  expect(Object.keys(cells)).toEqual(expect.not.arrayContaining(['city', 'tags']));
  expect(cells).toMatchObject({ wait: [9, -1.5, null], stay: [1440, 0, null] });
});

test('a preview decodes only the start of a long row group', async () => {
  const data = Array.from({ length: 5000 }, (_, row) => row / 2);
  const source = writeParquet([{ name: 'x', data }], { rowGroupSize: 5000 });
  const { table, complete } = await readTable(source, { maxCellCount: 100 });
  expect([table.rowCount, complete, table.columns[0].values[99]]).toEqual([100, false, 49.5]);
});

test.each(['', 'a,b\n1,2\n'])('%j is refused', async (content) => {
  await expect(readCells(writeSource(content, 'data.parquet'))).rejects.toMatchObject({
    code: 'unreadable-file',
  });
});
