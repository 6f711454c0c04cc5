import { hasTimeOfDay, type NumericFeature } from '../../schema/feature.ts';
import { MILLISECONDS_PER_DAY } from '../../schema/format.ts';
import type { Split } from '../../schema/split.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { gather, indicesWhere } from '../numeric/arrays.ts';
import { createLeftPredicate, hasSplit, type RoutedNode } from './route.ts';

/** A threshold may equal an observed value only if this many rows have it, or between consecutive integers. */
const MIN_VALUE_ROWS = 5;
const MAX_SIGNIFICANT_DIGITS = 15;
/** A day, an hour, a minute, a second and a millisecond. */
const TIME_STEPS_MS = [MILLISECONDS_PER_DAY, 3_600_000, 60_000, 1000, 1];

/** The observed values adjacent to a threshold. Any threshold in [below, above) routes the rows alike. */
interface Gap {
  below: number;
  above: number;
  isBelowAllowed: boolean;
}

function findGap(column: Float64Array, rows: Int32Array, threshold: number): Gap {
  let [below, above] = [-Infinity, Infinity];
  for (let i = 0; i < rows.length; i++) {
    const value = column[rows[i]];
    if (value <= threshold) below = Math.max(below, value);
    else if (value < above) above = value;
  }
  let count = 0;
  for (let row = 0; row < column.length && count < MIN_VALUE_ROWS; row++)
    count += Number(column[row] === below);
  const areConsecutiveIntegers = Number.isInteger(below) && above === below + 1;
  return { below, above, isBelowAllowed: count === MIN_VALUE_ROWS || areConsecutiveIntegers };
}

/** The number in the gap with the fewest digits: `below` if it is one, else the nearest to the midpoint. */
function findShortestNumber({ below, above, isBelowAllowed }: Gap): number | undefined {
  const magnitude = Math.ceil(Math.log10(Math.max(Math.abs(below), Math.abs(above))));
  for (let exponent = magnitude + 1; exponent >= magnitude - MAX_SIGNIFICANT_DIGITS; exponent--) {
    // Parsing gives the same double as a reader of the printed number gets.
    const round = (value: number): number =>
      Number(`${Math.round(value / 10 ** exponent)}e${exponent}`);
    if (isBelowAllowed && round(below) === below) return below;
    const candidate = round((below + above) / 2);
    if (candidate > below && candidate < above) return candidate;
  }
  return undefined;
}

/** The time in the gap with the coarsest unit, in days since 1970. */
function findShortestTime(gap: Gap, feature: NumericFeature): number | undefined {
  // A fraction of a day is inexact in binary, so times are compared in whole milliseconds.
  const [below, above] = [gap.below, gap.above].map((days) =>
    Math.round(days * MILLISECONDS_PER_DAY),
  );
  if (gap.isBelowAllowed && !hasTimeOfDay(feature)) return gap.below;
  for (const step of TIME_STEPS_MS) {
    const candidate = step * Math.round((below + above) / 2 / step);
    if (candidate > below && candidate < above) return candidate / MILLISECONDS_PER_DAY;
  }
  return undefined;
}

function simplifySplit(split: Split, x: Covariates, rows: Int32Array): Partial<Split> {
  const index = x.features.findIndex(({ name }) => name === split.feature);
  const [feature, column] = [x.features[index], x.columns[index]];
  if (feature.kind !== 'numeric' || split.threshold === undefined) return {};
  const gap = findGap(column, rows, split.threshold);
  const { below, above } = gap;
  const simplified: Partial<Split> = {};
  // Rows that did not grow the tree may be missing here, and the text must state their side.
  if (feature.hasMissing && rows.some((row) => Number.isNaN(column[row])))
    simplified.missingLeft = split.missingLeft ?? feature.median <= split.threshold;
  if (!Number.isFinite(above - below)) return simplified;
  simplified.threshold =
    (feature.time ? findShortestTime(gap, feature) : findShortestNumber(gap)) ?? below;
  const isTwoValued =
    !feature.time &&
    column.every((value) => value === below || value === above || Number.isNaN(value));
  if (isTwoValued) simplified.values = [below, above];
  return simplified;
}

/**
 * Replaces each threshold with the shortest one that routes the rows of `x` in the same way, so that
 * `formatRule` can print it in full. `nodes` lists a parent before its children.
 */
export function simplifySplits<Node extends RoutedNode>(nodes: Node[], x: Covariates): Node[] {
  const rowsByPath = new Map([['', indicesWhere(x.rowCount, () => true)]]);
  const innerPaths = new Set(nodes.filter(hasSplit).map(({ path }) => path));
  return nodes.map((node) => {
    if (!hasSplit(node)) return node;
    const rows = rowsByPath.get(node.path)!;
    rowsByPath.delete(node.path);
    const goesLeft = createLeftPredicate(node, x);
    for (const side of ['L', 'R'].filter((step) => innerPaths.has(node.path + step))) {
      const indices = indicesWhere(rows.length, (i) => goesLeft(rows[i]) === (side === 'L'));
      rowsByPath.set(node.path + side, gather(rows, indices));
    }
    return { ...node, ...simplifySplit(node, x, rows) };
  });
}
