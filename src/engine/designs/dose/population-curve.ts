// The mean outcome had every row got a dose. The outcome is regressed on functions of the dose, on the cross-fitted
// baseline and dose index, and on their products. It is consistent if either the index or the outcome model is right.
import type { LinearEstimate } from '../../inference/effect-summary.ts';
import { estimateMeanWithInfluence } from '../../inference/mean-interval.ts';
import { mean } from '../../numeric/statistics.ts';
import { addScaled, combine } from '../../numeric/vectors.ts';
import type { DoseFunction } from './basis.ts';
import { standardize } from './dose-index.ts';
import { type DoseModel, regressOutcome } from './dose-model.ts';
import type { DoseStudy } from './prepare-study.ts';
import type { LeastSquares } from './regression.ts';

/** With fewer rows, the curve's products with the index and the baseline cost more than they correct. */
const MIN_INTERACTION_ROWS = 150;

/** A function of the dose, and the covariate functions that it multiplies. */
interface Term {
  evaluate: DoseFunction;
  factors: Float64Array[];
}

export interface CurveEstimate extends LinearEstimate {
  /** Per row; their mean over any group is that group's value. */
  scores: Float64Array;
  /** The weight of each row's outcome in the estimate. */
  rowWeights: Float64Array;
}

export class PopulationCurve {
  private readonly terms: Term[];
  private readonly fit: LeastSquares;
  private readonly jackknifeResiduals: Float64Array;
  /** The regression's columns that involve the dose. */
  private readonly columns: Float64Array[];
  /** Each row's outcome without them. */
  private readonly levels: Float64Array;
  private readonly study: DoseStudy;
  private readonly target: Float64Array;

  /** @param target Each row's weight in the population. Rows of weight 0 are not fitted either. */
  constructor(study: DoseStudy, model: DoseModel, target: Float64Array) {
    const { dose, whole } = study;
    const { basis, functions, shape, indices, baseline } = model;
    const weights = model.weights.map((weight, row) => (target[row] > 0 ? weight : 0));
    const ones = dose.map(() => 1);
    const baselineIndex = model.baselineIndex ? [model.baselineIndex] : [];
    const summaries = [...indices, ...baselineIndex];
    const variation = [standardize(model.variation)].filter((values) => values !== undefined);
    const interacting = dose.length < MIN_INTERACTION_ROWS ? [] : basis.listFunctions(2);
    this.study = study;
    this.target = target;
    this.terms = [
      ...functions.map((evaluate) => ({ evaluate, factors: [ones] })),
      ...interacting.map((evaluate) => ({ evaluate, factors: summaries })),
      { evaluate: shape, factors: variation },
    ].filter(({ factors }) => factors.length > 0);
    this.columns = this.terms.flatMap(({ evaluate, factors }) => {
      const values = dose.map(evaluate);
      return factors.map((factor) => values.map((value, row) => value * factor[row]));
    });
    this.fit = regressOutcome(
      { study, ...model, weights },
      [...this.columns, ...variation, ...baselineIndex],
      baseline,
    );
    this.jackknifeResiduals = this.fit.computeJackknifeResiduals(whole.clusters);
    const doseParts = combine(this.columns, this.fit.coefficients.subarray(0, this.columns.length));
    const remainders = baseline.map(
      (value, row) => whole.outcome[row] - doseParts[row] - value || 0,
    );
    const offset = mean(remainders, weights);
    const observedShare = mean(weights) / mean(target);
    this.levels = baseline.map(
      (value, row) =>
        value + offset + (weights[row] > 0 ? (remainders[row] - offset) / observedShare : 0),
    );
  }

  get residuals(): Float64Array {
    return this.fit.residuals;
  }

  /** The coordinates of a dose: a constant, then each term's function. The curve is linear in them. */
  getCoordinates(dose: number): number[] {
    return [1, ...this.terms.map(({ evaluate }) => evaluate(dose))];
  }

  /** The curve at `coordinates`, which may be any combination of those of doses. */
  estimate([constant, ...values]: number[]): CurveEstimate {
    const { fit, columns, target } = this;
    const predictions = this.levels.map((level) => constant * level);
    const contrast = new Float64Array(fit.coefficients.length);
    let column = 0;
    for (const [index, { factors }] of this.terms.entries()) {
      for (const factor of factors) {
        if (values[index] !== 0) {
          addScaled(predictions, factor, values[index] * fit.coefficients[column]);
          contrast[column] = values[index] * mean(factor, target);
        }
        if (constant !== 0) contrast[column] -= constant * mean(columns[column], target);
        column++;
      }
    }
    const rowWeights = fit.computeRowWeights(contrast);
    const { estimate, influence } = estimateMeanWithInfluence(predictions, target);
    const { weights } = this.study.whole;
    const total = mean(target) * target.length;
    for (let row = 0; row < target.length; row++) {
      influence[row] += rowWeights[row] * this.jackknifeResiduals[row];
      predictions[row] += (total * rowWeights[row] * fit.residuals[row]) / (weights?.[row] ?? 1);
    }
    return {
      estimate,
      influence,
      scores: predictions,
      rowWeights: addScaled(rowWeights, target, constant / total),
    };
  }
}
