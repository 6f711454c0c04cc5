import type { Analysis } from '../../../../schema/result.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { hasGaps, isGap } from './confounder-gaps.ts';

/** The missing values of a study by column and arm, before any row is left out for them. */
export interface Missingness {
  /** The control first. */
  arms: Analysis['arms'];
  /** The outcome first, then the covariates with most gaps. */
  columns: {
    name: string;
    role: 'outcome' | 'confounder' | 'covariate';
    /** Missing values in each arm. */
    counts: number[];
  }[];
}

const sumCounts = (counts: number[]): number => counts.reduce((sum, count) => sum + count);

/**
 * Undefined if nothing is missing.
 * @param confounders The covariates that a row must have to be compared.
 */
export function countMissingValues(
  { x, arm, outcome }: ArmResponse,
  outcomeName: string,
  arms: Analysis['arms'],
  confounders: string[],
): Missingness | undefined {
  if (!outcome.includes(NaN) && !x.features.some(hasGaps)) return undefined;
  const countByArm = (matches: (row: number) => boolean): number[] => {
    const counts = arms.map(() => 0);
    arm.forEach((level, row) => (counts[level] += Number(matches(row))));
    return counts;
  };
  const covariates = x.features.flatMap((feature, j): Missingness['columns'] => {
    if (!hasGaps(feature)) return [];
    const role = confounders.includes(feature.name) ? 'confounder' : 'covariate';
    const counts = countByArm((row) => isGap(feature, x.columns[j][row]));
    return [{ name: feature.name, role, counts }];
  });
  const outcomeCounts = countByArm((row) => Number.isNaN(outcome[row]));
  const columns = [
    { name: outcomeName, role: 'outcome' as const, counts: outcomeCounts },
    ...covariates.sort((a, b) => sumCounts(b.counts) - sumCounts(a.counts)),
  ].filter(({ counts }) => sumCounts(counts) > 0);
  if (columns.length === 0) return undefined;
  const sizes = countByArm(() => true);
  return { arms: arms.map(({ level }, index) => ({ level, n: sizes[index] })), columns };
}
