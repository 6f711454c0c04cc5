// The test for a sample ratio mismatch.
import type { TableResult } from '../../../../schema/checks.ts';
import type { Verdict } from '../../../../schema/common.ts';
import { formatCount, formatPValue } from '../../../../schema/format.ts';
import type { Analysis } from '../../../../schema/result.ts';
import type { Check, Findings } from '../../../checks.ts';
import type { Context } from '../../../context.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { createArmIndicator } from '../../../inference/positivity.ts';
import { estimateDesignEffect } from '../../../numeric/design-effect.ts';
import { countCodes } from '../../../numeric/grouping.ts';
import { computeChiSquaredPValue } from '../../../numeric/p-values.ts';

const SIGNIFICANCE_LEVELS = { fail: 0.001, caution: 0.01 };

interface AllocationInput {
  study: Pick<ArmResponse, 'arm' | 'armCount' | 'clusters' | 'isRandomised' | 'plannedShares'>;
  arms: Analysis['arms'];
}

/** Each arm's number of clusters, if no cluster spans two arms; otherwise its number of rows. */
function countAssignedUnits({ arm, armCount, clusters }: AllocationInput['study']): {
  counts: number[];
  unit: 'rows' | 'clusters';
} {
  const countByArm = (levels: Uint8Array): number[] => {
    const counts = new Int32Array(armCount + 1);
    for (let i = 0; i < levels.length; i++) counts[levels[i]]++;
    return [...counts.subarray(0, armCount)];
  };
  if (clusters) {
    const armOfCluster = new Uint8Array(countCodes(clusters)).fill(armCount);
    clusters.forEach((cluster, row) => (armOfCluster[cluster] = arm[row]));
    if (clusters.every((cluster, row) => armOfCluster[cluster] === arm[row]))
      return { counts: countByArm(armOfCluster), unit: 'clusters' };
  }
  return { counts: countByArm(arm), unit: 'rows' };
}

function getVerdict(pValue: number): Verdict {
  const test = `chi-squared test, ${formatPValue(pValue)}`;
  if (pValue >= SIGNIFICANCE_LEVELS.caution)
    return { status: 'pass', message: `The arms’ sizes agree with the planned shares (${test}).` };
  const advice = 'Look for rows that one arm lost or gained in assignment, logging or filtering';
  return pValue >= SIGNIFICANCE_LEVELS.fail
    ? {
        status: 'caution',
        message: `The arms’ sizes are further from the planned shares than is usual (${test}). ${advice}.`,
      }
    : {
        status: 'fail',
        message: `Sample ratio mismatch: the arms’ sizes contradict the planned allocation (${test}), so the arms may not be comparable. ${advice}, before you trust the estimate.`,
      };
}

/** Pearson's test, over all assigned units, whether or not they have an outcome. */
function checkAllocation(
  { study, arms }: AllocationInput,
  context: Context,
): Findings<TableResult> | undefined {
  const { plannedShares, clusters } = study;
  if (!plannedShares && !study.isRandomised) return undefined;
  const { counts, unit } = countAssignedUnits(study);
  const total = counts.reduce((sum, count) => sum + count);
  const createTable = (columns: Record<string, number[]>) => ({
    chart: 'table' as const,
    caption: `Assigned ${unit}, with or without an outcome`,
    header: ['Arm', ...Object.keys(columns)],
    rows: arms.map(({ level }, k) => [
      level,
      ...Object.values(columns).map(
        (values) => `${formatCount(values[k])} (${((100 * values[k]) / total).toFixed(1)}%)`,
      ),
    ]),
  });
  if (!plannedShares) {
    const message =
      'No planned allocation was given, so the arms’ sizes were not tested for a sample ratio mismatch.';
    return { verdict: { status: 'info', message }, ...createTable({ Observed: counts }) };
  }
  const expected = plannedShares.map((share) => share * total);
  const designEffect =
    clusters && unit === 'rows'
      ? Math.max(
          ...arms.map((_, level) =>
            estimateDesignEffect(createArmIndicator(study, level), clusters),
          ),
        )
      : 1;
  const statistic = counts.reduce(
    (sum, count, level) => sum + (count - expected[level]) ** 2 / expected[level],
    0,
  );
  const pValue = computeChiSquaredPValue(statistic / designEffect, counts.length - 1);
  const verdict = getVerdict(pValue);
  if (verdict.status === 'fail')
    context.warn({ code: 'allocation-mismatch', message: verdict.message, section: 'checks' });
  return { verdict, pValue, ...createTable({ Planned: expected, Observed: counts }) };
}

export const allocationCheck: Check<AllocationInput, TableResult> = {
  id: 'allocation',
  title: 'Allocation',
  question: 'Do the arms have their planned shares?',
  passedSummary: 'The arms have their planned shares.',
  run: checkAllocation,
  describeMethod: ({ pValue }) =>
    pValue !== undefined &&
    'The arms’ sizes were compared with the planned allocation by a chi-squared test.',
};
