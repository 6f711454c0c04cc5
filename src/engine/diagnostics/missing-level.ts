// `NA` in a treatment or a cluster: "not available", or North America, Namibia or noradrenaline.
import { formatDeclaration } from '../../schema/declaration.ts';
import type { Warning } from '../../schema/diagnostic.ts';
import { normalizeName } from '../data/column-kind.ts';
import { groupDeclaredKeys } from '../data/declarations.ts';
import { MIN_LEVEL_ROWS } from '../data/encoding/encode-levels.ts';
import { countLevels, countSpellings, getLevelKey, isYesNo } from '../data/levels.ts';
import { findColumn, pluralize, quote } from '../data/names.ts';
import type { Column, Table } from '../data/table.ts';
import type { TableDetector } from './detector.ts';

/** The spellings of a missing value that are also words or abbreviations. */
const AMBIGUOUS_KEYS = new Set(['na', 'nan', 'nat', 'null']);
const ABBREVIATION = /^[A-Z]{2,5}$/;
const REGION_NAME = /(^| )(region|country|continent|market|territory|geo|iso\d?)( |$)/;
/** A level with at least this share of the other levels' mean size is as large as a real one. */
const MIN_RELATIVE_SIZE = 0.5;

function isLikelyLevel(column: Column, text: string, rowCount: number, table: Table): boolean {
  const levels = column.kind === 'categorical' ? countLevels(column) : [];
  const labels = levels.map(({ label }) => label);
  if (isYesNo(labels) || labels.every((label) => /\d/.test(label))) return false;
  const abbreviationCount = labels.filter((label) => ABBREVIATION.test(label)).length;
  const isAbbreviation =
    2 * abbreviationCount >= labels.length || REGION_NAME.test(normalizeName(column.name));
  if (labels.length === 1 || (isAbbreviation && ABBREVIATION.test(text))) return true;
  const isFileConvention = table.columns.some(
    ({ kind, missingCells }) =>
      kind === 'numeric' && missingCells?.spellings.some((spelling) => spelling.text === text),
  );
  const meanSize = levels.reduce((sum, { n }) => sum + n, 0) / levels.length;
  return !isFileConvention && rowCount >= MIN_RELATIVE_SIZE * meanSize;
}

function describeLevel({ name }: Column, role: string, text: string, rowCount: number): Warning {
  const declarations = [formatDeclaration(name, [text])];
  return {
    code: 'ambiguous-level',
    severity: 'blocking',
    columns: [name],
    message: `Is ${quote(text)} a level of the ${role} ${quote(name)}, or a missing value? As a missing value, it would leave out ${pluralize(rowCount, 'row')}.`,
    remedies: [
      { label: `${text} is a level`, patch: { set: { keepLevels: declarations } } },
      { label: `${text} is a missing value`, patch: { set: { missing: declarations } } },
    ],
  };
}

export const missingLevelDetector: TableDetector = {
  detect({ table, request }) {
    const declaredKeys = groupDeclaredKeys(table, request.missing);
    return (['treatment', 'cluster', 'unit'] as const).flatMap((role) => {
      const column = findColumn(table, request[role]);
      if (!column) return [];
      const declared = declaredKeys.get(table.columns.indexOf(column));
      return countSpellings(column)
        .filter(({ text, n }) => {
          const key = getLevelKey(text);
          const isOpen = AMBIGUOUS_KEYS.has(key) && !declared?.has(key) && n >= MIN_LEVEL_ROWS;
          return isOpen && isLikelyLevel(column, text, n, table);
        })
        .map(({ text, n }) => describeLevel(column, role, text, n));
    });
  },
};
