// Cells whose meaning shows only in their whole column: long integers, durations and version numbers.
import { listDistinctValues, parseTruthValue } from '../engine/data/levels.ts';
import { quote } from '../engine/data/names.ts';
import { Form, isNumberForm, parseDuration } from './cells.ts';
import { type ColumnBuilder, LONG_INTEGER, MAX_WORD_COUNT, type Word } from './column-builder.ts';
import type { ColumnDiagnostics } from './conventions.ts';
import { DURATION_UNIT } from './measures.ts';

/** With no more different values than this, times of day and version numbers are levels. */
const MAX_LEVEL_COUNT = 20;

/** Turns each word for which `parse` gives a number into that number. */
function convertWords(builder: ColumnBuilder, parse: (text: string) => number): void {
  const { words, forms, values, length } = builder;
  const numbers = words.map(({ text }) => parse(text));
  const remaining: Word[] = [];
  const newIndices = words.map((word, k) =>
    Number.isNaN(numbers[k]) ? remaining.push(word) - 1 : -1,
  );
  for (let row = 0; row < length; row++) {
    if (forms[row] !== Form.word) continue;
    const index = values[row];
    if (newIndices[index] < 0) builder.replace(row, Form.number, numbers[index]);
    else values[row] = newIndices[index];
  }
  words.length = 0;
  for (const word of remaining) words.push(word);
  if (words.length > 0) builder.firstOccurrences[Form.word] = words[0];
}

function sumCounts(words: Word[]): number {
  return words.reduce((sum, { count }) => sum + count, 0);
}

/** Long integers are identifiers if a double would change any, and they are not a few among numbers. */
function resolveLongIntegers(builder: ColumnBuilder): void {
  const { words, counts, length } = builder;
  const longWords = words.filter(({ text }) => LONG_INTEGER.test(text));
  if (longWords.length === 0 || words.length >= MAX_WORD_COUNT) return;
  const losesDigits = longWords.some(({ text }) => String(Number(text)) !== text.trim());
  if (losesDigits && sumCounts(longWords) >= (length - counts[Form.missing]) / 2)
    builder.options.isCategorical = true;
  else convertWords(builder, (text) => (LONG_INTEGER.test(text) ? Number(text) : NaN));
}

function resolveDurations(builder: ColumnBuilder, diagnostics: ColumnDiagnostics): void {
  const { words, options, counts } = builder;
  const durations = words.filter(({ text }) => !Number.isNaN(parseDuration(text)));
  if (durations.length === 0 || words.length >= MAX_WORD_COUNT) return;
  const isMeasured = options.fitted
    ? options.fitted.format?.unit === DURATION_UNIT
    : sumCounts(durations) >= (builder.length - counts[Form.missing]) / 2 &&
      durations.length > (options.isQuantity ? 2 : MAX_LEVEL_COUNT);
  if (!isMeasured) return;
  const [first] = durations;
  const { forms, values, length, units, firstOccurrences } = builder;
  // Zero is the same in every unit, and a typed cell already has its unit.
  const bareIndex = units.has(DURATION_UNIT)
    ? -1
    : forms.subarray(0, length).findIndex((form, row) => isNumberForm(form) && values[row] !== 0);
  if (bareIndex >= 0) {
    const finding = `is a bare number among durations such as ${quote(first.text)} in row ${first.row}, so the unit of such numbers is unknown. Write them all one way.`;
    return diagnostics.fail('mixed-units', firstOccurrences[forms[bareIndex]], finding);
  }
  builder.countUnit(DURATION_UNIT, first, sumCounts(durations));
  convertWords(builder, parseDuration);
  const finding = "was read as hours and minutes, so the column's unit is the minute.";
  diagnostics.warn('duration', first, finding);
}

/**
 * `1.1` beside `1.10` are two versions. The same value in two spellings is instead a change of
 * number format if it is a whole number or a half, as in `1` and `1.0`, or `0.5` and `0.50`.
 */
function resolveVersions(builder: ColumnBuilder, diagnostics: ColumnDiagnostics): void {
  const { paddedDecimalCounts, forms, values, length, options } = builder;
  if (!paddedDecimalCounts || options.isQuantity || options.fitted) return;
  const isMeasurement =
    listDistinctValues(values.subarray(0, length), MAX_LEVEL_COUNT + 1).length > MAX_LEVEL_COUNT;
  if (isMeasurement && !options.isCategorical) return;
  const spellings = new Map<number, Set<number>>();
  for (let row = 0; row < length; row++) {
    if (!isNumberForm(forms[row])) continue;
    if (!spellings.has(values[row])) spellings.set(values[row], new Set());
    spellings.get(values[row])!.add(paddedDecimalCounts[row]);
  }
  const repeated = [...spellings].filter(([, decimalCounts]) => decimalCounts.size > 1);
  const isFormatChange =
    repeated.some(([value]) => Number.isInteger(2 * value)) ||
    (repeated.length > 1 && repeated.length === spellings.size);
  if (repeated.length === 0 || isFormatChange) return;

  const wordIndices = new Map<string, number>();
  for (let row = 0; row < length; row++) {
    if (paddedDecimalCounts[row] === 0) continue;
    const text = values[row].toFixed(paddedDecimalCounts[row]);
    if (!wordIndices.has(text))
      wordIndices.set(text, builder.words.push({ row: 0, text, count: 0 }) - 1);
    builder.words[wordIndices.get(text)!].count++;
    builder.replace(row, Form.word, wordIndices.get(text)!);
  }
  options.isCategorical = true;
  options.literals = [...(options.literals ?? []), ...wordIndices.keys()];
  const finding =
    'holds numbers that differ only by a trailing zero, as 1.1 and 1.10 do. They were read as different levels. If they are one number, write it one way.';
  diagnostics.note('version-labels', finding);
}

export function reinterpretCells(builder: ColumnBuilder, diagnostics: ColumnDiagnostics): void {
  const { fitted, isCategorical } = builder.options;
  if (fitted?.kind === 'numeric' && fitted.grid.every((value) => value === 0 || value === 1))
    convertWords(builder, parseTruthValue);
  if (!isCategorical) {
    resolveLongIntegers(builder);
    resolveDurations(builder, diagnostics);
  }
  resolveVersions(builder, diagnostics);
}
