import type { Effect } from '../../../schema/effect.ts';
import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import type { ArmResponse } from '../../data/response.ts';
import type { Nuisances } from '../../inference/nuisances.ts';
import type { LeafAssignment } from '../../inference/positivity.ts';
import type { Estimate } from '../design.ts';
import type { AverageEffect } from './average-effect.ts';
import type { Missingness } from './missing/missingness.ts';

/** One contrast with its cross-fitted models. */
export interface FittedContrast {
  /** Every row of the estimand. A missing outcome holds its prediction, and has weight 0 in `nuisances.observation`. */
  study: ArmResponse;
  contrast: number;
  nuisances: Nuisances;
}

/** All that a check of the adjusted design may read. */
export interface AdjustedEstimate extends Estimate, FittedContrast, LeafAssignment {
  sections: Estimate['sections'] & { effect: Effect };
  arms: Analysis['arms'];
  headline: AverageEffect;
  missingness?: Missingness;
  request: Pick<Request, 'treatment' | 'outcome' | 'estimand'>;
}

/** Whether a row is in either arm of the contrast. */
export function isInContrast(
  { study, contrast }: Omit<FittedContrast, 'nuisances'>,
  row: number,
): boolean {
  return study.arm[row] === 0 || study.arm[row] === contrast + 1;
}

export function hasObservedOutcome({ observation }: Nuisances, row: number): boolean {
  return observation?.weights[row] !== 0;
}

/** The propensity score of the treated arm, given that the row is in one of the two. */
export function getPropensity({ nuisances, contrast }: FittedContrast, row: number): number {
  const treated = nuisances.propensity[contrast + 1][row];
  return treated / (treated + nuisances.propensity[0][row]);
}

/** E[Y | x], given that the row is in one of the two arms. */
export function getExpectedOutcome(fitted: FittedContrast, row: number): number {
  const { outcome } = fitted.nuisances;
  const propensity = getPropensity(fitted, row);
  return propensity * outcome[fitted.contrast + 1][row] + (1 - propensity) * outcome[0][row];
}

/** Kish's effective sample size, for weights that sum to 1. */
export function getEffectiveSize(weights: Float64Array): number {
  return 1 / weights.reduce((sum, weight) => sum + weight * weight, 0);
}
