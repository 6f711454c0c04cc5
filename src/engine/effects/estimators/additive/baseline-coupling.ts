import { evaluate, sliceTerm } from '../../../learners/additive/design.ts';
import type { Coupling } from '../../../learners/additive/coupling.ts';
import { createVector } from '../../../numeric/vectors.ts';
import { mean } from '../../../numeric/statistics.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import { createLink } from './link.ts';
import type { Regression } from './regression.ts';

const MIN_DEVIATION = 0.03;

/**
 * Shrinking τ to a constant in log odds would assert that the difference in probability grows with the baseline
 * risk. So each τ may also hold γ times the moderators' part of m. A constant odds ratio is γ = 0, and a constant
 * difference is, to first order, γ = (v₀ − v₁) / (l₁v₁ − l₀v₀), where v is an arm's mean p(1 − p) and l its
 * loading on τ. The prior on γ spans the two evenly.
 */
export function createBaselineCouplings(regression: Regression): Coupling[] {
  const { design, plans, members, coefficients, centre, grouping, study } = regression;
  if (!getOutcomeKind(study).hasEvents) return [];
  const shape = new Float64Array(design.width);
  design.terms.forEach((term, t) => {
    if (plans[t].moderates && term.axes.length > 0)
      shape.set(sliceTerm(coefficients[0], term), term.start);
  });
  const [baseline, ...effects] = regression
    .toControlBaseline(coefficients)
    .map((block) => evaluate(design, block));
  const linkTables = regression.tabulateLinks();
  const getMeanSlope = (arm: number, effect?: Float64Array): number => {
    const link = createLink(linkTables?.[arm]);
    const slopes = createVector(design.rowCount, (row) =>
      Math.abs(link.getSlope(centre + baseline[row] + (effect?.[row] ?? 0))),
    );
    return Math.max(mean(slopes, study.weights), 1e-9);
  };
  const control = getMeanSlope(0);
  return effects.map((effect, contrast) => {
    const block = contrast + 1;
    const treated = getMeanSlope(block, effect);
    const [ofControl, ofTreated] = [0, block].map((arm) => grouping.loadings[arm][block]);
    const constantDifference = (control - treated) / (ofTreated * treated - ofControl * control);
    const intercept = members.find(
      (member) => member.block === block && member.term.axes.length === 0,
    );
    const deviation = Math.max(0.6 * Math.abs(constantDifference), MIN_DEVIATION);
    return { block, shape, mean: constantDifference / 2, deviation, noise: intercept?.noise ?? 1 };
  });
}
