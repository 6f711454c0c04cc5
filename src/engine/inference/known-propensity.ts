// Propensities that the design gives, in whole or in part.
import type { ArmResponse } from '../data/response.ts';
import { allocateShared } from '../numeric/arrays.ts';
import { getArmShare } from './positivity.ts';

/** Each row's known probability of the arm that it got. */
export function getOwnPropensities({ arm, armCount, knownPropensity }: ArmResponse): Float64Array {
  if (armCount > 2) return knownPropensity!;
  return knownPropensity!.map((value, row) => (arm[row] === 0 ? 1 - value : value));
}

/** Each arm's known propensity, if it is the same in every row. */
export function findConstantPropensities(study: ArmResponse): number[] | undefined {
  const { arm, armCount, knownPropensity } = study;
  if (!knownPropensity) return undefined;
  const own = getOwnPropensities(study);
  const byArm = Array.from({ length: armCount }, (_, level) => own[arm.indexOf(level)]);
  const isConstant =
    own.every((value, row) => value === byArm[arm[row]]) &&
    (armCount > 2 || knownPropensity.every((value) => value === knownPropensity[0]));
  return isConstant ? byArm : undefined;
}

/** Whether the propensity is known, and differs between rows. */
export function hasVaryingKnownPropensity(study: ArmResponse): boolean {
  return study.knownPropensity !== undefined && !findConstantPropensities(study);
}

/** Whether no row is likelier than another to get an arm, by design or for want of anything to tell them apart. */
export function hasEqualPropensities(study: ArmResponse): boolean {
  const { knownPropensity, isRandomised, x, strata } = study;
  if (knownPropensity) return !hasVaryingKnownPropensity(study);
  return isRandomised === true || (x.features.length === 0 && !strata);
}

/** The propensities of a study that meets `hasEqualPropensities`; undefined for any other. */
export function createConstantPropensities(study: ArmResponse): Float64Array[] | undefined {
  const { arm, armCount } = study;
  if (!hasEqualPropensities(study)) return undefined;
  const shares =
    findConstantPropensities(study) ??
    Array.from({ length: armCount }, (_, level) => getArmShare(study, level));
  return shares.map((share) => allocateShared(Float64Array, arm.length).fill(share));
}

/**
 * With several arms, a row's known propensity is that of its own arm. This writes it into `fitted`, and rescales
 * the other arms' to the remainder. The ATE reads the known ones alone.
 */
export function mergeKnownPropensities(study: ArmResponse, fitted: Float64Array[]): void {
  const { arm, knownPropensity } = study;
  knownPropensity?.forEach((known, row) => {
    const factor = (1 - known) / (1 - fitted[arm[row]][row]);
    fitted.forEach((values, level) => {
      values[row] = level === arm[row] ? known : factor * values[row];
    });
  });
}
