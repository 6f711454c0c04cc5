import type { Estimand } from '../../../../schema/request.ts';
import { selectFeatures } from '../../../data/encoding/covariates.ts';
import { type DoublyRobust, estimateDoublyRobust } from '../../../inference/doubly-robust.ts';
import { mean } from '../../../numeric/statistics.ts';
import { type FittedContrast, hasObservedOutcome } from '../estimate.ts';

/** In an experiment, 1 − the variance of `adjusted` over that of the same estimator without covariates. */
export function estimateVarianceReduction(
  { study, contrast, nuisances }: FittedContrast,
  estimand: Estimand,
  kept: Uint8Array,
  adjusted: DoublyRobust,
): number | undefined {
  const { x, arm, outcome, weights } = study;
  if (!study.isRandomised || x.features.length === 0) return undefined;
  const armMeans = nuisances.outcome.map((_, level) => {
    const armWeights = outcome.map(
      (_, row) =>
        Number(arm[row] === level && hasObservedOutcome(nuisances, row)) * (weights?.[row] ?? 1),
    );
    return new Float64Array(arm.length).fill(mean(outcome, armWeights));
  });
  const { uncertainty } = estimateDoublyRobust(
    { ...study, x: selectFeatures(x, []) },
    contrast,
    { ...nuisances, outcome: armMeans },
    estimand,
    kept,
  );
  return 1 - (adjusted.uncertainty.standardError / uncertainty.standardError) ** 2 || 0;
}
