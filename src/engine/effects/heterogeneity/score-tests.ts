import tCdf from '@stdlib/stats-base-dists-t-cdf';
import type { BinnedColumn } from '../../data/encoding/bins.ts';
import type { Sample } from '../../data/sample.ts';
import { getEncoded } from '../../inference/held-out.ts';
import { estimateUncertainty } from '../../inference/mean-interval.ts';
import { tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import type { Residuals } from '../problem.ts';

/**
 * The R-learner's regression (Nie and Wager 2021): the target (y − m) / (a − e) has mean τ(x), and its
 * weight is (a − e)². Rows that take no part have weight 0.
 */
export interface ResidualEffects {
  target: Float64Array;
  weights: Float64Array;
  /** Weight × the target's distance from its mean. */
  residuals: Float64Array;
  /** The variance of each residual, if the outcome's noise were the same in every row. */
  variances: Float64Array;
  clusters?: Int32Array;
}

export function computeResidualEffects(
  residuals: Residuals,
  clusters?: Int32Array,
): ResidualEffects {
  const { outcome, treatment, treatmentVariance, weights: sampling } = residuals;
  const target = tabulate(outcome.length, (row) => outcome[row] / treatment[row]);
  const weights = tabulate(outcome.length, (row) => sampling[row] * treatment[row] ** 2);
  const average = mean(target, weights);
  const noise = mean(
    target.map((value, row) => ((value - average) * treatment[row]) ** 2),
    weights,
  );
  return {
    target,
    weights,
    residuals: target.map((value, row) => weights[row] * (value - average)),
    variances: sampling.map((weight, row) => weight * weight * treatmentVariance[row] * noise),
    clusters,
  };
}

/**
 * The t statistic of Σ c r, for a centred predictor c of the effect. Its variance is the larger of the
 * cluster-robust one and that under homoscedasticity, since a group with no events, or with one arm, has
 * residuals that are all small and of one sign.
 */
function computeScoreStatistic(
  predictor: Float64Array,
  { residuals, variances, clusters }: ResidualEffects,
  terms: Float64Array,
): { t: number; freedom: number } {
  let [sum, homoscedasticVariance] = [0, 0];
  for (let row = 0; row < predictor.length; row++) {
    sum += terms[row] = predictor[row] * residuals[row];
    homoscedasticVariance += predictor[row] * predictor[row] * variances[row];
  }
  const { standardError, freedom } = estimateUncertainty(terms, clusters);
  return { t: sum / Math.max(standardError, Math.sqrt(homoscedasticVariance)) || 0, freedom };
}

/**
 * One-sided test that held-out effects rise with the prediction. A fold is predicted from earlier folds
 * alone, so under a constant effect the folds' sums form a martingale (Wager 2024).
 */
export function testRanking(
  predicted: Float64Array,
  fold: Uint8Array,
  effects: ResidualEffects,
): number {
  const [sums, totals] = [0, 1].map(() => new Float64Array(256));
  fold.forEach((k, row) => {
    sums[k] += effects.weights[row] * predicted[row];
    totals[k] += effects.weights[row];
  });
  const predictor = predicted.map(
    (value, row) => value - (sums[fold[row]] / totals[fold[row]] || 0),
  );
  const { t, freedom } = computeScoreStatistic(
    predictor,
    effects,
    new Float64Array(predictor.length),
  );
  return tCdf(-t, freedom);
}

/** The probability that the smallest of `count` tests reaches this p-value (Šidák 1967). */
export function applySidakCorrection(pValue: number, count: number): number {
  return -Math.expm1(count * Math.log1p(-pValue));
}

/** Ways in which an effect may depend on a column, each as a value for every bin. */
function listBasisFunctions({
  binCount,
  ordered,
  missingBin,
}: BinnedColumn): ((bin: number) => number)[] {
  const only = (level: number) => (bin: number) => Number(bin === level);
  if (binCount <= 2) return binCount === 2 ? [only(1)] : [];
  if (!ordered) return Array.from({ length: binCount }, (_, level) => only(level));
  const last = (missingBin ?? binCount) - 1;
  const toPosition = (bin: number): number => (bin === missingBin ? 0 : (2 * bin) / last - 1);
  const steps =
    last > 4 ? [-0.5, 0, 0.5].map((cut) => (bin: number) => Number(toPosition(bin) > cut)) : [];
  const gap = missingBin === undefined ? [] : [only(missingBin)];
  return [toPosition, (bin) => toPosition(bin) ** 2, ...steps, ...gap];
}

/**
 * Tests shapes that are fixed in advance (a slope, a bend, a step at each quartile, each category) in
 * every moderator, corrected for their number. Nothing is learned, so no row is spent on learning.
 */
export function testShapes(
  { x, moderators }: Sample,
  effects: ResidualEffects,
): { pValue: number; feature?: string } {
  const [predictor, terms] = [0, 1].map(() => new Float64Array(x.rowCount));
  const tests = moderators.flatMap((j) => {
    const column = getEncoded(x).bins.columns[j];
    const { bins, binCount } = column;
    const totals = new Float64Array(binCount);
    for (let row = 0; row < bins.length; row++) totals[bins[row]] += effects.weights[row];
    return listBasisFunctions(column).map((shape) => {
      const values = totals.map((_, bin) => shape(bin));
      const center = mean(values, totals);
      for (let row = 0; row < bins.length; row++) predictor[row] = values[bins[row]] - center;
      const { t, freedom } = computeScoreStatistic(predictor, effects, terms);
      return { pValue: 2 * tCdf(-Math.abs(t), freedom), feature: x.features[j].name };
    });
  });
  const [best] = tests.sort((a, b) => a.pValue - b.pValue);
  return best
    ? { ...best, pValue: applySidakCorrection(best.pValue, tests.length) }
    : { pValue: 1 };
}
