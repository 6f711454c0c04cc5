import type { Random } from '../../numeric/random.ts';
import { clamp } from '../../numeric/statistics.ts';
import type { Axis } from './axes.ts';

export const SHAPES = ['levels', 'ramp', 'line'] as const;

/**
 * How much of a row goes down a branch, as a function of one column.
 * - `levels`: 1 in the listed bins, otherwise 0.
 * - `ramp`: 0 up to `bins[0]`, 1 from `bins[1]`, and linear between; either may be the larger.
 *   Neighbouring bins make the usual hard split. `bins[2]` is the value for a missing number.
 * - `line`: the centred value itself, which gives a leaf a slope.
 */
export interface Split {
  column: number;
  shape: (typeof SHAPES)[number];
  bins: number[];
}

/** One branch of a tree, from the root to a leaf. Its value is the product of its splits. */
export type Branch = Split[];

/** Writes the split's value in each bin. */
export function tabulateSplit({ shape, bins }: Split, axis: Axis, table: Float64Array): void {
  const { positions } = axis;
  table.fill(0);
  if (shape === 'levels') {
    for (const bin of bins) table[bin] = 1;
  } else if (shape === 'line') {
    for (let bin = 0; bin < positions.length; bin++) table[bin] = positions[bin] / 2;
  } else {
    const [from, to, missingValue] = bins;
    const span = positions[to] - positions[from];
    if (from < to) table.fill(1, to, positions.length);
    else table.fill(1, 0, to + 1);
    if (span !== 0) {
      for (let bin = Math.min(from, to) + 1; bin < Math.max(from, to); bin++)
        table[bin] = (positions[bin] - positions[from]) / span;
    }
    if (axis.missingBin !== undefined) table[axis.missingBin] = missingValue;
  }
}

/** A split of the column from the prior. Cuts fall at the values of random rows. */
export function drawSplit(column: number, axis: Axis, random: Random): Split {
  const drawRowBin = () => axis.bins[random.integer(axis.bins.length)];
  if (!axis.ordered) {
    const all = Array.from({ length: axis.binCount }, (_, level) => level);
    const hasSeveralLevels = axis.binCount > 2 && random.uniform() < 0.5;
    const bins = hasSeveralLevels
      ? all.filter(() => random.uniform() < 0.5)
      : [random.integer(all.length)];
    return { column, shape: 'levels', bins };
  }
  const last = axis.positions.length - 1;
  if (axis.missingBin !== undefined && (last === 0 || random.uniform() < 0.15))
    return { column, shape: 'levels', bins: [axis.missingBin] };
  const kind = last > 1 ? random.uniform() : 1;
  if (kind < 0.25 || last === 0) return { column, shape: 'line', bins: [] };

  const cut = Math.min(random.uniform() < 0.8 ? drawRowBin() : random.integer(last), last - 1);
  let ends = [cut, cut + 1];
  if (kind < 0.5) ends = random.uniform() < 0.5 ? [cut, last] : [cut + 1, 0];
  else if (kind < 0.65) ends = [cut, cut + 1 + random.integer(last - cut)];
  if (random.uniform() < (kind < 0.5 ? 0.1 : 0.5)) ends.reverse();
  return { column, shape: 'ramp', bins: [...ends, random.integer(2)] };
}

/** A neighbour of the split: one level more or fewer, or a ramp moved, stretched or mirrored. */
export function perturbSplit(split: Split, axis: Axis, random: Random): Split {
  if (!axis.ordered && axis.binCount > 2) {
    const level = random.integer(axis.binCount);
    const others = split.bins.filter((bin) => bin !== level);
    const bins = others.length < split.bins.length ? others : [...others, level];
    return { ...split, bins: bins.sort((a, b) => a - b) };
  }
  if (split.shape !== 'ramp') return drawSplit(split.column, axis, random);
  const [from, to, missingValue] = split.bins;
  const last = axis.positions.length - 1;
  const move = last > 1 ? random.uniform() : 0;
  if (move < 0.1) return { ...split, bins: [to, from, 1 - missingValue] };
  if (move < 0.2 && axis.missingBin !== undefined)
    return { ...split, bins: [from, to, 1 - missingValue] };
  // Log-uniform step sizes give both global and local moves.
  const step = Math.round((last / 3) ** random.uniform()) * (random.uniform() < 0.5 ? -1 : 1);
  const movesFrom = move < 0.75;
  const movesTo = move < 0.5 || !movesFrom;
  const ends = [from + (movesFrom ? step : 0), to + (movesTo ? step : 0)].map((bin) =>
    clamp(bin, 0, last),
  );
  if (ends[0] === ends[1]) return drawSplit(split.column, axis, random);
  return { ...split, bins: [...ends, missingValue] };
}
