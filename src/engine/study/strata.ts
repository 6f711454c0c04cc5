// Which covariates are adjusted for level by level. inference/strata.ts makes the adjustment.
import type { Warning } from '../../schema/diagnostic.ts';
import { formatCount } from '../../schema/format.ts';
import { isIntegerColumn } from '../data/column-kind.ts';
import { MIN_LEVEL_ROWS } from '../data/encoding/encode-levels.ts';
import {
  countOccupiedLevels,
  createFactor,
  decodeNumericDate,
  type Factor,
  listCalendarFactors,
} from '../data/factor.ts';
import { listDistinctValues, MAX_LEVELS } from '../data/levels.ts';
import { quote } from '../data/names.ts';
import type { Column, NumericColumn } from '../data/table.ts';
import {
  centerWithinGroups,
  countByGroup,
  estimateIntraclassCorrelation,
  groupByValue,
  type Grouping,
  isolateRows,
  removeTrend,
  sumByGroup,
} from '../numeric/grouping.ts';
import { mean } from '../numeric/statistics.ts';
import { findOneArmGroups, mapPair, type ResidualPair } from './residuals.ts';

/** A penalised model adjusts well enough for fewer levels than this, or for levels of this mean size. */
const MIN_LEVEL_COUNT = 10;
const SUFFICIENT_LEVEL_SIZE = 100;
/** A level is small below this size: its fitted intercept then correlates its rows' residuals noticeably. */
const SMALL_LEVEL_SIZE = 25;
/** A share of the rows that is too small to change how a factor is handled. */
const NEGLIGIBLE_SHARE = 0.05;
/** With more of its rows in levels of one row, a column labels those rows and groups only the others. */
const MAX_SINGLETON_SHARE = 0.6;
const MAX_DECIMAL_CODES = 2000;
/** With more of the rows in one-arm groups, a decimal column is an attribute of units and no code. */
const MAX_ONE_ARM_SHARE = 0.3;

/** A category whose levels are too many, or too small, for the nuisance models' penalised terms. */
function needsFixedEffects(factor: Factor, pair: ResidualPair): boolean {
  const levelCount = countOccupiedLevels(factor);
  const rareSizes = countByGroup(factor).filter((size) => size > 0 && size < MIN_LEVEL_ROWS);
  const rareShare = rareSizes.reduce((sum, size) => sum + size, 0) / factor.codes.length;
  if (levelCount > MAX_LEVELS || (rareSizes.length > 1 && rareShare > NEGLIGIBLE_SHARE))
    return true;
  // The models see each of these levels, so their shrinkage matters only if the levels confound.
  return (
    levelCount >= MIN_LEVEL_COUNT &&
    factor.codes.length < SUFFICIENT_LEVEL_SIZE * levelCount &&
    showsConfounding(factor, pair)
  );
}

/** The z statistic of the covariance between a row's treatment and its level's other outcomes (Hausman 1978). */
function testLevelCovariance(grouping: Grouping, pair: ResidualPair): number {
  const sizes = countByGroup(grouping);
  const sums = mapPair(pair, (residuals) => sumByGroup(grouping, residuals));
  const ownProducts = sumByGroup(
    grouping,
    pair.treatment.map((value, row) => value * pair.outcome[row]),
  );
  const terms = ownProducts.map(
    (own, level) => (sums.treatment[level] * sums.outcome[level] - own) / sizes[level] || 0,
  );
  return Math.abs(mean(terms)) / Math.sqrt(mean(terms.map((term) => term ** 2)) / terms.length);
}

/** Integers are codes if outcome and treatment jump between neighbouring values, as with no measurement. */
function holdsCodes(column: NumericColumn, pair: ResidualPair, clusters?: Int32Array): boolean {
  if (listDistinctValues(column.values, MIN_LEVEL_COUNT).length < MIN_LEVEL_COUNT) return false;
  const grouping = groupByValue(column.values);
  const detrended = mapPair(pair, (residuals) => removeTrend(residuals, grouping));
  const { treatment, outcome } = mapPair(detrended, (residuals) =>
    estimateIntraclassCorrelation(residuals, grouping, clusters),
  );
  // A few large levels reach any z through one kink in a smooth relation, such as a degree in years of
  // schooling, but with a small correlation.
  const minCorrelation = Math.max(0.005, 0.8 / grouping.count);
  if (outcome.correlation < minCorrelation || outcome.z < 1.5) return false;
  if (treatment.correlation > minCorrelation && treatment.z > 1.5 && treatment.z * outcome.z > 16)
    return true;
  // Large jumps in the outcome confound through differences in treatment that are too small to detect.
  return (
    outcome.z > 6 &&
    (outcome.correlation > Math.max(0.15, 5 * minCorrelation) ||
      testLevelCovariance(grouping, detrended) > 2.5)
  );
}

/** Whether decimals could be codes, as diagnoses often are: they repeat, and most rows share one with another arm. */
export function hasRepeatedDecimals({ values, time }: NumericColumn, arm: Uint8Array): boolean {
  const maxCount = Math.min(MAX_DECIMAL_CODES, arm.length / MIN_LEVEL_ROWS);
  if (time || listDistinctValues(values, maxCount).length >= maxCount) return false;
  const grouping = groupByValue(values);
  const isOneArm = findOneArmGroups(grouping, arm);
  return mean(grouping.codes.map((code) => isOneArm[code])) < MAX_ONE_ARM_SHARE;
}

function holdsDates({ time, values }: NumericColumn): boolean {
  return (
    time || values.every((value) => Number.isNaN(value) || !Number.isNaN(decodeNumericDate(value)))
  );
}

/** A calendar part has few levels, so adjusting for it costs little and weak evidence suffices. */
function predictsRows(factor: Factor, pair: ResidualPair, clusters?: Int32Array): boolean {
  const { treatment, outcome } = mapPair(
    pair,
    (residuals) => estimateIntraclassCorrelation(residuals, factor, clusters).z,
  );
  return Math.min(treatment, outcome) > 0.5 && Math.max(treatment, outcome) > 3;
}

/** Whether the levels differ in treatment beyond chance, or do so in step with the outcome. */
function showsConfounding(factor: Grouping, pair: ResidualPair): boolean {
  return (
    estimateIntraclassCorrelation(pair.treatment, factor).z > 2 ||
    testLevelCovariance(factor, pair) > 2
  );
}

/**
 * Small levels often hold one arm by chance, and their rows would be lost to the comparison. If that
 * would cost many rows and the levels show no confounding, the small ones share one stratum. Where most
 * rows have a level of their own, those rows share one in any case.
 */
function poolSmallLevels(factor: Factor, arm: Uint8Array, pair: ResidualPair): Factor | undefined {
  const sizes = countByGroup(factor);
  const isOneArm = findOneArmGroups(factor, arm);
  const lostRows = sizes.reduce((sum, size, level) => sum + size * isOneArm[level], 0);
  if (lostRows <= NEGLIGIBLE_SHARE * arm.length) return factor;
  const isConfounder = showsConfounding(factor, pair);
  const singletonCount = sizes.filter((size) => size === 1).length;
  if (isConfounder && singletonCount <= MAX_SINGLETON_SHARE * arm.length) return factor;
  const treatedShare = mean(arm.map((level) => Math.sign(level)));
  const minSize = isConfounder ? 2 : 5 / Math.min(treatedShare, 1 - treatedShare);
  const pooled = {
    ...factor,
    codes: factor.codes.map((code) => (sizes[code] < minSize ? factor.count : code)),
    count: factor.count + 1,
    labels: [...factor.labels, '(other)'],
    pooledLevel: factor.count,
  };
  return countOccupiedLevels(pooled) > 1 ? pooled : undefined;
}

/** @param covariates On the study's rows. A column that is known to hold codes is categorical. */
export function findStrata(
  covariates: Column[],
  arm: Uint8Array,
  residuals: ResidualPair,
  clusters?: Int32Array,
): Factor[] {
  const strata: Factor[] = [];
  let pair = residuals;
  const addFactor = (candidate: Factor): void => {
    const factor = poolSmallLevels(candidate, arm, residuals);
    if (!factor) return;
    strata.push(factor);
    pair = mapPair(pair, (values) => centerWithinGroups(values, factor));
  };
  for (const column of covariates) {
    const factor = column.kind === 'categorical' && createFactor(column);
    if (factor && needsFixedEffects(factor, residuals)) addFactor(factor);
  }
  // The order of the tests decides between related columns, so it must not be that of the request.
  const numeric = covariates
    .filter((column) => column.kind === 'numeric')
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const column of numeric) {
    for (const factor of holdsDates(column) ? listCalendarFactors(column) : [])
      if (countOccupiedLevels(factor) > 1 && predictsRows(factor, pair, clusters))
        addFactor(factor);
    if (
      (isIntegerColumn(column) || hasRepeatedDecimals(column, arm)) &&
      holdsCodes(column, pair, clusters)
    )
      addFactor(createFactor(column));
  }
  return strata.sort((a, b) => (a.column < b.column ? -1 : Number(a.column > b.column)));
}

/** The small levels of the finest factor as clusters, since their rows share a fitted intercept. */
export function clusterSmallLevels(strata: Factor[]): Int32Array | undefined {
  const candidates = strata.map((factor) => {
    const sizes = countByGroup(factor);
    const rowCount = sizes.reduce((sum, size) => sum + (size < SMALL_LEVEL_SIZE ? size : 0), 0);
    return { factor, sizes, share: rowCount / factor.codes.length };
  });
  const finest = candidates.sort((a, b) => b.share - a.share).at(0);
  if (!finest || finest.share <= NEGLIGIBLE_SHARE) return undefined;
  const { factor, sizes } = finest;
  return isolateRows(factor, (row) => sizes[factor.codes[row]] >= SMALL_LEVEL_SIZE).codes;
}

export function describeFactor(factor: Factor): Warning {
  const { column, part, pooledLevel } = factor;
  const levelCount = formatCount(countOccupiedLevels(factor) - Number(pooledLevel !== undefined));
  const subject = part
    ? `the ${part} of ${quote(column)}`
    : `each of ${levelCount} levels of ${quote(column)}`;
  const pooling =
    pooledLevel === undefined
      ? ''
      : ' Its smallest levels share one, since they show no confounding or hold one row each.';
  return {
    code: part ? 'calendar-effects' : 'fixed-effects',
    severity: 'resolved',
    columns: [column],
    message: `Adjusted for ${subject} with fixed effects.${pooling}`,
  };
}
