// An average of comparisons, weighted by their treated cells (Callaway and Sant'Anna 2021).
import type { LinearEstimate } from '../../inference/effect-summary.ts';
import { estimateUncertainty, type Uncertainty } from '../../inference/mean-interval.ts';
import { sumByCluster } from '../../numeric/grouping.ts';
import { mean } from '../../numeric/statistics.ts';
import { addScaled, dot } from '../../numeric/vectors.ts';
import type { Adjustment, Comparison } from './comparison.ts';
import type { AdoptionGroup, Panel } from './panel.ts';
import { estimatePlaceboUncertainty } from './placebo.ts';

/** With fewer effective treated clusters, their own spread is no measure of their noise. */
const MIN_SANDWICH_CLUSTERS = 5.5;

export interface AggregateEffect extends LinearEstimate, Uncertainty {
  /** The units that it averages over. */
  unitCount: number;
  /** The number of placebo units or clusters, if the standard error comes from them. */
  placeboCount?: number;
}

/** The effective number of clusters (Kish) of some weights. */
export function countEffectiveClusters(weights: Float64Array, clusters?: Int32Array): number {
  const sums = sumByCluster(weights, clusters) as Float64Array;
  return (mean(sums) * sums.length) ** 2 / dot(sums, sums);
}

/** Welch's degrees of freedom for two equally noisy groups. Unlike the sample's, they do not rise when a small group happens to be quiet. */
function computeDesignFreedom(groupWeights: Float64Array[], clusters?: Int32Array): number {
  const [first, second] = groupWeights.map((weights) =>
    Math.max(countEffectiveClusters(weights, clusters), 2),
  );
  return (
    (1 / first + 1 / second) ** 2 /
    (1 / (first ** 2 * (first - 1)) + 1 / (second ** 2 * (second - 1)))
  );
}

/** Sums over comparisons, for each unit. */
export class Aggregate {
  /** The weight of the unit's treated cells. */
  readonly weights: Float64Array;
  /** Those cells' weighted effects. */
  readonly effects: Float64Array;
  /** Its weighted residuals as a control, corrected for leverage (HC2). */
  readonly controlErrors: Float64Array;
  /** Its total weight as a control. */
  readonly controlWeights: Float64Array;
  readonly periodsOfGroup = new Map<AdoptionGroup, number[]>();

  constructor(unitCount: number) {
    this.weights = new Float64Array(unitCount);
    this.effects = new Float64Array(unitCount);
    this.controlErrors = new Float64Array(unitCount);
    this.controlWeights = new Float64Array(unitCount);
  }

  add(group: AdoptionGroup, period: number, comparison: Comparison): void {
    const { treatedWeights, controlWeights, residuals, errors } = comparison;
    const { weights, effects, controlErrors } = this;
    for (const unit of group.units) {
      weights[unit] += treatedWeights[unit];
      effects[unit] += treatedWeights[unit] * residuals[unit];
    }
    for (let unit = 0; unit < controlErrors.length; unit++)
      controlErrors[unit] += controlWeights[unit] * errors[unit];
    addScaled(this.controlWeights, controlWeights, 1);
    if (!this.periodsOfGroup.has(group)) this.periodsOfGroup.set(group, []);
    this.periodsOfGroup.get(group)!.push(period);
  }

  /** The mean effect of the treated cells. Its influence includes the sampling error of the cohorts' sizes. */
  summarize(panel: Panel, adjustment: Adjustment): AggregateEffect {
    const { weights, effects, controlErrors } = this;
    const { clusters } = panel;
    const clusterWeights = sumByCluster(weights, clusters);
    let [sum, total, unitCount] = [0, 0, 0];
    for (let unit = 0; unit < weights.length; unit++) {
      sum += effects[unit];
      total += weights[unit];
      unitCount += Number(weights[unit] > 0);
    }
    const estimate = sum / total;
    const influence = controlErrors.map((error) => -error / total);
    if (countEffectiveClusters(weights, clusters) < MIN_SANDWICH_CLUSTERS) {
      const placebo = estimatePlaceboUncertainty(panel, adjustment, this);
      const controlError = estimateUncertainty(influence, clusters).standardError;
      const standardError = Math.hypot(placebo.standardError, controlError);
      return { estimate, influence, unitCount, ...placebo, standardError };
    }
    for (let unit = 0; unit < weights.length; unit++) {
      const share = clusterWeights[clusters ? clusters[unit] : unit] / total;
      influence[unit] += (effects[unit] - estimate * weights[unit]) / total / Math.sqrt(1 - share);
    }
    const { freedom, standardError } = estimateUncertainty(influence, clusters);
    const maxFreedom = computeDesignFreedom([weights, this.controlWeights], clusters);
    return {
      estimate,
      influence,
      unitCount,
      freedom: Math.min(freedom, maxFreedom),
      standardError,
    };
  }
}
