import { applyRule } from '../../src/engine/effects/policy/decisions.ts';
import { learnPolicy } from '../../src/engine/effects/policy/learn.ts';
import { recommendTreatment } from '../../src/engine/effects/policy/recommend.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import type { ArmResponse } from '../../src/engine/data/response.ts';
import { linear } from '../../simulation/confounding.ts';
import { createPolicyProblem } from '../../simulation/effect-problem.ts';
import { simulate } from '../../simulation/process.ts';
import { policyDesigns } from '../../simulation/policies.ts';
import { fitHeadline } from '../headline.ts';
import type { Suite } from '../suite.ts';

const ROW_COUNT = 4000;

/** The policy of the default analysis, without its other stages. */
async function fitPolicy(study: ArmResponse, seed: number) {
  const { scores, comparable } = await fitHeadline(study, { seed });
  return learnPolicy(createPolicyProblem(study, scores, comparable), seed)!;
}

export const suite: Suite = async function* ({ draws }) {
  const covered: number[] = [];
  for (const design of policyDesigns) {
    const population = simulate(design, 100_000, 0);
    const gains = population.truth.map(
      (effect) => (design.higherIsBetter ? effect : -effect) - design.cost,
    );
    const baselineValue = Math.max(0, mean(gains));
    const optimalValue = mean(gains.map((gain) => Math.max(0, gain)));
    const shares: number[] = [];
    for (let seed = 1; seed <= draws(40); seed++) {
      const policy = await fitPolicy(simulate(design, ROW_COUNT, seed).study, seed);
      const { rule, versusNobody } = recommendTreatment(policy, design);
      const decisions = applyRule(rule, population.study.x);
      const value = mean(gains.map((gain, row) => gain * decisions[row]));
      shares.push((value - baselineValue) / (optimalValue - baselineValue));
      covered.push(Number(versusNobody.lower <= value && value <= versusNobody.upper));
    }
    yield {
      label: `Share of the best rule's gain: ${design.name}, ${ROW_COUNT} rows`,
      measured: `${(100 * mean(shares)).toFixed(1)}% (worst ${(100 * Math.min(...shares)).toFixed(0)}%)`,
    };
  }
  yield {
    label: `Coverage of the rule's held-out value, ${covered.length} draws`,
    measured: `${(100 * mean(covered)).toFixed(1)}%`,
  };
  const isRuleRecommended: number[] = [];
  for (let seed = 1; seed <= draws(200); seed++) {
    const policy = await fitPolicy(simulate(linear, 1000, seed).study, seed);
    isRuleRecommended.push(
      Number(recommendTreatment(policy, { higherIsBetter: true, cost: 1 }).choice === 'rule'),
    );
  }
  yield {
    label: 'A rule recommended for a constant effect that equals the cost',
    measured: `${(100 * mean(isRuleRecommended)).toFixed(1)}%`,
  };
};
