import { InputError } from '../errors.ts';
import type { Analysis } from '../result.ts';
import { formatList } from '../wording.ts';
import type { ResultTable, TableDefinition, TableRow } from './model.ts';

export interface NamedAnalysis {
  /** The heading above its columns. */
  name: string;
  analysis: Analysis;
}

interface KeyedRow extends TableRow {
  key: string;
}

/** Rows with the same section and label are told apart by their order. */
function addKeys(rows: TableRow[]): KeyedRow[] {
  const counts = new Map<string, number>();
  return rows.map((row) => {
    const name = JSON.stringify([row.section, row.label]);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { ...row, key: name + counts.get(name) };
  });
}

/** The union of two lists of rows. Each new row follows its predecessor in `added`, and no section is split. */
function mergeRowOrder(rows: KeyedRow[], added: KeyedRow[]): KeyedRow[] {
  const merged = [...rows];
  const addedKeys = new Set(added.map(({ key }) => key));
  let index = 0;
  for (const row of added) {
    const match = merged.findIndex(({ key }) => key === row.key);
    if (match >= 0) {
      index = match + 1;
      continue;
    }
    const { section } = row;
    const start = merged.findIndex((other) => section !== undefined && other.section === section);
    if (start >= 0 && merged[index - 1]?.section !== section) index = start;
    const precedesRow = (next: KeyedRow): boolean => {
      if (start >= 0) return next.section === section && !addedKeys.has(next.key);
      const continuesSection =
        next.section !== undefined && next.section === merged[index - 1]?.section;
      return continuesSection || !addedKeys.has(next.key);
    };
    while (index < merged.length && precedesRow(merged[index])) index++;
    merged.splice(index++, 0, row);
  }
  return merged;
}

/** The notes that all tables share, then the others after the names of the tables that have them. */
function mergeNotes(noteLists: string[][], names: string[]): string[] {
  const groups = Map.groupBy(new Set(noteLists.flat()), (note) => {
    const owners = names.filter((_, index) => noteLists[index].includes(note));
    return owners.length === names.length ? '' : `${formatList(owners)}: `;
  });
  const attributed = [...groups].flatMap(([prefix, notes]) =>
    prefix ? prefix + notes.join(' ') : [],
  );
  return [...(groups.get('') ?? []), ...attributed];
}

/** Numbers the names if two are equal, since equal adjacent headings would be joined. */
function makeNamesUnique(names: string[]): string[] {
  if (new Set(names).size === names.length) return names;
  return names.map((name, index) => `(${index + 1}) ${name}`);
}

/** A full outer join of `tables` on their rows' keys. `defaultTitle` applies if their titles differ. */
export function mergeTables(
  tables: ResultTable[],
  tableNames: string[],
  defaultTitle: string,
): ResultTable {
  if (tables.length === 1) return tables[0];
  const names = makeNamesUnique(tableNames);
  const rowLists = tables.map(({ rows }) => addKeys(rows));
  const cellMaps = rowLists.map((rows) => new Map(rows.map(({ key, cells }) => [key, cells])));
  const hasCommonTitle = tables.every(({ title }) => title === tables[0].title);
  return {
    title: hasCommonTitle ? tables[0].title : defaultTitle,
    rowHeader: [...new Set(tables.map(({ rowHeader }) => rowHeader))].filter(Boolean).join(' / '),
    columns: tables.flatMap(({ columns }, index) =>
      columns.map((column) => ({ ...column, groups: [names[index], ...(column.groups ?? [])] })),
    ),
    rows: rowLists.reduce(mergeRowOrder).map(({ key, section, label }) => ({
      section,
      label,
      cells: tables.flatMap(({ columns }, index) =>
        columns.map((_, column) => cellMaps[index].get(key)?.[column]),
      ),
    })),
    notes: mergeNotes(
      tables.map(({ title, notes }) => (hasCommonTitle ? notes : [`${title}.`, ...notes])),
      names,
    ),
  };
}

/**
 * One table for all of `analyses`.
 * @throws InputError `missing-table` if any of them lacks it.
 */
export function createSideBySideTable(
  definition: TableDefinition,
  analyses: NamedAnalysis[],
): ResultTable {
  const tables = analyses.map(({ analysis }) => definition.createTable(analysis));
  const names = analyses.map(({ name }) => name);
  if (tables.every((table) => table !== undefined))
    return mergeTables(tables, names, definition.label);
  const lacking = makeNamesUnique(names).filter((_, index) => !tables[index]);
  throw new InputError(
    'missing-table',
    `The table "${definition.label}" is not part of ${formatList(lacking, 'or')}. ${definition.remedy}`,
  );
}
