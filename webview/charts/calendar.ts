import { formatTime, MILLISECONDS_PER_DAY } from '../../src/schema/format.ts';
import type { Theme } from '../theme.ts';
import { measureTickSpacing, type Range, type Tick } from './axes.ts';

const SECOND_STEPS = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];
const DAY_STEPS = [1, 2, 4, 7, 14, 21];
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 12_000];
const SECONDS_PER_DAY = 86_400;
const DAYS_PER_MONTH = 30.44;
const MAX_TICK_COUNT = 8;

/** Multiples of `seconds`. Within a day a tick shows the time, with the date under the first of each day. */
function listFixedTicks([min, max]: Range, seconds: number): Tick[] {
  const step = seconds / SECONDS_PER_DAY;
  const first = Math.ceil(min / step);
  const values = Array.from(
    { length: Math.floor(max / step) - first + 1 },
    (_, i) => ((first + i) * seconds) / SECONDS_PER_DAY,
  );
  const isOneDay = Math.floor(min) === Math.floor(max);
  return values.map((value, index) => {
    const [date, time] = formatTime(value, 'millisecond').split(' ');
    if (step >= 1) return { value, lines: [date] };
    return { value, lines: isOneDay && index > 0 ? [time] : [time, date] };
  });
}

function listMonthTicks([min, max]: Range, step: number): Tick[] {
  const year = new Date(min * MILLISECONDS_PER_DAY).getUTCFullYear();
  const ticks: Tick[] = [];
  for (let month = step * Math.floor((12 * year) / step); ; month += step) {
    const value = new Date(0).setUTCFullYear(0, month) / MILLISECONDS_PER_DAY;
    if (value > max) return ticks;
    if (value >= min)
      ticks.push({ value, lines: [formatTime(value, 'day').slice(0, step < 12 ? 7 : 4)] });
  }
}

/** The densest ticks at round times that fit `length` pixels. `range` is in days since 1970. */
export function listCalendarTicks(
  theme: Theme,
  range: Range,
  length: number,
  hasTimeOfDay: boolean,
): Tick[] {
  const span = range[1] - range[0];
  const steps = [
    ...[
      ...(hasTimeOfDay ? SECOND_STEPS : []),
      ...DAY_STEPS.map((days) => days * SECONDS_PER_DAY),
    ].map((seconds) => ({
      days: seconds / SECONDS_PER_DAY,
      list: () => listFixedTicks(range, seconds),
    })),
    ...MONTH_STEPS.map((months) => ({
      days: months * DAYS_PER_MONTH,
      list: () => listMonthTicks(range, months),
    })),
  ];
  for (const { days, list } of steps.filter(({ days }) => span / days <= MAX_TICK_COUNT)) {
    const ticks = list();
    if (ticks.length < 2 || measureTickSpacing(theme, ticks) <= (length * days) / span)
      return ticks;
  }
  return [];
}
