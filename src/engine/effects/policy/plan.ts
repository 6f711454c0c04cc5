import type { ArmPolicy, ArmRule } from '../../../schema/policy.ts';
import type { Uncertainty } from '../../inference/mean-interval.ts';

/** A random `randomShare` of the rows gets `randomArm`, and the others follow `rule`. */
export interface Plan<Rule extends ArmRule = ArmRule> {
  rule: Rule;
  randomArm: number;
  randomShare: number;
}

export interface PlanGain {
  estimate: number;
  uncertainty: Uncertainty;
  maxBias: number;
}

/**
 * The net gain of `plan` over giving `comparator.arm` to a random `comparator.share` of the rows. That is
 * Σ cᵢ Vᵢ over the values of the rule and of each arm for all, with Σ cᵢ = 0. So its variance is
 * −Σ cᵢ cⱼ Var(Vᵢ − Vⱼ) over the pairs i < j, all of which the policy stores.
 */
export function estimatePlanGain(
  { rules, heldOutVariances, maxBias = 0 }: ArmPolicy,
  { rule, randomArm, randomShare }: Plan,
  comparator: { arm: number; share: number },
  { higherIsBetter, cost }: { higherIsBetter: boolean; cost: number },
): PlanGain {
  const sign = higherIsBetter ? 1 : -1;
  const coefficients = rule.versus.map(() => 0);
  coefficients[randomArm] += randomShare;
  coefficients[comparator.arm] -= comparator.share;
  coefficients[0] -= 1 - comparator.share;
  const getArmVariance = (arm: number, other: number): number =>
    rule.splits.length > 0 ? heldOutVariances![arm][other] : rules[arm].versus[other].covariance[0];

  let [estimate, variance, biasShare, freedom] = [0, 0, 0, Infinity];
  rule.versus.forEach((value, arm) => {
    const coefficient = coefficients[arm];
    if (coefficient === 0) return;
    const [ofEffect, between, ofShare] = value.covariance;
    const ownVariance = ofEffect - 2 * sign * cost * between + cost * cost * ofShare;
    estimate -= coefficient * (sign * value.effect - cost * value.share);
    variance -= (1 - randomShare) * coefficient * ownVariance;
    for (let other = 0; other < arm; other++)
      variance -= coefficient * coefficients[other] * getArmVariance(arm, other);
    biasShare += Math.abs(coefficient * (value.biasShare ?? value.share));
    if (ownVariance > 0) freedom = Math.min(freedom, value.freedom);
  });
  return {
    estimate,
    uncertainty: {
      standardError: Math.sqrt(Math.max(0, variance)),
      freedom: Number.isFinite(freedom) ? freedom : 1,
    },
    maxBias: maxBias * biasShare,
  };
}
