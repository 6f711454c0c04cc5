// Applies what a request declares about cells: values that mean "missing", and spellings that do not.
import { parseDeclaration } from '../../schema/declaration.ts';
import type { Request } from '../../schema/request.ts';
import { tabulate } from '../numeric/arrays.ts';
import { getLevelKey, MILLISECONDS_PER_DAY, toCategorical } from './levels.ts';
import { findNameIndex } from './names.ts';
import type { CategoricalColumn, Column, Table } from './table.ts';

/** The level keys that `declarations` give each column of `table`, by the column's index. */
export function groupDeclaredKeys(
  table: Table,
  declarations: string[] = [],
): Map<number, Set<string>> {
  const names = table.columns.map(({ name }) => name);
  const keys = new Map<number, Set<string>>();
  for (const { column, labels } of declarations.map(parseDeclaration)) {
    const index = findNameIndex(names, column);
    keys.set(index, new Set([...(keys.get(index) ?? []), ...labels.map(getLevelKey)]));
  }
  return keys;
}

/** The column with the cells that the reader took as missing, and that `keys` spell, as levels. */
function restoreLevels(column: Column, keys: Set<string>): Column {
  const { missingCells } = column;
  if (!missingCells?.spellings.some(({ text }) => keys.has(getLevelKey(text)))) return column;
  const categories = toCategorical(column);
  const levels = [...categories.levels];
  const levelOfKey = new Map<string, number>();
  const levelOfSpelling = missingCells.spellings.map(({ text }) => {
    const key = getLevelKey(text);
    if (keys.has(key) && !levelOfKey.has(key)) levelOfKey.set(key, levels.push(text) - 1);
    return levelOfKey.get(key);
  });
  const getLevel = (row: number): number | undefined =>
    levelOfSpelling[missingCells.codes[row] - 1];
  return {
    ...categories,
    levels,
    codes: categories.codes.map((code, row) => getLevel(row) ?? code),
    missingCells: {
      ...missingCells,
      codes: missingCells.codes.map((code, row) => (getLevel(row) === undefined ? code : 0)),
    },
    fault: column.fault,
  };
}

function removeLevels(column: CategoricalColumn, keys: Set<string>, mayBeNumeric: boolean): Column {
  const isKept = (label: string): boolean => !keys.has(getLevelKey(label));
  const levels = column.levels.filter(isKept);
  if (levels.length === column.levels.length) return column;
  let keptCount = 0;
  const newCodes = column.levels.map((label) => (isKept(label) ? keptCount++ : -1));
  const codes = column.codes.map((code) => newCodes[code] ?? -1);
  const numbers = levels.map(Number);
  if (!mayBeNumeric || !numbers.every(Number.isFinite)) return { ...column, levels, codes };
  // The declared words alone made the column categorical.
  const { name, label, format, missingCells, warnings, fault } = column;
  const values = tabulate(codes.length, (row) => numbers[codes[row]] ?? NaN);
  return { kind: 'numeric', name, values, label, format, missingCells, warnings, fault };
}

function markMissing(column: Column, keys: Set<string>, mayBeNumeric: boolean): Column {
  const missingCells = column.missingCells && {
    ...column.missingCells,
    spellings: column.missingCells.spellings.map((spelling) =>
      keys.has(getLevelKey(spelling.text)) ? { ...spelling, kind: 'missing' as const } : spelling,
    ),
  };
  if (column.kind === 'categorical')
    return removeLevels({ ...column, missingCells }, keys, mayBeNumeric);
  // A date is declared as YYYY-MM-DD, and stored as days since 1970.
  const codes = new Set(
    Array.from(keys, (key) => (column.time ? Date.parse(key) / MILLISECONDS_PER_DAY : Number(key))),
  );
  const { values } = column;
  return {
    ...column,
    missingCells,
    values: tabulate(values.length, (row) => (codes.has(values[row]) ? NaN : values[row])),
  };
}

/** The table as `request` declares it. A declaration of a column that the table lacks is ignored. */
export function applyDeclarations(
  table: Table,
  request: Pick<Request, 'missing' | 'keepLevels' | 'categorical'>,
): Table {
  const missingKeys = groupDeclaredKeys(table, request.missing);
  const levelKeys = groupDeclaredKeys(table, request.keepLevels);
  if (missingKeys.size + levelKeys.size === 0) return table;
  const columns = table.columns.map((original, index) => {
    const [missing, levels] = [missingKeys.get(index), levelKeys.get(index)];
    const column = levels ? restoreLevels(original, levels) : original;
    const mayBeNumeric = !request.categorical.includes(column.name);
    return missing ? markMissing(column, missing, mayBeNumeric) : column;
  });
  return { ...table, columns };
}
