import type { Random } from '../../numeric/random.ts';
import { addLeaveOneOutDraw, type LeaveOneOutSums } from './leave-one-out.ts';
import type { Draw, Model } from './model.ts';
import { Regression } from './regression.ts';
import { Screen } from './screen.ts';
import { LEAF_DEGREES_OF_FREEDOM, Search } from './search.ts';

/** Keeps a target without noise from making the regression singular. */
const MIN_NOISE_VARIANCE = 1e-6;
/** The shape of the gamma prior on each coding's squared scale. */
const SCALE_SHAPE = 1;

/** A standard normal draw above `bound` (Robert 1995). */
function drawTruncatedNormal(bound: number, random: Random): number {
  const rate = (bound + Math.sqrt(bound * bound + 4)) / 2;
  for (;;) {
    if (bound < 0) {
      const value = random.normal();
      if (value > bound) return value;
    } else {
      const value = bound - Math.log(random.uniform()) / rate;
      if (random.uniform() < Math.exp(-((value - rate) ** 2) / 2)) return value;
    }
  }
}

/** The state of one Markov chain on one set of rows. */
export class Chain {
  private readonly regression: Regression;
  private readonly screen: Screen;
  private readonly search: Search;
  private readonly rootWeights: Float32Array;
  private readonly response: Float64Array;
  private leafValues: Float64Array;
  readonly model: Model;
  private readonly random: Random;

  /**
   * @param previous A chain whose state initialises this one. Its rows may differ.
   * @param precisions Each row's noise precision, relative to its group's.
   */
  constructor(model: Model, random: Random, previous?: Chain, precisions?: Float64Array) {
    this.model = model;
    this.random = random;
    const rootWeights = (this.rootWeights = Float32Array.from(model.weights, (weight, row) =>
      Math.sqrt(weight * (precisions?.[row] ?? 1)),
    ));
    this.response = model.target.map(
      (value, row) => rootWeights[row] * (model.probit ? 2 * value - 1 : value),
    );
    this.regression = new Regression(model.groupEdges, this.response);
    this.screen = new Screen(model, this.regression, rootWeights);
    this.search = new Search(model, this.regression, this.screen, random);
    if (previous) {
      this.search.resume(previous.search);
      this.leafValues = previous.leafValues;
      this.sampleConditionals();
    } else this.leafValues = this.regression.refactorize(random);
  }

  sweep(steps: number): void {
    const { regression, screen, search, random } = this;
    regression.computeResiduals(regression.mean, screen.residual);
    for (let step = 0; step < steps; step++) search.step();
    this.leafValues = regression.refactorize(random);
    this.sampleConditionals();
  }

  getDraw(): Draw {
    return this.regression.terms.map(({ branch, coding }, k) => ({
      branch,
      coding,
      value: this.leafValues[k],
    }));
  }

  /** Each row's residual from the posterior mean, in units of its group's noise. */
  computeStandardizedResiduals(): Float64Array {
    const { regression, rootWeights, model } = this;
    const residual = new Float64Array(rootWeights.length);
    regression.computeResiduals(regression.mean, residual);
    regression.precision.forEach((precision, group) => {
      for (let row = model.groupEdges[group]; row < model.groupEdges[group + 1]; row++)
        residual[row] *= Math.sqrt(precision) / rootWeights[row];
    });
    return residual;
  }

  addLeaveOneOutDraw(sums: LeaveOneOutSums): void {
    addLeaveOneOutDraw(sums, this.model, this.regression, this.response, this.rootWeights);
  }

  /** Gibbs steps for all that is not integrated out, given the leaf values. */
  private sampleConditionals(): void {
    const { regression, screen } = this;
    regression.computeResiduals(this.leafValues, screen.residual);
    if (this.model.probit) this.drawLatents(screen.residual);
    else this.drawNoise(screen.residual);
    this.drawLeafPriors();
    regression.refactorize(this.random);
  }

  /** Each group's variance has an inverse gamma prior with the weight of ten rows, centred on the pooled variance. */
  private drawNoise(residual: Float64Array): void {
    const { groupEdges, weights } = this.model;
    const { precision } = this.regression;
    const squares = precision.map(() => 0);
    const counts = precision.map(() => 0);
    for (let group = 0; group < precision.length; group++) {
      for (let row = groupEdges[group]; row < groupEdges[group + 1]; row++) {
        squares[group] += residual[row] ** 2;
        counts[group] += weights[row];
      }
    }
    const pooled = squares.reduce((a, b) => a + b) / counts.reduce((a, b) => a + b);
    for (let group = 0; group < precision.length; group++) {
      const drawn =
        (2 * this.random.gamma((counts[group] + 10) / 2)) / (squares[group] + 10 * pooled);
      precision[group] = Math.min(drawn, 1 / MIN_NOISE_VARIANCE);
    }
  }

  /** The latent normal variable behind each yes or no (Albert and Chib 1993). */
  private drawLatents(residual: Float64Array): void {
    const { response, rootWeights, random } = this;
    for (let row = 0; row < response.length; row++) {
      const fitted = (response[row] - residual[row]) / rootWeights[row];
      const sign = 2 * this.model.target[row] - 1;
      response[row] =
        rootWeights[row] * (fitted + sign * drawTruncatedNormal(-sign * fitted, random));
    }
    this.regression.updateMoments();
  }

  /** A leaf's variance is inverse gamma around its coding's squared scale, and that is gamma. */
  private drawLeafPriors(): void {
    const { model, random, leafValues } = this;
    const { leafVariance } = this.search;
    const { terms } = this.regression;
    const shapes = model.codings.map(() => SCALE_SHAPE);
    const rates = model.codings.map(({ scale }) => SCALE_SHAPE / scale ** 2);
    for (let k = model.fixed.length; k < terms.length; k++) {
      const { coding } = terms[k];
      const squares = LEAF_DEGREES_OF_FREEDOM * leafVariance[coding] + leafValues[k] ** 2;
      terms[k].priorVariance = squares / (2 * random.gamma((LEAF_DEGREES_OF_FREEDOM + 1) / 2));
      shapes[coding] += LEAF_DEGREES_OF_FREEDOM / 2;
      rates[coding] += LEAF_DEGREES_OF_FREEDOM / (2 * terms[k].priorVariance);
    }
    shapes.forEach((shape, coding) => (leafVariance[coding] = random.gamma(shape) / rates[coding]));
  }
}
