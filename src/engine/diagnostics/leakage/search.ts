import gammaln from '@stdlib/math-base-special-gammaln';
import { type Covariates, selectCovariateRows } from '../../data/encoding/covariates.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { quantile } from '../../numeric/statistics.ts';
import type { ArmResponse } from '../../data/response.ts';
import { computeBandingEvidence } from './bands.ts';
import { type ExactFit, measureLinearFit, isLinearlySeparable } from './exact-fit.ts';
import { findMinimalSubset, type Regressor, selectForward } from './stepwise.ts';

/** A formula that holds in every row shows in this many, so the search takes no longer on large data. */
const SAMPLE_ROWS = 600;
/** A pattern is significant if its null probability, over all columns, is below e⁻⁹. */
const MIN_LOG_EVIDENCE = 9;
/** Shares of the outcome's variance: what an exact formula may leave, and what a near copy may. */
const EXACT_TOLERANCE = 1e-6;
const NEAR_TOLERANCE = 0.01;
const TAIL_SHARE = 0.05;
/** A linear rule with a sharp cut explains more than this of a yes/no column. */
const MIN_RULE_R_SQUARED = 0.4;
/** With a larger squared t statistic, the treatment has an effect that the covariates do not hide. */
const TREATMENT_F_THRESHOLD = 12;

const getValues = (regressors: Regressor[]): Float64Array[] =>
  regressors.map(({ values }) => values);

function getFeatureNames({ features }: Covariates, regressors: Regressor[]): string[] {
  return features
    .filter((_, j) => regressors.some(({ feature }) => feature === j))
    .map(({ name }) => name);
}

/** Numbers as they are, and an indicator for each category. */
function createRegressors({ features, columns }: Covariates): Regressor[] {
  return features.flatMap((description, feature) =>
    description.kind === 'numeric'
      ? [{ feature, values: columns[feature] }]
      : [...new Set(columns[feature])].map((level) => ({
          feature,
          values: columns[feature].map((code) => Number(code === level)),
        })),
  );
}

/** The target that goes with each value of a column, missing included; nothing if a value has two. */
function buildLookupTable(
  column: Float64Array,
  target: Float64Array,
): Map<number, number> | undefined {
  const table = new Map<number, number>();
  for (let i = 0; i < column.length; i++) {
    if ((table.get(column[i]) ?? target[i]) !== target[i]) return undefined;
    table.set(column[i], target[i]);
  }
  return table;
}

/** The steps of the target from one recorded value of the column to the next. */
function listIncrements(table: Map<number, number>): number[] {
  const values = Float64Array.from(table.keys())
    .filter((value) => !Number.isNaN(value))
    .sort();
  return Array.from(values.subarray(1), (value, k) => table.get(value)! - table.get(values[k])!);
}

/**
 * The fewest covariates that tell two sets of rows apart without an error: one column by its levels,
 * its missing values or up to two cuts, or several by a linear rule.
 */
export function findSeparatingColumns(
  { x: all, clusters }: ArmResponse,
  sides: Int32Array[],
  seed: number,
): string[] | undefined {
  const random = new Random(seed, 'separation');
  const [first, second] = sides.map((rows) =>
    gather(rows, random.sample(rows.length, SAMPLE_ROWS)),
  );
  const rows = Int32Array.of(...first, ...second);
  const x = selectCovariateRows(all, rows);
  const classes = new Float64Array(x.rowCount).fill(1, first.length);
  /** Each class's independent rows: those of a cluster count once where the columns do not tell them apart. */
  const unitCounts = (columns: Float64Array[]): number[] => {
    const units = [new Set<unknown>(), new Set<unknown>()];
    rows.forEach((row, i) =>
      units[classes[i]].add(
        clusters ? [clusters[row], ...columns.map((column) => column[i])].join() : row,
      ),
    );
    return units.map(({ size }) => size);
  };
  // A rule is evidence only if there are far fewer rules like it than label permutations.
  const isSignificant = ([a, b]: number[], logRules: number, columns: number): boolean =>
    gammaln(a + b + 1) - gammaln(a + 1) - gammaln(b + 1) >
    logRules + columns * Math.log(x.features.length) + MIN_LOG_EVIDENCE;

  const single = x.features.find(({ kind }, j) => {
    const table = buildLookupTable(x.columns[j], classes);
    if (!table) return false;
    // A plain copy cannot be adjusted for, even if few clusters made it by chance.
    const units = table.size === 2 ? [first.length, second.length] : unitCounts([x.columns[j]]);
    if (kind === 'categorical') return isSignificant(units, table.size * Math.LN2, 1);
    const cuts = listIncrements(table).filter((step) => step !== 0).length;
    return cuts <= 2 && isSignificant(units, cuts * Math.log(table.size), 1);
  });
  if (single) return [single.name];

  const chosen = selectForward(createRegressors(x), classes);
  if (measureLinearFit(getValues(chosen), classes).unexplained > 1 - MIN_RULE_R_SQUARED)
    return undefined;
  const separates = (subset: Regressor[]): boolean =>
    isLinearlySeparable(getValues(subset), classes);
  if (!separates(chosen)) return undefined;
  const needed = findMinimalSubset(chosen, separates);
  const units = unitCounts(getValues(needed));
  return isSignificant(units, needed.length * Math.log(units[0] + units[1]), needed.length)
    ? getFeatureNames(x, needed)
    : undefined;
}

/** A covariate that was made by cutting a numeric outcome into bands. */
export function findBandingColumn({ x, outcome }: ArmResponse): string | undefined {
  const threshold = MIN_LOG_EVIDENCE + Math.log(x.features.length);
  return x.features.find((_, j) => computeBandingEvidence(x.columns[j], outcome) > threshold)?.name;
}

function isExact({ unexplained, rounding }: ExactFit): boolean {
  return unexplained < Math.min(EXACT_TOLERANCE + 1.5 * rounding, NEAR_TOLERANCE);
}

/** Whether a close fit also holds without the target's tails, which alone give a skewed baseline a high R². */
function isNearCopy(subset: Regressor[], target: Float64Array): boolean {
  const columns = getValues(subset);
  if (measureLinearFit(columns, target).unexplained >= NEAR_TOLERANCE) return false;
  const sorted = target.toSorted();
  const [low, high] = [quantile(sorted, TAIL_SHARE), quantile(sorted, 1 - TAIL_SHARE)];
  const central = target.map((value) => (value < low || value > high ? NaN : value));
  return low === high || measureLinearFit(columns, central).unexplained < 2 * NEAR_TOLERANCE;
}

/** Whether the target is a ratio of linear terms over one column, as a percentage change is. */
function isRatio(subset: Regressor[], target: Float64Array): boolean {
  return subset.some(({ values }) => {
    const product = target.map((value, i) => value * values[i]);
    return (
      !values.includes(0) &&
      measureLinearFit(getValues(subset), product).unexplained < 100 * EXACT_TOLERANCE
    );
  });
}

/**
 * The fewest covariates that give a numeric outcome with no help from the treatment: one column through
 * any monotone function, or several through a sum, a product or a ratio. It is `exact` if no more than
 * rounding is left, which the noise of a measured outcome exceeds.
 */
export function findReproducingColumns(
  study: ArmResponse,
  seed: number,
): { columns: string[]; exact: boolean; explained: number } | undefined {
  const random = new Random(seed, 'reproduction');
  const rows = Int32Array.from(
    Array.from({ length: study.armCount }, (_, level) => {
      const members = indicesWhere(study.arm.length, (row) => study.arm[row] === level);
      return [
        ...gather(members, random.sample(members.length, Math.ceil(SAMPLE_ROWS / study.armCount))),
      ];
    }).flat(),
  );
  const x = selectCovariateRows(study.x, rows);
  const outcome = gather(study.outcome, rows);

  const single = x.features.find((_, j) => {
    const table = buildLookupTable(x.columns[j], outcome);
    const steps = table ? listIncrements(table) : [];
    const monotone = steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
    return monotone && steps.filter((step) => step !== 0).length >= 2 && rows.length >= 16;
  });
  if (single) return { columns: [single.name], exact: true, explained: 1 };

  const arms = Array.from({ length: study.armCount - 1 }, (_, k) =>
    outcome.map((_, i) => Number(study.arm[rows[i]] === k + 1)),
  );
  const regressors = createRegressors(x);
  const positive = (values: Float64Array): boolean => values.every((value) => !(value <= 0));
  const scales = [{ regressors, target: outcome }];
  if (positive(outcome)) {
    const logs = regressors.filter(({ values }) => positive(values));
    scales.push({
      regressors: logs.map(({ feature, values }) => ({ feature, values: values.map(Math.log) })),
      target: outcome.map(Math.log),
    });
  }
  const copies = scales.flatMap(({ regressors, target }) => {
    const chosen = selectForward(regressors, target);
    const fit = measureLinearFit(getValues(chosen), target);
    if (fit.unexplained > 10 * NEAR_TOLERANCE) return [];
    const withArms = measureLinearFit([...getValues(chosen), ...arms], target);
    const evidence = (fit.unexplained * fit.freedom) / withArms.unexplained - withArms.freedom;
    const tests = [
      (subset: Regressor[]) =>
        isExact(measureLinearFit(getValues(subset), target)) || isRatio(subset, target),
      (subset: Regressor[]) => isNearCopy(subset, target),
    ];
    const passed = tests.find((test) => test(chosen));
    if (!passed || (fit.unexplained > 1e-12 && evidence > TREATMENT_F_THRESHOLD * arms.length))
      return [];
    const columns = getFeatureNames(x, findMinimalSubset(chosen, passed));
    return [{ columns, exact: passed === tests[0], explained: 1 - fit.unexplained }];
  });
  return copies.find(({ exact }) => exact) ?? copies[0];
}
