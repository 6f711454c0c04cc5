// A recommendation as text, for the terminal, the panel and the report.
import { getHeterogeneity } from '../../../schema/checks.ts';
import type { Interval, Verdict } from '../../../schema/common.ts';
import { appendUnit, formatShare } from '../../../schema/format.ts';
import type { ArmPolicy } from '../../../schema/policy.ts';
import type { DecisionInputs } from '../../../schema/report.ts';
import type { Analysis, Contrast } from '../../../schema/result.ts';
import { formatList } from '../../../schema/wording.ts';
import { type Recommendation, recommendAmongArms, toArmPolicy } from './recommend.ts';

export interface Advice {
  status: Verdict['status'];
  title: string;
  detail: string;
  /** The plan that was tried, where it may be shown. */
  rule?: string;
}

export interface AdviceContext {
  /** The control first. Two arms are spoken of as treating or not. */
  armNames: string[];
  /** A selective rule is named only if this holds. */
  isHeterogeneous: boolean;
  /** Some rows cannot be compared, so the advice must not speak for them. */
  hasExclusions: boolean;
  /** Whether there were covariates from which to learn rules. */
  hasRules: boolean;
  budget: number;
}

/** "everybody", or as many rows as the budget allows. */
function describeEverybody(budget: number): string {
  return budget < 1 ? `a random ${formatShare(budget)} of the rows` : 'everybody';
}

/** The plan as an instruction, in lower case. */
function describePlan(
  { rule, randomArm, randomShare }: Recommendation,
  armNames: string[],
): string {
  const [drawn, others] = [randomShare, 1 - randomShare].map(
    (share) => `a random ${formatShare(share)} of the`,
  );
  if (armNames.length === 2) {
    const condition = `where ${rule.groups[0].words}`;
    if (randomShare === 0) return `treat ${condition}`;
    return randomArm === 0
      ? `treat ${others} rows ${condition}`
      : `treat ${condition}, and also ${drawn} other rows`;
  }
  const groups = rule.groups.map(({ arm, words }) => `${armNames[arm]} where ${words}`);
  const hasControl = rule.groups.flatMap(({ leaves }) => leaves).length <= rule.splits.length;
  const instruction = `give ${[...groups, ...(hasControl ? [`${armNames[0]} otherwise`] : [])].join('; ')}`;
  if (randomShare === 0) return instruction;
  return `give ${armNames[randomArm]} to ${drawn} rows; to the rest, ${instruction}`;
}

export function describeRecommendation(
  recommendation: Recommendation,
  { armNames, isHeterogeneous, hasExclusions, hasRules, budget }: AdviceContext,
): Advice {
  const { choice, rule, shareTreated, bestArm, tiedArms } = recommendation;
  const isBinary = armNames.length === 2;
  const everybody = describeEverybody(budget);
  const toTitle = (instruction: string): string =>
    hasExclusions
      ? `Among comparable rows, ${instruction}.`
      : `${instruction[0].toUpperCase()}${instruction.slice(1)}.`;
  const plan =
    isHeterogeneous && rule.splits.length > 0 ? describePlan(recommendation, armNames) : undefined;
  const treatingAll = isBinary ? `treating ${everybody}` : `giving any one arm to ${everybody}`;
  if (choice === 'rule' && plan)
    return {
      status: 'pass',
      title: toTitle(plan),
      detail: `That treats ${formatShare(shareTreated)} of ${hasExclusions ? 'them' : 'the rows'}. On held-out rows it beats both ${treatingAll} and treating nobody.`,
      rule: plan,
    };
  if (choice === 'rule')
    return {
      status: 'info',
      title: 'No rule is recommended.',
      detail:
        'One rule did well on held-out rows, but no difference in the effect between rows was detected, so that may be chance. Go by the average effect and the cost.',
    };
  const [title, reason] = {
    everybody: [
      toTitle(isBinary ? `treat ${everybody}` : `give ${armNames[bestArm]} to ${everybody}`),
      'That beats treating nobody',
    ],
    nobody: [toTitle('treat nobody'), `That beats ${treatingAll}`],
    unclear: [
      'The data do not settle it.',
      `At this cost, ${isBinary ? treatingAll : 'the best arm'} cannot be told apart from treating nobody`,
    ],
  }[choice];
  const ties =
    choice === 'everybody' && tiedArms.length > 0
      ? ` ${armNames[bestArm]} has the best estimate, but is not clearly better than ${formatList(
          tiedArms.map((arm) => armNames[arm]),
          'or',
        )}.`
      : '';
  return {
    status: choice === 'unclear' ? 'info' : 'pass',
    title,
    detail: `${reason}${hasRules ? ', and no rule was shown to beat both' : ''}.${ties}`,
    rule: plan,
  };
}

/** The advice for one direction of benefit, with the gains that support it. */
export interface Decision extends Advice {
  better: 'higher' | 'lower';
  /** The inputs, as a clause. */
  premise: string;
  choice: Recommendation['choice'];
  /** Per row, net of cost. */
  gains: (Interval & { label: string; isChosen: boolean })[];
}

function listGains(
  { choice, versusNobody, versusEverybody, ofEverybody, bestArm }: Recommendation,
  { rule }: Advice,
  { armNames, budget }: AdviceContext,
): Decision['gains'] {
  const target = budget < 1 ? `a random ${formatShare(budget)}` : 'everybody';
  const everybody = armNames.length === 2 ? target : `${armNames[bestArm]} for ${target}`;
  const { estimate, lower, upper } = ofEverybody;
  const opening = armNames.length === 2 ? target[0].toUpperCase() + target.slice(1) : everybody;
  const constantGain =
    estimate > 0
      ? { label: `${opening} against nobody`, ...ofEverybody }
      : { label: `Nobody against ${everybody}`, estimate: -estimate, lower: -upper, upper: -lower };
  const ruleGains = [
    { label: 'Rule against nobody', ...versusNobody },
    { label: `Rule against ${everybody}`, ...versusEverybody },
  ];
  return [
    ...(rule ? ruleGains : []).map((gain) => ({ ...gain, isChosen: choice === 'rule' })),
    { ...constantGain, isChosen: choice === 'everybody' || choice === 'nobody' },
  ];
}

/** The policy of one contrast, or of all arms if `contrast` is undefined. */
export function findPolicy(analysis: Analysis, contrast?: Contrast): ArmPolicy | undefined {
  const { armPolicy, contrasts } = analysis;
  if (!contrast && (armPolicy || contrasts.length > 1)) return armPolicy;
  const { policy } = contrast ?? contrasts[0];
  return policy && toArmPolicy(policy);
}

/** The advice from `findPolicy`. The data cannot tell which direction is better, so without `better` both are answered. */
export function listDecisions(
  analysis: Analysis,
  { better: direction, cost = 0, budget = 100 }: DecisionInputs,
  contrast?: Contrast,
): Decision[] {
  const policy = findPolicy(analysis, contrast);
  if (!policy) return [];
  const { scale } = analysis;
  const contrasts = contrast ? [contrast] : analysis.contrasts;
  const context = {
    armNames: [contrasts[0].control, ...contrasts.map(({ treated }) => treated)],
    isHeterogeneous: contrasts.some((own) => getHeterogeneity(own)?.detected),
    hasExclusions: contrasts.some(({ effect }) => effect?.excludedRows),
    hasRules: policy.choices.length > 0,
    budget: budget / 100,
  };
  const limit = budget < 100 ? ` and with a budget for ${budget}% of the rows` : '';
  return (direction ? [direction] : (['higher', 'lower'] as const)).map((better) => {
    const recommendation = recommendAmongArms(policy, {
      higherIsBetter: better === 'higher',
      cost: cost / scale.factor,
      budget: context.budget,
    });
    const advice = describeRecommendation(recommendation, context);
    return {
      better,
      premise: `If ${better} is better, at a cost of ${appendUnit(String(cost), scale.symbol)}${limit}`,
      choice: recommendation.choice,
      ...advice,
      gains: listGains(recommendation, advice, context),
    };
  });
}
