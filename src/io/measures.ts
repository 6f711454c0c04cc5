// Conversions from stored numbers to the units that every format shares.
import { MILLISECONDS_PER_DAY } from '../engine/data/levels.ts';
import type { Measure } from './formats/format.ts';

export const DURATION_UNIT = 'minutes';
/** Days from 1970 to the year 10000. */
const MAX_DAY_COUNT = 2_932_897;

/** Days since 1970, rounded to the millisecond. A time past any calendar is infinite. */
export function toDayCount(milliseconds: number): number {
  const days = Math.round(milliseconds) / MILLISECONDS_PER_DAY;
  return Math.abs(days) > MAX_DAY_COUNT ? Infinity : days;
}

/** Stored values count ticks of `tickMilliseconds` from `epoch`, in milliseconds since 1970. */
export function createTimeMeasure(tickMilliseconds: number, epoch = 0): Measure {
  return { isTime: true, convert: (ticks) => toDayCount(epoch + ticks * tickMilliseconds) };
}

/** A duration or a time of day in minutes, rounded to the microsecond. */
export function toMinutes(milliseconds: number): number {
  return Math.round(1000 * milliseconds) / 6e7;
}

export function createDurationMeasure(tickMilliseconds: number): Measure {
  return { unit: DURATION_UNIT, convert: (ticks) => toMinutes(ticks * tickMilliseconds) };
}

/** A fraction that is displayed as a percentage. The rounding makes 0.1239 exactly 12.39. */
export const PERCENTAGE: Measure = {
  unit: '%',
  convert: (fraction) => Number((100 * fraction).toPrecision(15)),
};

export function createUnitMeasure(unit: string): Measure {
  return { unit, convert: (value) => value };
}

/** `1:05:00`, or `-0:00:01.5`. */
export function formatDuration(minutes: number): string {
  const microseconds = Math.round(6e7 * Math.abs(minutes));
  const pad = (value: number): string => `${value < 10 ? '0' : ''}${value.toFixed(6)}`;
  const parts = [
    Math.floor(microseconds / 36e8),
    pad(Math.floor(microseconds / 6e7) % 60).slice(0, 2),
    pad((microseconds % 6e7) / 1e6).replace(/\.?0{0,6}$/, ''),
  ];
  return (minutes < 0 ? '-' : '') + parts.join(':');
}
