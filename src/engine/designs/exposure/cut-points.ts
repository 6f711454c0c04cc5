// Values of a numeric exposure that a result may disclose.
import { anonymizeSorted, MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { InputError } from '../../../schema/errors.ts';
import { formatExact } from '../../../schema/format.ts';
import { pluralize, quote } from '../../data/names.ts';
import type { Groups } from './grouped-study.ts';

/** The ascending values that are not missing, with a surrogate for each rare one. */
export function sortAnonymized(name: string, values: Float64Array): Float64Array {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length < 2 * MIN_DISCLOSED_ROWS) {
    throw new InputError(
      'too-few-rows',
      `Too few rows: ${quote(name)} has a value in only ${pluralize(sorted.length, 'usable row')}.`,
    );
  }
  if (sorted[0] < sorted.at(-1)!) return anonymizeSorted(sorted);
  throw new InputError(
    'one-arm',
    `${quote(name)} is ${formatExact(sorted[0])} in every usable row, so it has no effect to estimate. Check the column, and any filter applied to the file.`,
  );
}

/** `value` rounded to the power of ten at or below a hundredth of `spread`. */
export function roundToSpread(value: number, spread: number): number {
  const step = 10 ** Math.floor(Math.log10(spread / 100));
  return Number((Math.round(value / step) * step).toPrecision(15));
}

/** The rows at or below `threshold`, and those above it. */
export function splitAtThreshold(values: Float64Array, threshold: number): Groups {
  return {
    levels: [`up to ${formatExact(threshold)}`, `above ${formatExact(threshold)}`],
    codes: Int32Array.from(values, (value) =>
      Number.isNaN(value) ? -1 : Number(value > threshold),
    ),
  };
}
