import type { Interval } from './common.ts';
import { hasTimeOfDay, type NumericFeature } from './feature.ts';
import type { EffectScale } from './scale.ts';

export const MILLISECONDS_PER_DAY = 86_400_000;

const formatters = new Map<string, Intl.NumberFormat>();

/** Making a formatter costs a hundred times as much as using one. */
function getFormatter(options: Intl.NumberFormatOptions): Intl.NumberFormat {
  const key = JSON.stringify(options);
  if (!formatters.has(key)) formatters.set(key, new Intl.NumberFormat('en-US', options));
  return formatters.get(key)!;
}

function formatDigits(value: number, options: Intl.NumberFormatOptions): string {
  const large =
    Math.abs(value) >= 1e12 ||
    (value !== 0 && Math.abs(value) < 1e-7 && !('maximumFractionDigits' in options));
  const text = large ? value.toExponential(2) : getFormatter(options).format(value);
  return /^-[0.]*$/.test(text) ? text.slice(1) : text.replace(/^-/, '−');
}

export function formatNumber(value: number, significantDigits = 3): string {
  return formatDigits(value, { maximumSignificantDigits: significantDigits });
}

/** Two significant digits, with their zeros, so that a column of sizes reads evenly. */
export function formatSize(value: number): string {
  return formatDigits(value, { minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
}

export function formatCount(count: number): string {
  return formatDigits(count, { maximumFractionDigits: 0 });
}

/** A share from 0 to 1 as a percentage, which reads 0% or 100% only when that is exact. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.0005) return '<0.1%';
  if (share < 1 && share >= 0.9995) return '>99.9%';
  return `${formatDigits(100 * share, { maximumFractionDigits: share < 0.1 || share > 0.99 ? 1 : 0 })}%`;
}

/** "p = 0.18" or "p < 0.001". */
export function formatPValue(p: number): string {
  return p < 0.001 ? 'p < 0.001' : `p = ${formatNumber(p, 2)}`;
}

/** A value rounded at the second significant digit of its uncertainty. */
export function formatToPrecision(value: number, uncertainty: number): string {
  if (!(uncertainty > 0)) return formatNumber(value);
  const decimals = 1 - Math.floor(Math.log10(uncertainty));
  const rounded = Math.round(value * 10 ** decimals) / 10 ** decimals;
  if (decimals > 8) return formatNumber(rounded, 6);
  const digits = Math.max(0, decimals);
  return formatDigits(rounded, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** `interval`, narrowed to at most `maxWidth`, as the `like` that sets a least number of digits. */
export function limitWidth(interval: Interval, maxWidth: number): Interval {
  return { ...interval, upper: Math.min(interval.upper, interval.lower + maxWidth) };
}

/**
 * An effect's three numbers as text, in the scale's displayed unit.
 * @param like The interval whose width decides the digits, for effects that stand in one column.
 */
export function formatInterval(
  interval: Interval,
  scale: EffectScale,
  like = interval,
): Record<keyof Interval, string> {
  const { factor } = scale;
  const format = (value: number): string =>
    formatToPrecision(factor * value, factor * (like.upper - like.lower));
  return {
    estimate: format(interval.estimate),
    lower: format(interval.lower),
    upper: format(interval.upper),
  };
}

export function appendUnit(text: string, unit: string | undefined): string {
  return unit === undefined ? text : `${text} ${unit}`;
}

/** "3.4 (2.5 to 4.4)", or "−6.9 pp (−8.1 to −5.7)" for a yes/no outcome. */
export function formatEffect(interval: Interval, scale: EffectScale, like = interval): string {
  const { estimate, lower, upper } = formatInterval(interval, scale, like);
  return `${appendUnit(estimate, scale.symbol)} (${lower} to ${upper})`;
}

/** All the digits of a value. Below 10,000 it has no separator, since it may be a year. */
export function formatExact(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-7)) return value.toExponential().replace(/^-/, '−');
  return getFormatter({ maximumSignificantDigits: 21, useGrouping: size >= 10_000 })
    .format(value + 0)
    .replace('-', '−');
}

const TIMESTAMP_LENGTHS = { day: 10, minute: 16, millisecond: 23 };

/** Days since 1970 as "2024-06-22 14:05" in UTC, cut at `unit`. Seconds that are zero are omitted. */
export function formatTime(days: number, unit: keyof typeof TIMESTAMP_LENGTHS): string {
  return new Date(Math.round(days * MILLISECONDS_PER_DAY))
    .toISOString()
    .slice(0, TIMESTAMP_LENGTHS[unit])
    .replace('T', ' ')
    .replace(/(:00)?\.000$/, '');
}

/** A covariate's value, with enough digits to locate it within the column's spread. */
export function formatValue(value: number, feature: NumericFeature): string {
  if (feature.time) return formatTime(value, hasTimeOfDay(feature) ? 'minute' : 'day');
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(feature.scale)));
  if (decimals > 8) return formatNumber(value, 6);
  return formatDigits(value, {
    maximumFractionDigits: decimals,
    useGrouping: Math.abs(value) >= 10_000,
  });
}
