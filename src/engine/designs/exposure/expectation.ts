import type { ColumnOutcomeKind } from '../../../schema/result.ts';
import type { Context } from '../../context.ts';
import { selectFeatures } from '../../data/encoding/covariates.ts';
import type { ArmResponse } from '../../data/response.ts';
import { limitsModerators } from '../../data/sample.ts';
import { createNuisanceContext } from '../../inference/cross-fit.ts';
import { allocateShared, tabulate } from '../../numeric/arrays.ts';
import { clamp, mean } from '../../numeric/statistics.ts';

/** A penalised model is shrunken, so held-out rows may scale it up, by at most this factor. */
const MAX_SLOPE = 1.5;

/** E[target | x] for every row, cross-fitted and adjusted for the study's strata. A NaN target is predicted and not fitted. */
export async function predictExpectation(
  { x, moderators, weights, clusters, strata }: ArmResponse,
  target: Float64Array,
  context: Context,
  outcomeKind: ColumnOutcomeKind = 'continuous',
): Promise<Float64Array> {
  const arm = allocateShared(Uint8Array, target.length);
  const outcome = tabulate(target.length, (row) => target[row]);
  const response = { x, moderators, weights, clusters, strata, arm, armCount: 1, outcome };
  const [expectation] = await createNuisanceContext(
    { ...response, outcomeKind },
    context,
  ).outcomes();
  return expectation;
}

/**
 * A cross-fitted model of how noisy `scores` vary with the moderators, centred and then scaled by the slope
 * that held-out rows give it. It is 0 in every row if it predicts nothing.
 * @param precision Each score's weight; 0 for a row that takes no part.
 */
export async function predictVariation(
  study: ArmResponse,
  scores: Float64Array,
  precision: Float64Array,
  context: Context,
): Promise<Float64Array> {
  const x = limitsModerators(study) ? selectFeatures(study.x, study.moderators) : study.x;
  const weights = tabulate(scores.length, (row) => precision[row] * (study.weights?.[row] ?? 1));
  const target = scores.map((score, row) => (weights[row] > 0 ? score : NaN));
  const predicted = await predictExpectation(
    { ...study, x, weights, strata: undefined },
    target,
    context,
  );
  const center = mean(predicted, weights);
  const variation = predicted.map((value) => value - center);
  const getMoment = (values: Float64Array): number =>
    mean(
      variation.map((value, row) => (weights[row] > 0 ? value * values[row] : 0)),
      weights,
    );
  const slope = clamp(getMoment(scores) / getMoment(variation) || 0, 0, MAX_SLOPE);
  return variation.map((value) => slope * value);
}
