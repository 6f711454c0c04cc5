import { compareLabels, formatLevel, getLevelKey, parseTruthValue } from '../engine/data/levels.ts';
import { pluralize, looksGarbled, normalizeText } from '../engine/data/names.ts';
import type { CategoricalColumn, Column, NumericColumn } from '../engine/data/table.ts';
import { Form, isNumberForm } from './cells.ts';
import {
  type FileContext,
  ColumnDiagnostics,
  resolveConventions,
  resolveLevelConventions,
} from './conventions.ts';
import type { ColumnBuilder } from './column-builder.ts';
import { classifyWord, collectMissingCells } from './missing-cells.ts';
import { reinterpretCells } from './reinterpret.ts';

/** With more different numbers than this, a column is a measurement whatever words stand in it. */
const MAX_CODE_COUNT = 12;
const MAX_LEVELS_WITH_UNIT = 20;
const NOT_DETECTED = /^\s*n\.?d\.?\s*$/i;
const ENGLISH_YES_NO = /^(1|y|yes|true|0|n|no|false)$/;
const WITH_UNIT = /^-?\d[\d.,]* ?([\p{L}°][\p{L}/²³ .]*\d?)$/u;

function isDateForm(form: number): boolean {
  return form >= Form.date;
}

function countCells({ counts }: ColumnBuilder, matches: (form: number) => boolean): number {
  return counts.reduce((sum, count, form) => (matches(form) ? sum + count : sum), 0);
}

function countDistinct(
  builder: ColumnBuilder,
  matches: (form: number) => boolean,
  limit: number,
): number {
  const distinct = new Set<number>();
  for (let row = 0; row < builder.length && distinct.size < limit; row++) {
    if (matches(builder.forms[row])) distinct.add(builder.values[row]);
  }
  return distinct.size;
}

/** Whether the words are invalid cells among the cells that `matches` picks, and not levels beside them. */
function areWordsInvalidCells(builder: ColumnBuilder, matches: (form: number) => boolean): boolean {
  const validCount = countCells(builder, matches);
  if (validCount === 0) return builder.words.length === 0;
  if (builder.words.length > validCount) return false;
  const words = builder.words.filter(
    ({ text }) => classifyWord(text) !== 'missing' && !NOT_DETECTED.test(text),
  );
  if (words.length === 0) return true;
  const count = words.reduce((sum, word) => sum + word.count, 0);
  const distinct = countDistinct(builder, matches, MAX_CODE_COUNT + 1);
  if (distinct > MAX_CODE_COUNT) return count < validCount || words.length <= 3;
  if (distinct <= 2 && words.every(({ text }) => ENGLISH_YES_NO.test(getLevelKey(text))))
    return false;
  // Among a few codes, a word that recurs is one more of them: 0, 1, 2, "3+".
  return distinct > 1 && count <= validCount / 10 && words.every((word) => word.count <= 2);
}

function toNumbers(
  builder: ColumnBuilder,
  time: boolean,
  diagnostics: ColumnDiagnostics,
): Pick<NumericColumn, 'values' | 'missingCells'> {
  const { forms, counts, length, firstOccurrences } = builder;
  const isValid = time ? isDateForm : isNumberForm;
  const isInvalid = (form: number): boolean => form !== Form.missing && !isValid(form);
  // In a table that is being scored, such a cell only makes its row unsupported.
  if (counts[Form.infinite] > 0 && !builder.options.fitted) {
    const finding = 'is infinite. Correct it, or leave the cell empty if the value is unknown.';
    diagnostics.fail('infinite-value', firstOccurrences[Form.infinite], finding);
  }
  const missingCells = collectMissingCells(builder, isInvalid);
  const values = builder.values.subarray(0, length);
  if (!missingCells) return { values };
  for (let row = 0; row < length; row++) if (!isValid(forms[row])) values[row] = NaN;
  const invalidCount = countCells(builder, isInvalid);
  if (invalidCount > 0) {
    const [first] = firstOccurrences
      .filter((_, form) => isInvalid(form) && counts[form] > 0)
      .sort((a, b) => a.row - b.row);
    const others = invalidCount > 1 ? `, as were ${pluralize(invalidCount - 1, 'other cell')}` : '';
    const remedy = builder.options.fitted
      ? ''
      : ', or mark the column as categorical if it holds codes';
    const finding = `is not a ${time ? 'date' : 'number'}, and was taken as missing${others}. Correct it${remedy}.`;
    diagnostics.warn('stray-text', first, finding);
  }
  return { values, missingCells };
}

/** Merges the spellings of each level, and labels it with the commonest. */
function toLevels(builder: ColumnBuilder): Pick<CategoricalColumn, 'codes' | 'levels'> {
  const spellings = builder.words.map(({ text, count }) => ({ label: normalizeText(text), count }));
  const spellingOf = new Map<number | string, number>();
  const codes = new Int32Array(builder.length);
  for (let row = 0; row < builder.length; row++) {
    const form = builder.forms[row];
    const value = builder.values[row];
    if (form === Form.word || form === Form.missing) {
      codes[row] = form === Form.word ? value : -1;
      continue;
    }
    const key = isNumberForm(form)
      ? value
      : isDateForm(form)
        ? formatLevel(value, true)
        : normalizeText(builder.firstOccurrences[form].text);
    if (!spellingOf.has(key))
      spellingOf.set(key, spellings.push({ label: String(key), count: 0 }) - 1);
    spellings[(codes[row] = spellingOf.get(key)!)].count++;
  }

  const literals = new Set(builder.options.literals);
  const keys = spellings.map(({ label }) =>
    literals.has(label) ? `=${label}` : getLevelKey(label),
  );
  const yesNo = keys.every((key) => ENGLISH_YES_NO.test(key));
  const levelOfKey = new Map<string | number, number>();
  const representatives: typeof spellings = [];
  const levelOfSpelling = spellings.map((spelling, index) => {
    const key = yesNo ? parseTruthValue(keys[index]) : keys[index];
    const level = levelOfKey.get(key) ?? representatives.length;
    const current = representatives[level] ?? spelling;
    const precedence =
      spelling.count - current.count || compareLabels(current.label, spelling.label);
    levelOfKey.set(key, level);
    representatives[level] = precedence > 0 ? spelling : current;
    return level;
  });
  for (let row = 0; row < builder.length; row++)
    if (codes[row] >= 0) codes[row] = levelOfSpelling[codes[row]];
  return { codes, levels: representatives.map(({ label }) => label) };
}

/** Measurements with their unit in each cell, such as `72 kg`, would pass for a great many levels. */
function checkUnitSuffixes({ words }: ColumnBuilder, diagnostics: ColumnDiagnostics): void {
  if (words.length <= MAX_LEVELS_WITH_UNIT) return;
  const units = words.slice(0, 1000).map(({ text }) => WITH_UNIT.exec(getLevelKey(text))?.[1]);
  const first = units.findIndex((unit) => unit !== undefined);
  if (first < 0 || units.filter((unit) => unit === units[first]).length < 0.8 * units.length)
    return;
  const finding =
    'has its unit in the cell. Leave only the numbers in the column, or mark it as categorical if it holds codes.';
  diagnostics.fail('unit-in-cell', words[first], finding);
}

/** Decides a column's type from all its cells, unless the fit did or `isNumeric` does. */
export function inferColumn(
  builder: ColumnBuilder,
  file: FileContext,
  isNumeric = builder.options.fitted?.kind === 'numeric',
): Column {
  const { name, options, faultyCell } = builder;
  const diagnostics = new ColumnDiagnostics(file.name, name, options.fitted !== undefined);
  if (faultyCell) diagnostics.fail(faultyCell.code, faultyCell, faultyCell.message);
  const garbled = [{ row: file.headerRow, text: name }, ...builder.words].find(({ text }) =>
    looksGarbled(text),
  );
  if (garbled) {
    const finding = 'seems to hold letters in the wrong encoding. Save the file as UTF-8.';
    diagnostics.warn('undecoded-text', garbled, finding);
  }
  reinterpretCells(builder, diagnostics);
  const time = countCells(builder, isDateForm) > countCells(builder, isNumberForm);
  const keepsWords = options.isCategorical && builder.words.length > 0;
  if (
    isNumeric ||
    (!keepsWords && areWordsInvalidCells(builder, time ? isDateForm : isNumberForm))
  ) {
    const format = resolveConventions(builder, file, diagnostics);
    const numbers = toNumbers(builder, time, diagnostics);
    const { warnings, fault } = diagnostics;
    return { kind: 'numeric', name, ...numbers, time, format, warnings, fault };
  }
  const format = resolveLevelConventions(builder, file, diagnostics);
  if (!options.isCategorical) checkUnitSuffixes(builder, diagnostics);
  const { warnings, fault } = diagnostics;
  const missingCells = collectMissingCells(builder, () => false);
  return { kind: 'categorical', name, ...toLevels(builder), format, missingCells, warnings, fault };
}
