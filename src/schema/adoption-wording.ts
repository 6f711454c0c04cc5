// Sentences on a panel that the terminal, the panel and the tables share.
import type { EventPoint } from './adoption.ts';

export const PLACEBO_NOTE =
  'Where fewer than six independent units are treated, the interval comes from placebo units.';

/** "3 periods before", "At adoption" or "1 period after". */
export function formatOffset(offset: number): string {
  if (offset === 0) return 'At adoption';
  return `${Math.abs(offset)} ${Math.abs(offset) === 1 ? 'period' : 'periods'} ${offset < 0 ? 'before' : 'after'}`;
}

/** The caveat that the points at different offsets need, if they average over different units. */
export function describeComposition(points: EventPoint[]): string | undefined {
  const counts = new Set(points.flatMap(({ offset, units }) => (offset < 0 ? [] : units)));
  return counts.size > 1
    ? 'Not every unit is seen at every time since adoption, so a change over time may also be a difference between cohorts.'
    : undefined;
}
