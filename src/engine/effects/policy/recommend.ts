import type { Interval } from '../../../schema/common.ts';
import type { ArmPolicy, ArmRule, Policy, PolicyRule } from '../../../schema/policy.ts';
import { computePValue } from '../../inference/effect-summary.ts';
import { createStudentInterval } from '../../inference/mean-interval.ts';
import { estimatePlanGain, type Plan, type PlanGain } from './plan.ts';

export interface Preferences {
  higherIsBetter: boolean;
  /** Of treating one row, in the outcome's units; a probability for a yes/no outcome. */
  cost: number;
  /** The largest share of the rows that may be treated, from 0 to 1. */
  budget?: number;
}

/**
 * Gains are per row of the population, net of cost, and positive when the plan is better. "Everybody" means
 * `bestArm` for every row or, under a budget, for as many random rows as it allows.
 */
export interface Recommendation<Rule extends ArmRule = ArmRule> extends Plan<Rule> {
  shareTreated: number;
  versusNobody: Interval;
  versusEverybody: Interval;
  /** The treated arm with the best average effect. */
  bestArm: number;
  /** The other treated arms that it was not shown to beat. */
  tiedArms: number[];
  /** The gain of everybody over nobody. */
  ofEverybody: Interval;
  /**
   * "rule": the plan beats nobody, and everybody with any arm. "everybody" or "nobody": it does not, and that one
   * beats the other. "unclear": none of these is shown.
   */
  choice: 'rule' | 'everybody' | 'nobody' | 'unclear';
}

const SIGNIFICANCE_LEVEL = 0.05;

type PolicyOf<Rule> = Omit<ArmPolicy, 'rules'> & { rules: Rule[] };

/** One contrast's policy as a choice among two arms. */
export function toArmPolicy(policy: Policy): PolicyOf<PolicyRule & ArmRule> {
  const { heldOutVariance = 0 } = policy;
  return {
    ...policy,
    heldOutVariances: [
      [0, heldOutVariance],
      [heldOutVariance, 0],
    ],
    rules: policy.rules.map((rule) => ({
      ...rule,
      groups:
        rule.treatedLeaves.length > 0
          ? [{ arm: 1, leaves: rule.treatedLeaves, words: rule.words }]
          : [],
      versus: [rule.versusNobody, rule.versusEverybody],
    })),
  };
}

/** The share that a rule treats, over the training and the held-out rows together. */
function getTreatedShare({ trainingRows, heldOutRows }: ArmPolicy, rule: ArmRule): number {
  const difference = rule.versus[0].share - rule.training.share;
  return rule.training.share + (difference * heldOutRows) / (trainingRows + heldOutRows);
}

/**
 * The plans that follow a stored rule within the budget. A rule that treats too many rows is rationed at random,
 * and one that treats fewer may spend the remainder on random rows.
 */
function listPlans<Rule extends ArmRule>(
  policy: PolicyOf<Rule>,
  { higherIsBetter, cost, budget = 1 }: Preferences,
): Plan<Rule>[] {
  const { rules, choices } = policy;
  const constantRules = rules.slice(0, rules[0].versus.length);
  const threshold = higherIsBetter ? cost : -cost;
  // A budget acts as a higher cost.
  const stricter = choices.filter(
    (stored) => budget < 1 && stored.threshold > threshold === higherIsBetter,
  );
  const storedRules = [
    choices.findLast((stored) => stored.threshold <= threshold),
    choices.find((stored) => stored.threshold >= threshold),
    ...stricter,
  ].flatMap((stored) => (stored ? [rules[higherIsBetter ? stored.above : stored.below]] : []));
  return [...new Set([...constantRules, ...storedRules])].flatMap((rule) => {
    const share = getTreatedShare(policy, rule);
    if (share > budget + 1e-9) return { rule, randomArm: 0, randomShare: 1 - budget / share };
    const randomShare = Math.max(budget - share, 0) / (1 - share);
    const randomArms = budget < 1 && rule.splits.length > 0 ? [...constantRules.keys()] : [0];
    return randomArms.map((randomArm) => ({
      rule,
      randomArm,
      randomShare: randomArm === 0 ? 0 : randomShare,
    }));
  });
}

function toInterval({ estimate, uncertainty, maxBias }: PlanGain): Interval {
  const { lower, upper } = createStudentInterval(estimate, uncertainty);
  return { estimate, lower: lower - maxBias, upper: upper + maxBias };
}

/** Whether a gain is clearly positive, with Bonferroni's correction for being the best of `candidateCount`. */
function isClearGain({ estimate, uncertainty, maxBias }: PlanGain, candidateCount = 1): boolean {
  const pValue = computePValue(estimate - maxBias, uncertainty);
  return estimate > maxBias && candidateCount * pValue < SIGNIFICANCE_LEVEL;
}

/** Which arm to give whom. The plan is picked on the rows that chose the rules, never on those that value it. */
export function recommendAmongArms<Rule extends ArmRule>(
  policy: PolicyOf<Rule>,
  preferences: Preferences,
): Recommendation<Rule> {
  const { rules } = policy;
  const { higherIsBetter, cost, budget = 1 } = preferences;
  const computeNetBenefit = ({ training }: ArmRule): number =>
    (higherIsBetter ? 1 : -1) * training.effect - cost * training.share;
  const computePlanBenefit = ({ rule, randomArm, randomShare }: Plan<Rule>): number =>
    (1 - randomShare) * computeNetBenefit(rule) + randomShare * computeNetBenefit(rules[randomArm]);
  const plan = listPlans(policy, preferences).reduce((best, other) =>
    computePlanBenefit(other) > computePlanBenefit(best) ? other : best,
  );

  const compare = (own: Plan<Rule>, arm: number): PlanGain =>
    estimatePlanGain(policy, own, { arm, share: arm === 0 ? 1 : budget }, preferences);
  const compareArms = (arm: number, other: number): PlanGain =>
    compare({ rule: rules[arm], randomArm: 0, randomShare: 1 - budget }, other);
  const arms = [...rules[0].versus.keys()];
  const treatedArms = arms.slice(1);
  const bestArm = treatedArms.reduce((best, arm) =>
    compareArms(arm, best).estimate > 0 ? arm : best,
  );
  let choice: Recommendation['choice'] = 'unclear';
  if (plan.rule.splits.length > 0 && arms.every((arm) => isClearGain(compare(plan, arm))))
    choice = 'rule';
  else if (isClearGain(compareArms(bestArm, 0), treatedArms.length)) choice = 'everybody';
  else if (treatedArms.every((arm) => isClearGain(compareArms(0, arm)))) choice = 'nobody';
  const ruleShare = budget < 1 ? getTreatedShare(policy, plan.rule) : plan.rule.versus[0].share;
  return {
    ...plan,
    shareTreated: (1 - plan.randomShare) * ruleShare + plan.randomShare * Math.sign(plan.randomArm),
    versusNobody: toInterval(compare(plan, 0)),
    versusEverybody: toInterval(compare(plan, bestArm)),
    bestArm,
    tiedArms: treatedArms.filter(
      (arm) => arm !== bestArm && !isClearGain(compareArms(bestArm, arm), treatedArms.length - 1),
    ),
    ofEverybody: toInterval(compareArms(bestArm, 0)),
    choice,
  };
}

/** Whom to treat, for one contrast. */
export function recommendTreatment(
  policy: Policy,
  preferences: Preferences,
): Recommendation<PolicyRule & ArmRule> {
  return recommendAmongArms(toArmPolicy(policy), preferences);
}
