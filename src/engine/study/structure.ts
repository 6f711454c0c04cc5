// What a table's values say about its rows: which of them depend on each other, and which groups confound.
import type { Warning } from '../../schema/diagnostic.ts';
import { isRandomised } from '../../schema/experiment.ts';
import { formatCount } from '../../schema/format.ts';
import type { Request } from '../../schema/request.ts';
import { listRoleColumns } from '../../schema/roles.ts';
import { isIntegerColumn } from '../data/column-kind.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { MIN_LEVEL_ROWS } from '../data/encoding/encode-levels.ts';
import { countOccupiedLevels, createFactor, type Factor } from '../data/factor.ts';
import { selectColumnRows, toCategorical } from '../data/levels.ts';
import { quote } from '../data/names.ts';
import { type Column, type NumericColumn, type Table, getValuesOrCodes } from '../data/table.ts';
import { centerWithinGroups, groupByValue } from '../numeric/grouping.ts';
import { learnCovariates, selectCovariates } from './covariates.ts';
import { findCompositeKey } from './dependence/composite-key.ts';
import { type Dependence, MIN_CLUSTER_COUNT } from './dependence/dependence.ts';
import { findDuplicateRows } from './dependence/duplicate-rows.ts';
import { findRepeatedProfiles, groupByProfile } from './dependence/repeated-profiles.ts';
import { findSerialCorrelation } from './dependence/serial-correlation.ts';
import { findStackedCopies } from './dependence/stacked-copies.ts';
import { findUnitColumn, isAssignedByGroup } from './dependence/unit-column.ts';
import { computeAdjustedPair } from './outcome-predictors.ts';
import { mapPair, type Observations, type ResidualPair } from './residuals.ts';
import { numberClusters } from './sampling.ts';
import { clusterSmallLevels, describeFactor, findStrata, hasRepeatedDecimals } from './strata.ts';

export interface Structure {
  x: Covariates;
  clusters?: Int32Array;
  strata?: Factor[];
}

type Warn = (warning: Warning) => void;

const MIN_PROFILES_PER_LEVEL = 1.3;
/** An index may skip values, as one of working days does. */
const MAX_INDEX_STEP = 2;

function describeDependence({ code, columns, clusters, finding }: Dependence): Warning {
  return {
    code,
    severity: 'resolved',
    columns,
    message: `${finding} Folds, intervals and tests treat the rows as ${formatCount(clusters.count)} clusters. Name a cluster column to group them otherwise.`,
  };
}

/** Separates the covariate that identifies the clusters, where it cannot serve as an ordinary one. */
function separateUnitColumn(
  covariates: Column[],
  unitName: string | undefined,
  arm: Uint8Array,
  warn: Warn,
): { modelled: Column[]; stratified: Column[] } {
  const unit = covariates.find(({ name }) => name === unitName);
  if (!unit) return { modelled: covariates, stratified: covariates };
  const factor = createFactor(unit);
  const others = covariates.filter((column) => column !== unit);
  const levelCount = countOccupiedLevels(factor);
  const isRemovable = unit.kind === 'categorical' && others.length > 0;
  if (!isAssignedByGroup(factor, arm)) {
    // Levels that are too small to name would make every row of new data an unseen one.
    const isPersonal = levelCount > Math.max(MIN_CLUSTER_COUNT, arm.length / MIN_LEVEL_ROWS);
    const holdsCodes = unit.kind === 'numeric' && hasRepeatedDecimals(unit, arm);
    return {
      modelled: isRemovable && isPersonal ? others : covariates,
      stratified: covariates.map((column) =>
        column === unit && holdsCodes ? toCategorical(unit) : column,
      ),
    };
  }
  if (!isRemovable) return { modelled: covariates, stratified: others };
  warn({
    code: 'cluster-covariate',
    severity: 'resolved',
    columns: [unit.name],
    message: `The treatment does not vary within ${quote(unit.name)}, so that column is the cluster and not a covariate. The estimate assumes that its groups differ between the arms only by chance and by the other covariates.`,
  });
  return { modelled: others, stratified: others };
}

/**
 * Dependence that no column identifies. Levels that confound make rows look dependent, and dependent rows
 * make integers look like codes, so each is tested given the other.
 */
function findUnnamedDependence(
  { covariates, x, dates }: { covariates: Column[]; x: Covariates; dates: NumericColumn[] },
  observations: Observations,
  residuals: ResidualPair,
  strata: Factor[],
  findFactors: (clusters: Int32Array) => Factor[],
): Dependence | undefined {
  // Without covariates, equal rows are expected, and only their order can show dependence.
  if (covariates.length === 0) return findSerialCorrelation(dates, x, observations, residuals);
  const profiles = groupByProfile(covariates.map(getValuesOrCodes));
  const centerPair = (factors: Factor[]): ResidualPair =>
    mapPair(residuals, (values) => factors.reduce(centerWithinGroups, values));
  const pair = centerPair(strata);
  const findOtherDependence = (): Dependence | undefined => {
    const key = findCompositeKey(covariates, residuals.treatment);
    return (
      (key && findRepeatedProfiles(key, x, residuals)) ??
      findSerialCorrelation(dates, x, observations, pair)
    );
  };
  if (profiles.count === x.rowCount) return findOtherDependence();
  // Where a level holds one profile, nothing tells a confounder from a unit, and adjusting is the safe reading.
  const splitsLevels = strata.every(
    (factor) => profiles.count > MIN_PROFILES_PER_LEVEL * countOccupiedLevels(factor),
  );
  const acrossProfiles =
    strata.length > 0 && splitsLevels ? centerPair(findFactors(profiles.codes)) : pair;
  return (
    (splitsLevels ? findRepeatedProfiles(profiles, x, acrossProfiles) : undefined) ??
    findDuplicateRows(profiles, observations) ??
    findOtherDependence()
  );
}

/** Whether the column numbers the rows, as a day's index does, in another order than the file's. */
function isReorderedIndex(column: NumericColumn): boolean {
  const { values } = column;
  if (!isIntegerColumn(column) || values.every((value, row) => !(value < values[row - 1])))
    return false;
  const range = values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
  return (
    range >= values.length - 1 &&
    range < MAX_INDEX_STEP * values.length &&
    countOccupiedLevels(groupByValue(values)) === values.length
  );
}

function listDates(table: Table, rows: Int32Array): NumericColumn[] {
  return table.columns
    .filter((column) => column.kind === 'numeric')
    .filter((column) => !column.fault && (column.time || isReorderedIndex(column)))
    .map((column) => selectColumnRows(column, rows));
}

/**
 * The encoded covariates, clusters and strata of a study on the given `rows` of a table.
 * @param request With its columns named as the table names them.
 */
export function learnStructure(
  table: Table,
  request: Request,
  rows: Int32Array,
  observations: Observations,
  warn: Warn,
): Structure {
  const { arm } = observations;
  const covariates = selectCovariates(table, request, rows, warn);
  const pair = computeAdjustedPair(observations, covariates);
  const roleColumns = listRoleColumns(request).map(([, name]) => name);
  const clusterColumn = table.columns.find(({ name }) => name === request.cluster);
  // The rows of an aggregated table were repeated and ordered by `expandCounts`, and not by the data.
  const isSearched = !clusterColumn && request.counts === undefined;
  const candidates = table.columns
    .values()
    .filter(({ name, fault }) => isSearched && !fault && !roleColumns.includes(name))
    .map((column) => selectColumnRows(column, rows));
  let dependence = findUnitColumn(candidates, request.covariates, arm, pair);
  if (isSearched && covariates.length > 0) {
    const stacked = findStackedCopies(() => learnCovariates(covariates, () => {}), arm, pair);
    // A partly imputed covariate identifies only the units in which it was recorded.
    if (stacked && stacked.clusters.count < (dependence?.clusters.count ?? Infinity))
      dependence = stacked;
  }
  let clusters = clusterColumn
    ? numberClusters(selectColumnRows(clusterColumn, rows))
    : dependence?.clusters.codes;

  const { modelled, stratified } = separateUnitColumn(
    covariates,
    request.cluster ?? dependence?.columns[0],
    arm,
    warn,
  );
  const x = learnCovariates(modelled, warn, rows.length);
  // Assignment by chance leaves nothing to confound.
  const findFactors = (units?: Int32Array): Factor[] =>
    request.propensity === undefined && !isRandomised(request)
      ? findStrata(stratified, arm, pair, units)
      : [];
  let strata = findFactors(clusters);
  if (isSearched && !dependence) {
    const columns = { covariates: modelled, x, dates: listDates(table, rows) };
    dependence = findUnnamedDependence(columns, observations, pair, strata, findFactors);
    clusters = dependence?.clusters.codes;
    if (dependence) strata = findFactors(clusters);
  }
  if (dependence) warn(describeDependence(dependence));
  for (const factor of strata) warn(describeFactor(factor));
  return {
    x,
    clusters: clusters ?? clusterSmallLevels(strata),
    strata: strata.length > 0 ? strata : undefined,
  };
}
