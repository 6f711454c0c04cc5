import * as z from 'zod';
import type { Feature } from '../../../schema/feature.ts';
import { getAnonymizedSample, removeOutliers } from '../../data/encoding/numeric-feature.ts';
import { countBelow } from '../../numeric/arrays.ts';
import { quantile } from '../../numeric/statistics.ts';

/** Where a function of one covariate takes its values. It is linear between knots and flat beyond them. */
export const axisSchema = z.object({
  feature: z.number().int().nonnegative(),
  /** Ascending values of a number, or the indices of a category's levels. */
  knots: z.array(z.number()).min(1),
  ordered: z.boolean(),
  /** The value that stands in for a missing number. Without it, missing has a slot after the knots. */
  fill: z.number().optional(),
});
export type Axis = z.infer<typeof axisSchema>;

/** Knots follow the ranks by this share and the values by the rest, so that tails get some too. */
const RANK_SHARE = 0.6;

export function countSlots(axis: Axis): number {
  return axis.knots.length + (axis.fill === undefined ? 1 : 0);
}

/** True for an ordered axis with more than two knots. */
export function isCurve(axis: Axis): boolean {
  return axis.ordered && axis.knots.length > 2;
}

function computeKnots(sorted: Float64Array, count: number): number[] {
  const distinct = sorted.filter((value, i) => i === 0 || value !== sorted[i - 1]);
  if (distinct.length <= count) return [...distinct];
  const [low, high] = [sorted[0], sorted[sorted.length - 1]];
  const knots = new Set([low]);
  let step = 1;
  for (let i = 0; i < sorted.length; i++) {
    const position =
      (RANK_SHARE * i) / (sorted.length - 1) +
      ((1 - RANK_SHARE) * (sorted[i] - low)) / (high - low);
    for (; step < count - 1 && position >= step / (count - 1); step++) knots.add(sorted[i]);
  }
  return [...knots.add(high)];
}

/** Makes axes of any fineness for the features, sorting each column once. */
export class AxisFactory {
  private readonly samples = new Map<number, Float64Array>();
  private readonly features: Feature[];
  private readonly columns: Float64Array[];

  constructor(features: Feature[], columns: Float64Array[]) {
    this.features = features;
    this.columns = columns;
  }

  /** A number gets at most `knotCount` knots, and a slot for missing if it has gaps and `missingSlot` allows. */
  axis(index: number, knotCount: number, missingSlot: boolean): Axis {
    const feature = this.features[index];
    if (feature.kind === 'categorical') {
      return { feature: index, knots: feature.levels.map((_, k) => k), ordered: false, fill: 0 };
    }
    return {
      feature: index,
      knots: computeKnots(this.sample(index, feature.median), knotCount),
      ordered: true,
      ...(missingSlot && feature.hasMissing ? {} : { fill: feature.median }),
    };
  }

  /** The axis with up to three more knots, at the quartiles of the data, in each of the gaps after these knots. */
  subdivide(axis: Axis, gaps: number[]): Axis {
    const sorted = this.samples.get(axis.feature)!;
    const added = gaps.flatMap((gap) => {
      const inside = sorted.filter(
        (value) => value > axis.knots[gap] && value < axis.knots[gap + 1],
      );
      return inside.length > 0 ? [0.25, 0.5, 0.75].map((share) => quantile(inside, share)) : [];
    });
    return { ...axis, knots: [...new Set([...axis.knots, ...added])].sort((a, b) => a - b) };
  }

  private sample(index: number, median: number): Float64Array {
    if (!this.samples.has(index)) {
      const sorted = getAnonymizedSample(this.columns[index]);
      this.samples.set(index, sorted.length > 0 ? removeOutliers(sorted) : Float64Array.of(median));
    }
    return this.samples.get(index)!;
  }
}

/** Each row lies `fraction` of the way from slot `slot` to the next. */
export function locateRows(
  axis: Axis,
  column: Float64Array,
): { slot: Uint16Array; fraction: Float32Array } {
  const slot = new Uint16Array(column.length);
  const fraction = new Float32Array(column.length);
  const knots = Float64Array.from(axis.knots);
  const fill = axis.fill ?? NaN;
  const last = knots.length - 1;
  for (let row = 0; row < column.length; row++) {
    const value = Number.isNaN(column[row]) ? fill : column[row];
    if (Number.isNaN(value)) slot[row] = last + 1;
    else if (value >= knots[last]) slot[row] = last;
    else if (value > knots[0]) {
      const below = countBelow(knots, value) - 1;
      slot[row] = below;
      fraction[row] = (value - knots[below]) / (knots[below + 1] - knots[below]);
    }
  }
  return { slot, fraction };
}
