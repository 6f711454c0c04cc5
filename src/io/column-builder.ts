import { allocateShared } from '../engine/numeric/arrays.ts';
import type { Warning } from '../schema/diagnostic.ts';
import type { Feature } from '../schema/feature.ts';
import { Form, isNumberForm, type ParsedCell, parseCell, parsePlainNumber } from './cells.ts';
import type { Batch, Cell, Cells, Measure } from './formats/format.ts';

/** Beyond this many different words a column is free text, and further ones are not kept. */
export const MAX_WORD_COUNT = 100_000;
const MAX_MISSING_SPELLINGS = 100;
/** An integer with more digits than this may not fit a double. */
const MAX_EXACT_DIGITS = 15;
export const LONG_INTEGER = /^\s*-?\d{16,40}\s*$/;
const ZERO_PADDED = /^\s*0\d+\s*$/;
const MISSING_CELL: ParsedCell = { form: Form.missing, value: NaN };

export interface Occurrence {
  /** The row's number in the file. */
  row: number;
  text: string;
}

/** A text, with its first row and its frequency. */
export interface Word extends Occurrence {
  count: number;
}

export interface ColumnOptions {
  /** The column holds labels, so no word is invalid and `007` keeps its zeros. */
  isCategorical?: boolean;
  /** The column is meant as a quantity, as an outcome is. */
  isQuantity?: boolean;
  /** Texts that are levels exactly as spelt, though they look like a number or a missing value. */
  literals?: string[];
  /** How a fitted model read the column, which is replayed. */
  fitted?: Feature;
}

/** A column's cells as they are read, before its type is known: nine bytes each, and each word once. */
export class ColumnBuilder {
  readonly name: string;
  readonly options: ColumnOptions;
  length = 0;
  /** A number, a date, an index into `words` or `missingSpellings`, or NaN for an empty cell. */
  values: Float64Array;
  forms: Uint8Array;
  readonly words: Word[] = [];
  readonly missingSpellings: Word[] = [];
  /** How often each form occurs, and where it first does. */
  readonly counts = new Int32Array(Object.keys(Form).length);
  readonly firstOccurrences: Occurrence[] = [];
  readonly units = new Map<string, Word>();
  /** The count of decimals of each number that is written with a trailing zero, such as `1.10`. */
  paddedDecimalCounts?: Uint8Array;
  shortYear?: Occurrence;
  /** The first nonzero number in [-1, 1] without a unit. Beside percentages its scale is ambiguous. */
  unmarkedFraction?: Occurrence;
  /** The first cell that its format could not give a value. */
  faultyCell?: Occurrence & Warning;
  private readonly parsedCells = new Map<string, ParsedCell>();
  private readonly scratch: ParsedCell = { ...MISSING_CELL };

  constructor(name: string, options: ColumnOptions, capacity: number) {
    this.name = name;
    this.options = options;
    this.values = allocateShared(Float64Array, capacity);
    this.forms = new Uint8Array(capacity);
  }

  append(cells: Cells, batch: Pick<Batch, 'getRowNumber'>, measure?: Measure): void {
    this.reserve(this.length + cells.length);
    if (cells instanceof Float64Array) this.appendNumbers(cells, batch, measure);
    else this.appendCells(cells, batch);
    this.length += cells.length;
  }

  /** Gives a cell that has been appended another form and value. */
  replace(index: number, form: Form, value: number): void {
    this.firstOccurrences[form] ??= this.firstOccurrences[this.forms[index]];
    this.counts[this.forms[index]]--;
    this.counts[form]++;
    this.forms[index] = form;
    this.values[index] = value;
  }

  countUnit(unit: string, first: Occurrence, count: number): void {
    if (!this.units.has(unit)) this.units.set(unit, { ...first, count: 0 });
    this.units.get(unit)!.count += count;
  }

  private appendNumbers(
    numbers: Float64Array,
    batch: Pick<Batch, 'getRowNumber'>,
    measure?: Measure,
  ): void {
    const { forms, counts, length, firstOccurrences } = this;
    const finiteForm = measure?.isTime ? Form.date : Form.number;
    const countBefore = counts[finiteForm];
    this.values.set(numbers, length);
    for (let k = 0; k < numbers.length; k++) {
      const value = numbers[k];
      const form =
        value - value === 0 ? finiteForm : Number.isNaN(value) ? Form.missing : Form.infinite;
      forms[length + k] = form;
      if (counts[form]++ === 0)
        firstOccurrences[form] = { row: batch.getRowNumber(k), text: String(value) };
    }
    const addedCount = counts[finiteForm] - countBefore;
    if (measure?.unit && addedCount > 0)
      this.countUnit(measure.unit, firstOccurrences[finiteForm], addedCount);
  }

  private appendCells(cells: Cell[], batch: Pick<Batch, 'getRowNumber'>): void {
    const { values, forms, counts, scratch, length } = this;
    const keepsSpellings = this.options.isCategorical || this.options.literals !== undefined;
    for (let k = 0; k < cells.length; k++) {
      const cell = cells[k];
      const isPlain =
        typeof cell === 'string' &&
        parsePlainNumber(cell, scratch) &&
        !((keepsSpellings || cell.length > MAX_EXACT_DIGITS) && this.isSpeltAsWord(cell));
      const { form, value, unit } = isPlain ? scratch : this.parse(cell, batch.getRowNumber(k));
      values[length + k] = value;
      forms[length + k] = form;
      if (isPlain && form === Form.point && cell.charCodeAt(cell.length - 1) === 48) {
        this.paddedDecimalCounts ??= new Uint8Array(values.length);
        this.paddedDecimalCounts[length + k] = Math.min(20, cell.length - cell.indexOf('.') - 1);
      }
      if (
        !this.unmarkedFraction &&
        !unit &&
        isNumberForm(form) &&
        value !== 0 &&
        Math.abs(value) <= 1
      )
        this.unmarkedFraction = { row: batch.getRowNumber(k), text: String(cell) };
      if (counts[form]++ === 0)
        this.firstOccurrences[form] = { row: batch.getRowNumber(k), text: String(cell) };
    }
  }

  private isSpeltAsWord(text: string): boolean {
    const { isCategorical, isQuantity, literals, fitted } = this.options;
    if (literals?.includes(text.trim()) || (isCategorical && ZERO_PADDED.test(text))) return true;
    return !isQuantity && fitted?.kind !== 'numeric' && LONG_INTEGER.test(text);
  }

  private parse(cell: Cell, row: number): ParsedCell {
    if (typeof cell !== 'string') {
      const parsed = parseCell(cell);
      if (typeof cell === 'number') return parsed;
      if (cell.fault) this.faultyCell ??= { row, text: '=…', ...cell.fault };
      if (parsed.unit) {
        const first = this.units.get(parsed.unit) ?? { row, text: String(cell) };
        this.countUnit(parsed.unit, first, 1);
      }
      return parsed;
    }
    const parsed = this.parsedCells.get(cell) ?? this.parseNewText(cell, row);
    if (parsed.form === Form.word) this.words[parsed.value].count++;
    else if (parsed.unit) this.units.get(parsed.unit)!.count++;
    else if (parsed.form === Form.missing && parsed.value >= 0)
      this.missingSpellings[parsed.value].count++;
    return parsed;
  }

  private parseNewText(cell: string, row: number): ParsedCell {
    const parsed: ParsedCell = this.isSpeltAsWord(cell)
      ? { form: Form.word, value: NaN }
      : parseCell(cell);
    const isWord = parsed.form === Form.word;
    if (parsed.shortYear) this.shortYear ??= { row, text: cell };
    if (parsed.unit) this.countUnit(parsed.unit, { row, text: cell }, 0);
    if (parsed.form > Form.word && this.parsedCells.size >= MAX_WORD_COUNT) return parsed;
    if (isWord && this.words.length >= MAX_WORD_COUNT && !this.options.isCategorical)
      return { form: Form.word, value: MAX_WORD_COUNT - 1 };
    // A longer cell is a view on the text around it, all of which it would keep in memory.
    const text = cell.length > 12 ? Buffer.from(cell).toString() : cell;
    if (isWord) parsed.value = this.words.push({ row, text, count: 0 }) - 1;
    const isSpeltMissing = parsed.form === Form.missing && text.trim() !== '';
    if (isSpeltMissing && this.missingSpellings.length < MAX_MISSING_SPELLINGS)
      parsed.value = this.missingSpellings.push({ row, text, count: 0 }) - 1;
    this.parsedCells.set(text, parsed);
    return parsed;
  }

  private reserve(requiredLength: number): void {
    if (requiredLength <= this.values.length) return;
    const { values, forms, paddedDecimalCounts } = this;
    const capacity = Math.ceil(1.5 * requiredLength);
    const growBytes = (bytes: Uint8Array): Uint8Array => {
      const grown = new Uint8Array(capacity);
      grown.set(bytes);
      return grown;
    };
    this.values = allocateShared(Float64Array, capacity);
    this.values.set(values);
    this.forms = growBytes(forms);
    this.paddedDecimalCounts = paddedDecimalCounts && growBytes(paddedDecimalCounts);
  }
}
