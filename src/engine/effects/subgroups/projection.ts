// The best linear projection of the effect on the moderators (Semenova and Chernozhukov 2021).
import { sortByRequestOrder } from '../../../schema/feature.ts';
import type { Projection } from '../../../schema/subgroups.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { computePValue } from '../../inference/effect-summary.ts';
import { createStudentInterval, estimateUncertainty } from '../../inference/mean-interval.ts';
import { indicesWhere, isIndicator, tabulate } from '../../numeric/arrays.ts';
import { Cholesky } from '../../numeric/cholesky.ts';
import { dotRange } from '../../numeric/products.ts';
import { mean } from '../../numeric/statistics.ts';
import type { EffectProblem } from '../problem.ts';

const MAX_TERMS = 100;
const MIN_ROWS_PER_TERM = 10;
/** Rows × terms. It bounds the memory of the design matrix. */
const MAX_CELLS = 30_000_000;
/** A term is aliased if the earlier ones leave less than this share of its variance. */
const ALIAS_TOLERANCE = 1e-8;
const DAYS_PER_YEAR = 365.25;

interface Term {
  column: string;
  term: string;
  /** NaN is replaced by the mean. */
  getValue(row: number): number;
}

function listTerms({ x, moderators }: EffectProblem, rows: Int32Array): Term[] {
  return sortByRequestOrder(moderators.map((index) => x.features[index])).flatMap((feature) => {
    const values = x.columns[x.features.indexOf(feature)];
    const column = feature.name;
    const createIndicator = (term: string, matches: (value: number) => boolean): Term[] => {
      const count = rows.reduce((sum, row) => sum + Number(matches(values[row])), 0);
      const isCommon = Math.min(count, rows.length - count) >= MIN_DISCLOSED_ROWS;
      return isCommon ? [{ column, term, getValue: (row) => Number(matches(values[row])) }] : [];
    };
    if (feature.kind === 'numeric') {
      const unit = feature.time ? DAYS_PER_YEAR : 1;
      const step = isIndicator(values) ? '1 vs 0' : 'per unit';
      return [
        {
          column,
          term: feature.time ? 'per year' : step,
          getValue: (row: number) => values[row] / unit,
        },
        ...(feature.hasMissing ? createIndicator('missing vs the mean', Number.isNaN) : []),
      ];
    }
    const counts = feature.levels.map(() => 0);
    for (const row of rows) counts[values[row]]++;
    const reference = counts.indexOf(Math.max(...counts));
    return feature.levels.flatMap((label, level) =>
      level === reference
        ? []
        : createIndicator(`${label} vs ${feature.levels[reference]}`, (value) => value === level),
    );
  });
}

function centerTerm(term: Term, rows: Int32Array, weights: Float64Array): Float64Array {
  const values = Float64Array.from(rows, (row) => term.getValue(row));
  // Shifting by a recorded value first makes a constant exactly zero.
  const origin = values.find((value) => !Number.isNaN(value)) ?? 0;
  const center = mean(
    values.map((value) => value - origin || 0),
    weights.map((weight, i) => (Number.isNaN(values[i]) ? 0 : weight)),
  );
  return values.map((value) => value - origin - center || 0);
}

function factorizeGram(
  columns: Float64Array[],
  weights: Float64Array,
): { factor: Cholesky; isAliased: boolean[] } {
  const size = columns.length;
  const gram = new Float64Array(size * size);
  for (const [i, column] of columns.entries()) {
    const weighted = column.map((value, row) => value * weights[row]);
    for (let j = 0; j <= i; j++)
      gram[i * size + j] = dotRange(weighted, 0, columns[j], 0, weights.length);
  }
  const factor = new Cholesky(gram, size);
  const isAliased = columns.map(
    (_, i) =>
      gram[i * size + i] === 0 ||
      factor.lower[i * size + i] ** 2 < ALIAS_TOLERANCE * gram[i * size + i],
  );
  return { factor, isAliased };
}

function combineColumns(columns: Float64Array[], coefficients: Float64Array): Float64Array {
  const sum = new Float64Array(columns[0].length);
  for (const [j, column] of columns.entries()) {
    const coefficient = coefficients[j];
    for (let row = 0; row < sum.length; row++) sum[row] += coefficient * column[row];
  }
  return sum;
}

/** A ratio's per-row scores are heavy-tailed where its denominator is small, so they are weighted by precision. */
function getPrecisionWeights({ residuals, comparable, weights }: EffectProblem): Float64Array {
  return residuals.treatmentVariance.map(
    (variance, row) => variance * comparable[row] * (weights?.[row] ?? 1),
  );
}

/**
 * Solves Σ x (s − t xᵀβ) = 0, where t is a row's weight in the estimand and s its weighted score. The sandwich variance
 * is HC3 and cluster-robust. Undefined without moderators, or with too many terms for the rows.
 */
export function projectEffect({
  problem,
  target,
}: {
  problem: EffectProblem;
  target: Float64Array;
}): Projection | undefined {
  if (problem.moderators.length === 0) return undefined;
  const isPrecisionWeighted = problem.ratioScores !== undefined;
  const allWeights = isPrecisionWeighted ? getPrecisionWeights(problem) : target;
  const allScores =
    problem.getWeightedScores?.() ??
    allWeights.map((weight, row) => weight && weight * problem.pseudoOutcome[row]);
  const population = indicesWhere(allWeights.length, (row) => allWeights[row] > 0);
  const rows = indicesWhere(
    allWeights.length,
    (row) => allWeights[row] > 0 || allScores[row] !== 0,
  );
  const candidates = listTerms(problem, population);
  if (
    candidates.length >
    Math.min(MAX_TERMS, population.length / MIN_ROWS_PER_TERM, MAX_CELLS / rows.length)
  )
    return undefined;

  const [weights, scores] = [allWeights, allScores].map((values) =>
    tabulate(rows.length, (i) => values[rows[i]]),
  );
  const clusters = problem.clusters && rows.map((row) => problem.clusters![row]);
  const intercept = new Float64Array(rows.length).fill(1);
  const allColumns = [intercept, ...candidates.map((term) => centerTerm(term, rows, weights))];
  const { factor, isAliased } = factorizeGram(allColumns, weights);
  const columns = allColumns.filter((_, j) => !isAliased[j]);
  const terms = candidates.filter((_, j) => !isAliased[j + 1]);
  if (terms.length === 0) return undefined;
  const size = columns.length;
  const inverse = (
    size === allColumns.length ? factor : factorizeGram(columns, weights).factor
  ).inverse();
  // Row j of (XᵀTX)⁻¹Xᵀ is recomputed where it is needed, since keeping all would double the memory.
  const computeLoadings = (j: number): Float64Array =>
    combineColumns(columns, inverse.subarray(j * size, (j + 1) * size));
  const leverage = new Float64Array(rows.length);
  const coefficients = Float64Array.from(columns, (column, j) => {
    const loadings = computeLoadings(j);
    for (let i = 0; i < rows.length; i++) leverage[i] += weights[i] * column[i] * loadings[i];
    return dotRange(loadings, 0, scores, 0, rows.length);
  });
  const residuals = combineColumns(columns, coefficients).map(
    (fitted, i) => (scores[i] - weights[i] * fitted) / Math.max(1 - leverage[i], 1e-6),
  );
  return {
    isPrecisionWeighted,
    terms: terms.map(({ column, term }, index) => {
      const estimate = coefficients[index + 1];
      const influence = computeLoadings(index + 1);
      for (let i = 0; i < rows.length; i++) influence[i] *= residuals[i];
      const uncertainty = estimateUncertainty(influence, clusters);
      return {
        column,
        term,
        ...createStudentInterval(estimate, uncertainty),
        standardError: uncertainty.standardError,
        pValue: computePValue(estimate, uncertainty),
      };
    }),
  };
}
