// Independent, unweighted rows without covariates, for which the doubly robust estimate is Welch's t test.
import { isRiskScale } from '../../schema/scale.ts';
import type { ArmResponse } from '../data/response.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import type { ArmMean } from './doubly-robust.ts';
import { hasVaryingKnownPropensity } from './known-propensity.ts';
import type { Observation } from './observation.ts';

/** An arm with fewer of the rarer outcome gets the variance of half an event more, as in the adjusted estimate. */
const MIN_EVENTS = 10;

export function isSimpleSample(study: ArmResponse): boolean {
  const { x, weights, clusters, strata } = study;
  return (
    x.features.length === 0 && !weights && !clusters && !strata && !hasVaryingKnownPropensity(study)
  );
}

/** For each arm, the count and mean of its observed outcomes, and their sum of squared deviations. */
type ArmMoments = Record<'counts' | 'means' | 'squares', Float64Array>;

function computeArmMoments(
  { arm, armCount, outcome }: ArmResponse,
  observed?: Float64Array,
): ArmMoments {
  const [counts, sums, squares] = [0, 1, 2].map(() => new Float64Array(armCount));
  for (let row = 0; row < arm.length; row++) {
    if (observed?.[row] === 0) continue;
    counts[arm[row]]++;
    sums[arm[row]] += outcome[row];
  }
  const means = sums.map((sum, level) => sum / counts[level]);
  for (let row = 0; row < arm.length; row++) {
    const deviation = outcome[row] - means[arm[row]];
    if (observed?.[row] !== 0) squares[arm[row]] += deviation * deviation;
  }
  return { counts, means, squares };
}

/** Every contrast and stage asks for the same moments. */
const momentCache = new WeakMap<ArmResponse, ArmMoments>();

export function getArmMoments(study: ArmResponse, observation?: Observation): ArmMoments {
  if (observation) return computeArmMoments(study, observation.weights);
  if (!momentCache.has(study)) momentCache.set(study, computeArmMoments(study));
  return momentCache.get(study)!;
}

/** The mean of one arm's observed outcomes. Its per-row arrays are computed on first use. */
export function estimateSampleMean(
  study: ArmResponse,
  level: number,
  observation?: Observation,
): ArmMean {
  const { arm, outcome } = study;
  const getMembership = (row: number): number =>
    Number(arm[row] === level && observation?.weights[row] !== 0);
  const moments = getArmMoments(study, observation);
  const [count, estimate, squares] = [moments.counts, moments.means, moments.squares].map(
    (values) => values[level],
  );
  const rarerCount = Math.round(count * Math.min(estimate, 1 - estimate));
  const freedom = Math.max(count - 1, 1);
  const hasFewEvents = isRiskScale(getOutcomeKind(study).scale) && rarerCount < MIN_EVENTS;
  const varianceCorrection = hasFewEvents ? 0.5 / count ** 2 : 0;
  let weights: Float64Array | undefined;
  let influence: Float64Array | undefined;
  return {
    estimate,
    varianceCorrection,
    independent: {
      standardError: Math.sqrt(squares / freedom / count + varianceCorrection),
      freedom,
    },
    get weights() {
      return (weights ??= outcome.map((_, row) => getMembership(row) / count));
    },
    get influence() {
      return (influence ??= outcome.map(
        (value, row) => (getMembership(row) * (value - estimate)) / freedom,
      ));
    },
  };
}
