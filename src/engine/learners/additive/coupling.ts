import type { Random } from '../../numeric/random.ts';
import type { QuadraticForm } from './quadratic-form.ts';
import { addScaled, dot, multiply } from '../../numeric/vectors.ts';

/** A fixed function across many terms, of which a block holds a multiple with a normal prior. */
export interface Coupling {
  block: number;
  shape: Float64Array;
  mean: number;
  deviation: number;
  /** The variance of the noise. */
  noise: number;
}

/** Draws a coupling's multiple, given all else. */
export class CouplingSampler {
  multiple = 0;
  /** By group: the block's loading, and BᵀWB · shape. */
  private readonly loadings: number[];
  private readonly gramProducts: Float64Array[];
  private readonly gain: number;
  readonly coupling: Coupling;

  constructor(coupling: Coupling, form: QuadraticForm) {
    this.coupling = coupling;
    this.loadings = form.loadings.map((loading) => loading[coupling.block]);
    this.gramProducts = form.grams.map((gram) => multiply(gram, coupling.shape));
    this.gain = this.sumOverGroups(
      (g) => this.loadings[g] * dot(coupling.shape, this.gramProducts[g]),
    );
  }

  /** Without `random`, takes the conditional mean. */
  update(residuals: Float64Array[], random?: Random): void {
    const { shape, mean, deviation, noise } = this.coupling;
    const score = this.gain * this.multiple + this.sumOverGroups((g) => dot(shape, residuals[g]));
    const variance = 1 / (this.gain / noise + deviation ** -2);
    const drawn =
      variance * (score / noise + mean / deviation ** 2) +
      Math.sqrt(variance) * (random?.normal() ?? 0);
    this.gramProducts.forEach((product, g) =>
      addScaled(residuals[g], product, this.loadings[g] * (this.multiple - drawn)),
    );
    this.multiple = drawn;
  }

  private sumOverGroups(value: (group: number) => number): number {
    return this.loadings.reduce((sum, loading, g) => sum + loading * value(g), 0);
  }
}
