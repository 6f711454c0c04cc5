// A table that lists the same units several times in the same order: imputations, or one block for each visit.
import type { Covariates } from '../../data/encoding/covariates.ts';
import { groupByKey } from '../../numeric/grouping.ts';
import type { ResidualPair } from '../residuals.ts';
import { type Dependence, MIN_CLUSTER_COUNT } from './dependence.ts';
import { findRepeatedProfiles } from './repeated-profiles.ts';
import { isAssignedByGroup } from './unit-column.ts';

const MAX_COPY_COUNT = 200;
/** A period is tested on the whole table only if it holds in this many leading rows. */
const SCREENED_ROWS = 200;
const MAX_MISMATCH_SHARE = 0.1;

function repeatsAfter(arm: Uint8Array, period: number): boolean {
  const leading = arm.subarray(0, Math.min(SCREENED_ROWS, arm.length - period));
  const mismatches = leading.filter((level, row) => level !== arm[row + period]);
  return mismatches.length <= MAX_MISMATCH_SHARE * leading.length;
}

/** Rows grouped by their index in each copy, for the shortest period after which the arms repeat. */
export function findStackedCopies(
  getCovariates: () => Covariates,
  arm: Uint8Array,
  pair: ResidualPair,
): Dependence | undefined {
  for (let copyCount = MAX_COPY_COUNT; copyCount >= 2; copyCount--) {
    const period = arm.length / copyCount;
    if (!Number.isInteger(period) || period <= MIN_CLUSTER_COUNT || !repeatsAfter(arm, period))
      continue;
    const units = groupByKey(arm.length, (row) => row % period);
    const dependence =
      isAssignedByGroup(units, arm) && findRepeatedProfiles(units, getCovariates(), pair);
    if (!dependence) continue;
    const finding = `The table lists the same units ${copyCount} times in the same order, as stacked imputations or visits do.`;
    return { ...dependence, finding };
  }
  return undefined;
}
