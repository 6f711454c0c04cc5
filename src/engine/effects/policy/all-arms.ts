import type { ArmPolicy } from '../../../schema/policy.ts';
import type { Estimate } from '../../designs/design.ts';
import { createStudentInterval, type Uncertainty } from '../../inference/mean-interval.ts';
import { type ArmComparer, createArmComparer } from '../arm-pairs.ts';
import { createConstantRule, getMaxBias, learnArmPolicy } from './learn-arms.ts';

/**
 * The effect of `arm` against `other`. Against the control that is the headline, whose interval may allow for
 * more than the scores show.
 */
function estimateDifference(
  estimates: Estimate[],
  { getPair, commonRows }: ArmComparer,
  arm: number,
  other: number,
): Uncertainty & { effect: number } {
  if (arm === other) return { effect: 0, standardError: 0, freedom: 1 };
  const pair = getPair(other, arm);
  const uncertainty = pair.getUncertainty(-1, 1);
  if (commonRows !== undefined || Math.min(arm, other) > 0)
    return { effect: pair.treated - pair.control, ...uncertainty };
  const headline = estimates[Math.max(arm, other) - 1].sections.effect!;
  const { estimate, lower, upper } = headline.bounds?.missingAtRandom ?? headline;
  const { freedom } = uncertainty;
  const unit = createStudentInterval(0, { standardError: 1, freedom });
  return {
    effect: Math.sign(arm - other) * estimate,
    standardError: (upper - lower) / (unit.upper - unit.lower),
    freedom,
  };
}

/** Without moderators, the only choice is which arm to give. Its value follows from the average effects. */
function createConstantPolicy(estimates: Estimate[]): ArmPolicy {
  const comparer = createArmComparer(estimates);
  const arms = [...Array(estimates.length + 1).keys()];
  const rules = arms.map((arm) => {
    const versus = arms.map((other) => {
      const { effect, standardError, freedom } = estimateDifference(
        estimates,
        comparer,
        arm,
        other,
      );
      return {
        effect,
        share: Math.sign(arm) - Math.sign(other),
        biasShare: other === arm ? 0 : Math.sign(arm) + Math.sign(other),
        covariance: [standardError ** 2, 0, 0] as [number, number, number],
        freedom,
      };
    });
    return createConstantRule(arm, versus[0].effect, versus);
  });
  const problems = estimates.map(({ problem }) => problem);
  return {
    trainingRows: problems[0].x.rowCount,
    heldOutRows: 0,
    maxBias: getMaxBias(problems),
    rules,
    choices: [],
  };
}

/** The choice among all arms. Undefined where the one contrast's own policy is that choice. */
export function learnAllArmsPolicy(estimates: Estimate[], seed: number): ArmPolicy | undefined {
  const problems = estimates.map(({ problem }) => problem);
  if (estimates.some(({ sections }) => !sections.effect)) return undefined;
  if (problems[0].moderators.length === 0) return createConstantPolicy(estimates);
  return problems.length > 1 ? learnArmPolicy(problems, seed) : undefined;
}
