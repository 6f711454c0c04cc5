import { expandLoss } from '../../learners/newton.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { rowProducts } from '../../numeric/products.ts';
import { mean, variance } from '../../numeric/statistics.ts';
import { factorizePenalized } from '../../numeric/least-squares.ts';
import { combine, multiply } from '../../numeric/vectors.ts';
import { centerValues } from './stepwise.ts';

export interface ExactFit {
  /** The share of the target's variance that is left. */
  unexplained: number;
  /** The same share, if rounding were all that is left. */
  rounding: number;
  /** How many more rows there are than coefficients. */
  freedom: number;
}

/** A column with fewer distinct values holds counts or codes, which are not rounded. */
const MIN_ROUNDED_VALUES = 12;
const NEWTON_STEPS = 30;

/** The variance of the error in a column that was rounded to some decimal place: step² / 12. */
function estimateRoundingVariance(values: Float64Array): number {
  if (new Set(values).size < MIN_ROUNDED_VALUES) return 0;
  for (let step = 1; step > 1e-7; step /= 10) {
    if (values.every((value) => Math.abs(value / step - Math.round(value / step)) < 1e-4))
      return step ** 2 / 12;
  }
  return 0;
}

/** The target and the columns, on the rows where none is missing; nothing if those are too few. */
function selectCompleteRows(
  columns: Float64Array[],
  target: Float64Array,
): Float64Array[] | undefined {
  const all = [target, ...columns];
  const rows = indicesWhere(target.length, (i) => all.every((values) => !Number.isNaN(values[i])));
  if (rows.length < Math.max(target.length / 4, 2 * columns.length + 6)) return undefined;
  return all.map((values) => Float64Array.from(rows, (row) => values[row]));
}

/** An intercept and the standardised columns, one after another. */
function buildDesignMatrix(columns: Float64Array[], length: number): Float64Array {
  const design = new Float64Array((columns.length + 1) * length).fill(1);
  columns.forEach((column, j) => {
    const spread = Math.sqrt(variance(column)) || 1;
    design.set(
      centerValues(column).map((value) => value / spread),
      (j + 1) * length,
    );
  });
  return design;
}

/** The least-squares coefficients of `values`, and the fitted values that they give. */
function regress(
  design: Float64Array,
  weights: Float64Array | undefined,
  values: Float64Array,
): { slopes: Float64Array; fitted: Float64Array } {
  const { length } = values;
  const size = design.length / length;
  const weighted = weights ? design.map((value, cell) => value * weights[cell % length]) : design;
  const columns = Array.from({ length: size }, (_, j) =>
    design.subarray(j * length, (j + 1) * length),
  );
  const penalties = new Float64Array(size).fill(1e-9);
  const factor = factorizePenalized(rowProducts(weighted, design, length), penalties);
  const slopes = factor.solve(multiply(columns, values));
  return { slopes, fitted: combine(columns, slopes) };
}

/** How closely a linear formula in the columns gives the target. */
export function measureLinearFit(columns: Float64Array[], target: Float64Array): ExactFit {
  const [values, ...inputs] = selectCompleteRows(columns, target) ?? [];
  const spread = values ? variance(values) : 0;
  if (!(spread > 0)) return { unexplained: 1, rounding: 0, freedom: 0 };
  const response = centerValues(values);
  const { slopes, fitted } = regress(buildDesignMatrix(inputs, values.length), undefined, response);
  const freedom = values.length - slopes.length;
  const errors = mean(response.map((value, i) => (value - fitted[i]) ** 2));
  const rounding = inputs.reduce(
    (sum, input, j) =>
      sum + (slopes[j + 1] ** 2 * estimateRoundingVariance(input)) / (variance(input) || 1),
    estimateRoundingVariance(values),
  );
  return {
    unexplained: (errors * values.length) / freedom / spread,
    rounding: rounding / spread,
    freedom,
  };
}

/** Whether a linear rule in the columns sorts every row into its class, by unpenalised logistic regression. */
export function isLinearlySeparable(columns: Float64Array[], classes: Float64Array): boolean {
  const [target, ...inputs] = selectCompleteRows(columns, classes) ?? [];
  if (!target || variance(target) < variance(classes) / 4) return false;
  const design = buildDesignMatrix(inputs, target.length);
  let scores = new Float64Array(target.length);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const { residuals, curvatures } = expandLoss('logistic', target, scores);
    const { fitted } = regress(design, curvatures, residuals);
    scores = scores.map((score, i) => score + fitted[i]);
    if (scores.every((score, i) => (target[i] === 1 ? score > 0 : score < 0))) return true;
    if (fitted.every((change) => Math.abs(change) < 0.01)) break;
  }
  return false;
}
