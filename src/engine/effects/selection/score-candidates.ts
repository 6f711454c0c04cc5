import { estimateMeanInterval } from '../../inference/mean-interval.ts';
import type { Nuisances } from '../../inference/nuisances.ts';
import { gather, tabulate } from '../../numeric/arrays.ts';
import { mean, Z_95 } from '../../numeric/statistics.ts';
import type { ArmResponse } from '../../data/response.ts';
import { fitStackingWeights, weightedSum } from './stacking.ts';
import { computeShift, type ValidationFit } from './validation-fit.ts';

/** How far the shares for the effect are expected to lie from those for the whole outcome. */
const WEIGHT_PRIOR_SD = 0.3;

export interface CandidateScore {
  /** The candidate's share in the best blend of effects. */
  share: number;
  /** Its R-loss (Nie and Wager 2021), relative to that of a constant effect. */
  loss: number;
  /** By how many standard errors its R-loss exceeds the blend's. */
  effectGap: number;
  /** The same for its squared error on the outcome. */
  outcomeGap: number;
}

/**
 * Ranks candidates on held-out rows. The R-loss measures the effect alone, but is noisy; the error on the
 * outcome is precise, but mostly measures the baseline. So the outcome's blend is the prior for the effect's.
 */
export function scoreCandidates(
  study: ArmResponse,
  nuisances: Nuisances,
  rows: Int32Array,
  validationFits: ValidationFit[],
): CandidateScore[] {
  const outcome = gather(study.outcome, rows);
  const weights = tabulate(rows.length, (i) => study.weights?.[rows[i]] ?? 1);
  const clusters = study.clusters && gather(study.clusters, rows);
  const squaredErrors = (target: Float64Array, predicted: Float64Array): Float64Array =>
    target.map((value, i) => (value - predicted[i]) ** 2);
  const computeZScore = (own: Float64Array, best: Float64Array): number => {
    const { estimate, upper } = estimateMeanInterval(
      own.map((value, i) => value - best[i]),
      weights,
      clusters,
    );
    return upper > estimate ? (Z_95 * estimate) / (upper - estimate) : 0;
  };

  const sharedLevel = tabulate(rows.length, (i) =>
    nuisances.outcome.reduce(
      (sum, values, arm) => sum + nuisances.propensity[arm][rows[i]] * values[rows[i]],
      0,
    ),
  );
  const levels = validationFits.map((fit) => fit.level ?? sharedLevel);
  const shifts = validationFits.map((fit) => fit.shift);
  const predictions = levels.map((level, k) => weightedSum([level, shifts[k]], [1, 1]));
  const outcomeShares = fitStackingWeights(predictions, outcome, weights);
  const outcomeErrors = squaredErrors(outcome, weightedSum(predictions, outcomeShares));

  const allLevels = [...levels, sharedLevel];
  const unshifted = weightedSum([outcome, weightedSum(shifts, outcomeShares)], [1, -1]);
  const level = weightedSum(allLevels, fitStackingWeights(allLevels, unshifted, weights));
  const residual = weightedSum([outcome, level], [1, -1]);
  const prior = {
    toward: outcomeShares,
    strength: mean(outcomeErrors, weights) / WEIGHT_PRIOR_SD ** 2,
  };
  const shares = fitStackingWeights(shifts, residual, weights, prior);
  const blendErrors = squaredErrors(residual, weightedSum(shifts, shares));
  const constantLoss = mean(
    squaredErrors(residual, fitConstantShift(study, nuisances, rows, residual, weights)),
    weights,
  );

  return validationFits.map((fit, k) => {
    const errors = squaredErrors(residual, fit.shift);
    return {
      share: shares[k],
      loss: constantLoss > 0 ? mean(errors, weights) / constantLoss : 1,
      effectGap: computeZScore(errors, blendErrors),
      outcomeGap: computeZScore(squaredErrors(outcome, predictions[k]), outcomeErrors),
    };
  });
}

/** The shift under the best constant effect for each arm, by backfitting. */
function fitConstantShift(
  study: ArmResponse,
  nuisances: Nuisances,
  rows: Int32Array,
  residual: Float64Array,
  weights: Float64Array,
): Float64Array {
  const directions = Array.from({ length: study.armCount - 1 }, (_, own) =>
    computeShift(study, nuisances, rows, (contrast) => Number(contrast === own)),
  );
  const shift = new Float64Array(rows.length);
  for (let pass = 0; pass < 4 * directions.length - 3; pass++) {
    for (const direction of directions) {
      const step =
        mean(
          direction.map((value, i) => value * (residual[i] - shift[i])),
          weights,
        ) /
        mean(
          direction.map((value) => value * value),
          weights,
        );
      for (let i = 0; i < shift.length; i++) shift[i] += step * direction[i];
    }
  }
  return shift;
}
