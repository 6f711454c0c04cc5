import { expect, test } from 'vitest';
import { runChecks } from '../../src/engine/checks.ts';
import { checksSchema } from '../../src/schema/checks.ts';

function createCheck(id, status) {
  return {
    id,
    title: `Title of ${id}`,
    question: 'Is it fine?',
    passedSummary: 'It is fine.',
    run: (rowCount) =>
      status && {
        verdict: { status, message: `${rowCount} rows were examined.` },
        chart: 'forest-plot',
        caption: '',
        rows: [],
        rowCount,
      },
  };
}

test('a new check needs no change to the schema, and keeps its order, wording and findings', async () => {
  const checks = [createCheck('trend', 'fail'), createCheck('skipped'), createCheck('at', 'pass')];
  const results = checksSchema.parse(await runChecks(checks, 12, { progress() {} }));
  expect(Object.entries(results)).toMatchObject([
    ['trend', { title: 'Title of trend', summary: '12 rows were examined.', rowCount: 12 }],
    ['at', { title: 'Title of at', summary: 'It is fine.', notes: [] }],
  ]);
});
