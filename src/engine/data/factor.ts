import { CALENDAR_PARTS, type CalendarPart } from '../../schema/feature.ts';
import { countByGroup, type Grouping } from '../numeric/grouping.ts';
import { toCategorical } from './levels.ts';
import type { CategoricalColumn, Column } from './table.ts';

/** The levels of a column, or of one calendar part of a date. Missing values are a level too. */
export interface Factor extends Grouping {
  column: string;
  part?: CalendarPart;
  labels: string[];
  /** The level that stands for all the small ones, if they were pooled. */
  pooledLevel?: number;
}

export const MISSING_LABEL = '(missing)';
const WEEKDAYS = 'Thursday Friday Saturday Sunday Monday Tuesday Wednesday'.split(' ');
const MILLISECONDS_PER_HOUR = 3_600_000;

/** Each takes whole hours since 1970-01-01, which was a Thursday. */
const PART_LABELS: Record<CalendarPart, (hours: number) => string> = {
  weekday: (hours) => WEEKDAYS.at(Math.floor(hours / 24) % 7)!,
  hour: (hours) => String(new Date(hours * MILLISECONDS_PER_HOUR).getUTCHours()),
  month: (hours) => String(new Date(hours * MILLISECONDS_PER_HOUR).getUTCMonth() + 1),
  'day of month': (hours) => String(new Date(hours * MILLISECONDS_PER_HOUR).getUTCDate()),
};

/** Unix times from 1989 to 2065, in seconds. */
const UNIX_SECONDS = { lowest: 6e8, highest: 3e9 };
const COMPACT_DATE = /^((?:19|20)\d\d)(\d\d)(\d\d)$/;

/** The days since 1970 that a Unix time in seconds or milliseconds, or 20240131, stands for; otherwise NaN. */
export function decodeNumericDate(value: number): number {
  const seconds = value > UNIX_SECONDS.highest ? value / 1000 : value;
  if (seconds >= UNIX_SECONDS.lowest && seconds <= UNIX_SECONDS.highest) return seconds / 86_400;
  const match = COMPACT_DATE.exec(String(value));
  return match ? Date.parse(match.slice(1).join('-')) / (24 * MILLISECONDS_PER_HOUR) : NaN;
}

function extractCalendarPart(column: Column, part: CalendarPart): CategoricalColumn {
  if (column.kind === 'categorical') return column;
  // The small addend undoes the rounding error of a fractional day.
  const values = column.values.map((value) =>
    Math.floor(24 * (column.time ? value : decodeNumericDate(value)) + 1e-6),
  );
  const hours = toCategorical({ ...column, values, time: false });
  const labelOfHour = hours.levels.map((hour) => PART_LABELS[part](Number(hour)));
  const levels = [...new Set(labelOfHour)];
  const levelOfHour = labelOfHour.map((label) => levels.indexOf(label));
  return { ...hours, levels, codes: hours.codes.map((code) => levelOfHour[code] ?? -1) };
}

export function createFactor(column: Column, part?: CalendarPart): Factor {
  const { codes, levels } = part ? extractCalendarPart(column, part) : toCategorical(column);
  return {
    column: column.name,
    part,
    labels: [...levels, MISSING_LABEL],
    codes: codes.map((code) => (code < 0 ? levels.length : code)),
    count: levels.length + 1,
  };
}

export function listCalendarFactors(column: Column): Factor[] {
  return CALENDAR_PARTS.map((part) => createFactor(column, part));
}

export function countOccupiedLevels(grouping: Grouping): number {
  return countByGroup(grouping).filter((size) => size > 0).length;
}

/** "hospital", or "weekday of admitted". */
export function formatFactorName({ column, part }: Factor): string {
  return part ? `${part} of ${column}` : column;
}
