import type { Interval } from '../../../schema/common.ts';
import type { Effect } from '../../../schema/effect.ts';
import { formatCount } from '../../../schema/format.ts';
import type { Estimand } from '../../../schema/request.ts';
import { formatRowCount } from '../../../schema/wording.ts';
import type { LeafAssignment } from '../../inference/positivity.ts';
import { computePValue } from '../../inference/effect-summary.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { Z_95 } from '../../numeric/statistics.ts';

const POPULATIONS = {
  ate: 'all rows',
  att: 'the treated rows',
  atc: 'the control rows',
  overlap: 'all rows, weighted toward those that could have been in either arm',
};

/**
 * The effect of a run that fits one estimator alone: that estimator's own average over `target`.
 * @param partition Given when the estimator is the tree, which averages over the leaves that it keeps.
 */
export function describeEstimatorAverage(
  average: Interval,
  estimand: Estimand,
  target: Float64Array,
  partition?: LeafAssignment,
): Effect {
  const members = indicesWhere(target.length, (row) => target[row] > 0);
  const tree = partition?.tree;
  const leaves = tree?.nodes.map(({ rule, excluded }) => ({ rule, excluded, n: 0 })) ?? [];
  if (partition) for (const row of members) leaves[partition.leafOfRow[row]].n++;
  const excludedRules = leaves
    .flatMap(({ rule, excluded, n }) => (excluded && n > 0 ? [{ rule, n }] : []))
    .sort((a, b) => b.n - a.n);
  const excludedRows = excludedRules.reduce((sum, { n }) => sum + n, 0);
  const rows = members.length - excludedRows;
  // An estimator gives an interval alone, so these two take it to be normal.
  const standardError = (average.upper - average.lower) / (2 * Z_95);
  const caveat =
    excludedRows > 0
      ? `, but for ${formatRowCount(excludedRows)} in leaves where the arms cannot be compared`
      : '. Overlap was not checked';
  return {
    ...average,
    standardError,
    pValue: computePValue(average.estimate, { standardError, freedom: target.length }),
    estimand: excludedRows > 0 && estimand !== 'overlap' ? `${estimand}-comparable` : estimand,
    method: 'estimator',
    rows,
    excludedRows,
    population: `The estimate covers ${POPULATIONS[estimand]} (${formatCount(members.length)})${tree && excludedRows === 0 ? '' : caveat}.`,
    excludedRules,
  };
}
