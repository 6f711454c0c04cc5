import { expect, test } from 'vitest';
import { estimateSections } from '../../bench/exposure.ts';
import { getPublicDataPath } from '../../bench/public-data.ts';
import { selectColumnRows } from '../../src/engine/data/levels.ts';
import { indicesWhere } from '../../src/engine/numeric/arrays.ts';
import { readRequested } from '../../src/io/dataset.ts';
import { requestSchema } from '../../src/schema/request.ts';

async function readStudy(name, fields) {
  const request = requestSchema.parse(fields);
  const { table } = await readRequested({ name, path: getPublicDataPath(name) }, request);
  return { table, request };
}

test('the return to schooling is within a standard error of two-stage least squares', async () => {
  const covariates = ['black', 'smsa', 'south', 'married', 'exper'];
  const { table, request } = await readStudy('close_college.dta', {
    treatment: 'educ',
    outcome: 'lwage',
    instrument: 'nearc4',
    covariates,
  });
  const { effect, alternatives } = await estimateSections(table, request);
  expect(Math.abs(effect.estimate - 0.124)).toBeLessThan(0.05);
  expect(alternatives[0].estimate).toBeCloseTo(0.071, 2);
});

test('the average slope of weight gain in smoking is within a standard error of a regression’s', async () => {
  const covariates = 'active age education exercise race sex smokeintensity smokeyrs wt71'.split(
    ' ',
  );
  const { table, request } = await readStudy('nhefs.csv', {
    treatment: 'smkintensity82_71',
    outcome: 'wt82_71',
    dose: true,
    covariates,
  });
  const { values } = table.columns.find(({ name }) => name === 'smokeintensity');
  const rows = indicesWhere(table.rowCount, (row) => values[row] <= 25);
  const columns = table.columns.map((column) => selectColumnRows(column, rows));
  const { doseResponse } = await estimateSections(
    { ...table, rowCount: rows.length, columns },
    request,
  );
  expect(Math.abs(doseResponse.slope.estimate + 0.096)).toBeLessThan(0.021);
});
