import type { NumericColumn } from '../engine/data/table.ts';
import { Form, isNumberForm, parseCell, parseDuration } from './cells.ts';
import { swapDayAndMonth } from './dates.ts';

/**
 * A number, date or duration that the user typed, on the scale of `column`. An ambiguous spelling is read by
 * the column's own convention. NaN if it is of another type, or the column has no convention.
 */
export function parseTypedValue(text: string, { time, format }: NumericColumn): number {
  const { form, value } = parseCell(text);
  if (time) {
    if (form !== Form.eitherOrder) return isNumberForm(form) ? NaN : value;
    if (format?.dateOrder === undefined) return NaN;
    return format.dateOrder === 'day-first' ? swapDayAndMonth(value) : value;
  }
  if (!isNumberForm(form)) return format?.unit === 'minutes' ? parseDuration(text) : NaN;
  const hasDecimalComma = format?.decimalMark === ',';
  const isThousands = form === (hasDecimalComma ? Form.pointOrThousands : Form.commaOrThousands);
  return isThousands ? Math.round(1000 * value) : value;
}
