import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { Interval } from '../../schema/common.ts';
import type { LinearEstimate } from './effect-summary.ts';
import { estimateUncertainty } from './mean-interval.ts';

/**
 * The ratio a / b with the 95% set of Anderson and Rubin (1949), which is Fieller's: the values θ for which
 * (a − θ b)² ≤ t² Var(a − θ b). It is valid however near b is to 0, and undefined where it is unbounded,
 * which is when b itself is not significant. The standard error is the delta method's.
 */
export function estimateRatio(
  numerator: LinearEstimate,
  denominator: LinearEstimate,
  clusters?: Int32Array,
): (Interval & { standardError: number }) | undefined {
  const [a, b] = [numerator.estimate, denominator.estimate];
  const estimate = a / b;
  if (!Number.isFinite(estimate)) return undefined;
  // About the estimate, the variance is v₀ − 2 δ v₁ + δ² v₂ at θ = estimate + δ.
  const residuals = numerator.influence.map(
    (value, row) => value - estimate * denominator.influence[row],
  );
  const getVariance = (influence: Float64Array): number =>
    estimateUncertainty(influence, clusters).standardError ** 2;
  const [extraOfA, extraOfB] = [numerator, denominator].map(
    ({ varianceCorrection = 0 }) => varianceCorrection,
  );
  const { standardError, freedom } = estimateUncertainty(residuals, clusters);
  const ownVariance = getVariance(denominator.influence);
  // The two are put on one scale, so that their covariance is not lost to rounding.
  const unit = Math.sqrt(standardError ** 2 / ownVariance) || 1;
  const sum = residuals.map((value, row) => value + unit * denominator.influence[row]);
  const covariance = Number.isFinite(unit)
    ? (getVariance(sum) - standardError ** 2 - unit ** 2 * ownVariance) / (2 * unit)
    : 0;
  const v0 = standardError ** 2 + extraOfA + estimate ** 2 * extraOfB;
  const v1 = covariance - estimate * extraOfB;
  const critical = tQuantile(0.975, freedom) ** 2;
  const curvature = b * b - critical * (ownVariance + extraOfB);
  if (!(curvature > 0)) return undefined;
  const center = estimate - (critical * v1) / curvature;
  const margin = Math.sqrt((critical * v1) ** 2 + curvature * critical * v0) / curvature;
  return {
    estimate,
    lower: center - margin,
    upper: center + margin,
    standardError: Math.sqrt(v0) / Math.abs(b),
  };
}
