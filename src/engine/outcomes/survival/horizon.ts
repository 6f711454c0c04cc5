// Round times: the suggested horizon, and the grid of the risk curves. None is a row's own value.
import { getTickStep, roundUpStep } from '../../../schema/survival.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { countBelow } from '../../numeric/arrays.ts';

/** A suggested horizon leaves this share of every arm at risk, and this many rows. */
const MIN_AT_RISK = { share: 0.15, rows: 10 };
/** The customary horizons in these units. */
const CALENDAR_HORIZONS: Record<string, number[]> = {
  days: [7, 14, 30, 60, 90, 180, 365, 730, 1096, 1826, 3652],
  weeks: [4, 8, 12, 26, 52, 104, 156, 260],
  months: [3, 6, 12, 18, 24, 36, 60, 120],
};
/** The grid has a time at each quarter of a tick, and between them wherever endings are dense. */
const CANDIDATES_PER_TICK = 100;
const DENSE_CELL_COUNT = 12;

function roundTime(time: number): number {
  return Number(time.toPrecision(12));
}

/** Up to three round horizons that every arm supports, the longest first. */
export function suggestHorizons(
  durations: Float64Array,
  groups: Int32Array | Uint8Array,
  unit?: string,
): number[] {
  const timesByGroup = new Map<number, number[]>();
  durations.forEach((time, row) => {
    if (!(time >= 0) || groups[row] < 0) return;
    if (!timesByGroup.has(groups[row])) timesByGroup.set(groups[row], []);
    timesByGroup.get(groups[row])!.push(time);
  });
  const limit = timesByGroup
    .values()
    .filter(({ length }) => length >= MIN_DISCLOSED_ROWS)
    .map((times) => {
      const minCount = Math.min(MIN_AT_RISK.rows, times.length / 2);
      const count = Math.ceil(Math.max(MIN_AT_RISK.share * times.length, minCount));
      return Float64Array.from(times).sort().at(-count)!;
    })
    .reduce((a, b) => Math.min(a, b), Infinity);
  if (!(limit > 0 && limit < Infinity)) return [];
  const customary = CALENDAR_HORIZONS[unit ?? '']?.filter((horizon) => horizon <= limit) ?? [];
  if (customary.at(-1)! > limit / 2) return customary.slice(-3).reverse();
  const step = roundUpStep(limit / 10);
  const stepCount = Math.floor(roundTime(limit / step));
  const multiples = [1, 2 / 3, 1 / 3].map((share) => Math.ceil(share * stepCount));
  return [...new Set(multiples)].map((multiple) => roundTime(multiple * step));
}

/** Ascending round times up to the horizon. Between any two, at least `MIN_DISCLOSED_ROWS` follow-ups end. */
export function createTimeGrid(time: Float64Array, horizon: number): number[] {
  const endings = time.filter((value) => value >= 0 && value <= horizon).sort();
  const step = getTickStep(horizon) / CANDIDATES_PER_TICK;
  const countThrough = (index: number): number => countBelow(endings, index * step * (1 + 1e-12));
  const grid: number[] = [];
  let previousCount = 0;
  for (let index = 1; roundTime(index * step) < horizon; index++) {
    const count = countThrough(index);
    const cellCount = count - previousCount;
    if (Math.min(cellCount, endings.length - count) < MIN_DISCLOSED_ROWS) continue;
    // A time that would leave too few endings before the next tick gives way to it.
    const nextTick = CANDIDATES_PER_TICK * Math.ceil(index / CANDIDATES_PER_TICK);
    const isCandidate =
      index % (CANDIDATES_PER_TICK / 4) === 0 || cellCount >= endings.length / DENSE_CELL_COUNT;
    const gapCount = countThrough(nextTick) - count;
    if (index !== nextTick && !(isCandidate && (gapCount === 0 || gapCount >= MIN_DISCLOSED_ROWS)))
      continue;
    grid.push(roundTime(index * step));
    previousCount = count;
  }
  return [...grid, horizon];
}
