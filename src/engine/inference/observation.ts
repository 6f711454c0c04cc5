// The third nuisance model: the probability that a row's outcome is observed.
import type { Context } from '../context.ts';
import type { ArmResponse } from '../data/response.ts';
import { tabulate } from '../numeric/arrays.ts';
import { estimateDesignEffect } from '../numeric/design-effect.ts';
import { mean } from '../numeric/statistics.ts';
import { calibratePropensity } from './calibrate.ts';
import { type NuisanceModel, predictOverSplits, type Splits } from './repeated-splits.ts';

export interface Observation {
  /** `probability[a][row]` is P(outcome observed | x, arm a), bounded below. */
  probability: Float64Array[];
  /** The inverse of that probability in the row's own arm; 0 if its outcome is missing. */
  weights: Float64Array;
}

/** An arm with fewer missing outcomes gets a constant probability. */
const MIN_MISSING_ROWS = 10;
const MAX_RELATIVE_FLOOR = 0.1;

export function hasMissingOutcomes({ outcome }: ArmResponse): boolean {
  return outcome.includes(NaN);
}

/** The lower bound on a probability of being observed: 5 / (√n ln n) (Gruber et al. 2022), times the observed share. */
export function getProbabilityFloor(rowCount: number, observedShare: number): number {
  const relativeFloor = 5 / (Math.sqrt(rowCount) * Math.log(rowCount));
  return observedShare * Math.min(relativeFloor, MAX_RELATIVE_FLOOR);
}

export async function fitObservation(
  study: ArmResponse,
  splits: Splits,
  context: Context,
): Promise<Observation> {
  const { arm, armCount, outcome, weights, clusters } = study;
  const target = tabulate(arm.length, (row) => Number(!Number.isNaN(outcome[row])));
  const missingCounts = new Int32Array(armCount);
  arm.forEach((level, row) => (missingCounts[level] += 1 - target[row]));
  const isModelled = (level: number): boolean => missingCounts[level] >= MIN_MISSING_ROWS;
  const designEffect = estimateDesignEffect(target, clusters);
  const model: NuisanceModel = {
    name: 'observation',
    problem: { loss: 'logistic', target, weights, clusters, designEffect },
    options: { groups: { of: arm, count: armCount }, maxTrees: 80 },
    isTrainingRow: (row) => isModelled(arm[row]),
  };
  const parts = arm.some(isModelled)
    ? await predictOverSplits(study.x, splits, model, context)
    : [];
  const probability = Array.from({ length: armCount }, (_, level) => {
    const armWeights = target.map(
      (_, row) => (Number(arm[row] === level) * (weights?.[row] ?? 1)) / designEffect,
    );
    const share = mean(target, armWeights);
    if (!isModelled(level)) return tabulate(arm.length, () => share);
    const floor = getProbabilityFloor(arm.length, share);
    const fitted = calibratePropensity(parts[level], target, armWeights);
    return tabulate(arm.length, (row) => Math.max(fitted[row], floor));
  });
  return {
    probability,
    weights: tabulate(arm.length, (row) => target[row] && 1 / probability[arm[row]][row]),
  };
}
