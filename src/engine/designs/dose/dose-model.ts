// y = μ(x) + g(d) + φ(d) δ(x): a baseline, the average curve, and a departure δ whose share φ depends on the dose.
import type { Context } from '../../context.ts';
import { tabulate } from '../../numeric/arrays.ts';
import { estimateDesignEffect } from '../../numeric/design-effect.ts';
import { clamp, mean, variance } from '../../numeric/statistics.ts';
import { combine } from '../../numeric/vectors.ts';
import { predictExpectation, predictVariation } from '../exposure/expectation.ts';
import { DoseBasis, type DoseFunction } from './basis.ts';
import { type DoseIndex, fitDoseIndex, standardizePrediction } from './dose-index.ts';
import type { DoseStudy } from './prepare-study.ts';
import { LeastSquares } from './regression.ts';

/** How many smooth functions the curve may have. It gets the count after the best one, so that its bias is small beside its band. */
const SMOOTH_COUNTS = [2, 3, 4, 6, 9, 12];
const MIN_ROWS_PER_FUNCTION = 20;
/** What a further coefficient must explain, in noise variances. */
const COEFFICIENT_PENALTY = 4;
/** φ must differ between the two compared doses by this many of its standard deviations. */
const MIN_SHAPE_CONTRAST = 0.05;
/** Var(φ | x) is bounded within this factor of its mean. */
const MAX_VARIANCE_RATIO = 5;

export interface DoseModel extends DoseIndex {
  basis: DoseBasis;
  /** The functions that make up g. */
  functions: DoseFunction[];
  /** φ: 0 at the control dose and 1 at the treated one. */
  shape: DoseFunction;
  /** δ, cross-fitted and centred. */
  variation: Float64Array;
  /** μ, cross-fitted, up to a constant. */
  baseline: Float64Array;
  /** The same, standardised; absent if it predicts nothing. */
  baselineIndex?: Float64Array;
  /** Sampling weights; 0 for a row without an outcome. */
  weights: Float64Array;
}

type RegressionInput = Pick<DoseModel, 'controls' | 'weights'> & { study: DoseStudy };
type Fitting = RegressionInput &
  Pick<DoseModel, 'basis' | 'hasLinearControls'> & { designEffect: number };

function combineFunctions(
  functions: DoseFunction[],
  coefficients: ArrayLike<number>,
): DoseFunction {
  return (dose) => functions.reduce((sum, f, k) => sum + coefficients[k] * f(dose), 0);
}

/** The outcome less a baseline, on the `terms` and the controls. The terms' coefficients come first. */
export function regressOutcome(
  { study: { whole }, controls, weights }: RegressionInput,
  terms: Float64Array[],
  baseline: Float64Array,
): LeastSquares {
  const target = combine([whole.outcome, baseline], [1, -1]);
  return new LeastSquares([...terms, ...controls], target, weights, whole.strata);
}

/** The factor, at least 1, by which clustering multiplies the variance of the outcome's slope in the dose. */
function estimateSlopeDesignEffect(
  input: RegressionInput,
  line: DoseFunction,
  baseline: Float64Array,
): number {
  const { dose, whole } = input.study;
  if (!whole.clusters) return 1;
  const fit = regressOutcome(input, [dose.map(line)], baseline);
  const influence = fit
    .computeRowWeights(fit.coefficients.map((_, k) => Number(k === 0)))
    .map((weight, row) => weight * fit.residuals[row]);
  return estimateDesignEffect(influence, whole.clusters);
}

/** The candidate with the smallest sum of squares, after a penalty for each coefficient. */
function selectFit<Candidate extends { fit: LeastSquares }>(
  candidates: Candidate[],
  { designEffect }: Fitting,
): Candidate {
  const getCriterion = ({ fit }: Candidate): number =>
    fit.residuals.length * Math.log(fit.residualSquares) +
    COEFFICIENT_PENALTY * designEffect * fit.coefficients.length;
  return candidates.reduce((best, next) => (getCriterion(next) < getCriterion(best) ? next : best));
}

function fitCurve(fitting: Fitting, baseline: Float64Array, others: Float64Array[] = []) {
  const { study, basis } = fitting;
  const maxCount = Math.max(Math.floor(study.dose.length / MIN_ROWS_PER_FUNCTION), 1);
  const counts = new Set(SMOOTH_COUNTS.map((count) => Math.min(count, maxCount)));
  const candidates = [...counts].map((count) => {
    const functions = basis.listFunctions(count);
    const terms = functions.map((f) => study.dose.map(f));
    return { functions, fit: regressOutcome(fitting, [...terms, ...others], baseline) };
  });
  const { functions, fit } =
    candidates[candidates.indexOf(selectFit(candidates, fitting)) + 1] ?? candidates.at(-1);
  return { functions, curve: combineFunctions(functions, fit.coefficients), fit };
}

/** A function of the dose less its expectation given the index, and its variance given the index. */
export function residualizeShape(
  { study, controls, weights }: RegressionInput,
  shape: DoseFunction,
): { residuals: Float64Array; variance: Float64Array } {
  const { residuals } = new LeastSquares(
    controls,
    study.dose.map(shape),
    weights,
    study.whole.strata,
  );
  const squares = residuals.map((value) => value * value);
  const average = mean(squares, weights);
  const unexplained = new LeastSquares(controls, squares, weights).residuals;
  const bounded = squares.map((square, row) =>
    clamp(square - unexplained[row], average / MAX_VARIANCE_RATIO, average * MAX_VARIANCE_RATIO),
  );
  const factor = average / mean(bounded, weights);
  return { residuals, variance: bounded.map((value) => factor * value) };
}

/** δ for a given φ, from the R-learner's scores (Nie and Wager 2021) about a `pilot` whose residuals are given. */
async function fitVariation(
  fitting: Fitting,
  shape: DoseFunction,
  outcomeResiduals: Float64Array,
  context: Context,
  pilot?: Float64Array,
): Promise<Float64Array> {
  if (fitting.hasLinearControls) return new Float64Array(outcomeResiduals.length);
  const { residuals, variance: spread } = residualizeShape(fitting, shape);
  const scores = residuals.map(
    (value, row) => (pilot?.[row] ?? 0) + (value * outcomeResiduals[row]) / spread[row],
  );
  const average = mean(spread);
  const precision = spread.map((value, row) => (fitting.weights[row] > 0 ? value / average : 0));
  return predictVariation(fitting.study.whole, scores, precision, {
    ...context,
    usesSingleSplit: true,
  });
}

/** φ, among the line, the logarithm, the average curve and a small spline, with δ in its units. */
function fitShape(
  fitting: Fitting,
  { functions, curve }: ReturnType<typeof fitCurve>,
  baseline: Float64Array,
  variation: Float64Array,
) {
  const { study, basis } = fitting;
  const { control, treated } = study.compared;
  const terms = functions.map((f) => study.dose.map(f));
  const families = [
    [basis.line],
    ...(basis.logarithm ? [[basis.logarithm]] : []),
    [curve],
    basis.listFunctions(2),
  ];
  const candidates = families.flatMap((family, index) => {
    const products = family.map((f) => study.dose.map((dose, row) => f(dose) * variation[row]));
    const fit = regressOutcome(fitting, [...products, ...terms, variation], baseline);
    const fitted = combineFunctions(family, fit.coefficients);
    const raw = family.length === 1 ? family[0] : fitted;
    const [origin, distance] = [raw(control), raw(treated) - raw(control)];
    const spread = Math.sqrt(variance(study.dose.map(raw)));
    if (index > 0 && !(Math.abs(distance) > MIN_SHAPE_CONTRAST * spread)) return [];
    const factor = fitted(treated) - fitted(control);
    return {
      fit,
      shape: (dose: number) => (raw(dose) - origin) / distance,
      variation: variation.map((value) => factor * value),
      curve: combineFunctions(functions, fit.coefficients.subarray(family.length)),
    };
  });
  return selectFit(candidates, fitting);
}

export async function fitDoseModel(study: DoseStudy, context: Context): Promise<DoseModel> {
  const { whole, dose } = study;
  const basis = new DoseBasis(study.sortedDoses);
  const weights = tabulate(dose.length, (row) =>
    Number.isNaN(whole.outcome[row]) ? 0 : (whole.weights?.[row] ?? 1),
  );
  const [index, expected] = await Promise.all([
    fitDoseIndex(study, basis, context),
    predictExpectation(whole, whole.outcome, context, whole.outcomeKind),
  ]);
  const input = { study, weights, ...index };
  const designEffect = estimateSlopeDesignEffect(input, basis.line, expected);
  const fitting = { ...input, basis, designEffect };
  const first = fitCurve(fitting, expected);
  const rough = await fitVariation(
    fitting,
    basis.logarithm ?? basis.line,
    first.fit.residuals,
    context,
  );
  const { shape, curve, fit, ...pilot } = fitShape(fitting, first, expected, rough);
  const shapes = dose.map(shape);
  const meanShape = mean(shapes, weights);
  const getInteraction = (variation: Float64Array): Float64Array =>
    shapes.map((value, row) => (value - meanShape) * variation[row]);
  const undosed = combine(
    [whole.outcome, dose.map(curve), getInteraction(pilot.variation)],
    [1, -1, -1],
  );
  const [baseline, variation] = await Promise.all([
    predictExpectation(whole, undosed, { ...context, usesSingleSplit: true }),
    fitVariation(fitting, shape, fit.residuals, context, pilot.variation),
  ]);
  const { functions } = fitCurve(fitting, baseline, [getInteraction(variation), variation]);
  // With strata the baseline holds a part of each row's own noise.
  const baselineIndex =
    whole.strata || index.hasLinearControls ? undefined : standardizePrediction(baseline, undosed);
  return { ...index, basis, functions, shape, variation, baseline, baselineIndex, weights };
}
