import type { Residuals } from '../../effects/problem.ts';
import { tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { type DoseModel, regressOutcome, residualizeShape } from './dose-model.ts';
import type { DoseStudy } from './prepare-study.ts';

export interface DoseRowScores {
  /** Their mean given x is the effect between the two doses. Unlike the headline's scores, they draw on every dose. */
  scores: Float64Array;
  residuals: Residuals;
  /** The outcome, moved to the control dose. */
  baselineScores: Float64Array;
  /** The variance with which the mean of `scores` would be known if they were independent. */
  meanVariance: number;
}

/** ψ = τ + δ̂(x) + φ̃ r / Var(φ | x), where r is the model's residual and τ the `average` effect over `target`. */
export function computeDoseRowScores(
  study: DoseStudy,
  model: DoseModel,
  { average, target }: { average: number; target: Float64Array },
): DoseRowScores {
  const { dose, whole, compared } = study;
  const { functions, shape, baseline, weights } = model;
  const fitting = { study, ...model };
  const shapes = dose.map(shape);
  const { residuals: moved, variance } = residualizeShape(fitting, shape);
  const terms = functions.map((f) => dose.map(f));
  const interaction = shapes.map((value, row) => value * model.variation[row]);
  const fit = regressOutcome(fitting, [interaction, ...terms, model.variation], baseline);
  const [slope, ...coefficients] = fit.coefficients;
  const departures = moved.map(
    (value, row) => slope * model.variation[row] + (value * fit.residuals[row]) / variance[row],
  );
  const observed = target.map((weight, row) => (weights[row] > 0 ? weight : 0));
  const center =
    slope * mean(model.variation, target) +
    mean(
      departures.map((value, row) => value - slope * model.variation[row]),
      observed,
    );
  const atControl = functions.map((f) => f(compared.control));
  const meanVariance = mean(variance, weights);
  const unmoderated = regressOutcome(fitting, terms, baseline).residuals;
  return {
    scores: tabulate(dose.length, (row) => average + departures[row] - center),
    residuals: {
      outcome: unmoderated.map((value, row) => value + average * moved[row]),
      // The heterogeneity test divides by it, also in the rows of weight 0.
      treatment: moved.map((value) => value || Math.sqrt(meanVariance) * Number.EPSILON),
      treatmentVariance: variance,
      weights: observed,
    },
    baselineScores: whole.outcome.map(
      (value, row) =>
        value -
        slope * interaction[row] -
        terms.reduce((sum, term, k) => sum + coefficients[k] * (term[row] - atControl[k]), 0),
    ),
    meanVariance: fit.residualSquares / (meanVariance * (mean(weights) * dose.length) ** 2),
  };
}
