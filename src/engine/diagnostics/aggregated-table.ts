import type { Warning } from '../../schema/diagnostic.ts';
import type { Request } from '../../schema/request.ts';
import { isIntegerColumn, normalizeName } from '../data/column-kind.ts';
import { listDistinctValues } from '../data/levels.ts';
import { getColumns, quote } from '../data/names.ts';
import { type Column, type Table, getValuesOrCodes } from '../data/table.ts';
import { groupByProfile } from '../study/dependence/repeated-profiles.ts';

const COUNT_NAME =
  /^(n|nn|num|number|total|size|cases|people|persons|individuals|patients|subjects|participants|users|visitors|customers|respondents)$|(^| )(counts?|cnt|freq|frequency|fweight|fw|anzahl|effectif)( |$)|^(n|num|number|no) (of )?(obs|rows|units|people|persons|patients|subjects|users|customers|respondents|cases)$/;
/** Rows that are distinct in this share of all possible cells are a cross-tabulation, and no sample. */
const MIN_FILL = { named: 0.1, unnamed: 0.6 };
/** Without a telling name, a smaller table could be a factorial experiment. */
const MIN_UNNAMED_ROWS = 16;
const MAX_OUTCOME_LEVELS = 20;
const MAX_CELL_COLUMNS = 20;

function countValues(column: Column, maxCount: number): number {
  return column.kind === 'numeric'
    ? listDistinctValues(column.values, maxCount).length
    : column.levels.length;
}

/** Whether `cellColumns` list each combination of their values once, and fill `minFill` of all combinations. */
function isCrossTabulation(cellColumns: Column[], rowCount: number, minFill: number): boolean {
  let cellCount = 1;
  for (const column of cellColumns) {
    cellCount *= Math.max(1, countValues(column, rowCount));
    if (minFill * cellCount > rowCount) return false;
  }
  return groupByProfile(cellColumns.map(getValuesOrCodes)).count === rowCount;
}

/**
 * One row for each combination of covariates, arm and outcome, with a column of counts. It needs no study,
 * and runs first: such a table may be too short to prepare one, and other findings on it would mislead.
 */
export function detectAggregatedTable(table: Table, request: Request): Warning[] {
  const { rowCount, columns } = table;
  if (request.counts !== undefined) return [];
  const [treatment, outcome] = getColumns(table, [request.treatment, request.outcome]);
  if (countValues(outcome, MAX_OUTCOME_LEVELS + 1) > MAX_OUTCOME_LEVELS) return [];
  const hasCountName = ({ name }: Column): boolean =>
    COUNT_NAME.test(normalizeName(name)) || name === request.weights;
  // Row labels and percentages differ in nearly every row, and are no dimension of the table.
  const dimensions = columns.filter(
    (column) => countValues(column, Math.min(rowCount, 1000)) <= Math.min(rowCount / 2, 999),
  );
  if (dimensions.length > MAX_CELL_COLUMNS) return [];
  const counts = columns
    .toSorted((a, b) => Number(hasCountName(b)) - Number(hasCountName(a)))
    .find((column) => {
      if (column === treatment || column === outcome) return false;
      if (column.kind !== 'numeric' || column.time || !isIntegerColumn(column)) return false;
      const isNamed = hasCountName(column);
      const cellColumns = dimensions.filter((other) => other !== column);
      if (!cellColumns.includes(treatment) || !cellColumns.includes(outcome)) return false;
      const isRowNumber = column.values.every((value, row) => value === column.values[0] + row);
      return (
        (isNamed || (rowCount >= MIN_UNNAMED_ROWS && !isRowNumber)) &&
        column.values.every((value) => value >= 0) &&
        column.values.some((value) => value > 1) &&
        isCrossTabulation(cellColumns, rowCount, MIN_FILL[isNamed ? 'named' : 'unnamed']) &&
        // In a tabulation the outcome is a dimension: most cells are listed with several outcomes.
        groupByProfile(cellColumns.filter((other) => other !== outcome).map(getValuesOrCodes))
          .count <=
          0.7 * rowCount
      );
    });
  if (!counts) return [];
  const { name } = counts;
  const exclusion = request.covariates.includes(name) ? { exclude: [name] } : {};
  return [
    {
      code: 'aggregated-table',
      severity: 'blocking',
      columns: [name],
      message: `The table lists each combination of covariates, arm and outcome once, and ${quote(name)} looks like the number of units in each. Taken as one unit per row, it gives a wrong effect and a wrong interval.`,
      remedies: [
        {
          label: `Each row stands for ${name} units`,
          patch: { set: { counts: name }, ...exclusion },
        },
      ],
    },
  ];
}
