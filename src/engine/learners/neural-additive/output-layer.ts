import { Cholesky } from '../../numeric/cholesky.ts';
import { rowProducts, transpose } from '../../numeric/products.ts';
import { clamp } from '../../numeric/statistics.ts';
import { type BlockPrior, MIN_CONFOUNDER_LEVEL } from '../additive/block-prior.ts';
import { sliceTerm } from '../additive/design.ts';
import {
  computeSlotWeights,
  type QuadraticForm,
  termPrecision,
} from '../additive/quadratic-form.ts';
import { addCombination, addScaled, dot, multiply, createVector } from '../../numeric/vectors.ts';
import { centerTerm } from './encoding.ts';
import type { Head } from './subnetworks.ts';

/** Added to the diagonal of a term's precision, relative to its mean, since a slot may hold no rows. */
const JITTER = 1e-10;
/** The search over scales stops once the log marginal likelihood is this far below its maximum. */
const EVIDENCE_CUTOFF = 12;

/**
 * The output layer of one head, with the prior v ~ N(0, T / tr ΦΦᵀ) on its weights, given all other terms.
 *
 * With G / σ² = RRᵀ the precision that the rows give the term's slots, P the centring map and H the features, the
 * problem is y ~ N(Φv, I), where Φ = RᵀPH and y = R⁻¹ · score / σ². With K = ΦΦᵀ / tr ΦΦᵀ and B = I + TK, the
 * negative log marginal likelihood is (yᵀB⁻¹y + log |B|) / 2 (Rasmussen and Williams 2006, section 5.4).
 */
export class OutputLayer {
  /** Over the hidden units, then the inputs. */
  weights: Float64Array = new Float64Array(0);
  /** The posterior over the levels of the block's prior. */
  levelProbabilities: Float64Array = new Float64Array(0);
  readonly head: Head;
  private readonly form: QuadraticForm;
  private readonly prior: BlockPrior;
  private readonly noiseVariance: number;
  private readonly size: number;
  private readonly precision: Float64Array[];
  private readonly totalWeight: number;
  private readonly root: Cholesky;
  /** RᵀP and its transpose. */
  private readonly whitening: Float64Array;
  private readonly whiteningTransposed: Float64Array;
  /** The precision that the `penalty` setting adds to each weight's. */
  private readonly penalty: number;
  /** T */
  private signalVariance = 0;
  private features!: Float64Array;
  /** Φᵀ, tr ΦΦᵀ and K. */
  private whitened!: Float64Array;
  private trace = 0;
  private kernel!: Float64Array;
  /** Of B. */
  private factor?: Cholesky;
  /** B⁻¹y */
  private dual!: Float64Array;

  constructor(
    head: Head,
    form: QuadraticForm,
    prior: BlockPrior,
    noiseVariance: number,
    penalty: number,
  ) {
    const { block, term } = head.member;
    const size = (this.size = term.size);
    this.head = head;
    this.form = form;
    this.prior = prior;
    this.noiseVariance = noiseVariance;
    this.penalty = (penalty * form.rowCount) / (2 * noiseVariance);
    this.precision = termPrecision(form, block, term);
    this.totalWeight = computeSlotWeights(this.precision).reduce((sum, weight) => sum + weight);
    const scaled = new Float64Array(size * size);
    this.precision.forEach((row, i) => {
      addScaled(scaled.subarray(i * size, (i + 1) * size), row, 1 / noiseVariance);
      scaled[i * size + i] += (JITTER * this.totalWeight) / (size * noiseVariance);
    });
    this.root = new Cholesky(scaled, size);
    this.whitening = transpose(this.root.lower, size);
    for (let i = 0; i < size; i++)
      centerTerm(this.whitening.subarray(i * size, (i + 1) * size), head.marginals, true);
    this.whiteningTransposed = transpose(this.whitening, size);
  }

  /** `features` is [feature][slot]. */
  setFeatures(features: Float64Array): void {
    const { size } = this;
    this.features = features;
    this.whitened = rowProducts(features, this.whitening, size);
    const bySlot = transpose(this.whitened, size);
    this.kernel = rowProducts(bySlot, bySlot, features.length / size);
    this.trace = dot(bySlot, bySlot);
    // A covariate that is constant over the rows leaves only rounding error after centring.
    const isConstant = !(this.trace * this.noiseVariance > 1e-9 * this.totalWeight);
    if (isConstant) this.trace = Infinity;
    for (let i = 0; i < this.kernel.length; i++) this.kernel[i] /= this.trace;
    this.factor = undefined;
  }

  /**
   * A Newton step, which is exact, on the weights. Replaces the head's term in `coefficients` with the new output,
   * and keeps the residual moments consistent with it.
   */
  update(coefficients: Float64Array[], residuals: Float64Array[], updatesScale: boolean): void {
    const { form, size, head } = this;
    const { block, term } = head.member;
    const current = sliceTerm(coefficients[block], term);
    const score = multiply(this.precision, current);
    residuals.forEach((moments, g) =>
      addScaled(score, sliceTerm(moments, term), form.loadings[g][block]),
    );
    const response = this.root.solveLower(score.map((value) => value / this.noiseVariance));
    if (updatesScale) this.updateScale(response);
    this.factor ??= this.factorize(this.signalVariance);
    this.dual = this.factor.solve(response);
    this.weights = rowProducts(this.whitened, this.dual, size);
    const output = new Float64Array(size);
    for (let j = 0; j < this.weights.length; j++) {
      this.weights[j] *= this.signalVariance / this.trace;
      for (let i = 0; i < size; i++) output[i] += this.weights[j] * this.features[j * size + i];
    }
    const decrease = addScaled(current, centerTerm(output, head.marginals), -1);
    residuals.forEach((moments, g) => {
      const gramRows = form.grams[g].slice(term.start, term.start + size);
      addCombination(moments, gramRows, decrease, form.loadings[g][block]);
    });
    current.set(output);
  }

  /**
   * The gradient of the negative log marginal likelihood by the features, as [slot][feature], after `update`:
   * (RᵀP)ᵀ (M − ⟨M, K⟩ I) Φ / tr ΦΦᵀ, where M = T (B⁻¹ − B⁻¹y yᵀB⁻¹).
   */
  computeFeatureGradient(): Float64Array {
    const { size, dual } = this;
    const sensitivity = this.factor!.inverse();
    const factor = this.signalVariance / this.trace;
    for (let i = 0; i < size; i++) {
      for (let k = 0; k < size; k++)
        sensitivity[i * size + k] = factor * (sensitivity[i * size + k] - dual[i] * dual[k]);
    }
    const alongKernel = dot(sensitivity, this.kernel);
    for (let i = 0; i < size; i++) sensitivity[i * size + i] -= alongKernel;
    return rowProducts(
      rowProducts(this.whiteningTransposed, sensitivity, size),
      this.whitened,
      size,
    );
  }

  private factorize(signalVariance: number): Cholesky {
    const { size, kernel } = this;
    const matrix = createVector(kernel.length, (i) => signalVariance * kernel[i]);
    for (let i = 0; i < size; i++) matrix[i * size + i] += 1;
    return new Cholesky(matrix, size);
  }

  /** Sets T to the value at which yᵀB⁻¹y equals its posterior mean over the prior's scales, zero among them. */
  private updateScale(response: Float64Array): void {
    const { scales, levelProbabilities } = this.prior;
    const minLevel = this.head.member.isConfounder ? MIN_CONFOUNDER_LEVEL : 0;
    const evidence = new Float64Array(scales.length).fill(-Infinity);
    const misfits = new Float64Array(scales.length);
    let maxEvidence = -Infinity;
    for (let level = minLevel; level < scales.length; level++) {
      const factor = this.factorize(scales[level] ** 2 * this.totalWeight);
      const solved = factor.solveLower(response.slice());
      misfits[level] = dot(solved, solved);
      evidence[level] = -(misfits[level] + factor.logDeterminant()) / 2;
      maxEvidence = Math.max(maxEvidence, evidence[level]);
      if (evidence[level] < maxEvidence - EVIDENCE_CUTOFF) break;
    }
    const odds = evidence.map(
      (value, level) => levelProbabilities[level] * Math.exp(value - maxEvidence),
    );
    const totalOdds = odds.reduce((sum, value) => sum + value);
    this.levelProbabilities = odds.map((value) => value / totalOdds);
    const misfit = dot(this.levelProbabilities, misfits);
    let upper = minLevel;
    while (upper < scales.length - 1 && misfits[upper] > misfit) upper++;
    const lower = Math.max(upper - 1, minLevel);
    const fraction = clamp(
      (misfits[lower] - misfit) / (misfits[lower] - misfits[upper]) || 0,
      0,
      1,
    );
    const variance =
      this.totalWeight * ((1 - fraction) * scales[lower] ** 2 + fraction * scales[upper] ** 2);
    this.signalVariance = variance / (1 + (variance * this.penalty) / this.trace);
    this.factor = undefined;
  }
}
