import { InputError } from '../../schema/errors.ts';
import { gather } from '../numeric/arrays.ts';
import { quote, quoteList, normalizeText } from './names.ts';
import {
  type CategoricalColumn,
  type Column,
  type MissingKind,
  type NumericColumn,
  getValuesOrCodes,
} from './table.ts';

export const MILLISECONDS_PER_DAY = 86_400_000;
/** Enough for the states of the USA, and still a readable chart. */
export const MAX_LEVELS = 52;

const YES = /^(1|y|yes|t|true|on|ja|j|oui|si|sí|sì|sim|wahr|vrai|verdadero|vero|waar)$/;
const NO = /^(0|n|no|f|false|off|nein|nee|nej|non|não|nao|falsch|faux|falso|onwaar)$/;
const NUMBER = /^\p{Sc}? ?([+-]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?) ?[%\p{Sc}]?$/u;
const NON_RESPONSE =
  /\b(don.?t know|do not know|dk|refus\w+|declined|no (answer|response)|not (applicable|answered|asked|known|recorded|stated|ascertained)|inapplicable|missing|unknown|n\/a|prefer not)\b/i;
/** `AA`, `Aa` and `aa` are three levels, which only case tells apart. */
const GENOTYPE = /^([a-z])\1$/i;

/** What the spellings of one level share: `Yes` and `yes `, or `1`, `1.0` and `1,0`. */
export function getLevelKey(label: string): string {
  if (GENOTYPE.test(label.trim())) return label.trim();
  const key = normalizeText(label)
    .replace(/[\uFF01-\uFF5E]/g, (wide) => wide.normalize('NFKC'))
    .replace(/(?<=\p{L})\.$/u, '')
    .toLowerCase();
  const digits = NUMBER.exec(key)?.[1];
  return digits === undefined ? key : String(Number(digits.replace(',', '.')));
}

/** 1 for a way to write yes, 0 for a way to write no, otherwise NaN. */
export function parseTruthValue(label: string): number {
  const key = getLevelKey(label);
  return YES.test(key) ? 1 : NO.test(key) ? 0 : NaN;
}

/** Whether a label says that a question was not answered: "Don't know", "Refused". */
export function isNonResponseLabel(label: string): boolean {
  return NON_RESPONSE.test(label);
}

export function isYesNo(labels: string[]): boolean {
  return labels.every((label) => !Number.isNaN(parseTruthValue(label)));
}

/** A look-up of labels, however spelt, among `levels`; −1 for one that is not there. */
export function createLevelLookup(levels: string[]): (label: string) => number {
  // `1.1` and `1.10` share a key, so the exact spelling comes first.
  const bySpelling = new Map(levels.map((level, index) => [level, index]));
  const byKey = new Map(levels.map((level, index) => [getLevelKey(level), index]));
  const truths = levels.length <= 2 && isYesNo(levels) ? levels.map(parseTruthValue) : [];
  return (label) =>
    bySpelling.get(label) ??
    byKey.get(getLevelKey(label)) ??
    truths.indexOf(parseTruthValue(label));
}

/** An order of labels that depends on no locale: numbers by value, then words. */
export function compareLabels(a: string, b: string): number {
  const [first, second] = [a.toLowerCase(), b.toLowerCase()];
  const rank = (label: string): number => (Number.isNaN(Number(label)) ? Infinity : Number(label));
  return rank(first) - rank(second) || (first < second ? -1 : first > second ? 1 : 0);
}

/** A number, or a time in days since 1970, as the label of a level. */
export function formatLevel(value: number, time = false): string {
  if (!time) return String(value);
  const stamp = new Date(Math.round(value * MILLISECONDS_PER_DAY)).toISOString();
  return stamp.replace(/(T00:00:00)?\.000Z$/, '');
}

/** The lowest and the highest recorded value. */
export function getRange(values: Float64Array): [number, number] {
  let [lowest, highest] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  return [lowest, highest];
}

/** The distinct recorded values, up to `maxCount` of them. */
export function listDistinctValues(values: Float64Array, maxCount: number): number[] {
  const distinct = new Set<number>();
  for (let row = 0; row < values.length && distinct.size < maxCount; row++) {
    if (!Number.isNaN(values[row])) distinct.add(values[row]);
  }
  return [...distinct];
}

export function toCategorical(column: Column): CategoricalColumn {
  if (column.kind === 'categorical') return column;
  const { name, values, time, label, valueLabels, format, missingCells } = column;
  const codeOf = new Map<number, number>();
  const codes = new Int32Array(values.length).fill(-1);
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row])) continue;
    if (!codeOf.has(values[row])) codeOf.set(values[row], codeOf.size);
    codes[row] = codeOf.get(values[row])!;
  }
  const levels = [...codeOf.keys()].map((value) => formatLevel(value, time));
  return { kind: 'categorical', name, codes, levels, label, valueLabels, format, missingCells };
}

export interface LevelCount {
  code: number;
  label: string;
  n: number;
  /** The number that a Stata or SPSS file stores for the label. */
  storedValue?: number;
}

/** The levels that occur, in the order of their codes. */
export function countLevels({ codes, levels, valueLabels }: CategoricalColumn): LevelCount[] {
  const counts = new Int32Array(levels.length);
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) counts[codes[row]]++;
  const storedValues = new Map(
    Array.from(valueLabels ?? [], ([value, label]) => [normalizeText(label), value]),
  );
  return levels
    .map((label, code) => ({ code, label, n: counts[code], storedValue: storedValues.get(label) }))
    .filter(({ n }) => n > 0);
}

/** The same column with each of its per-row arrays replaced. */
export function mapRowArrays(
  column: Column,
  select: <T extends Float64Array | Int32Array | Uint8Array>(array: T) => T,
): Column {
  const missingCells = column.missingCells && {
    ...column.missingCells,
    codes: select(column.missingCells.codes),
  };
  return column.kind === 'numeric'
    ? { ...column, missingCells, values: select(column.values) }
    : { ...column, missingCells, codes: select(column.codes) };
}

/** The texts that the reader took as missing, each with its row count. */
export function countSpellings({
  missingCells,
}: Column): { text: string; kind: MissingKind; n: number }[] {
  if (!missingCells) return [];
  const { spellings, codes } = missingCells;
  const counts = new Int32Array(spellings.length + 1);
  for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
  return spellings
    .map(({ text, kind }, index) => ({ text, kind, n: counts[index + 1] }))
    .filter(({ n }) => n > 0);
}

export function sliceRows(column: Column, start: number, end: number): Column {
  return mapRowArrays(column, (array) => array.subarray(start, end) as typeof array);
}

/** Whether the cell held text that is neither a value nor a way to write "no value". */
export function isUnreadable({ missingCells }: Column, row: number): boolean {
  const code = missingCells?.codes[row];
  return code ? missingCells.spellings[code - 1].kind !== 'missing' : false;
}

export function isMissing(column: Column, row: number): boolean {
  return column.kind === 'numeric' ? Number.isNaN(column.values[row]) : column.codes[row] < 0;
}

export function selectColumnRows(column: NumericColumn, rows: Int32Array): NumericColumn;
export function selectColumnRows(column: Column, rows: Int32Array): Column;
export function selectColumnRows(column: Column, rows: Int32Array): Column {
  const { length } = getValuesOrCodes(column);
  return rows.length === length ? column : mapRowArrays(column, (array) => gather(array, rows));
}

/** The level that the user named, however it is spelt. `purpose` is a noun phrase such as "the control". */
export function findNamedLevel(
  column: string,
  levels: LevelCount[],
  label: string,
  purpose: string,
): LevelCount {
  const labels = levels.map((level) => level.label);
  const index = createLevelLookup(labels)(label);
  const level =
    levels[index] ??
    levels.find(({ storedValue }) => storedValue !== undefined && String(storedValue) === label);
  if (level) return level;
  throw new InputError(
    'unknown-level',
    `Column ${quote(column)} has no level ${quote(label)}. For ${purpose}, name one of ${quoteList(labels)}.`,
  );
}
