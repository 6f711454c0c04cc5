// The ranges and densities of score functions, apart from how they are drawn.
import type { Interval } from '../../src/schema/common.ts';
import type { ScoreFunction } from '../../src/schema/scores.ts';
import type { Units } from '../text/names.ts';
import { getPaddedRange, type Range } from './axes.ts';
import type { PositionedInterval } from './marks.ts';

/** A tail with at most this share of the rows does not decide an axis. */
const TAIL_SHARE = 0.04;
/** The wide band of such a tail may stretch the y axis by this share at most. */
const MAX_TAIL_EXPANSION = 0.3;

/** The knots that remain without `TAIL_SHARE` of the rows at either end. */
function getCentralKnots({ share }: ScoreFunction): [first: number, last: number] {
  let [first, last] = [0, share.length - 1];
  for (let sum = share[first]; first < last && sum <= TAIL_SHARE; sum += share[first]) first++;
  for (let sum = share[last]; first < last && sum <= TAIL_SHARE; sum += share[last]) last--;
  return [first, last];
}

/** The span of a curve that is drawn: all of it, unless outliers would squeeze the rest. */
export function getVisibleRange(term: ScoreFunction): Range {
  const { x } = term;
  const [low, high] = getCentralKnots(term).map((index) => x[index]);
  const [min, max] = [x[0], x[x.length - 1]];
  const width = high - low;
  if (width === 0) return [min, max];
  return [
    low - min > 2 * width ? low - width / 4 : min,
    max - high > 2 * width ? high + width / 4 : max,
  ];
}

/** One range of scores for all terms. It holds every estimate in view, and the bands where the data are. */
export function getSharedRange(terms: ScoreFunction[], { factor }: Units): Range {
  const values = terms.flatMap((term) => {
    const [first, last] = term.shape === 'curve' ? getCentralKnots(term) : [0, term.x.length];
    const [min, max] = term.shape === 'curve' ? getVisibleRange(term) : [-Infinity, Infinity];
    const isVisible = (_: number, i: number): boolean => term.x[i] >= min && term.x[i] <= max;
    const bands = [term.lower, term.upper].flatMap((side) => side.slice(first, last + 1));
    const all = [
      ...term.estimate.filter(isVisible),
      ...bands,
      term.missing?.lower ?? 0,
      term.missing?.upper ?? 0,
    ];
    const [low, high] = [Math.min(...all), Math.max(...all)];
    const margin = MAX_TAIL_EXPANSION * (high - low);
    return [
      Math.max(low - margin, Math.min(low, ...term.lower.filter(isVisible))),
      Math.min(high + margin, Math.max(high, ...term.upper.filter(isVisible))),
    ];
  });
  return getPaddedRange([0, ...values.map((value) => factor * value)], 0.03);
}

/** Rows per unit of x in even bins, with each knot's rows spread between the midpoints beside it. */
export function estimateDensity(
  { x, share }: ScoreFunction,
  [min, max]: Range,
): { x: number; y: number }[] {
  const gaps = x.slice(1).map((value, i) => value - x[i]);
  const bins = Math.max(1, Math.min(24, Math.round((max - min) / Math.min(...gaps))));
  const step = (max - min) / bins;
  // An end knot has half an interval, unless the knots are consecutive integers, each with a whole one.
  const endGap = Number(gaps.every((gap) => gap === 1));
  return Array.from({ length: bins + 1 }, (_, bin) => {
    const centre = min + bin * step;
    const [from, to] = [Math.max(min, centre - step / 2), Math.min(max, centre + step / 2)];
    const mass = share.reduce((sum, rows, i) => {
      const [left, right] = [x[i] - (gaps[i - 1] ?? endGap) / 2, x[i] + (gaps[i] ?? endGap) / 2];
      return (
        sum + (rows * Math.max(0, Math.min(to, right) - Math.max(from, left))) / (right - left)
      );
    }, 0);
    return { x: centre, y: mass / (to - from) };
  });
}

/** Ends a curve at `max`, so that it does not run under the point for missing values. */
export function clipCurve(curve: PositionedInterval[], max: number): PositionedInterval[] {
  const beyond = curve.findIndex(({ at }) => at > max);
  if (beyond < 1) return curve;
  const [a, b] = [curve[beyond - 1], curve[beyond]];
  const interpolate = (side: keyof Interval): number =>
    a[side] + ((b[side] - a[side]) * (max - a.at)) / (b.at - a.at);
  return [
    ...curve.slice(0, beyond),
    {
      at: max,
      estimate: interpolate('estimate'),
      lower: interpolate('lower'),
      upper: interpolate('upper'),
    },
  ];
}
