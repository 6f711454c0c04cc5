import { expect, test } from 'vitest';
import { listGroupRows } from '../../src/schema/tables/layout.ts';
import { getCellText } from '../../src/schema/tables/model.ts';
import { mergeTables } from '../../src/schema/tables/side-by-side.ts';

/** A table of one column whose cells are `name`. A row is given as "label" or "section/label". */
function createTable(name, keys, fields = {}) {
  const rows = keys.map((key) => {
    const [label, section] = key.split('/').reverse();
    return { section, label, cells: [name] };
  });
  return { title: 'T', rowHeader: '', columns: [{ title: 'c' }], rows, notes: [], ...fields };
}

function listMergedRows(first, second) {
  const { rows } = mergeTables([createTable('A', first), createTable('B', second)], ['a', 'b'], '');
  return rows.map(
    ({ section, label, cells }) =>
      `${section ? `${section}/` : ''}${label} ${cells.map(getCellText).join()}`,
  );
}

test.each([
  ['rows that one table lacks', ['x', 'z'], ['x', 'y', 'z'], ['x A,B', 'y ,B', 'z A,B']],
  ['another order', ['x', 'y'], ['y', 'x'], ['x A,B', 'y A,B']],
  ['a repeated label', ['x', 'x'], ['x'], ['x A,B', 'x A,']],
  ['one label in two sections', ['s/1'], ['t/1'], ['s/1 A,', 't/1 ,B']],
  ['a new level', ['s/1', 't/1'], ['t/1', 's/2'], ['s/1 A,', 's/2 ,B', 't/1 A,B']],
  ['a new section', ['s/1', 's/2'], ['s/1', 't/1'], ['s/1 A,B', 's/2 A,', 't/1 ,B']],
])('rows are joined on their keys: %s', (_, first, second, expected) => {
  expect(listMergedRows(first, second)).toEqual(expected);
});

test('titles and notes that differ are attributed, and equal names stay apart', () => {
  const tables = [
    createTable('A', ['x'], { title: 'Pain', notes: ['Shared.', 'Own.'] }),
    createTable('B', ['x'], { title: 'Sleep', notes: ['Shared.'] }),
  ];
  const { title, columns, notes } = mergeTables(tables, ['run', 'run'], 'Effects');
  expect(title).toBe('Effects');
  expect(listGroupRows(columns)[0].map((span) => span.title)).toEqual(['(1) run', '(2) run']);
  expect(notes).toEqual(['Shared.', '(1) run: Pain. Own.', '(2) run: Sleep.']);
});
