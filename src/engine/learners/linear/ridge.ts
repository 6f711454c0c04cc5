import { dotRange } from '../../numeric/products.ts';
import { clamp, logit, mean, variance } from '../../numeric/statistics.ts';
import { expandLoss } from '../newton.ts';
import { type Sample, computeTotalLoss } from '../problem.ts';
import {
  computeLinearPredictor,
  computeMoments,
  factorizePenalized,
  computeWeightedGram,
} from '../../numeric/least-squares.ts';

/** Each prior variance is drawn toward the common one with this many observations' weight. */
const POOLING = 1;
const MAX_LOGISTIC_VARIANCE = 50;
const MAX_NEWTON_STEPS = 15;
/** The Hessian is kept until the rows' curvatures have moved by this share. */
const STALE_CURVATURE = 0.3;

/**
 * Linear or logistic regression with an adaptive ridge penalty that needs no tuning. Coefficients have
 * normal priors, whose variances are a common scale times one ratio each.
 */
export class Ridge {
  /** The first is the intercept's. */
  coefficients: Float64Array;
  /** The fitted values, offset included. */
  scores: Float64Array;
  private readonly columns: Float32Array[];
  private readonly ratios: number[] = [1];
  private readonly spread: number;
  private readonly center: number;
  private penalties = new Float64Array(0);
  private gram: Float64Array | undefined;
  private curvature: Float64Array;
  private scale: number;
  private noise: number;
  private readonly sample: Sample;
  private readonly free: number;

  /** @param free How many of the first coefficients, the intercept's included, are not shrunk. */
  constructor(sample: Sample, free: number) {
    this.sample = sample;
    this.free = free;
    const { loss, target, weights, offset } = sample;
    const response = target.map((value, i) => value - offset[i]);
    const minProbability = 0.5 / (target.length + 1);
    const squared = loss === 'squared';
    this.center = squared
      ? mean(response, weights)
      : logit(clamp(mean(target, weights), minProbability, 1 - minProbability)) - mean(offset);
    this.spread = squared ? variance(response, weights) : 1;
    this.scale = this.spread / 8;
    this.noise = this.spread;
    this.curvature = weights;
    this.columns = [new Float32Array(target.length).fill(1)];
    this.coefficients = Float64Array.of(this.center);
    this.scores = computeLinearPredictor(this.columns, this.coefficients, offset);
  }

  /** Adds columns and fits again, from where the last fit stood. */
  extend(columns: Float32Array[]): void {
    this.columns.push(...columns);
    // A column that comes later has been screened, so its coefficient is seldom small.
    this.ratios.push(...columns.map(() => (this.gram ? 10 : 1)));
    this.coefficients = Float64Array.of(...this.coefficients, ...columns.map(() => 0));
    if (this.spread === 0) return;
    if (this.sample.loss === 'squared') this.fitSquared();
    else this.fitLogistic();
  }

  /**
   * The posterior mode, followed by one fixed-point step of the marginal likelihood (MacKay 1992):
   * with γ = 1 − posterior variance / prior variance, scale = Σ (b² / ratio) / Σ γ and
   * ratio = (b² / scale + POOLING) / (γ + POOLING). Σ γ counts the coefficients that the data set.
   */
  private solve(moments: Float64Array): { solution: Float64Array; used: number } {
    const { ratios, free, noise } = this;
    const gram = this.gram!;
    const size = ratios.length;
    const largest = this.sample.loss === 'squared' ? 1e4 * this.spread : MAX_LOGISTIC_VARIANCE;
    this.penalties = Float64Array.from(ratios, (ratio, j) => {
      const prior = j < free ? largest : Math.min(this.scale * ratio, largest);
      return noise / prior + 1e-11 * gram[j * size + j];
    });
    const factor = factorizePenalized(gram, this.penalties);
    const solution = factor.solve(moments);
    const inverse = factor.inverse();
    const determined = this.penalties.map((penalty, j) =>
      clamp(1 - inverse[j * size + j] * penalty, 0, 1),
    );
    let squares = 0;
    let used = 0;
    for (let j = free; j < size; j++) {
      squares += solution[j] ** 2 / ratios[j];
      used += determined[j];
    }
    if (used > 1e-9) this.scale = Math.max(squares / used, 1e-9 * noise);
    for (let j = free; j < size; j++)
      ratios[j] = (solution[j] ** 2 / this.scale + POOLING) / (determined[j] + POOLING);
    return { solution, used: used + free };
  }

  /** Under squared loss, fits again with each coefficient's penalty multiplied by its factor. */
  scalePenalties(factors: number[]): void {
    if (!this.gram) return;
    this.penalties = this.penalties.map((penalty, j) => factors[j] * penalty);
    this.setSquaredSolution(
      factorizePenalized(this.gram, this.penalties).solve(this.computeTargetMoments()),
    );
  }

  /** The inverse of the penalised Hessian, and each row's gradient and curvature; undefined for a constant target. */
  describeOptimum():
    Record<'inverseHessian' | 'gradients' | 'curvatures', Float64Array> | undefined {
    if (!this.gram) return undefined;
    const { loss, target, weights } = this.sample;
    const { residuals, curvatures } = expandLoss(loss, target, this.scores, weights);
    const gram = loss === 'squared' ? this.gram : computeWeightedGram(this.columns, curvatures);
    return {
      inverseHessian: factorizePenalized(gram, this.penalties).inverse(),
      gradients: residuals,
      curvatures,
    };
  }

  private computeTargetMoments(): Float64Array {
    const { target, weights, offset } = this.sample;
    return computeMoments(
      this.columns,
      target.map((value, i) => weights[i] * (value - offset[i] - this.center)),
    );
  }

  /** @param solution The coefficients for the centred target. */
  private setSquaredSolution(solution: Float64Array): void {
    this.coefficients = solution;
    this.coefficients[0] += this.center;
    this.scores = computeLinearPredictor(this.columns, this.coefficients, this.sample.offset);
  }

  private fitSquared(): void {
    const { columns, spread } = this;
    const { weights } = this.sample;
    const passes = this.gram ? 4 : 6;
    this.gram = computeWeightedGram(columns, weights, this.gram);
    const moments = this.computeTargetMoments();
    const rows = this.gram[0];
    for (let pass = 0; pass < passes; pass++) {
      const { solution, used } = this.solve(moments);
      let errors = rows * spread;
      solution.forEach((b, j) => (errors -= b * (moments[j] + this.penalties[j] * b)));
      this.noise = Math.max(errors / Math.max(rows - used, 1), 1e-12 * spread);
      this.coefficients = solution;
    }
    this.setSquaredSolution(this.coefficients);
  }

  /** Brings the Hessian up to date, and gives the moments whose solution is the next Newton step. */
  private linearize(): Float64Array {
    const { columns, scores, coefficients } = this;
    const { target, weights } = this.sample;
    const { residuals, curvatures: curvature } = expandLoss('logistic', target, scores, weights);
    let moved = 0;
    let total = 0;
    for (let i = 0; i < target.length; i++) {
      moved += Math.abs(curvature[i] - this.curvature[i]);
      total += curvature[i];
    }
    if (moved > STALE_CURVATURE * total) [this.curvature, this.gram] = [curvature, undefined];
    const gram = (this.gram = computeWeightedGram(columns, this.curvature, this.gram));
    const size = columns.length;
    return computeMoments(columns, residuals).map(
      (gradient, j) => gradient + dotRange(gram, j * size, coefficients, 0, size),
    );
  }

  private fitLogistic(): void {
    const penalty = (coefficients: Float64Array): number =>
      coefficients.reduce((sum, b, j) => sum + this.penalties[j] * b * b, 0);
    let deviance = computeTotalLoss(this.sample, this.scores);
    for (let step = 0; step < MAX_NEWTON_STEPS; step++) {
      const moments = this.linearize();
      if (step === 0) this.solve(moments);
      const { solution } = this.solve(moments);
      const before = deviance + penalty(this.coefficients);
      let gain = -1;
      for (let length = 1; length > 0.01 && !(gain >= 0); length /= 2) {
        const moved = this.coefficients.map((b, j) => b + length * (solution[j] - b));
        const scores = computeLinearPredictor(this.columns, moved, this.sample.offset);
        const loss = computeTotalLoss(this.sample, scores);
        gain = before - loss - penalty(moved);
        if (gain >= 0) [this.coefficients, this.scores, deviance] = [moved, scores, loss];
      }
      if (step > 0 && !(gain > 1 + 5e-4 * before)) break;
    }
  }
}

/** One fit on the given columns, of which the first is all ones. */
export function fitRidge(columns: Float32Array[], free: number, sample: Sample): Ridge {
  const fit = new Ridge(sample, free);
  fit.extend(columns.slice(1));
  return fit;
}
