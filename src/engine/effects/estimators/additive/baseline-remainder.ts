import { learnCuts, toBins } from '../../../data/encoding/bins.ts';
import { assignFolds, getFoldStructure } from '../../../inference/folds.ts';
import { createVector } from '../../../numeric/vectors.ts';
import { fitBoosting, predictBoosting } from '../../../learners/boosting/index.ts';
import { gather, indicesWhere } from '../../../numeric/arrays.ts';
import { deriveSeed, Random } from '../../../numeric/random.ts';
import { mean } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';

const FOLD_COUNT = 4;
export const MAX_REMAINDER_ROWS = 40_000;
/** Boosting must explain this share of the held-out residuals' squares. */
const MIN_GAIN = 0.01;
/** And at least this many times the mean squared residual, since the held-out rows also choose the number of trees. */
const MIN_GAIN_IN_ROWS = 20;

/** Cross-fitted predictions of the additive fit's residuals by boosted trees; undefined if held-out rows show no gain. */
export function fitBaselineRemainder(
  study: ArmResponse,
  residuals: Float64Array,
  weights: Float64Array,
  seed: number,
): Float64Array | undefined {
  const { rowCount } = study.x;
  const x = toBins(study.x, learnCuts(study.x, 32));
  const fold = assignFolds(getFoldStructure(study), FOLD_COUNT, deriveSeed(seed, 'icnn remainder'));
  const remainder = new Float64Array(rowCount);
  const minGain = Math.max(MIN_GAIN, MIN_GAIN_IN_ROWS / rowCount);
  let [before, after] = [0, 0];
  for (let k = 0; k < FOLD_COUNT; k++) {
    const random = new Random(seed, 'icnn remainder', k);
    const heldOut = indicesWhere(rowCount, (row) => fold[row] === k);
    const others = indicesWhere(rowCount, (row) => fold[row] !== k);
    const [rows, validation] = [others, heldOut].map((all) =>
      gather(all, random.sample(all.length, MAX_REMAINDER_ROWS)),
    );
    const trees = fitBoosting(
      x,
      { loss: 'squared', target: residuals, rows, weights },
      { seed: random.integer(2 ** 31), validation, maxTrees: 120, depth: 5, learningRate: 0.15 },
    );
    const predictions = predictBoosting(trees, x, heldOut);
    heldOut.forEach((row, i) => {
      remainder[row] = predictions[i];
      before += weights[row] * residuals[row] ** 2;
      after += weights[row] * (residuals[row] - predictions[i]) ** 2;
    });
    if (!(after < (1 - minGain) * before)) return undefined;
  }
  return remainder;
}

/**
 * Overlap weights share_a · h(x) / e_a(x), with h = 1 / Σ_k 1 / e_k (Li and Li 2019). Under them the arm is
 * independent of the covariates, so an error in μ cannot reach τ. With two arms, the equation for τ is that of
 * the R-learner (Nie and Wager 2021): Σ (a − e) · residual · basis = 0.
 */
export function computeOverlapWeights(
  study: ArmResponse,
  propensities: Float64Array[],
): Float64Array {
  const { arm } = study;
  const shares = propensities.map((propensity) => mean(propensity));
  return createVector(arm.length, (row) => {
    let inverses = 0;
    for (const propensity of propensities) inverses += 1 / propensity[row];
    return shares[arm[row]] / (inverses * propensities[arm[row]][row]);
  });
}
