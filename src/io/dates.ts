import { MILLISECONDS_PER_DAY } from '../engine/data/levels.ts';

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
/** Years of two digits up to this one are in the 2000s, and later ones in the 1900s. */
export const TWO_DIGIT_YEAR_PIVOT = 39;

/** The hours by which each zone that forms write by name is ahead of UTC. */
const ZONE_OFFSETS = new Map(
  Object.entries({
    z: 0,
    utc: 0,
    gmt: 0,
    cet: 1,
    cest: 2,
    eet: 2,
    eest: 3,
    ast: -4,
    est: -5,
    edt: -4,
    cst: -6,
    cdt: -5,
    mst: -7,
    mdt: -6,
    pst: -8,
    pdt: -7,
  }),
);
const CLOCK = new RegExp(
  String.raw`(?:t|,? |(?<=[a-z]{3}\d{2,4}):)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(${[...ZONE_OFFSETS.keys()].join('|')})?(?:([+-])(\d\d?):?(\d\d)?)?$`,
);
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_AND_MONTH = /^((?:19|20)\d\d)-(\d\d)$/;
const YEAR_LAST = /^(\d\d?)([-/])(\d\d?)\2(\d{4}|\d\d)$/;
const DOTTED = /^(\d\d?)\. ?(\d\d?)\. ?(\d{4}|(?<=\d\d\.\d\d\.)\d\d)$/;
const DAY_THEN_NAME =
  /^(?:(\d\d?)(?:st|nd|rd|th)?[-. ]*)?([a-z]{3,9})[-., ]*(\d{4}|(?<=^\d.*)\d\d)$/;
const NAME_THEN_DAY = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/;

/** A date in days since 1970 under each order of day and month; NaN under an order that it cannot have. */
export interface ParsedDate {
  dayFirst: number;
  monthFirst: number;
  /** The spelling itself says which is the month. */
  plain: boolean;
  shortYear: boolean;
}

function toDays(year: string, month: number, day: number): number {
  const century = year.length > 2 ? 0 : Number(year) > TWO_DIGIT_YEAR_PIVOT ? 1900 : 2000;
  const date = new Date(Date.UTC(century + Number(year), month - 1, day));
  return date.getUTCMonth() === month - 1 ? +date / MILLISECONDS_PER_DAY : NaN;
}

function roundDays(days: number): number {
  return Math.round(days * MILLISECONDS_PER_DAY) / MILLISECONDS_PER_DAY;
}

function parseMonthName(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name)) + 1;
}

/** The share of a day since midnight, in UTC if a zone is given. */
function getDayFraction(clock: RegExpExecArray): number {
  const [, hour, minute, second = '0', half, zone, sign, zoneHours = '0', zoneMinutes = '0'] =
    clock;
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const offset =
    60 * (ZONE_OFFSETS.get(zone) ?? 0) +
    (sign === '-' ? -1 : 1) * (60 * Number(zoneHours) + Number(zoneMinutes));
  return (60 * hours + Number(minute) - offset + Number(second.replace(',', '.')) / 60) / 1440;
}

/** `[year, month, day]` of a date whose spelling leaves no doubt. */
function parseUnambiguousDate(date: string): [string, number, number] | undefined {
  let parts: RegExpExecArray | null;
  if ((parts = YEAR_FIRST.exec(date))) return [parts[1], +parts[3], +parts[4]];
  if ((parts = YEAR_AND_MONTH.exec(date))) return [parts[1], +parts[2], 1];
  if ((parts = DOTTED.exec(date))) return [parts[3], +parts[2], +parts[1]];
  if ((parts = DAY_THEN_NAME.exec(date)))
    return [parts[3], parseMonthName(parts[2]), +(parts[1] ?? 1)];
  if ((parts = NAME_THEN_DAY.exec(date))) return [parts[3], parseMonthName(parts[1]), +parts[2]];
  return undefined;
}

/** Reads lower-case text as a date, the same in every time zone. */
export function parseDate(text: string): ParsedDate | undefined {
  const clock = CLOCK.exec(text);
  const date = clock ? text.slice(0, clock.index) : text;
  const time = clock ? getDayFraction(clock) : 0;
  const plain = parseUnambiguousDate(date);
  const ambiguous = plain ? null : YEAR_LAST.exec(date);
  if (!plain && !ambiguous) return undefined;
  const [year, first, second] = plain ?? [ambiguous![4], +ambiguous![1], +ambiguous![3]];
  const monthFirst = roundDays(toDays(year, first, second) + time);
  const dayFirst = plain ? monthFirst : roundDays(toDays(year, second, first) + time);
  if (Number.isNaN(monthFirst) && Number.isNaN(dayFirst)) return undefined;
  return { dayFirst, monthFirst, plain: !ambiguous, shortYear: year.length === 2 };
}

export function swapDayAndMonth(days: number): number {
  const date = new Date(Math.floor(days) * MILLISECONDS_PER_DAY);
  const swapped = toDays(String(date.getUTCFullYear()), date.getUTCDate(), date.getUTCMonth() + 1);
  return roundDays(swapped + days - Math.floor(days));
}
