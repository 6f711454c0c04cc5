import type { Interval } from '../../../schema/common.ts';
import { estimateDoublyRobust } from '../../inference/doubly-robust.ts';
import type { Nuisances } from '../../inference/nuisances.ts';
import { findSoleArm } from '../../inference/target.ts';
import type { ArmResponse } from '../../data/response.ts';

/**
 * The doubly robust mean effect over a target in a two-arm study, around an estimator's own outcome models.
 * A target with rows of one arm only is matched by the other arm's rows in its range of propensity.
 */
export function estimateTargetedAverage(
  study: ArmResponse,
  models: Pick<Nuisances, 'propensity' | 'outcome'>,
  target: Float64Array,
): Interval {
  const { arm } = study;
  const sole = findSoleArm(study, target);
  const targeted = Uint8Array.from(target, (weight) => Number(weight > 0));
  if (sole === undefined)
    return estimateDoublyRobust({ ...study, weights: target }, 0, models, 'ate', targeted).interval;
  const propensity = models.propensity[sole];
  const highest = propensity.reduce(
    (maximum, value, row) => Math.max(maximum, value * targeted[row]),
    0,
  );
  const kept = targeted.map((inside, row) =>
    arm[row] === sole ? inside : Number(propensity[row] <= highest),
  );
  return estimateDoublyRobust(study, 0, models, sole === 1 ? 'att' : 'atc', kept).interval;
}
