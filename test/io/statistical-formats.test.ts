import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Random } from '../../src/engine/numeric/random.ts';
import { previewDataset } from '../../src/io/dataset.ts';
import { InputError } from '../../src/schema/errors.ts';
import { mutateBytes } from './mutate.ts';
import { FIXTURE_DIRECTORY, getFixture, readCells, writeSource } from './tables.ts';

const EXPECTED_TABLES = {
  dta: 'stata.csv',
  sav: 'spss.csv',
  zsav: 'spss.csv',
  xpt: 'sas.csv',
  sas7bdat: 'sas.csv',
};
const getExpectedTable = (name) => EXPECTED_TABLES[name.split('.').at(-1)];

describe.each(readdirSync(FIXTURE_DIRECTORY).filter(getExpectedTable))('%s', (name) => {
  const bytes = readFileSync(join(FIXTURE_DIRECTORY, name));

  test('holds what haven reads, with its variable label', async () => {
    const { cells, faults } = await readCells(getFixture(name));
    const columns = Object.keys(cells);
    const expected = await readCells(getFixture(getExpectedTable(name)), { columns });
    expect(columns.length).toBeGreaterThanOrEqual(7);
    expect([cells, faults]).toEqual([expected.cells, []]);
    const { columns: profiles } = await previewDataset(getFixture(name));
    expect(profiles[0]).toMatchObject({ name: 'age', label: 'Âge at entry, in years' });
  });

  test('is refused if it is cut short', async () => {
    for (const share of [0, 0.01, 0.3, 0.6, 0.93]) {
      const source = writeSource(bytes.subarray(0, share * bytes.length), name);
      await expect(readCells(source)).rejects.toMatchObject({ code: 'unreadable-file' });
    }
  });

  test('is read or refused, whatever bytes are changed', async () => {
    const random = new Random(1);
    for (let draw = 0; draw < 60; draw++) {
      await readCells(writeSource(mutateBytes(bytes, random), name)).catch((error) =>
        expect(error).toBeInstanceOf(InputError),
      );
    }
  });
});
