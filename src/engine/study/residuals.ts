import { countByGroup, type Grouping, sumByGroup } from '../numeric/grouping.ts';
import { mean } from '../numeric/statistics.ts';

/** The arms and outcomes of a study's rows. A missing outcome is NaN. */
export interface Observations {
  arm: Uint8Array;
  armCount: number;
  outcome: Float64Array;
}

/** Centred treatment and outcome. Structure in the rows distorts an estimate only if it shows in both. */
export type ResidualPair = Record<'treatment' | 'outcome', Float64Array>;

export function mapPair<Result>(
  { treatment, outcome }: ResidualPair,
  transform: (residuals: Float64Array) => Result,
): Record<keyof ResidualPair, Result> {
  return { treatment: transform(treatment), outcome: transform(outcome) };
}

/** The arm's index less its mean, and the outcome less its arm's mean, which is 0 where it is missing. */
export function computeResidualPair({ arm, armCount, outcome }: Observations): ResidualPair {
  const meanArm = mean(arm);
  const [sums, counts] = [0, 1].map(() => new Float64Array(armCount));
  for (let row = 0; row < arm.length; row++) {
    if (Number.isNaN(outcome[row])) continue;
    sums[arm[row]] += outcome[row];
    counts[arm[row]]++;
  }
  const [treatment, residuals] = [0, 1].map(() => new Float64Array(arm.length));
  for (let row = 0; row < arm.length; row++) {
    treatment[row] = arm[row] - meanArm;
    residuals[row] = outcome[row] - sums[arm[row]] / counts[arm[row]] || 0;
  }
  return { treatment, outcome: residuals };
}

/** 1 for each group whose rows are all in one arm. */
export function findOneArmGroups(grouping: Grouping, arm: Uint8Array): Uint8Array {
  const sizes = countByGroup(grouping);
  const sums = sumByGroup(grouping, arm);
  const isOneArm = new Uint8Array(grouping.count).fill(1);
  grouping.codes.forEach((code, row) => {
    if (arm[row] * sizes[code] !== sums[code]) isOneArm[code] = 0;
  });
  return isOneArm;
}
