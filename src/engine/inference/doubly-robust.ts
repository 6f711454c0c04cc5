import type { Interval } from '../../schema/common.ts';
import type { Estimand } from '../../schema/request.ts';
import { isRiskScale } from '../../schema/scale.ts';
import { tabulate } from '../numeric/arrays.ts';
import { estimateDesignEffect } from '../numeric/design-effect.ts';
import { mean, variance } from '../numeric/statistics.ts';
import { sumByCluster } from '../numeric/grouping.ts';
import type { ArmResponse } from '../data/response.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import { getEncoded } from './held-out.ts';
import { createMeanPair, type LinearEstimate, type MeanPair } from './effect-summary.ts';
import { createStudentInterval, type Uncertainty, boundInterval } from './mean-interval.ts';
import type { Nuisances } from './nuisances.ts';
import { createArmIndicator, truncatePropensity } from './positivity.ts';
import { calibrateWeights } from './rebalance.ts';
import { estimateSampleMean, isSimpleSample } from './sample-means.ts';

type Models = Pick<Nuisances, 'propensity' | 'outcome' | 'observation'>;

/** The mean outcome if the whole population had one arm. */
export interface ArmMean extends LinearEstimate {
  /** Inverse propensity weights that carry the arm's rows to the population; they sum to 1. */
  weights: Float64Array;
  varianceCorrection: number;
}

/** An arm's mean of any outcome, given that outcome's expectation under the arm. */
export type ArmMeanEstimator = (outcome: Float64Array, fitted: Float64Array) => ArmMean;

export interface DoublyRobust {
  interval: Interval;
  uncertainty: Uncertainty;
  means: MeanPair;
  control: ArmMean;
  treated: ArmMean;
}

/** An arm's overall residual variance counts as this many of its most heavily weighted rows. */
const POOLED_ROWS = 30;

function normalizeWeights(weights: Float64Array): Float64Array {
  const total = mean(weights) * weights.length;
  return weights.map((weight) => weight / total);
}

/**
 * When a few rows carry most of the weight, their residuals often understate the variance; with few
 * events they do so just when the estimate is too low. For a yes/no outcome the variance is raised to
 * the model's Σ w² μ (1 − μ), and half an event is added, much as Agresti and Caffo (2000) add one.
 * Otherwise it is raised toward Σ w² σ², with the arm's residual variance, the more so the fewer those rows.
 */
function varianceCorrection(
  weights: Float64Array,
  fitted: Float64Array,
  residuals: Float64Array,
  hasEvents: boolean,
): number {
  const pooled = variance(
    residuals,
    weights.map((weight) => Number(weight !== 0)),
  );
  let [shortfall, squares, fourths] = [0, 0, 0];
  for (let row = 0; row < weights.length; row++) {
    const square = weights[row] ** 2;
    shortfall +=
      square * ((hasEvents ? fitted[row] * (1 - fitted[row]) : pooled) - residuals[row] ** 2);
    squares += square;
    fourths += square * square;
  }
  if (hasEvents) return Math.max(shortfall, 0) + squares ** 2 / 2;
  return (Math.max(shortfall, 0) * POOLED_ROWS) / (POOLED_ROWS + squares ** 2 / fourths);
}

/**
 * Augmented inverse propensity weighting (Robins, Rotnitzky and Zhao 1994) over the `kept` rows. For a
 * population with density h(x) relative to all rows (Li, Morgan and Zaslavsky 2018), arm a's mean is
 * Σ t μₐ + Σ w (y − μₐ), with w ∝ h / eₐ on the arm's rows. The row weights t have mean h given x, and
 * are chosen so that an error in the propensity has no first-order effect. With missing outcomes, w is
 * also divided by the probability of being observed, and is 0 for the rows that are not.
 */
export function createArmMeanEstimators(
  study: ArmResponse,
  contrast: number,
  { propensity, observation }: Models,
  estimand: Estimand,
  kept: Uint8Array,
): ArmMeanEstimator[] {
  const { arm, clusters } = study;
  const isRisk = isRiskScale(getOutcomeKind(study).scale);
  const levels = [0, contrast + 1];
  if (isSimpleSample(study)) {
    return levels.map(
      (level) => (outcome) =>
        estimateSampleMean(
          outcome === study.outcome ? study : { ...study, outcome },
          level,
          observation,
        ),
    );
  }
  const propensities = levels.map((level) => propensity[level]);
  const pair = (row: number): number => propensities[0][row] + propensities[1][row];
  const member = (side: number, row: number): number => Number(arm[row] === levels[side]);
  type ByRow = (row: number) => number;
  const [density, membership] = (
    {
      ate: [() => 1, () => 1],
      att: [(row) => propensities[1][row], (row) => member(1, row)],
      atc: [(row) => propensities[0][row], (row) => member(0, row)],
      overlap: [
        (row) => (propensities[0][row] * propensities[1][row]) / pair(row),
        (row) =>
          (member(1, row) * propensities[0][row] ** 2 +
            member(0, row) * propensities[1][row] ** 2) /
          pair(row) ** 2,
      ],
    } satisfies Record<Estimand, [ByRow, ByRow]>
  )[estimand];
  const computeWeights = (value: ByRow): Float64Array =>
    normalizeWeights(
      study.outcome.map((_, row) => kept[row] * (study.weights?.[row] ?? 1) * value(row)),
    );
  const target = computeWeights(membership);
  const targetRows = target.reduce((count, weight) => count + Number(weight > 0), 0);

  return levels.map((level, side): ArmMeanEstimator => {
    const needsNoBound = estimand === 'overlap' || estimand === (side === 0 ? 'atc' : 'att');
    const bounded = needsNoBound
      ? propensities[side]
      : truncatePropensity(study, level, propensities[side], targetRows);
    const weights = computeWeights(
      (row) => (member(side, row) * density(row) * (observation?.weights[row] ?? 1)) / bounded[row],
    );
    const designEffect = estimateDesignEffect(createArmIndicator(study, level), clusters);
    // Randomisation leaves no bias for calibration to remove, and it would add variance.
    const balanced =
      study.isRandomised && !observation
        ? weights
        : calibrateWeights(getEncoded(study.x).dense, weights, target, designEffect);
    // The jackknife's correction: a row or cluster pulls the arm's mean toward itself by its weight.
    const leverage = sumByCluster(weights, clusters);
    const inflation = (row: number): number =>
      1 / Math.max(1 - leverage[clusters?.[row] ?? row], 0.5);
    return (outcome, fitted) => {
      const predicted = mean(fitted, target);
      const residuals = outcome.map((value, row) => value - fitted[row]);
      const correction = mean(residuals, balanced);
      return {
        estimate: predicted + correction,
        influence: residuals.map(
          (residual, row) =>
            target[row] * (fitted[row] - predicted) +
            balanced[row] * (residual - correction) * inflation(row),
        ),
        weights,
        varianceCorrection: varianceCorrection(balanced, fitted, residuals, isRisk),
      };
    };
  });
}

/** The difference between the two arms' means. */
export function estimateDoublyRobust(
  study: ArmResponse,
  contrast: number,
  models: Models,
  estimand: Estimand,
  kept: Uint8Array,
): DoublyRobust {
  const [control, treated] = createArmMeanEstimators(study, contrast, models, estimand, kept).map(
    (estimateMean, side) => estimateMean(study.outcome, models.outcome[side * (contrast + 1)]),
  );
  const { scale } = getOutcomeKind(study);
  const means = createMeanPair({ control, treated }, study.clusters);
  const uncertainty = means.getUncertainty(-1, 1);
  const interval = createStudentInterval(treated.estimate - control.estimate, uncertainty);
  return { interval: boundInterval(interval, scale), uncertainty, means, control, treated };
}

/** μₐ + 1(arm = a) (y − μₐ) / eₐ for each row: its mean over any group is that group's mean outcome under arm `level`. */
export function computeArmScores(
  study: ArmResponse,
  level: number,
  { propensity, outcome: fitted, observation }: Models,
): Float64Array {
  const { arm, outcome } = study;
  const bounded = truncatePropensity(study, level, propensity[level]);
  return tabulate(arm.length, (row) => {
    const weight = arm[row] === level ? (observation?.weights[row] ?? 1) / bounded[row] : 0;
    return fitted[level][row] + weight * (outcome[row] - fitted[level][row]);
  });
}

/** μ₁ − μ₀ ± (y − μₐ) / eₐ for each row: its mean over any group is that group's effect. */
export function computeDoublyRobustScores(
  study: ArmResponse,
  contrast: number,
  { propensity, outcome: fitted, observation }: Models,
): Float64Array {
  const { arm, outcome } = study;
  const level = contrast + 1;
  const [control, treated] = [0, level].map((a) => truncatePropensity(study, a, propensity[a]));
  return tabulate(arm.length, (row) => {
    const residual = outcome[row] - fitted[arm[row]][row];
    const weight = arm[row] === level ? 1 / treated[row] : arm[row] === 0 ? -1 / control[row] : 0;
    return (
      fitted[level][row] - fitted[0][row] + weight * (observation?.weights[row] ?? 1) * residual
    );
  });
}
