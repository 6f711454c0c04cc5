// A column whose repeated values identify units: people with several visits, or randomised groups.
import { isIdentifierName, isIntegerColumn } from '../../data/column-kind.ts';
import { isMissing, listDistinctValues } from '../../data/levels.ts';
import { quote } from '../../data/names.ts';
import { type Column, getValuesOrCodes } from '../../data/table.ts';
import {
  countByGroup,
  estimateIntraclassCorrelation,
  groupByValue,
  type Grouping,
  isolateRows,
  removeTrend,
  sumByGroup,
} from '../../numeric/grouping.ts';
import { variance } from '../../numeric/statistics.ts';
import { findOneArmGroups, mapPair, type ResidualPair } from '../residuals.ts';
import { type Dependence, MIN_CLUSTER_COUNT, MIN_Z } from './dependence.ts';

const MIN_ARM_UNITS = 3;
const MIN_CORRELATION = 0.05;
/** The share of repeated rows in one-arm groups from which the treatment counts as assigned by group. */
const MIN_ONE_ARM_SHARE = 0.95;
/** Larger groups with a shared identifier are sites or products, and not repeated measurements. */
const MAX_MEAN_UNIT_SIZE = 20;
/** Past this row count, decimals repeat by rounding alone and are not examined. */
const MAX_ROWS_FOR_DECIMALS = 50_000;

/** Whether the treatment is constant within the groups, and each arm has several of them. */
export function isAssignedByGroup(grouping: Grouping, arm: Uint8Array): boolean {
  const sizes = countByGroup(grouping);
  const isOneArm = findOneArmGroups(grouping, arm);
  const armSums = sumByGroup(grouping, arm);
  let [repeatedRows, oneArmRows] = [0, 0];
  const unitCounts = [0, 0];
  sizes.forEach((size, group) => {
    if (size < 2) return;
    repeatedRows += size;
    oneArmRows += size * isOneArm[group];
    unitCounts[Math.sign(armSums[group])] += isOneArm[group];
  });
  return oneArmRows >= MIN_ONE_ARM_SHARE * repeatedRows && Math.min(...unitCounts) >= MIN_ARM_UNITS;
}

/** The column's groups, if its name and values together mark them as units. */
function findUnits(
  column: Column,
  isCovariate: boolean,
  arm: Uint8Array,
  pair: ResidualPair,
): Grouping | undefined {
  const isDiscrete = column.kind === 'categorical' || isIntegerColumn(column);
  if (!isDiscrete && arm.length > MAX_ROWS_FOR_DECIMALS) return undefined;
  const minCount = 2 * MIN_ARM_UNITS;
  if (column.kind === 'numeric' && listDistinctValues(column.values, minCount).length < minCount)
    return undefined;
  const grouping = groupByValue(getValuesOrCodes(column));
  if (grouping.count < minCount || grouping.count > 0.95 * arm.length) return undefined;
  const isNamed = isDiscrete && isIdentifierName(column.name);
  const hasManyGroups = grouping.count > MIN_CLUSTER_COUNT;
  // A covariate of a few levels that decides the treatment is a lack of overlap.
  if (!isNamed && !hasManyGroups && isCovariate) return undefined;

  const isOrdered = column.kind === 'numeric' && !isNamed;
  const residuals = mapPair(pair, (values) =>
    (isOrdered ? removeTrend(values, grouping) : values).map((value, row) =>
      isMissing(column, row) ? 0 : value,
    ),
  );
  const { treatment, outcome } = mapPair(residuals, (values) =>
    estimateIntraclassCorrelation(values, grouping),
  );
  const isolateMissing = (): Grouping => isolateRows(grouping, (row) => isMissing(column, row));
  if (isNamed && hasManyGroups && arm.length <= MAX_MEAN_UNIT_SIZE * grouping.count)
    return isolateMissing();
  const hasSharedOutcome = outcome.z > MIN_Z && outcome.correlation > MIN_CORRELATION;
  if (treatment.z <= MIN_Z && !hasSharedOutcome) return undefined;
  const units = isolateMissing();
  if (countByGroup(units).some((size) => size > arm.length / 3)) return undefined;
  // A threshold rule is constant within each value too, but the trend explains it. So it does where units
  // are numbered arm by arm, which only their outcomes reveal.
  const isInterleaved =
    treatment.z > MIN_Z && variance(residuals.treatment) > 0.4 * variance(pair.treatment);
  if ((isInterleaved || (hasSharedOutcome && !isCovariate)) && isAssignedByGroup(units, arm))
    return units;
  // A discrete covariate with both arms in its levels gets fixed effects instead.
  const isShared =
    hasSharedOutcome && treatment.z > MIN_Z && treatment.correlation > MIN_CORRELATION;
  return hasManyGroups && isShared && !(isCovariate && isDiscrete) ? units : undefined;
}

/** Of the `columns` that identify units, the one whose clusters add most to the variance of the estimate. */
export function findUnitColumn(
  columns: Iterable<Column>,
  covariates: string[],
  arm: Uint8Array,
  pair: ResidualPair,
): Dependence | undefined {
  const candidates = Iterator.from(columns).flatMap((column) => {
    const clusters = findUnits(column, covariates.includes(column.name), arm, pair);
    if (!clusters) return [];
    const scores = pair.treatment.map((value, row) => value * pair.outcome[row]);
    const scoreVariance = sumByGroup(clusters, scores).reduce((sum, value) => sum + value ** 2, 0);
    // An attribute of the units gives nearly the same groups as their identifier, which is preferred.
    const isLabel = column.kind === 'categorical' || isIdentifierName(column.name);
    return [{ name: column.name, clusters, priority: scoreVariance * (isLabel ? 1.5 : 1) }];
  });
  const best = [...candidates].sort((a, b) => b.priority - a.priority).at(0);
  if (!best) return undefined;
  const { name, clusters } = best;
  const isAdjustable = !covariates.includes(name) && !isAssignedByGroup(clusters, arm);
  const advice = isAdjustable
    ? ' The estimate does not adjust for it, as it is not a covariate.'
    : '';
  return {
    code: 'repeated-identifier',
    columns: [name],
    clusters,
    finding: `Rows that share a value of ${quote(name)} are not independent.${advice}`,
  };
}
