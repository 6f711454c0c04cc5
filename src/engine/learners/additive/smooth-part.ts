import type { Random } from '../../numeric/random.ts';
import { type BlockPrior, drawIndex } from './block-prior.ts';
import type { Spectrum } from './spectrum.ts';
import { addCombination, dot } from '../../numeric/vectors.ts';

/** One of a term's priors, with what its marginal likelihood needs at each scale. */
export interface Candidate extends Spectrum {
  family: number;
  /** Posterior variances s² / (1 + s² · gain), as [level][direction]. */
  variances: Float64Array[];
  /** Σ log(1 + s² · gain), by level. */
  logDeterminants: Float64Array;
  /** A buffer for directionsᵀ · score. */
  projected: Float64Array;
}

export function toCandidate(spectrum: Spectrum, family: number, scales: Float64Array): Candidate {
  const { gains, directions } = spectrum;
  const logDeterminants = new Float64Array(scales.length);
  const variances = Array.from(scales, (scale, level) => {
    const variance = new Float64Array(gains.length);
    for (let r = 0; r < gains.length; r++) {
      variance[r] = (scale * scale) / (1 + scale * scale * gains[r]);
      logDeterminants[level] += Math.log1p(scale * scale * gains[r]);
    }
    return variance;
  });
  const projected = new Float64Array(gains.length);
  return { directions, gains, family, variances, logDeterminants, projected };
}

/** The part of a term that follows one of its Gaussian priors, at one of its block's scales. */
export class SmoothPart {
  /** The index of the chosen candidate. */
  chosen = 0;
  level = 0;
  private readonly probabilities: Float64Array;
  private readonly evidence: Float64Array;
  readonly candidates: Candidate[];
  private readonly prior: BlockPrior;
  readonly minLevel: number;

  constructor(candidates: Candidate[], prior: BlockPrior, minLevel: number) {
    this.candidates = candidates;
    this.prior = prior;
    this.minLevel = minLevel;
    this.probabilities = new Float64Array(candidates.length * prior.scales.length);
    this.evidence = new Float64Array(this.probabilities.length);
  }

  /**
   * Draws the prior and scale with the coefficients integrated out. With z = directionsᵀ · score, in units of
   * the noise, the log marginal likelihood is ½ Σ [z² · s² / (1 + s² · gain) − log(1 + s² · gain)].
   */
  samplePrior(score: Float64Array, random: Random): void {
    const { probabilities, evidence, candidates } = this;
    const { levelProbabilities: levelChances, familyProbabilities: familyChances } = this.prior;
    const levels = levelChances.length;
    for (let c = 0; c < candidates.length; c++) {
      const { directions, projected, variances, logDeterminants, family } = candidates[c];
      for (let r = 0; r < projected.length; r++) projected[r] = dot(directions[r], score);
      for (let level = 0; level < levels; level++) {
        const variance = variances[level];
        let explained = 0;
        for (let r = 0; r < projected.length; r++)
          explained += projected[r] * projected[r] * variance[r];
        evidence[c * levels + level] = (explained - logDeterminants[level]) / 2;
        probabilities[c * levels + level] =
          level < this.minLevel ? 0 : levelChances[level] * familyChances[family];
      }
      // Curvature is not identifiable at the smallest scale, so that level's prior mass goes to the first candidate, the line.
      if (c > 0) {
        probabilities[1] += probabilities[c * levels + 1];
        probabilities[c * levels + 1] = 0;
      }
    }
    const index = drawIndex(probabilities, evidence, random);
    this.chosen = Math.floor(index / levels);
    this.level = index % levels;
  }

  /** Adds a draw of the coefficients, and their conditional mean, under the last choice. */
  addDraw(draw: Float64Array, mean: Float64Array, noise: number, random: Random): void {
    if (this.level === 0) return;
    const { directions, projected, variances } = this.candidates[this.chosen];
    const variance = variances[this.level];
    for (let r = 0; r < projected.length; r++) projected[r] *= variance[r];
    addCombination(mean, directions, projected, noise);
    for (let r = 0; r < projected.length; r++)
      projected[r] += Math.sqrt(variance[r]) * random.normal();
    addCombination(draw, directions, projected, noise);
  }
}
