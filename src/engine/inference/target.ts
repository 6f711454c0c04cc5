import type { Estimand } from '../../schema/request.ts';
import { tabulate } from '../numeric/arrays.ts';
import type { ArmResponse } from '../data/response.ts';

/**
 * Each row's weight in the population that an estimand is about, sampling weights included. The
 * overlap weight is e₀e₁ / (e₀ + e₁), which is e(1 − e) with two arms; only it needs `propensity`.
 */
export function computeTargetWeights(
  { arm, weights }: ArmResponse,
  contrast: number,
  estimand: Estimand,
  propensity?: Float64Array[],
): Float64Array {
  if (estimand === 'overlap' && !propensity) throw new Error('Overlap weights need propensities.');
  const membership: (row: number) => number = {
    ate: () => 1,
    att: (row: number) => Number(arm[row] === contrast + 1),
    atc: (row: number) => Number(arm[row] === 0),
    overlap: (row: number) => 1 / (1 / propensity![0][row] + 1 / propensity![contrast + 1][row]),
  }[estimand];
  return tabulate(arm.length, (row) => membership(row) * (weights?.[row] ?? 1));
}

/** The arm that holds all of a target's rows, if one does. */
export function findSoleArm({ arm }: ArmResponse, target: Float64Array): number | undefined {
  const first = arm[target.findIndex((weight) => weight > 0)];
  return target.every((weight, row) => weight === 0 || arm[row] === first) ? first : undefined;
}
