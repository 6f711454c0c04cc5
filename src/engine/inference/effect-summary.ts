// The figures that accompany an average effect, in any design.
import tCdf from '@stdlib/stats-base-dists-t-cdf';
import type { Interval } from '../../schema/common.ts';
import type { EffectSummary } from '../../schema/effect.ts';
import { type EffectScale, isRiskScale } from '../../schema/scale.ts';
import { clamp, logit } from '../numeric/statistics.ts';
import {
  boundInterval,
  createStudentInterval,
  estimateMeanWithInfluence,
  estimateUncertainty,
  type Uncertainty,
} from './mean-interval.ts';

export type ByArm<Value> = Record<'control' | 'treated', Value>;

/** An estimate whose error is the sum of the rows' `influence`. */
export interface LinearEstimate {
  estimate: number;
  influence: Float64Array;
  /** The variance that the sandwich estimator omits in small samples. */
  varianceCorrection?: number;
  /** Its whole uncertainty, where it shares no row or cluster with the estimates that it is compared with. */
  independent?: Uncertainty;
}

/** The mean outcome under each of two arms. */
export interface MeanPair extends ByArm<number> {
  /** The uncertainty of controlSlope × control + treatedSlope × treated. */
  getUncertainty(controlSlope: number, treatedSlope: number): Uncertainty;
}

/** The two-sided p-value of a t test against zero. */
export function computePValue(estimate: number, { standardError, freedom }: Uncertainty): number {
  if (standardError === 0) return Number(estimate === 0);
  return 2 * tCdf(-Math.abs(estimate) / standardError, freedom);
}

export function mapInterval(interval: Interval, transform: (value: number) => number): Interval {
  return {
    estimate: transform(interval.estimate),
    lower: transform(interval.lower),
    upper: transform(interval.upper),
  };
}

/** The interval, standard error and p-value of an effect that has no arm means. */
export function summarizeEstimate(
  estimate: number,
  uncertainty: Uncertainty,
  scale: EffectScale,
): EffectSummary {
  return {
    ...boundInterval(createStudentInterval(estimate, uncertainty), scale),
    standardError: uncertainty.standardError,
    pValue: computePValue(estimate, uncertainty),
  };
}

/** The uncertainty of a linear combination, with the Welch–Satterthwaite degrees of freedom. */
function combineIndependent(terms: [slope: number, uncertainty: Uncertainty][]): Uncertainty {
  let [variance, spread] = [0, 0];
  for (const [slope, { standardError, freedom }] of terms) {
    variance += (slope * standardError) ** 2;
    spread += (slope * standardError) ** 4 / freedom;
  }
  return { standardError: Math.sqrt(variance), freedom: variance ** 2 / spread || 1 };
}

/** Two means with their cluster-robust sandwich covariance. */
export function createMeanPair(
  { control, treated }: ByArm<LinearEstimate>,
  clusters?: Int32Array,
): MeanPair {
  return {
    control: control.estimate,
    treated: treated.estimate,
    getUncertainty(controlSlope, treatedSlope) {
      if (control.independent && treated.independent) {
        return combineIndependent([
          [controlSlope, control.independent],
          [treatedSlope, treated.independent],
        ]);
      }
      const influence = new Float64Array(control.influence.length);
      for (let row = 0; row < influence.length; row++)
        influence[row] =
          treatedSlope * treated.influence[row] + controlSlope * control.influence[row];
      const { standardError, freedom } = estimateUncertainty(influence, clusters);
      const correction =
        treatedSlope ** 2 * (treated.varianceCorrection ?? 0) +
        controlSlope ** 2 * (control.varianceCorrection ?? 0);
      return { standardError: Math.sqrt(standardError ** 2 + correction), freedom };
    },
  };
}

/** 1 / |risk difference| (Altman 1998). Where the difference's interval includes zero, it has no upper limit. */
export function computeNumberNeeded({
  estimate,
  lower,
  upper,
}: Interval): EffectSummary['numberNeededToTreat'] {
  if (estimate === 0) return undefined;
  const [near, far] = estimate > 0 ? [lower, upper] : [-upper, -lower];
  return { estimate: 1 / Math.abs(estimate), lower: 1 / far, upper: near > 0 ? 1 / near : null };
}

/** The difference of two means, with the means and their ratios. Ratios use the delta method on the log scale. */
export function summarizeMeanPair(pair: MeanPair, scale: EffectScale): EffectSummary {
  const difference = summarizeEstimate(
    pair.treated - pair.control,
    pair.getUncertainty(-1, 1),
    scale,
  );
  const isRisk = isRiskScale(scale);
  const [control, treated] = [
    createStudentInterval(pair.control, pair.getUncertainty(1, 0)),
    createStudentInterval(pair.treated, pair.getUncertainty(0, 1)),
  ].map((interval) => (isRisk ? mapInterval(interval, (risk) => clamp(risk, 0, 1)) : interval));
  const estimateRatio = (link: (mean: number) => number, getSlope: typeof link): Interval =>
    mapInterval(
      createStudentInterval(
        link(pair.treated) - link(pair.control),
        pair.getUncertainty(-getSlope(pair.control), getSlope(pair.treated)),
      ),
      Math.exp,
    );
  const hasRatio = control.lower > 0 && treated.lower > 0;
  const hasOddsRatio = isRisk && hasRatio && control.upper < 1 && treated.upper < 1;
  return {
    ...difference,
    means: { control, treated },
    ratio: hasRatio ? estimateRatio(Math.log, (mean) => 1 / mean) : undefined,
    oddsRatio: hasOddsRatio ? estimateRatio(logit, (risk) => 1 / (risk * (1 - risk))) : undefined,
    numberNeededToTreat: isRisk ? computeNumberNeeded(difference) : undefined,
  };
}

/**
 * The weighted mean of per-row scores, with all its figures. Rows of weight 0 take no part.
 * @param scores Those of the effect, or those of the mean outcome under each arm.
 */
export function summarizeScores(
  scores: Float64Array | ByArm<Float64Array>,
  sample: { scale: EffectScale; weights?: ArrayLike<number>; clusters?: Int32Array },
): EffectSummary {
  const { scale, weights, clusters } = sample;
  if (scores instanceof Float64Array) {
    const { estimate, influence } = estimateMeanWithInfluence(scores, weights);
    return summarizeEstimate(estimate, estimateUncertainty(influence, clusters), scale);
  }
  const [control, treated] = [scores.control, scores.treated].map((values) =>
    estimateMeanWithInfluence(values, weights),
  );
  return summarizeMeanPair(createMeanPair({ control, treated }, clusters), scale);
}
