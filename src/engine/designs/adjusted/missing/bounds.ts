// Bounds on an effect when the arms lose different shares of their outcomes.
import type { Interval } from '../../../../schema/common.ts';
import type { Effect, EffectSummary } from '../../../../schema/effect.ts';
import type { Estimand } from '../../../../schema/request.ts';
import { type ArmMean, estimateDoublyRobust } from '../../../inference/doubly-robust.ts';
import {
  computeNumberNeeded,
  createMeanPair,
  summarizeMeanPair,
} from '../../../inference/effect-summary.ts';
import { indicesWhere } from '../../../numeric/arrays.ts';
import { mean } from '../../../numeric/statistics.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import type { AverageEffect } from '../average-effect.ts';
import type { FittedContrast } from '../estimate.ts';
import { estimateNaiveDifference } from '../naive.ts';

const MAX_TRIMMED_SHARE = 0.95;

/** A quantity and each row's influence on it. */
type Functional = Pick<ArmMean, 'estimate' | 'influence'>;

/**
 * How far a weighted mean moves when the share p of its highest values is trimmed. With the quantile q at
 * the cut, the trimmed mean is m = q + E[min(v − q, 0)] / (1 − p), and dm / dp = (m − q) / (1 − p).
 * @param weights They sum to 1.
 */
export function estimateTrimmingShift(
  values: Float64Array,
  weights: Float64Array,
  trimmedShare: Functional,
): Functional {
  const keptShare = 1 - trimmedShare.estimate;
  const order = indicesWhere(values.length, (row) => weights[row] > 0).sort(
    (first, second) => values[first] - values[second],
  );
  let cumulativeWeight = 0;
  const cut = values[order.find((row) => (cumulativeWeight += weights[row]) >= keptShare - 1e-9)!];
  const trimmed = values.map((value) => cut + Math.min(value - cut, 0) / keptShare);
  const shifts = trimmed.map((value, row) => value - values[row]);
  const estimate = mean(shifts, weights);
  const slope = (mean(trimmed, weights) - cut) / keptShare;
  return {
    estimate,
    influence: shifts.map(
      (shift, row) => weights[row] * (shift - estimate) + slope * trimmedShare.influence[row],
    ),
  };
}

/** Each arm's adjusted share of observed outcomes, if the arms differ in it before or after adjustment. */
function findUnequalShares(
  { study, contrast, nuisances }: FittedContrast,
  estimand: Estimand,
  kept: Uint8Array,
): ArmMean[] | undefined {
  const { propensity, observation } = nuisances;
  if (!observation) return undefined;
  const outcome = observation.weights.map(Math.sign);
  const indicatorStudy = { ...study, outcome, outcomeKind: 'binary' as const };
  const models = { propensity, outcome: observation.probability };
  const adjusted = estimateDoublyRobust(indicatorStudy, contrast, models, estimand, kept);
  const differences = [adjusted.interval, estimateNaiveDifference(indicatorStudy, contrast)];
  return differences.some(({ lower, upper }) => lower > 0 || upper < 0)
    ? [adjusted.control, adjusted.treated]
    : undefined;
}

/** `center` with intervals that cover those of both `bounds`, and the p-value of the bound nearer to zero. */
function coverBounds(center: EffectSummary, bounds: EffectSummary[]): EffectSummary {
  const summaries = [center, ...bounds];
  const cover = (
    select: (summary: EffectSummary) => Interval | undefined,
  ): Interval | undefined => {
    const intervals = summaries.flatMap((summary) => select(summary) ?? []);
    if (intervals.length < summaries.length) return undefined;
    return {
      estimate: intervals[0].estimate,
      lower: Math.min(...intervals.map(({ lower }) => lower)),
      upper: Math.max(...intervals.map(({ upper }) => upper)),
    };
  };
  const difference = cover((summary) => summary)!;
  const includesZero = bounds[0].estimate * bounds[1].estimate <= 0;
  return {
    ...difference,
    pValue: includesZero ? 1 : Math.max(...summaries.map(({ pValue }) => pValue!)),
    means: {
      control: cover(({ means }) => means?.control)!,
      treated: cover(({ means }) => means?.treated)!,
    },
    ratio: cover(({ ratio }) => ratio),
    oddsRatio: cover(({ oddsRatio }) => oddsRatio),
    numberNeededToTreat: center.numberNeededToTreat && computeNumberNeeded(difference),
  };
}

/**
 * The effect with Lee's (2009) bounds, where the arms lose different shares. The arm that keeps more
 * outcomes is trimmed to the other's share, from the top and from the bottom of its residuals, so that the
 * covariates tighten the bounds. The interval becomes one that covers both bounds.
 */
export function addAttritionBounds(
  fitted: FittedContrast,
  estimand: Estimand,
  { effect, kept, parts }: AverageEffect,
): Effect {
  const shares = findUnequalShares(fitted, estimand, kept);
  if (!shares) return effect;
  const { study, nuisances } = fitted;
  const trimsTreated = shares[1].estimate > shares[0].estimate;
  const [smaller, larger] = trimsTreated ? shares : shares.toReversed();
  const ratio = Math.max(smaller.estimate / larger.estimate, 1 - MAX_TRIMMED_SHARE);
  const trimmedShare = {
    estimate: 1 - ratio,
    influence: larger.influence.map(
      (value, row) => (ratio * value - smaller.influence[row]) / larger.estimate,
    ),
  };
  const { control, treated } = parts;
  const [lowest, highest] = [1, -1].map((direction) => {
    const sign = trimsTreated ? direction : -direction;
    const residuals = study.outcome.map(
      (value, row) => sign * (value - nuisances.outcome[study.arm[row]][row]),
    );
    const trimmedArm = trimsTreated ? treated : control;
    const shift = estimateTrimmingShift(residuals, trimmedArm.weights, trimmedShare);
    const shifted = {
      varianceCorrection: trimmedArm.varianceCorrection,
      estimate: trimmedArm.estimate + sign * shift.estimate,
      influence: trimmedArm.influence.map((value, row) => value + sign * shift.influence[row]),
    };
    const arms = trimsTreated ? { control, treated: shifted } : { control: shifted, treated };
    return summarizeMeanPair(createMeanPair(arms, study.clusters), getOutcomeKind(study).scale);
  });
  const { estimate, lower, upper } = effect;
  return {
    ...effect,
    ...coverBounds(effect, [lowest, highest]),
    bounds: {
      lower: lowest.estimate,
      upper: highest.estimate,
      missingAtRandom: { estimate, lower, upper },
    },
  };
}
