import { computeLinearPredictor } from '../numeric/least-squares.ts';
import type { Parts } from '../learners/smooth-and-boosted.ts';
import { clamp, logit, mean, sigmoid } from '../numeric/statistics.ts';
import type { ArmResponse } from '../data/response.ts';
import { LOSSES } from '../learners/loss.ts';
import { computeNewtonStep, expandLoss } from '../learners/newton.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';

/** The weight of a prior that a part's slope is 1, against the data's information about it. */
const SLOPE_PRIOR = 1;
/** The z² below which the trees are left out. Their noise would make the rows that are trimmed depend on the seed. */
const MIN_BOOSTING_EVIDENCE = 4;

/**
 * Platt scaling of cross-fitted log odds, with one slope for each part. A part that predicts nothing
 * on held-out rows gets no weight, so a randomised treatment has a constant propensity.
 */
export function calibratePropensity(
  { smooth, boosted }: Parts,
  target: Float64Array,
  weights: Float64Array,
): Float64Array {
  const share = mean(target, weights);
  const centred = [smooth, boosted].map((part) => {
    const center = mean(part, weights);
    return new Float32Array(part.length).map((_, i) => part[i] - center);
  });
  const ones = new Float32Array(target.length).fill(1);
  for (let parts = centred; parts.length > 0;) {
    const columns = [ones, ...parts];
    const penalties = Float64Array.from(columns, (_, j) => (j === 0 ? 1e-9 : SLOPE_PRIOR));
    const slopes = penalties.map((_, j) => (j === 0 ? logit(share) : 0));
    const zeros = new Float64Array(target.length);
    let scores: Float64Array = zeros;
    for (let step = 0, maxChange = Infinity; step < 40 && maxChange > 1e-3; step++) {
      scores = computeLinearPredictor(columns, slopes, zeros);
      const expansion = expandLoss('logistic', target, scores, weights);
      const deviations = slopes.map((slope, j) => (j === 0 ? 0 : slope - 1));
      const solution = computeNewtonStep(columns, expansion, penalties, deviations);
      maxChange = Math.max(...solution.map(Math.abs));
      const length = clamp(0.5 / Math.max(...solution.subarray(1).map(Math.abs)), 0, 1);
      solution.forEach((change, j) => (slopes[j] += length * change));
    }
    const fitted = scores.map(sigmoid);
    const getEvidence = (part: Float32Array, slope: number): number =>
      fitted.reduce((sum, p, i) => sum + weights[i] * p * (1 - p) * (slope * part[i]) ** 2, 0);
    const useful = parts.filter(
      (part, j) =>
        slopes[j + 1] > 0 &&
        (part === centred[0] || getEvidence(part, slopes[j + 1]) > MIN_BOOSTING_EVIDENCE),
    );
    if (useful.length === parts.length) return fitted;
    parts = useful;
  }
  return new Float64Array(target.length).fill(share);
}

/**
 * The weight from 0 to 1 that held-out rows give to the outcome model's trees, by a Newton step from 1.
 * Early stopping on a few rows or clusters can keep trees that only fit noise.
 */
export function estimateBoostingWeight(response: ArmResponse, byArm: Parts[]): number {
  const { arm, outcome, weights } = response;
  const { inverseLink, getVariance } = LOSSES[getOutcomeKind(response).loss];
  let [gradient, curvature] = [0, 0];
  for (let row = 0; row < arm.length; row++) {
    if (Number.isNaN(outcome[row])) continue;
    const { smooth, boosted } = byArm[arm[row]];
    const score = smooth[row] + boosted[row];
    const fitted = inverseLink(score);
    const weightedScore = (weights?.[row] ?? 1) * boosted[row];
    gradient += weightedScore * (outcome[row] - fitted);
    curvature += weightedScore * boosted[row] * getVariance(fitted);
  }
  return curvature > 0 ? clamp(1 + gradient / curvature, 0, 1) : 0;
}
