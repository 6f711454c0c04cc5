import {
  countByGroup,
  groupByKey,
  groupByValue,
  type Grouping,
  intersectGroups,
  isolateRows,
} from '../../numeric/grouping.ts';
import type { Observations } from '../residuals.ts';
import { type Dependence, MIN_CLUSTER_COUNT } from './dependence.ts';

/** An outcome value with more rows is a point mass, such as zero, on which rows agree by chance. */
const MAX_COPIES = 30;
const MIN_DUPLICATE_SHARE = 0.03;

function getGreatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : getGreatestCommonDivisor(b, a % b);
}

/** If every distinct row occurs a multiple of k times, the table holds k copies of each observation. */
function findUniformCopies(rows: Grouping): Grouping | undefined {
  const copyCount = countByGroup(rows).reduce(getGreatestCommonDivisor);
  if (copyCount < 2 || rows.count <= MIN_CLUSTER_COUNT) return undefined;
  const seen = new Int32Array(rows.count);
  return groupByKey(rows.codes.length, (row) => {
    const code = rows.codes[row];
    return Math.floor(seen[code]++ / copyCount) * rows.count + code;
  });
}

/** Rows are copies if a repeated outcome, which is otherwise rare, nearly always repeats the whole row. */
function findPartialCopies(rows: Grouping, outcomes: Grouping): Grouping | undefined {
  const sizes = countByGroup(outcomes);
  const isCommon = (row: number): boolean => sizes[outcomes.codes[row]] > MAX_COPIES;
  const copies = isolateRows(rows, isCommon);
  const duplicateCount = rows.codes.length - copies.count;
  const tieCount = rows.codes.length - isolateRows(outcomes, isCommon).count;
  const minCount = Math.max(MIN_CLUSTER_COUNT, MIN_DUPLICATE_SHARE * rows.codes.length);
  return duplicateCount >= Math.max(minCount, tieCount / 2) ? copies : undefined;
}

/** @param profiles Rows grouped by their covariates. */
export function findDuplicateRows(
  profiles: Grouping,
  { arm, outcome }: Observations,
): Dependence | undefined {
  const outcomes = groupByValue(outcome);
  const rows = intersectGroups(intersectGroups(profiles, arm), outcomes.codes);
  const clusters = findUniformCopies(rows) ?? findPartialCopies(rows, outcomes);
  return (
    clusters && {
      code: 'duplicate-rows',
      columns: [],
      clusters,
      finding: 'Rows are exact copies of one another far more often than chance allows.',
    }
  );
}
