import type { ColumnOutcomeKind } from '../../schema/result.ts';
import { gather, indicesWhere } from '../numeric/arrays.ts';
import { selectCovariateRows } from './encoding/covariates.ts';
import type { Factor } from './factor.ts';
import { type FollowUp, selectFollowUpRows } from './follow-up.ts';
import type { Sample } from './sample.ts';

/** Fewer rows of an arm than this support no estimate. */
export const MIN_ARM_ROWS = 5;

/** Rows with an outcome under discrete arms: the input of the CATE estimators, the tree and cross-fitting. */
export interface ArmResponse extends Sample {
  /** 0 is the control. Contrast `c` compares arm `c + 1` with it. */
  arm: Uint8Array;
  armCount: number;
  /** In the user's units; 0 or 1 for a kind that has events. Only cross-fitting accepts NaN, for a missing one. */
  outcome: Float64Array;
  outcomeKind: ColumnOutcomeKind;
  /** The censored times from which `outcome` was derived, for the models that have a hazard loss. */
  followUp?: FollowUp;
  /** Cross-fitted E[outcome | x, arm] by arm, where the design has its own model of it. */
  fittedOutcomes?: Float64Array[];
  /** By design: P(arm 1 | x) with two arms, and with more, the probability of the arm that the row got. */
  knownPropensity?: Float64Array;
  /** The arms were assigned by chance: with `knownPropensity`, or else with the same probabilities for all rows. */
  isRandomised?: boolean;
  /** Each arm's share by design. */
  plannedShares?: number[];
  /** Confounders that are adjusted for level by level, since `x` does not tell all their levels apart. */
  strata?: Factor[];
}

/** Whether the design rules out confounding. */
export function hasKnownAssignment({ knownPropensity, isRandomised }: ArmResponse): boolean {
  return knownPropensity !== undefined || isRandomised === true;
}

export function selectRows(response: ArmResponse, rows: Int32Array): ArmResponse {
  return {
    ...response,
    x: selectCovariateRows(response.x, rows),
    arm: gather(response.arm, rows),
    outcome: gather(response.outcome, rows),
    followUp: response.followUp && selectFollowUpRows(response.followUp, rows),
    fittedOutcomes: response.fittedOutcomes?.map((values) => gather(values, rows)),
    weights: response.weights && gather(response.weights, rows),
    clusters: response.clusters && gather(response.clusters, rows),
    knownPropensity: response.knownPropensity && gather(response.knownPropensity, rows),
    strata: response.strata?.map((factor) => ({ ...factor, codes: gather(factor.codes, rows) })),
  };
}

/** The two arms of one contrast, and the indices of their rows. */
export function selectContrast(
  response: ArmResponse,
  contrast: number,
): { response: ArmResponse; rows: Int32Array } {
  const { arm } = response;
  const rows = indicesWhere(arm.length, (row) => arm[row] === 0 || arm[row] === contrast + 1);
  if (response.armCount === 2) return { response, rows };
  const pair = selectRows(response, rows);
  for (let row = 0; row < rows.length; row++) pair.arm[row] = Math.min(pair.arm[row], 1);
  const fittedOutcomes = pair.fittedOutcomes?.filter((_, level) =>
    [0, contrast + 1].includes(level),
  );
  return { response: { ...pair, armCount: 2, fittedOutcomes }, rows };
}
