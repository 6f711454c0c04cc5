// Resolves what a cell leaves open, such as 1.234 or 01/02/2024, from its column and then from its file.
import { quote } from '../engine/data/names.ts';
import type { ReaderFindings } from '../engine/data/table.ts';
import type { CellFormat } from '../schema/feature.ts';
import { Form, isNumberForm, parseCell } from './cells.ts';
import { TWO_DIGIT_YEAR_PIVOT, swapDayAndMonth } from './dates.ts';
import type { ColumnBuilder, Occurrence } from './column-builder.ts';
import type { TextLayout } from './formats/format.ts';
import { DURATION_UNIT } from './measures.ts';

const AMBIGUOUS_FORMS: Form[] = [Form.pointOrThousands, Form.commaOrThousands];
const DECIMAL_MARKS = { '.': Form.point, ',': Form.comma };
const DATE_ORDERS = { 'day-first': Form.dayFirst, 'month-first': Form.monthFirst };

export interface FileContext {
  name: string;
  separator?: string;
  headerRow: number;
  /** The forms that the first rows show, in all the columns that hold no words. */
  forms(): Set<Form>;
}

export function describeFile(name: string, layout?: TextLayout): FileContext {
  const { separator, sample = [], headerRowNumber: headerRow = 1 } = layout ?? {};
  let forms: Set<Form> | undefined;
  const listSampleForms = (): Form[] =>
    (sample.at(sample.length >> 1) ?? []).flatMap((_, j) => {
      const column = sample.map((row) => parseCell(row[j] ?? '').form);
      return column.filter((form) => form === Form.word).length > column.length / 4 ? [] : column;
    });
  return { name, separator, headerRow, forms: () => (forms ??= new Set(listSampleForms())) };
}

/** Collects the findings about one column, each led by its position in the file. */
export class ColumnDiagnostics implements ReaderFindings {
  readonly warnings: NonNullable<ReaderFindings['warnings']> = [];
  fault: ReaderFindings['fault'];
  private readonly file: string;
  private readonly column: string;
  private readonly quotesCells: boolean;

  constructor(file: string, column: string, quotesCells = false) {
    this.quotesCells = quotesCells;
    this.file = file;
    this.column = column;
  }

  /** A warning is saved in the result, so it quotes no cell, unless the table is only being scored. */
  warn(code: string, at: Occurrence, finding: string): void {
    const subject = this.quotesCells ? quote(at.text) : 'the cell';
    this.warnings.push({ code, message: `${this.locate(at)} ${subject} ${finding}` });
  }

  /** A warning about the whole column. */
  note(code: string, finding: string): void {
    this.warnings.push({
      code,
      message: `In ${quote(this.file)}, column ${quote(this.column)} ${finding}`,
    });
  }

  fail(code: string, at: Occurrence, finding: string): void {
    this.fault ??= { code, message: `${this.locate(at)} ${quote(at.text)} ${finding}` };
  }

  private locate({ row }: Occurrence): string {
    return `${quote(this.file)}, row ${row}, column ${quote(this.column)}:`;
  }
}

/** The one of two forms that occurs; undefined if neither or both do. */
function findSoleForm(
  occurs: (form: Form) => boolean,
  first: Form,
  second: Form,
): Form | undefined {
  return occurs(first) === occurs(second) ? undefined : occurs(first) ? first : second;
}

function mapValues(
  { values, forms, length }: ColumnBuilder,
  form: Form,
  change: (value: number) => number,
): void {
  for (let row = 0; row < length; row++) if (forms[row] === form) values[row] = change(values[row]);
}

/** 850 beside 1.234, and never one or two decimals: the column looks like grouped whole numbers. */
function looksGrouped({ values, forms, length }: ColumnBuilder): boolean {
  return values
    .subarray(0, length)
    .some((value, row) => forms[row] === Form.number && value >= 100 && value < 1000);
}

function inferDecimalMark(builder: ColumnBuilder, file: FileContext): Form | undefined {
  const occurs = (form: Form): boolean => builder.counts[form] > 0;
  if (occurs(Form.point) || occurs(Form.comma)) return findSoleForm(occurs, Form.point, Form.comma);
  if (occurs(Form.pointOrThousands) && occurs(Form.commaOrThousands)) return undefined;
  const fileMark = findSoleForm((form) => file.forms().has(form), Form.point, Form.comma);
  const grouped = looksGrouped(builder);
  if (occurs(Form.commaOrThousands)) {
    const isEnglish = file.separator === ',' || builder.units.has('$') || builder.units.has('£');
    return fileMark ?? (isEnglish ? Form.point : undefined);
  }
  if (fileMark === Form.point) return Form.point;
  // A column from another tool may keep its points among decimal commas, so they must look like grouping too.
  if (fileMark === Form.comma) return grouped || file.separator === ';' ? Form.comma : undefined;
  return grouped || file.separator === ';' ? undefined : Form.point;
}

/**
 * The decimal mark of a column that is being scored. Its own cells come first, then the mark of the
 * fit. Failing those, `1.234` is read only in a way that the fitted range bears out.
 */
function replayDecimalMark(builder: ColumnBuilder, file: FileContext): Form | undefined {
  const { counts, forms, values, length, options } = builder;
  const { fitted } = options;
  const inferred = inferDecimalMark(builder, file);
  if (!fitted?.format || counts[Form.point] + counts[Form.comma] > 0) return inferred;
  const fittedMark = fitted.format.decimalMark && DECIMAL_MARKS[fitted.format.decimalMark];
  const fileMark = findSoleForm((form) => file.forms().has(form), Form.point, Form.comma);
  if (fittedMark && (fileMark ?? fittedMark) === fittedMark) return fittedMark;
  if (fitted.kind !== 'numeric' || AMBIGUOUS_FORMS.every((form) => counts[form] > 0))
    return inferred;
  const [asDecimal, asGrouped] =
    counts[Form.pointOrThousands] > 0 ? [Form.point, Form.comma] : [Form.comma, Form.point];
  if (inferred === asGrouped && !fittedMark) return inferred;
  const numbers = values
    .subarray(0, length)
    .filter((_, row) => AMBIGUOUS_FORMS.includes(forms[row] as Form));
  const isInRange = (factor: number): boolean =>
    numbers.filter(
      (value) => factor * value >= fitted.grid[0] && factor * value <= fitted.grid.at(-1)!,
    ).length >=
    numbers.length / 2;
  if (!isInRange(1000)) return isInRange(1) ? asDecimal : inferred;
  return isInRange(1) ? undefined : asGrouped;
}

/** Returns the decimal mark, if the column shows one. */
function resolveGrouping(
  builder: ColumnBuilder,
  file: FileContext,
  diagnostics: ColumnDiagnostics,
): Form | undefined {
  const occurs = (form: Form): boolean => builder.counts[form] > 0;
  const ambiguousForm = AMBIGUOUS_FORMS.find(occurs);
  if (ambiguousForm === undefined) return findSoleForm(occurs, Form.point, Form.comma);
  const mark = replayDecimalMark(builder, file);
  if (mark === undefined) {
    const first = builder.firstOccurrences[ambiguousForm];
    const { value } = parseCell(first.text);
    const finding = `could be ${value} or ${Math.round(1000 * value)}, and nothing in the file settles it. Save the column without thousands separators, and any decimals with a point and other than three digits.`;
    diagnostics.fail('ambiguous-number', first, finding);
    return undefined;
  }
  const groupedForm = mark === Form.point ? Form.commaOrThousands : Form.pointOrThousands;
  if (occurs(groupedForm)) {
    mapValues(builder, groupedForm, (value) => Math.round(1000 * value));
    const finding = `has a ${mark === Form.point ? 'comma' : 'point'} before three digits, which was read as a thousands separator throughout the column.`;
    diagnostics.warn('thousands-separator', builder.firstOccurrences[groupedForm], finding);
  }
  return mark;
}

function checkSingleUnit(
  builder: ColumnBuilder,
  diagnostics: ColumnDiagnostics,
  remedy: string,
): void {
  const [first, second] = builder.units.values();
  if (!second) return;
  const finding = `is not in the unit of ${quote(first.text)} in row ${first.row}. ${remedy}`;
  diagnostics.fail('mixed-units', second, finding);
}

function checkPercentages(builder: ColumnBuilder, diagnostics: ColumnDiagnostics): void {
  const first = builder.units.get('%');
  if (!first) return;
  if (builder.unmarkedFraction) {
    const finding = `has no per cent sign, unlike ${quote(first.text)} in row ${first.row}, and may be a fraction. Write them all one way.`;
    return diagnostics.fail('mixed-units', builder.unmarkedFraction, finding);
  }
  diagnostics.warn(
    'per-cent',
    first,
    "is a percentage, so the column's unit is the percentage point.",
  );
}

/** Returns the order of day and month, if the column shows one. */
function resolveDateOrder(
  builder: ColumnBuilder,
  file: FileContext,
  diagnostics: ColumnDiagnostics,
): Form | undefined {
  const occurs = (form: Form): boolean => builder.counts[form] > 0;
  if (builder.shortYear) {
    const finding = `has a year of two digits. Those up to ${TWO_DIGIT_YEAR_PIVOT} were put in the 2000s, and the others in the 1900s.`;
    diagnostics.warn('short-year', builder.shortYear, finding);
  }
  const columnOrder = findSoleForm(occurs, Form.dayFirst, Form.monthFirst);
  if (!occurs(Form.eitherOrder)) return columnOrder;
  const showsOrder = occurs(Form.dayFirst) || occurs(Form.monthFirst);
  const fittedOrder = builder.options.fitted?.format?.dateOrder;
  const order = showsOrder
    ? columnOrder
    : (findSoleForm((form) => file.forms().has(form), Form.dayFirst, Form.monthFirst) ??
      (fittedOrder && DATE_ORDERS[fittedOrder]));
  if (order === Form.dayFirst) mapValues(builder, Form.eitherOrder, swapDayAndMonth);
  if (order !== undefined) return order;
  const finding = `could have the day or the month first, and ${showsOrder ? 'the column has dates in both orders' : 'nothing in the file settles it'}. Write the dates as year-month-day, such as 2024-01-31.`;
  diagnostics.fail('ambiguous-date', builder.firstOccurrences[Form.eitherOrder], finding);
  return undefined;
}

/** A percentage and a duration have other plausible scales, so a bare number does not stand for one. */
function isScaledUnit(unit?: string): boolean {
  return unit === '%' || unit === DURATION_UNIT;
}

function checkFittedUnit(builder: ColumnBuilder, diagnostics: ColumnDiagnostics): void {
  const { units, forms, values, length, firstOccurrences, options } = builder;
  if (!options.fitted?.format) return;
  const { unit } = options.fitted.format;
  const expected =
    unit === undefined
      ? 'plain numbers'
      : unit === DURATION_UNIT
        ? 'durations, such as 1:30:00'
        : `values in ${unit}`;
  const finding = `is not in the unit of the analysis, where this column held ${expected}. Write it as it was written there.`;
  for (const [other, first] of units)
    if (other !== unit && (unit || isScaledUnit(other)))
      diagnostics.fail('changed-unit', first, finding);
  if (!isScaledUnit(unit) || units.size > 0) return;
  const row = values
    .subarray(0, length)
    .findIndex((value, k) => isNumberForm(forms[k]) && value !== 0);
  if (row >= 0) diagnostics.fail('changed-unit', firstOccurrences[forms[row]], finding);
}

function findKey<Key extends string>(table: Record<Key, Form>, form?: Form): Key | undefined {
  return (Object.keys(table) as Key[]).find((key) => table[key] === form);
}

/** Gives each ambiguous cell its value, in place, or reports that it has none. Returns the column's format. */
export function resolveConventions(
  builder: ColumnBuilder,
  file: FileContext,
  diagnostics: ColumnDiagnostics,
): CellFormat {
  checkFittedUnit(builder, diagnostics);
  const decimalMark = findKey(DECIMAL_MARKS, resolveGrouping(builder, file, diagnostics));
  checkSingleUnit(builder, diagnostics, 'Convert the column to one unit.');
  checkPercentages(builder, diagnostics);
  const dateOrder = findKey(DATE_ORDERS, resolveDateOrder(builder, file, diagnostics));
  const [unit] = builder.units.keys();
  return {
    ...(decimalMark && { decimalMark }),
    ...(dateOrder && { dateOrder }),
    ...(unit && { unit }),
  };
}

/** Among levels, an ambiguous cell only needs a plausible label. But `10%` and `$10` must not become one level. */
export function resolveLevelConventions(
  builder: ColumnBuilder,
  file: FileContext,
  diagnostics: ColumnDiagnostics,
): CellFormat {
  if (builder.units.size > 0) checkFittedUnit(builder, diagnostics);
  checkSingleUnit(
    builder,
    diagnostics,
    'Use one unit, or write the levels as words, such as "10% off".',
  );
  return resolveConventions(builder, file, new ColumnDiagnostics(file.name, builder.name));
}
