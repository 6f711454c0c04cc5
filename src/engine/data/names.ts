import { distance } from 'fastest-levenshtein';
import { createExclusionRemedies } from '../../schema/diagnostic.ts';
import { createBlockingError, InputError } from '../../schema/errors.ts';
import { formatCodePoint, UNSAFE_CHARACTERS } from '../../schema/safe-text.ts';
import type { Column, Table } from './table.ts';

const MAX_QUOTE_LENGTH = 80;
const MAX_LISTED_ITEMS = 8;

/** The user's text in a message: quoted, cut short, and with its control codes spelt out. */
export function quote(text: string, maxLength = MAX_QUOTE_LENGTH): string {
  const short = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  const spell = (code: string): string => `\\u${formatCodePoint(code)}`.replace('u00', 'x');
  return `"${short.replace(UNSAFE_CHARACTERS, spell)}"`;
}

export function quoteList(texts: string[]): string {
  const listed = texts
    .slice(0, MAX_LISTED_ITEMS)
    .map((text) => quote(text))
    .join(', ');
  return texts.length > MAX_LISTED_ITEMS
    ? `${listed} and ${texts.length - MAX_LISTED_ITEMS} more`
    : listed;
}

/** "1 row", "1,200 rows". */
export function pluralize(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Text without the differences that nobody sees: padding, runs of spaces, composed accents. */
export function normalizeText(text: string): string {
  return text
    .replace(/[\0\u200B\uFEFF]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .normalize();
}

/** Text with a letter that could not be decoded, Greek or Cyrillic amid Latin, or UTF-8 taken for Latin-1. */
export function looksGarbled(text: string): boolean {
  return /\uFFFD|[a-z][\p{sc=Greek}\p{sc=Cyrillic}]{2}|Ã[\u00A0-\u00BF]/u.test(text);
}

function findClosestName(requested: string, names: string[]): string | undefined {
  const distances = names.map((name) => distance(requested.toLowerCase(), name.toLowerCase()));
  const minDistance = Math.min(...distances);
  return minDistance <= Math.max(2, requested.length / 2)
    ? names[distances.indexOf(minDistance)]
    : undefined;
}

/** A name matches itself or, failing that, the only one that differs in case and in how words are joined. */
export function findNameIndex(names: string[], requested: string): number {
  const exact = names.indexOf(normalizeText(requested));
  if (exact >= 0) return exact;
  const loosen = (name: string): string => normalizeText(name.replace(/[_.]/g, ' ')).toUpperCase();
  const loose = names.map(loosen);
  const first = loose.indexOf(loosen(requested));
  return first === loose.lastIndexOf(loosen(requested)) ? first : -1;
}

export function hasColumns(names: string[], requested: string[]): boolean {
  const normalized = names.map(normalizeText);
  return requested.every((name) => findNameIndex(normalized, name) >= 0);
}

/** The index of each requested column in `names`. Names all that are absent, each with the nearest. */
export function locateColumns(names: string[], requested: string[], owner = 'The data'): number[] {
  const indices = requested.map((name) => findNameIndex(names, name));
  const absent = [...new Set(requested.filter((_, k) => indices[k] < 0))];
  if (absent.length === 0) return indices;
  const unclaimed = names.filter((_, index) => !indices.includes(index));
  const described = absent.map((name) => {
    const suggestion = findClosestName(name, unclaimed) ?? findClosestName(name, names);
    return suggestion === undefined
      ? quote(name)
      : `${quote(name)} (did you mean ${quote(suggestion)}?)`;
  });
  const garbled = names.find(looksGarbled);
  const remedy = garbled ? ` ${quote(garbled)} seems wrongly decoded: save the file as UTF-8.` : '';
  throw new InputError(
    'unknown-column',
    `${owner} has no column ${described.join(', ')}. Its columns are ${quoteList(names)}.${remedy}`,
  );
}

/** The named columns, which must exist and be free of faults. A faulty one among `covariates` may be left out. */
export function getColumns(table: Table, requested: string[], covariates: string[] = []): Column[] {
  const names = table.columns.map((column) => column.name);
  const columns = locateColumns(names, requested).map((index) => table.columns[index]);
  const faults = columns.flatMap(({ name, fault }) => {
    if (!fault) return [];
    const remedies = covariates.includes(name) ? createExclusionRemedies([name]) : [];
    return { ...fault, columns: [name], remedies };
  });
  if (faults.length > 0) throw createBlockingError(...faults);
  return columns;
}

/** The named column, faulty or not; undefined if the table lacks it or no name is given. */
export function findColumn({ columns }: Table, requested: string | undefined): Column | undefined {
  if (requested === undefined) return undefined;
  const names = columns.map(({ name }) => name);
  return columns[findNameIndex(names, requested)];
}
