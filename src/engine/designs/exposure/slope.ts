import type { Interval } from '../../../schema/common.ts';
import type { ArmResponse } from '../../data/response.ts';
import { createInfluenceInterval } from '../../inference/mean-interval.ts';
import { mean } from '../../numeric/statistics.ts';

/** The least-squares slope of `outcome` on `regressor`, over the rows whose outcome is not NaN. */
export function estimateSlope(
  { weights, clusters }: Pick<ArmResponse, 'weights' | 'clusters'>,
  regressor: Float64Array,
  outcome: Float64Array,
): Interval {
  const used = outcome.map((value, row) => (Number.isNaN(value) ? 0 : (weights?.[row] ?? 1)));
  const [xs, ys] = [regressor, outcome.map((value) => value || 0)].map((values) => {
    const center = mean(values, used);
    return values.map((value) => value - center);
  });
  const sumProducts = (values: Float64Array): number =>
    xs.reduce((sum, value, row) => sum + used[row] * value * values[row], 0);
  const squares = sumProducts(xs);
  const slope = sumProducts(ys) / squares;
  const influence = xs.map(
    (value, row) => (used[row] * value * (ys[row] - slope * value)) / squares,
  );
  return createInfluenceInterval(slope, influence, clusters);
}

export function scaleInterval({ estimate, lower, upper }: Interval, factor: number): Interval {
  const ends = [factor * lower, factor * upper];
  return { estimate: factor * estimate, lower: Math.min(...ends), upper: Math.max(...ends) };
}
