import type { Model } from './model.ts';
import type { Regression, Term } from './regression.ts';
import { type Branch, tabulateSplit } from './splits.ts';

/** The minimum number of a leaf's nonzero rows, and of its sandwich statistic. */
const MIN_ROWS = 5;
/** The amount by which the model-based z² may exceed the sandwich z² before a leaf counts as outlier-driven. */
const TOLERATED_SQUARED_Z = 3;

/** Scores a proposed branch approximately, in a pass over the residuals, before it is evaluated exactly. */
export class Screen {
  /** Residuals from the posterior mean. They only screen proposals, so they are recomputed once per sweep. */
  readonly residual: Float64Array;
  private readonly table = new Float64Array(256);
  private readonly parentValues: Float32Array;
  /** By group, for the branch last measured: its slope on its source, and its score and information net of the source. */
  private readonly sourceSlope: number[];
  private readonly score: number[];
  private readonly information: number[];
  private readonly model: Model;
  private readonly regression: Regression;
  private readonly rootWeights: Float32Array;

  constructor(model: Model, regression: Regression, rootWeights: Float32Array) {
    this.model = model;
    this.regression = regression;
    this.rootWeights = rootWeights;
    this.residual = new Float64Array(rootWeights.length);
    this.parentValues = new Float32Array(rootWeights.length);
    [this.sourceSlope, this.score, this.information] = [0, 1, 2].map(() =>
      regression.precision.map(() => 0),
    );
  }

  /** Writes the branch's value in each row, times the root of the row's weight. */
  evaluate(branch: Branch, values: Float32Array): Float32Array {
    const { table, rootWeights } = this;
    const rowCount = values.length;
    if (branch.length === 0) values.set(rootWeights);
    for (let depth = 0; depth < branch.length; depth++) {
      const axis = this.model.axes[branch[depth].column];
      const { bins } = axis;
      tabulateSplit(branch[depth], axis, table);
      const parent = depth === 0 ? rootWeights : values;
      for (let row = 0; row < rowCount; row++) values[row] = parent[row] * table[bins[row]];
    }
    return values;
  }

  /** Computes the branch's score and information, given `source`. Most of the sampler's time is spent here. */
  computeScoreStatistics(branch: Branch, source: Term): void {
    const { residual, model, regression, table } = this;
    const parent = this.evaluateBranch(branch.slice(0, -1), source);
    const last = branch[branch.length - 1];
    const { bins } = model.axes[last.column];
    const sourceValues = source.values;
    tabulateSplit(last, model.axes[last.column], table);
    for (let group = 0; group < this.score.length; group++) {
      let square = 0;
      let score = 0;
      let product = 0;
      let otherSquare = 1e-12;
      let otherScore = 0;
      const end = model.groupEdges[group + 1];
      for (let row = model.groupEdges[group]; row < end; row++) {
        const value = parent[row] * table[bins[row]];
        const other = sourceValues[row];
        const error = residual[row];
        square += value * value;
        score += value * error;
        product += value * other;
        otherSquare += other * other;
        otherScore += other * error;
      }
      const sourceSlope = (this.sourceSlope[group] = product / otherSquare);
      this.score[group] = regression.precision[group] * (score - sourceSlope * otherScore);
      this.information[group] =
        regression.precision[group] * Math.max(square - sourceSlope * product, 0);
    }
  }

  /** exp(z²/2) for the measured branch under a coding: a rough Bayes factor, without its Occam factor. */
  approximateBayesFactor(coding: number, priorVariance: number): number {
    const { loading } = this.model.codings[coding];
    let score = 0;
    let information = 1 / priorVariance;
    for (let group = 0; group < loading.length; group++) {
      score += loading[group] * this.score[group];
      information += loading[group] ** 2 * this.information[group];
    }
    return Math.exp(Math.min((score * score) / (2 * information), 600));
  }

  /**
   * Whether a few rows account for the measured branch's score. A normal likelihood rewards isolating an
   * outlier, but the sandwich statistic (Σ score)² ÷ Σ score² cannot exceed the number of rows that carry it.
   * @param replaces Whether the term replaces its source, rather than being added to it.
   */
  hasTooFewEffectiveRows({ values, loading }: Term, source: number, replaces: boolean): boolean {
    const { residual, regression, model } = this;
    const sourceValues = regression.terms[source].values;
    let [nonzeroCount, total, squares, information] = [0, 0, 0, 0];
    for (let group = 0; group < loading.length; group++) {
      if (loading[group] === 0) continue;
      const factor = loading[group] * regression.precision[group];
      const sourceSlope = replaces ? 0 : this.sourceSlope[group];
      const restored = replaces ? loading[group] * regression.mean[source] : 0;
      const end = model.groupEdges[group + 1];
      for (let row = model.groupEdges[group]; row < end; row++) {
        const value = values[row] - sourceSlope * sourceValues[row];
        const score = factor * value * (residual[row] + restored * sourceValues[row]);
        nonzeroCount += Number(values[row] !== 0);
        total += score;
        squares += score * score;
        information += factor * loading[group] * value * value;
      }
    }
    const sandwich = (total * total) / squares;
    const isOutlierDriven = (total * total) / information > sandwich + TOLERATED_SQUARED_Z;
    return nonzeroCount < MIN_ROWS || (isOutlierDriven && sandwich < MIN_ROWS);
  }

  /** The values of a branch, without a pass over the rows if it is the root or the source's own. */
  private evaluateBranch(branch: Branch, source: Term): Float32Array {
    if (branch.length === 0) return this.rootWeights;
    const isSourceBranch =
      branch.length === source.branch.length &&
      branch.every((split, at) => split === source.branch[at]);
    return isSourceBranch ? source.values : this.evaluate(branch, this.parentValues);
  }
}
