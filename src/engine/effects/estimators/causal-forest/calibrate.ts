import { estimateUncertainty } from '../../../inference/mean-interval.ts';
import { mean } from '../../../numeric/statistics.ts';
import type { Calibration } from './predictor.ts';

const MAX_STRETCH = 2;

/** What is known of a sample of rows, each from models that did not see it. */
export interface HeldOut {
  /** Out-of-bag effects. */
  effects: Float64Array;
  /** The effects that the outcome models imply. */
  rivals: Float64Array;
  moment: Float64Array;
  information: Float64Array;
  clusters?: Int32Array;
}

/**
 * The least-squares slope of the effects' error on `direction`, under the R-loss. It is shrunk by
 * 1 − (standard error ÷ slope)², and is 0 if it is negative or within a standard error of that.
 */
function errorSlope(
  { effects, moment, information, clusters }: HeldOut,
  direction: Float64Array,
): number {
  const spread = mean(direction.map((value, i) => value * value * information[i]));
  if (!(spread > 0)) return 0;
  const scores = direction.map((value, i) => value * (moment[i] - effects[i] * information[i]));
  const slope = mean(scores) / spread;
  const influence = scores.map(
    (score, i) => (score - slope * direction[i] ** 2 * information[i]) / (spread * scores.length),
  );
  const { standardError } = estimateUncertainty(influence, clusters);
  return slope > standardError ? slope - standardError ** 2 / slope : 0;
}

/**
 * A forest smooths, so its effects lie too near their mean and its variance leaves out its bias. Held-out rows
 * show how far to stretch the effects, and how much of the remaining error the outcome models can predict.
 * @param variances Little-bags variances of some rows.
 */
export function calibrate(heldOut: HeldOut, variances: Float64Array): Calibration {
  const center = mean(heldOut.effects);
  const deviations = heldOut.effects.map((effect) => effect - center);
  const stretch = Math.min(1 + errorSlope(heldOut, deviations), MAX_STRETCH);
  const effects = deviations.map((deviation) => center + stretch * deviation);
  const gaps = heldOut.rivals.map((rival, i) => rival - effects[i]);
  const squaredBias =
    errorSlope({ ...heldOut, effects }, gaps) ** 2 * mean(gaps.map((gap) => gap * gap));
  const leastVariance = mean(variances.map((value) => Math.max(value, 0))) / 2;
  return { center, stretch, leastVariance, squaredBias };
}
