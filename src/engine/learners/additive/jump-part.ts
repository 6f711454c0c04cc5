import type { Random } from '../../numeric/random.ts';
import { type BlockPrior, drawIndex } from './block-prior.ts';
import type { Basis } from './bases.ts';
import type { SmoothPart } from './smooth-part.ts';
import { addScaled, dot, multiply, createVector } from '../../numeric/vectors.ts';

const MAX_JUMPS = 3;
/** The scale of a jump's Cauchy prior: its standard deviation over the rows, in units of the noise's. */
const JUMP_SCALE = 0.3;
const NONE = -1;

/** Up to three sharp features of a term, each one of a list of shapes with a height. */
export class JumpPart {
  readonly active: number[];
  private readonly heights: number[];
  /** G · shape, and shapeᵀ G shape. */
  private readonly precisionProducts: Basis;
  private readonly gains: Float64Array;
  /** shapeᵀ G direction, as [candidate][shape][direction]. Made on first use. */
  private readonly overlaps: Float64Array[][] = [];
  private readonly probabilities: Float64Array;
  private readonly evidence: Float64Array;
  private readonly means: Float64Array;
  private readonly variances: Float64Array;
  private sweepCount = 0;
  private readonly shapes: Basis;
  private readonly prior: BlockPrior;

  constructor(shapes: Basis, precision: Float64Array[], prior: BlockPrior) {
    this.shapes = shapes;
    this.prior = prior;
    this.active = Array.from({ length: shapes.length > 1 ? MAX_JUMPS : 0 }, () => NONE);
    this.heights = this.active.map(() => 0);
    this.precisionProducts = shapes.map((shape) => multiply(precision, shape));
    this.gains = createVector(shapes.length, (i) => dot(shapes[i], this.precisionProducts[i]));
    [this.probabilities, this.evidence, this.means, this.variances] = [0, 1, 2, 3].map(
      () => new Float64Array(shapes.length + 1),
    );
  }

  get activeCount(): number {
    return this.active.reduce((count, shape) => count + Number(shape !== NONE), 0);
  }

  /** Resamples one slot's jump in half the sweeps, and takes all the jumps out of `score`, which is in units of `noise`. */
  update(score: Float64Array, noise: number, smooth: SmoothPart, random: Random): void {
    const { active, heights, precisionProducts } = this;
    if (active.length === 0) return;
    const slot = this.sweepCount++ % (2 * active.length);
    for (let other = 0; other < active.length; other++) {
      if (other !== slot && active[other] !== NONE)
        addScaled(score, precisionProducts[active[other]], -heights[other] / noise);
    }
    if (slot >= active.length) return;
    // A Cauchy height is a normal one whose variance is inverse gamma.
    const shape = active[slot] === NONE ? 0.5 : 1;
    const priorVariance =
      (JUMP_SCALE ** 2 + (heights[slot] / noise) ** 2) / (2 * random.gamma(shape));
    this.computeEvidence(score, priorVariance, smooth);
    const index = drawIndex(this.probabilities, this.evidence, random);
    const height = this.means[index] + Math.sqrt(this.variances[index]) * random.normal();
    active[slot] = index < precisionProducts.length ? index : NONE;
    heights[slot] = height * noise;
    if (index < precisionProducts.length) addScaled(score, precisionProducts[index], -height);
  }

  addTo(values: Float64Array): void {
    for (let slot = 0; slot < this.active.length; slot++) {
      if (this.active[slot] !== NONE)
        addScaled(values, this.shapes[this.active[slot]], this.heights[slot]);
    }
  }

  /** The evidence for each shape with the smooth part integrated out, so that either can take over from the other. */
  private computeEvidence(score: Float64Array, priorVariance: number, smooth: SmoothPart): void {
    const { shapes, probabilities, evidence, means, variances } = this;
    const candidate = smooth.candidates[smooth.chosen];
    const { directions, projected } = candidate;
    const shrinkage = candidate.variances[smooth.level];
    const rank = smooth.level === 0 ? 0 : directions.length;
    const overlaps = (this.overlaps[smooth.chosen] ??= this.precisionProducts.map((pull) =>
      multiply(directions, pull),
    ));
    for (let r = 0; r < rank; r++) projected[r] = dot(directions[r], score);
    for (let i = 0; i < shapes.length; i++) {
      const overlap = overlaps[i];
      let pull = dot(shapes[i], score);
      let gain = this.gains[i];
      for (let r = 0; r < rank; r++) {
        pull -= overlap[r] * shrinkage[r] * projected[r];
        gain -= overlap[r] * shrinkage[r] * overlap[r];
      }
      const ratio = 1 + priorVariance * Math.max(gain, 0);
      variances[i] = priorVariance / ratio;
      means[i] = variances[i] * pull;
      evidence[i] = (means[i] * pull - Math.log(ratio)) / 2;
      probabilities[i] = this.prior.jumpProbability / shapes.length;
    }
    probabilities[shapes.length] = 1 - this.prior.jumpProbability;
  }
}
