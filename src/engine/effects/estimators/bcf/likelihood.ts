import { tabulate } from '../../../numeric/arrays.ts';
import { estimateDesignEffect } from '../../../numeric/design-effect.ts';
import { mean } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { FitContext } from '../../estimator.ts';

/**
 * How many times more the estimate varies than a likelihood of independent, equally weighted rows would
 * say: Kish's (1965) factor for the weights, times the ratio of the clustered to the unclustered variance
 * of the score (a − e(x)) (y − ŷ), from models that never saw the row's cluster.
 */
async function estimateLikelihoodDesignEffect(
  study: ArmResponse,
  context: FitContext,
): Promise<number> {
  const { weights, clusters, arm, outcome } = study;
  const kish = weights ? mean(weights, weights) / mean(weights) : 1;
  if (!clusters) return kish;
  const { propensity, outcome: fitted } = await context.nuisances();
  const scores = tabulate(
    arm.length,
    (row) =>
      (weights?.[row] ?? 1) *
      (arm[row] - propensity[1][row]) *
      (outcome[row] - fitted[arm[row]][row]),
  );
  return kish * estimateDesignEffect(scores, clusters);
}

/** Each row's power in the likelihood: its sampling weight, divided by the design effect. */
export async function computeLikelihoodWeights(
  study: ArmResponse,
  probit: boolean,
  context: FitContext,
): Promise<Float64Array> {
  const { weights } = study;
  const effect = await estimateLikelihoodDesignEffect(study, context);
  // The probit's latent draws are not tempered, and they carry about 60% of the posterior's variance.
  const divisor = (probit ? 1 + 1.6 * (effect - 1) : effect) * (weights ? mean(weights) : 1);
  return tabulate(study.arm.length, (row) => (weights?.[row] ?? 1) / divisor);
}
