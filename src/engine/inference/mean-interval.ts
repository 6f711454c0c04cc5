import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { Interval } from '../../schema/common.ts';
import type { EffectScale } from '../../schema/scale.ts';
import { boundEffect, clamp, mean } from '../numeric/statistics.ts';
import { sumByCluster } from '../numeric/grouping.ts';

/** A standard error, and the degrees of freedom with which it is known. */
export interface Uncertainty {
  standardError: number;
  freedom: number;
}

/**
 * The sandwich variance G / (G − 1) Σ u², over the G clusters or rows with influence u ≠ 0. When a few
 * of them carry it, it is itself uncertain: its degrees of freedom are Satterthwaite's
 * 2 (Σ u²)² / Σ (u² − mean u²)², and at most G − 1.
 */
export function estimateUncertainty(
  influence: ArrayLike<number>,
  clusters?: Int32Array,
): Uncertainty {
  const sums = sumByCluster(influence, clusters);
  let count = 0;
  let squares = 0;
  for (let g = 0; g < sums.length; g++) {
    count += Number(sums[g] !== 0);
    squares += sums[g] * sums[g];
  }
  if (count < 2) return { standardError: Math.sqrt(squares), freedom: 1 };
  let concentration = -1 / count;
  for (let g = 0; g < sums.length; g++) concentration += ((sums[g] * sums[g]) / squares) ** 2;
  return {
    standardError: Math.sqrt((squares * count) / (count - 1)),
    freedom: clamp(2 / Math.max(concentration, 1e-12), 1, count - 1),
  };
}

export function createStudentInterval(estimate: number, uncertainty: Uncertainty): Interval {
  const margin = tQuantile(0.975, uncertainty.freedom) * uncertainty.standardError;
  return { estimate, lower: estimate - margin, upper: estimate + margin };
}

/** The 95% interval of an estimate whose error is the sum of the rows' `influence`. */
export function createInfluenceInterval(
  estimate: number,
  influence: ArrayLike<number>,
  clusters?: Int32Array,
): Interval {
  return createStudentInterval(estimate, estimateUncertainty(influence, clusters));
}

/** A weighted mean and each row's influence on it; zeros if no row has weight. */
export function estimateMeanWithInfluence(
  values: ArrayLike<number>,
  weights?: ArrayLike<number>,
): { estimate: number; influence: Float64Array } {
  const influence = new Float64Array(values.length);
  const total = values.length * (weights ? mean(weights) : 1);
  if (!(total > 0)) return { estimate: 0, influence };
  const estimate = mean(values, weights);
  for (let i = 0; i < values.length; i++)
    influence[i] = ((weights ? weights[i] : 1) * (values[i] - estimate)) / total;
  return { estimate, influence };
}

/** A weighted mean with its cluster-robust 95% interval. Rows of weight 0 take no part. */
export function estimateMeanInterval(
  values: ArrayLike<number>,
  weights?: ArrayLike<number>,
  clusters?: Int32Array,
): Interval {
  const { estimate, influence } = estimateMeanWithInfluence(values, weights);
  return createInfluenceInterval(estimate, influence, clusters);
}

export function boundInterval({ estimate, lower, upper }: Interval, scale: EffectScale): Interval {
  return {
    estimate: boundEffect(estimate, scale),
    lower: boundEffect(lower, scale),
    upper: boundEffect(upper, scale),
  };
}

/** The interval with an independent source of error, whose own 95% margin is `margin`. */
export function widenInterval(interval: Interval, margin = 0): Interval {
  if (margin === 0) return interval;
  const { estimate, lower, upper } = interval;
  return {
    estimate,
    lower: estimate - Math.hypot(estimate - lower, margin),
    upper: estimate + Math.hypot(upper - estimate, margin),
  };
}
