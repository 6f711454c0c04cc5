import { LOSSES } from '../../../learners/loss.ts';
import { mean, variance } from '../../../numeric/statistics.ts';
import type { TrainingData } from './batches.ts';

/** One member's scores on every row, and the rows that its hidden layers were not trained on. */
export interface MemberFit {
  fitted: Float64Array;
  heldOut: Uint8Array;
}

/**
 * The multiple of the variance between members that the hidden layers add to an estimate's variance.
 *
 * Members share most of their rows, so they differ less than new data would make them. A row that one
 * member held out shows the whole: with d the other members' mean score less that member's, and r its
 * residual, E[d r] is the variance between members plus the covariance of the fit with the row's own
 * noise (Efron 2004). The factor is at least 1 + 1 / M, Rubin's for M members.
 *
 * Every member's last layer is refitted on all rows, so its own covariance with the noise cancels in d; the draws of
 * the last layer hold that part. The factor needs no upper bound, since its product with the variance between
 * members is the covariance, which stays small where members agree.
 */
export function estimateBetweenFactor(
  { outcome, weights, loss }: TrainingData,
  members: MemberFit[],
): number {
  const count = members.length;
  const minimum = 1 + 1 / count;
  if (count < 2) return minimum;
  const { inverseLink, getVariance } = LOSSES[loss];
  let [covariance, between] = [0, 0];
  for (const { fitted, heldOut } of members) {
    heldOut.forEach((isHeldOut, row) => {
      if (!isHeldOut) return;
      const scores = members.map((member) => member.fitted[row]);
      const difference = ((mean(scores) - fitted[row]) * count) / (count - 1);
      const expected = inverseLink(fitted[row]);
      const weight = weights?.[row] ?? 1;
      covariance += weight * difference * (outcome[row] - expected);
      between += (weight * getVariance(expected) * variance(scores) * count) / (count - 1);
    });
  }
  return between > 0 ? Math.max(covariance / between, minimum) : minimum;
}
