import type { EffectProblem, Residuals } from '../../effects/problem.ts';
import { computeArmScores } from '../../inference/doubly-robust.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { AverageEffect } from './average-effect.ts';
import {
  type FittedContrast,
  getExpectedOutcome,
  getPropensity,
  isInContrast,
} from './estimate.ts';
import { taperObservationWeights } from './missing/observed-rows.ts';

function computeResiduals(fitted: FittedContrast, comparable: Uint8Array): Residuals {
  const { arm, outcome, weights } = fitted.study;
  const { observation } = fitted.nuisances;
  const observedWeights = observation && taperObservationWeights(observation);
  const propensity = outcome.map((_, row) => getPropensity(fitted, row));
  return {
    outcome: outcome.map((value, row) => value - getExpectedOutcome(fitted, row)),
    treatment: propensity.map((value, row) => Math.sign(arm[row]) - value),
    treatmentVariance: propensity.map((value) => value * (1 - value)),
    weights: outcome.map(
      (_, row) =>
        Number(isInContrast(fitted, row)) *
        comparable[row] *
        (weights?.[row] ?? 1) *
        (observedWeights?.[row] ?? 1),
    ),
  };
}

/** @param reweighted The same contrast as the CATE estimators see it, which gives the residuals. */
export function createEffectProblem(
  { study, contrast, nuisances }: FittedContrast,
  reweighted: FittedContrast,
  { scores, comparable, effect: { estimate, bounds } }: AverageEffect,
): EffectProblem {
  const { x, moderators, weights, clusters } = study;
  const { scale, hasEvents } = getOutcomeKind(study);
  return {
    x,
    moderators,
    weights,
    clusters,
    contrast,
    scale,
    pseudoOutcome: scores,
    // Computed on each read: held for every contrast, they would raise the peak memory.
    get armScores() {
      const [control, treated] = [0, contrast + 1].map((level) =>
        computeArmScores(study, level, nuisances),
      );
      return { control, treated };
    },
    get residuals() {
      return computeResiduals(reweighted, comparable);
    },
    comparable,
    maxBias: bounds && Math.max(estimate - bounds.lower, bounds.upper - estimate),
    strata: study.strata,
    group: study.arm,
    comparedGroups: [0, contrast + 1],
    events: hasEvents ? study.outcome : undefined,
  };
}
