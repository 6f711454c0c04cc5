import type { Warning } from '../../../../schema/diagnostic.ts';
import { formatShare } from '../../../../schema/format.ts';
import { quote } from '../../../data/names.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { Detector } from '../../../diagnostics/detector.ts';
import { hasVaryingKnownPropensity } from '../../../inference/known-propensity.ts';
import { estimateMeanInterval } from '../../../inference/mean-interval.ts';
import { mean } from '../../../numeric/statistics.ts';

/** A stated propensity is used as given, so one that the share treated contradicts would bias the estimate. */
function checkShareTreated(
  arm: Uint8Array,
  knownPropensity: Float64Array,
  clusters?: Int32Array,
): Warning[] {
  const residuals = knownPropensity.map((value, row) => arm[row] - value);
  const { estimate, upper } = estimateMeanInterval(residuals, undefined, clusters);
  if (Math.abs(estimate) <= 2 * (upper - estimate)) return [];
  return [
    {
      code: 'propensity-mismatch',
      severity: 'blocking',
      message: `The propensity that you gave implies that ${formatShare(mean(knownPropensity))} of the rows are treated, but ${formatShare(mean(arm))} are. Check that it is the probability of the treated level, or leave it out so that it is estimated.`,
    },
  ];
}

/** With several arms a propensity could be read in several ways. If it is read rightly, E[1(arm = a) / eₐ] = 1. */
export const propensityMismatchDetector: Detector<ArmResponse & { whole?: ArmResponse }> = {
  detect({ study, request: { estimand = 'ate' }, description: { arms } }) {
    const { arm, armCount, knownPropensity, clusters } = study.whole ?? study;
    if (!knownPropensity) return [];
    if (armCount === 2) return checkShareTreated(arm, knownPropensity, clusters);
    const mismatches = arms.flatMap(({ level }, index) => {
      const weights = knownPropensity.map((value, row) => Number(arm[row] === index) / value);
      const { estimate, upper } = estimateMeanInterval(weights, undefined, clusters);
      return Math.abs(estimate - 1) > 2 * (upper - estimate) ? [{ level, estimate }] : [];
    });
    if (mismatches.length === 0 && estimand !== 'ate' && hasVaryingKnownPropensity(study)) {
      const message =
        'This estimand also needs each row’s probabilities of the arms that it did not get. They are estimated from the covariates, so it holds only if those include all that the assignment depended on. The ATE needs no such model.';
      return [{ code: 'other-propensities-estimated', severity: 'resolved', message }];
    }
    return mismatches.slice(0, 1).map(({ level, estimate }) => ({
      code: 'propensity-mismatch',
      severity: 'blocking',
      message: `The arm ${quote(level)} has ${formatShare(estimate)} of the rows that the propensity implies. With more than two arms, a column must hold the probability of the arm that each row got, and a number that of each arm but the control. Correct it, or leave it out so that it is estimated.`,
    }));
  },
};
