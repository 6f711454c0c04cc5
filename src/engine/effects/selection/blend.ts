import type { Interval } from '../../../schema/common.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import { boundInterval } from '../../inference/mean-interval.ts';
import { Z_95 } from '../../numeric/statistics.ts';

/**
 * The interval of a weighted mean of estimates, as if one member were right with the probability of its
 * weight: each side's variance is the members' own plus their disagreement.
 */
export function blendIntervals(
  members: Interval[],
  weights: number[],
  scale: EffectScale,
): Interval {
  const average = (value: (member: Interval) => number): number =>
    members.reduce((sum, member, k) => sum + weights[k] * value(member), 0);
  const estimate = average((member) => member.estimate);
  const disagreement = average((member) => (Z_95 * (member.estimate - estimate)) ** 2);
  const margin = (side: 'lower' | 'upper'): number =>
    Math.sqrt(disagreement + average((member) => (member[side] - member.estimate) ** 2));
  return boundInterval(
    { estimate, lower: estimate - margin('lower'), upper: estimate + margin('upper') },
    scale,
  );
}
