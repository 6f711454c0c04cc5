import { tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { type ArmResponse } from '../../data/response.ts';
import { limitsModerators } from '../../data/sample.ts';
import type { FitContext } from '../../effects/estimator.ts';
import type { ResponseProblem } from '../../effects/problem.ts';
import { hasVaryingKnownPropensity } from '../../inference/known-propensity.ts';
import { getArmShare } from '../../inference/positivity.ts';
import { findSoleArm } from '../../inference/target.ts';

/** A row's weight is tapered once its propensity for any arm is below this fraction of the arm's share. */
const TAPER_THRESHOLD = 1 / 10;

/** Whether the propensity may vary with something that no feature holds: by design, or between strata. */
export function hasPropensityBeyondFeatures(study: ArmResponse): boolean {
  return study.strata !== undefined || hasVaryingKnownPropensity(study);
}

/**
 * A model of effects that cannot see all that decided the treatment, because the moderators are limited or the
 * propensity varies beyond the features, would average over the omitted variables by the wrong weights. Its rows are then weighted by
 * share / propensity, which makes the study a randomised trial with a constant propensity. Any other study is left as it is.
 */
export async function applyInverseProbabilityWeights(
  study: ArmResponse,
  context: FitContext,
): Promise<ResponseProblem> {
  if (!limitsModerators(study) && !hasPropensityBeyondFeatures(study))
    return { response: study, context, convertTarget: (target) => target };
  const { arm } = study;
  const propensity = await context.propensities();
  const shares = propensity.map((_, level) => getArmShare(study, level));
  const relative = (level: number, row: number): number => propensity[level][row] / shares[level];
  const tilt = tabulate(arm.length, (row) => {
    const minRelativePropensity = shares.reduce(
      (low, _, level) => Math.min(low, relative(level, row)),
      TAPER_THRESHOLD,
    );
    return minRelativePropensity / TAPER_THRESHOLD / relative(arm[row], row);
  });
  const raw = tilt.map((value, row) => value * (study.weights?.[row] ?? 1));
  const meanWeight = mean(raw);
  const weights = tabulate(arm.length, (row) => raw[row] / meanWeight);
  const constantPropensity = shares.map((share) => tabulate(arm.length, () => share));
  return {
    response: { ...study, weights, knownPropensity: undefined, strata: undefined },
    context: {
      ...context,
      propensities: async () => constantPropensity,
      nuisances: async () => ({ ...(await context.nuisances()), propensity: constantPropensity }),
    },
    convertTarget(target) {
      const sole = findSoleArm(study, target);
      // One arm's rows are, in distribution, all rows in proportion to their propensity for that arm.
      return sole === undefined
        ? target.map((weight, row) => weight * tilt[row])
        : weights.map((weight, row) => weight * propensity[sole][row]);
    },
  };
}
