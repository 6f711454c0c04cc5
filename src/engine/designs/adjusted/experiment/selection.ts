// Under randomisation, a row filter or a subgroup that was fixed before treatment holds the same share of each arm.
import { createOverride } from '../../../../schema/diagnostic.ts';
import { formatPValue } from '../../../../schema/format.ts';
import { findColumn, quote, quoteList } from '../../../data/names.ts';
import { getValuesOrCodes } from '../../../data/table.ts';
import type { Detector, DetectorInput } from '../../../diagnostics/detector.ts';
import { groupRows, resolveSubgroupColumns } from '../../../effects/subgroups/grouping.ts';
import { indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import { computeWeightedClusterSize } from '../../../numeric/design-effect.ts';
import { groupByKey } from '../../../numeric/grouping.ts';
import { createArmLookup, listConditionFilters } from '../../../study/row-filter.ts';
import type { AdjustedStudy } from '../prepare-study.ts';
import { BLOCKING_LEVEL, computeImbalancePValue, createImbalanceTest } from './imbalance.ts';

const CODE = 'selection-after-treatment';

/** The imbalance statistic of one indicator that `column` defines. */
interface Selection {
  column: string;
  statistic: number;
}

function testSubgroups({ table, request, study }: DetectorInput<AdjustedStudy>): Selection[] {
  const whole = study.whole ?? study;
  // `imbalanceDetector` tests the covariates.
  const columns = resolveSubgroupColumns(table, request).filter(
    ({ column }) => !whole.x.features.some(({ name }) => name === column.name),
  );
  if (columns.length === 0) return [];
  const computeStatistic = createImbalanceTest(whole);
  return columns.flatMap((subgroupColumn) => {
    const { codes } = groupRows(subgroupColumn, whole.sourceRows);
    return Array.from(new Set(codes), (code) => ({
      column: subgroupColumn.column.name,
      statistic: computeStatistic(tabulate(codes.length, (row) => Number(codes[row] === code))),
    }));
  });
}

function testRowFilter(input: DetectorInput<AdjustedStudy>): Selection[] {
  const { unfilteredTable: table, request, study, description } = input;
  // A propensity column need not hold for the rows that the filter leaves out.
  if (!request.where?.length || typeof request.propensity === 'string') return [];
  const lookup = createArmLookup(table, request, description);
  if (!lookup) return [];
  const rows = indicesWhere(table.rowCount, (row) => lookup.getArm(row) >= 0);
  const clusterColumn = findColumn(table, request.cluster);
  const labels = clusterColumn && getValuesOrCodes(clusterColumn);
  const computeStatistic = createImbalanceTest({
    arm: Uint8Array.from(rows, lookup.getArm),
    armCount: lookup.armCount,
    clusters: labels && groupByKey(rows.length, (k) => labels[rows[k]]).codes,
  });
  // Detected clusters are known for the kept rows alone, so their largest design effect is assumed.
  const designEffect = !labels && study.clusters ? computeWeightedClusterSize(study.clusters) : 1;
  return listConditionFilters(table, request)
    .filter(({ readsOutcome }) => !readsOutcome)
    .map(({ column, filters }) => {
      const isExcluded = tabulate(rows.length, (k) =>
        Number(filters.some((filter) => filter.excludes(rows[k]))),
      );
      return { column: column.name, statistic: computeStatistic(isExcluded) / designEffect };
    });
}

export const selectionDetector: Detector<AdjustedStudy> = {
  detect(input) {
    const { study, request } = input;
    if (!study.isRandomised) return [];
    const selections = [...testRowFilter(input), ...testSubgroups(input)];
    const imbalanced = selections
      .map(({ column, statistic }) => ({
        column,
        pValue: computeImbalancePValue(statistic, selections.length, study.armCount),
      }))
      .filter(({ pValue }) => pValue < BLOCKING_LEVEL)
      .sort((a, b) => a.pValue - b.pValue);
    if (imbalanced.length === 0) return [];
    const columns = [...new Set(imbalanced.map(({ column }) => column))];
    return [
      {
        code: CODE,
        severity: 'blocking',
        columns,
        message: `The row filter or the subgroups select rows by ${quoteList(columns)}, in which the arms of ${quote(request.treatment)} differ by more than randomisation allows (${formatPValue(imbalanced[0].pValue)}). A column that was measured after treatment does that, and selecting on it biases the effect. Remove it from the filter and the subgroups, or continue if it was fixed before treatment and the allocation depended on it.`,
        remedies: [createOverride(CODE)],
      },
    ];
  },
};
