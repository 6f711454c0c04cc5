import { normalizeText } from '../engine/data/names.ts';
import { parseDate } from './dates.ts';
import type { Cell, TypedCell } from './formats/format.ts';
import { toMinutes } from './measures.ts';

/** What a cell is, as far as it can be told without the rest of its column. */
export const Form = {
  missing: 0,
  word: 1,
  infinite: 2,
  /** A number that says nothing of the decimal mark. */
  number: 3,
  /** 1.5 or 1,234,567: the decimal mark is a point. */
  point: 4,
  comma: 5,
  /** 1.234, which may be 1234. Its value takes the mark as decimal. */
  pointOrThousands: 6,
  commaOrThousands: 7,
  date: 8,
  dayFirst: 9,
  monthFirst: 10,
  /** 01/02/2024. Its value takes the month first. */
  eitherOrder: 11,
} as const;
export type Form = (typeof Form)[keyof typeof Form];

export interface ParsedCell {
  form: Form;
  value: number;
  /** A per cent sign, a currency sign or "minutes". */
  unit?: string;
  shortYear?: boolean;
}

/** As spreadsheets, R, pandas and databases write it. Stata and SAS add a letter to the point. */
const MISSING =
  /^(|\.[a-z_]?|na|n\/a|n\.a\.?|<na>|[+-]?nan|nat|null|\\n|#n\/a|#nv|#(div\/0|value|ref|num|null|error|spill|calc)!|#name\?)$/;
const INFINITE = /^[+-]?(inf|infinity|∞|1\.#inf)$/;
const UNIT_SYMBOL = '%|(?:us|r|a|c)?\\p{Sc}|usd|eur|gbp|chf';
const FORMATTED_NUMBER = new RegExp(
  `^(\\(|[+-])? ?(${UNIT_SYMBOL})? ?(\\(|-)? ?([.,]?\\d(?:[\\d.,' ]*\\d)?\\.?)(e[+-]?\\d+)? ?(${UNIT_SYMBOL})?(\\)|-)?$`,
  'u',
);
/** Groups of three digits, or of two before the last as in India, then perhaps the other mark and decimals. */
const GROUPED = /^([1-9]\d{0,2}([.,' ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)([.,])(\d*))?$/;
/** Excel's accounting formats write zero as a dash, beside the currency sign or between spaces. */
const ACCOUNTING_ZERO = new RegExp(`^(?:(${UNIT_SYMBOL}) ?-|- ?(${UNIT_SYMBOL}))$`, 'u');
const PADDED_DASH = /^ - {2,3}$/;
const UNIT_SYNONYMS: Record<string, string> = { usd: '$', us$: '$', eur: '€', gbp: '£' };
const DURATION = /^(-)?(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?$/;
const UNGROUPED = /^(\d*)(?:([.,])(\d*))?$/;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * Reads the commonest cells, digits with at most one mark, into `reading`; false for any other. Up to 15
 * digits, the digits and the power of ten are both exact, so their quotient is correctly rounded.
 */
export function parsePlainNumber(text: string, parsed: ParsedCell): boolean {
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  let digits = 0;
  let mark = -1;
  for (let i = start; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= 48 && code <= 57) digits = 10 * digits + (code - 48);
    else if ((code === 46 || code === 44) && mark < 0) mark = i;
    else return false;
  }
  const count = text.length - start - (mark < 0 ? 0 : 1);
  if (count === 0 || count > 300 || mark === text.length - 1) return false;
  const decimals = mark < 0 ? 0 : text.length - mark - 1;
  const comma = mark >= 0 && text.charCodeAt(mark) === 44;
  if (count > 15) parsed.value = Number(comma ? text.replace(',', '.') : text);
  else parsed.value = (start ? 0 - digits : digits) / POWERS_OF_TEN[decimals];
  if (mark < 0) parsed.form = Form.number;
  else if (decimals === 3 && mark > start && count <= 6 && text.charCodeAt(start) !== 48) {
    parsed.form = comma ? Form.commaOrThousands : Form.pointOrThousands;
  } else parsed.form = comma ? Form.comma : Form.point;
  return true;
}

function parseDigits(digits: string, exponent: string): ParsedCell | undefined {
  const parsed: ParsedCell = { form: Form.number, value: NaN };
  if (!exponent && parsePlainNumber(digits, parsed)) return parsed;
  const ungrouped = UNGROUPED.exec(digits);
  if (ungrouped) {
    const [, whole, mark, decimals = ''] = ungrouped;
    const form = !decimals ? Form.number : mark === ',' ? Form.comma : Form.point;
    return { form, value: Number(`${whole}.${decimals}${exponent}`) };
  }
  const grouped = GROUPED.exec(digits);
  if (!grouped) return undefined;
  const [, whole, group, mark, decimals = ''] = grouped;
  const comma = mark === ',' || group === '.';
  return {
    form: comma ? Form.comma : mark === '.' || group === ',' ? Form.point : Form.number,
    value: Number(`${whole.replaceAll(group, '')}.${decimals}${exponent}`),
  };
}

function normalizeUnit(symbol?: string): string | undefined {
  return symbol && (UNIT_SYNONYMS[symbol] ?? symbol);
}

/** A number with signs, grouping or an exponent: `$1,234.50`, `12 %`, `(3.5)`, `3.5-`, `1e-3`. */
function parseFormattedNumber(text: string): ParsedCell | undefined {
  const zero = ACCOUNTING_ZERO.exec(text);
  if (zero) return { form: Form.number, value: 0, unit: normalizeUnit(zero[1] ?? zero[2]) };
  const parts = FORMATTED_NUMBER.exec(text);
  if (!parts) return undefined;
  const [, outer = '', prefix, inner = '', digits, exponent = '', suffix, closing = ''] = parts;
  const signs = outer + inner + closing;
  const parsed = /^(\+|-|\(\)|)$/.test(signs) ? parseDigits(digits, exponent) : undefined;
  if (!parsed) return undefined;
  return {
    form: Number.isFinite(parsed.value) ? parsed.form : Form.infinite,
    value: signs === '' || signs === '+' ? parsed.value : 0 - parsed.value,
    unit: normalizeUnit(prefix ?? suffix),
  };
}

/** The minutes in `1:30:00`, or since midnight at `9:15 pm`. NaN for any other text. */
export function parseDuration(text: string): number {
  const parts = text.length <= 40 && DURATION.exec(text.trim().toLowerCase());
  if (!parts) return NaN;
  const [, sign, days = '0', hour, minutes, seconds = '0', half] = parts;
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const totalMinutes = 60 * (24 * Number(days) + hours) + Number(minutes);
  return toMinutes((sign ? -1000 : 1000) * (60 * totalMinutes + Number(seconds)));
}

function parseStoredNumber(cell: Exclude<Cell, string>): ParsedCell {
  const { value, isTime, unit } = typeof cell === 'number' ? ({ value: cell } as TypedCell) : cell;
  if (Number.isFinite(value)) return { form: isTime ? Form.date : Form.number, value, unit };
  return { form: Number.isNaN(value) ? Form.missing : Form.infinite, value: NaN };
}

export function parseCell(cell: Cell): ParsedCell {
  if (typeof cell !== 'string') return parseStoredNumber(cell);
  if (PADDED_DASH.test(cell)) return { form: Form.number, value: 0 };
  const plainCell: ParsedCell = { form: Form.word, value: NaN };
  if (parsePlainNumber(cell, plainCell) || cell.length > 400) return plainCell;
  const lower = /^[!-~]*$/.test(cell)
    ? cell.toLowerCase()
    : normalizeText(cell.replace(/[\uFF01-\uFF5E]/g, (wide) => wide.normalize('NFKC')))
        .toLowerCase()
        .replace(/[−–]/g, '-')
        .replaceAll('’', "'");
  if (MISSING.test(lower)) return { form: Form.missing, value: NaN };
  if (INFINITE.test(lower)) return { form: Form.infinite, value: NaN };
  // An apostrophe, or ="…", is how a spreadsheet is told to keep a number's spelling.
  const number = parseFormattedNumber(lower.replace(/^'|^="(.*)"$/, '$1'));
  if (number) return number;
  const date = parseDate(lower);
  if (!date) return plainCell;
  const { dayFirst, monthFirst, plain, shortYear } = date;
  if (plain || dayFirst === monthFirst) return { form: Form.date, value: dayFirst, shortYear };
  if (Number.isNaN(monthFirst)) return { form: Form.dayFirst, value: dayFirst, shortYear };
  const form = Number.isNaN(dayFirst) ? Form.monthFirst : Form.eitherOrder;
  return { form, value: monthFirst, shortYear };
}

export function isNumberForm(form: number): boolean {
  return form >= Form.number && form <= Form.commaOrThousands;
}

export function isBlank(cell: Cell | undefined): boolean {
  return cell === undefined || (typeof cell === 'string' && cell.trim() === '');
}
