// The noise of a few treated units, measured on the controls as if each had been treated (Conley and Taber 2011).
import type { Uncertainty } from '../../inference/mean-interval.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { countCodes, estimateIntraclassCorrelation, sumByCluster } from '../../numeric/grouping.ts';
import { clamp, mean, variance } from '../../numeric/statistics.ts';
import type { Aggregate } from './aggregate.ts';
import { type Adjustment, GroupComparer } from './comparison.ts';
import { type AdoptionGroup, countClusters, type Panel } from './panel.ts';

/** The shares of the variance that may fall with a unit's weight, each equally likely. */
const SAMPLING_SHARES = [0, 0, 0.2, 0.4, 0.6, 0.8, 0.95];

interface Placebos {
  units: Int32Array;
  effects: Float64Array;
  /** Below 1 for a control that is absent from some of the periods. */
  reliability: Float64Array;
}

/** Each control's effect over `periods`, by the weights that those periods have for the group. */
function computePlacebos(
  panel: Panel,
  adjustment: Adjustment,
  group: AdoptionGroup,
  periods: number[],
): Placebos {
  const comparer = new GroupComparer(panel, adjustment, group);
  const [sums, totals] = [0, 1].map(() => new Float64Array(panel.unitCount));
  for (const period of periods) {
    const { treatedWeights, errors, controlWeights } = comparer.compare(period)!;
    const periodWeight = mean(treatedWeights);
    for (let unit = 0; unit < sums.length; unit++) {
      if (controlWeights[unit] === 0) continue;
      sums[unit] += periodWeight * errors[unit];
      totals[unit] += periodWeight;
    }
  }
  const units = indicesWhere(sums.length, (unit) => totals[unit] > 0);
  const maxTotal = totals.reduce((a, b) => Math.max(a, b));
  return {
    units,
    effects: Float64Array.from(units, (unit) => sums[unit] / totals[unit]),
    reliability: Float64Array.from(units, (unit) => (totals[unit] / maxTotal) ** 2),
  };
}

/**
 * A unit's variance as A + B / weight, since a mean of few rows is noisier (Ferman and Pinto 2019). The result
 * averages over B's share, and gives the squared coefficient of variation that the doubt about that share adds.
 */
function fitVariance(
  { units, effects, reliability }: Placebos,
  unitWeights: Float64Array,
): (unit: number) => { variance: number; dispersion: number } {
  const meanInverse = mean(Float64Array.from(units, (unit) => 1 / unitWeights[unit]));
  const count = mean(reliability) * units.length;
  const fits = SAMPLING_SHARES.map((share) => {
    const getShape = (unit: number): number =>
      1 - share + share / (unitWeights[unit] * meanInverse);
    const shapes = Float64Array.from(units, getShape);
    const scale = mean(
      effects.map((effect, index) => (effect * effect) / shapes[index]),
      reliability,
    );
    const logLikelihood =
      (-count / 2) * (Math.log(scale || 1) + mean(shapes.map(Math.log), reliability));
    return { logLikelihood, getVariance: (unit: number) => scale * getShape(unit) };
  });
  const best = Math.max(...fits.map(({ logLikelihood }) => logLikelihood));
  const posterior = fits.map(({ logLikelihood }) => Math.exp(logLikelihood - best));
  return (unit) => {
    const variances = fits.map(({ getVariance }) => getVariance(unit));
    const center = mean(variances, posterior);
    return { variance: center, dispersion: variance(variances, posterior) / center ** 2 || 0 };
  };
}

/** The standard error that the treated units' own noise gives an aggregate, if they are as noisy as the controls. */
export function estimatePlaceboUncertainty(
  panel: Panel,
  adjustment: Adjustment,
  { weights, periodsOfGroup }: Aggregate,
): Uncertainty & { placeboCount: number } {
  const { clusters, unitWeights } = panel;
  const total = mean(weights) * weights.length;
  // Each unit's contribution to the standard error, split into the part that its cluster shares and the rest.
  const shared = new Float64Array(weights.length);
  let [ownVariance, dispersion, placeboCount] = [0, 0, Infinity];
  for (const [group, periods] of periodsOfGroup) {
    const placebos = computePlacebos(panel, adjustment, group, periods);
    const getVariance = fitVariance(placebos, unitWeights);
    const standardized = placebos.effects.map(
      (effect, index) => effect / Math.sqrt(getVariance(placebos.units[index]).variance) || 0,
    );
    const grouping = clusters && {
      codes: gather(clusters, placebos.units),
      count: countCodes(clusters),
    };
    const correlation = grouping
      ? clamp(estimateIntraclassCorrelation(standardized, grouping).correlation, 0, 1)
      : 0;
    for (const unit of group.units) {
      const [share, noise] = [weights[unit] / total, getVariance(unit)];
      shared[unit] = share * Math.sqrt(correlation * noise.variance);
      ownVariance += share ** 2 * (1 - correlation) * noise.variance;
      dispersion += share * noise.dispersion;
    }
    placeboCount = Math.min(placeboCount, countClusters(clusters, placebos.units));
  }
  const sharedVariance = Float64Array.from(sumByCluster(shared, clusters)).reduce(
    (sum, value) => sum + value * value,
    0,
  );
  const freedom = Math.max(placeboCount - adjustment.basis.length, 2);
  return {
    standardError: Math.sqrt(ownVariance + sharedVariance),
    freedom: 1 / (1 / freedom + dispersion / 2),
    placeboCount,
  };
}
