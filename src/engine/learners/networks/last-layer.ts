import { dotRange, rowProducts, transpose } from '../../numeric/products.ts';
import type { Random } from '../../numeric/random.ts';
import { clamp } from '../../numeric/statistics.ts';
import { factorizePenalized } from '../../numeric/least-squares.ts';
import { countCodes } from '../../numeric/grouping.ts';
import { LOSSES, type LossName } from '../loss.ts';

/** Rows that involve the same coefficients. */
export interface Stratum {
  rows: Int32Array;
  /** The coefficient that each feature multiplies. */
  columns: number[];
  /** Row by row. */
  features: Float64Array;
}

/** A regression on a network's features. Arrays by row are indexed by the strata's `rows`. */
export interface LastLayerProblem {
  strata: Stratum[];
  /** Of order 1, or 0 and 1 under the logistic loss. */
  outcome: Float64Array;
  loss: LossName;
  weights?: Float64Array;
  clusters?: Int32Array;
  /** The trained network's own outputs, where the search starts. */
  start: Float64Array;
  /** The noise variance; for a yes/no outcome, its ratio to the binomial variance. */
  dispersion: number;
  /** For each coefficient, the group whose prior variance it shares, or `INTERCEPT`. */
  groups: number[];
  /** For each coefficient, a fixed λ in λ β² / 2, added to the mean loss. */
  penalties?: number[];
}

export const INTERCEPT = -1;
const INTERCEPT_PRECISION = 0.05;
const INITIAL_PRECISION = 100;
const EVIDENCE_ROUNDS = 8;
const NEWTON_ROUNDS = 3;
const MIN_CURVATURE = 1e-4;

/** The log likelihood near some fitted values, as the quadratic βᵀmoments − βᵀ gram β / 2. */
interface Quadratic {
  gram: Float64Array;
  moments: Float64Array;
}

function approximateQuadratic(problem: LastLayerProblem, fitted: Float64Array): Quadratic {
  const { outcome, weights, dispersion } = problem;
  const { inverseLink, getVariance } = LOSSES[problem.loss];
  const size = problem.groups.length;
  const gram = new Float64Array(size * size);
  const moments = new Float64Array(size);
  for (const { rows, columns, features } of problem.strata) {
    const width = columns.length;
    const scaled = new Float64Array(features.length);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const expected = inverseLink(fitted[row]);
      const curvature = Math.max(getVariance(expected), MIN_CURVATURE);
      const weight = (weights?.[row] ?? 1) / dispersion;
      const root = Math.sqrt(weight * curvature);
      const response = weight * (curvature * fitted[row] + outcome[row] - expected);
      for (let j = 0; j < width; j++) {
        scaled[j * rows.length + i] = root * features[i * width + j];
        moments[columns[j]] += response * features[i * width + j];
      }
    }
    const products = rowProducts(scaled, scaled, rows.length);
    for (let j = 0; j < width; j++) {
      for (let k = 0; k < width; k++)
        gram[columns[j] * size + columns[k]] += products[j * width + k];
    }
  }
  return { gram, moments };
}

/**
 * One step toward the most probable prior precisions (MacKay 1992): α ← Σ (1 − α Σⱼⱼ) / (Σ βⱼ² + 1 / α), over the
 * coefficients of a group. The 1 / α comes from a flat prior on the group's scale. Without it, weak evidence
 * would set the scale to zero, and the intervals would treat the group as known to be zero.
 */
function updatePrecisions(
  { gram, moments }: Quadratic,
  groups: number[],
  precisions: Float64Array,
): void {
  const factor = factorizePenalized(gram, precisions);
  const coefficients = factor.solve(moments);
  const covariance = factor.inverse();
  const determined = new Float64Array(groups.length);
  const squares = new Float64Array(groups.length);
  const sizes = new Int32Array(groups.length);
  groups.forEach((group, j) => {
    if (group === INTERCEPT) return;
    determined[group] += 1 - precisions[j] * covariance[j * groups.length + j];
    squares[group] += coefficients[j] ** 2;
    sizes[group]++;
  });
  groups.forEach((group, j) => {
    if (group === INTERCEPT) return;
    // Under that prior a lone coefficient would never be shrunk.
    const allowance = sizes[group] > 1 ? 1 / precisions[j] : 1e-12;
    precisions[j] = clamp(determined[group] / (squares[group] + allowance), 1e-2, 1e7);
  });
}

function predict({ strata, outcome }: LastLayerProblem, coefficients: Float64Array): Float64Array {
  const fitted = new Float64Array(outcome.length);
  for (const { rows, columns, features } of strata) {
    const own = Float64Array.from(columns, (column) => coefficients[column]);
    for (let i = 0; i < rows.length; i++)
      fitted[rows[i]] = dotRange(features, i * own.length, own, 0, own.length);
  }
  return fitted;
}

/**
 * Draws of Σ ξ · score over the clusters, with random signs ξ. Residuals are as observed, so uneven noise and
 * clustering carry over; a lone yes/no row has the binomial variance, which holds even where no event was seen.
 */
function drawScores(
  problem: LastLayerProblem,
  fitted: Float64Array,
  count: number,
  random: Random,
): Float64Array[] {
  const { outcome, weights, clusters, dispersion } = problem;
  const { inverseLink, getVariance, hasUnitDispersion } = LOSSES[problem.loss];
  const unitCount = clusters ? countCodes(clusters) : outcome.length;
  const signs = new Int8Array(unitCount * count);
  for (let i = 0; i < signs.length; i++) signs[i] = random.uniform() < 0.5 ? -1 : 1;
  const scores = Array.from({ length: count }, () => new Float64Array(problem.groups.length));
  for (const { rows, columns, features } of problem.strata) {
    const signed = new Float64Array(count * rows.length);
    rows.forEach((row, i) => {
      const expected = inverseLink(fitted[row]);
      const residual =
        hasUnitDispersion && !clusters ? Math.sqrt(getVariance(expected)) : outcome[row] - expected;
      const score = ((weights?.[row] ?? 1) * residual) / dispersion;
      const first = (clusters?.[row] ?? row) * count;
      for (let draw = 0; draw < count; draw++)
        signed[draw * rows.length + i] = signs[first + draw] * score;
    });
    const sums = rowProducts(signed, transpose(features, columns.length), rows.length);
    scores.forEach((score, draw) =>
      columns.forEach((column, j) => (score[column] += sums[draw * columns.length + j])),
    );
  }
  return scores;
}

/**
 * Bayesian regression with one prior variance per group. It returns the posterior mode, then `drawCount` draws
 * around it, [draw][coefficient], and the scores at the mode. Their covariance is the sandwich A⁻¹ (Λ + Σ score scoreᵀ) A⁻¹, for the prior
 * precision Λ and the posterior precision A, which is A⁻¹ when the noise is as the likelihood assumes.
 */
export function fitLastLayer(
  problem: LastLayerProblem,
  drawCount: number,
  random: Random,
): { draws: Float32Array; fitted: Float64Array } {
  const { groups } = problem;
  const precisions = Float64Array.from(groups, (group) =>
    group === INTERCEPT ? INTERCEPT_PRECISION : INITIAL_PRECISION,
  );
  let quadratic = approximateQuadratic(problem, problem.start);
  for (let round = 0; round < EVIDENCE_ROUNDS; round++)
    updatePrecisions(quadratic, groups, precisions);
  problem.penalties?.forEach((penalty, j) => {
    precisions[j] += (penalty * problem.outcome.length) / problem.dispersion;
  });
  let factor = factorizePenalized(quadratic.gram, precisions);
  for (let round = 1; problem.loss !== 'squared' && round < NEWTON_ROUNDS; round++) {
    quadratic = approximateQuadratic(problem, predict(problem, factor.solve(quadratic.moments)));
    factor = factorizePenalized(quadratic.gram, precisions);
  }
  const mode = factor.solve(quadratic.moments);
  const draws = new Float32Array((1 + drawCount) * groups.length);
  draws.set(mode);
  const fitted = predict(problem, mode);
  drawScores(problem, fitted, drawCount, random).forEach((score, draw) => {
    const shift = factor.solve(
      score.map((value, j) => value + Math.sqrt(precisions[j]) * random.normal()),
    );
    draws.set(
      shift.map((value, j) => mode[j] + value),
      (1 + draw) * groups.length,
    );
  });
  return { draws, fitted };
}
