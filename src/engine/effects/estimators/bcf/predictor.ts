import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import type { EffectScale } from '../../../../schema/scale.ts';
import type { Covariates } from '../../../data/encoding/covariates.ts';
import { type Axis, toAxes } from '../../../learners/bart/axes.ts';
import { unpackPosterior } from '../../../learners/bart/posterior.ts';
import { predictPosteriorMean, visitDraws } from '../../../learners/bart/predict.ts';
import { unpackCuts } from '../../../learners/forest/saved-cuts.ts';
import { boundEffect, clamp, mean, Z_95 } from '../../../numeric/statistics.ts';
import type { RowEffects } from '../../estimator.ts';
import type { TwoArmPredictor } from '../per-contrast.ts';
import type { BcfParameters } from './parameters.ts';
import { appendPropensityAxis } from './propensity.ts';

/** `draws[d][i]` is draw d of the effect in row `start + i`, for i below `count`. */
type DrawVisitor = (start: number, count: number, draws: Float64Array[]) => void;

const PHI_RANGE = 6;
const PHI_STEPS = 200;

/** Φ by interpolation in a table, to within 1e-6: an interval calls it hundreds of times. */
export function createNormalCdfTable(): (value: number) => number {
  const table = Float64Array.from({ length: 2 * PHI_RANGE * PHI_STEPS + 2 }, (_, k) =>
    normalCdf(k / PHI_STEPS - PHI_RANGE, 0, 1),
  );
  return (value) => {
    const position = (clamp(value, -PHI_RANGE, PHI_RANGE) + PHI_RANGE) * PHI_STEPS;
    const k = position | 0;
    return table[k] + (position - k) * (table[k + 1] - table[k]);
  };
}

export class BcfPredictor implements TwoArmPredictor {
  private readonly cuts;
  private readonly effect;
  private readonly probit;
  private readonly parameters: BcfParameters;
  private readonly effectScale: EffectScale;

  constructor(parameters: BcfParameters, effectScale: EffectScale) {
    this.effectScale = effectScale;
    this.parameters = parameters;
    const { cuts, effect, probit } = parameters;
    this.cuts = unpackCuts(cuts);
    this.effect = unpackPosterior(effect);
    this.probit = probit && {
      control: unpackPosterior(probit.control),
      propensity: unpackPosterior(probit.propensity),
      phi: createNormalCdfTable(),
    };
  }

  effects(x: Covariates): Float64Array {
    return this.computeEstimates(this.createAxes(x));
  }

  /** The estimate ± 1.96 posterior standard deviations, which few draws give better than quantiles. */
  intervals(x: Covariates): RowEffects {
    const axes = this.createAxes(x);
    const estimate = this.computeEstimates(axes);
    const squares = new Float64Array(x.rowCount);
    const { scale } = this.parameters;
    this.visitEffects(axes, (start, count, draws) => {
      for (const draw of draws) {
        for (let i = 0; i < count; i++) {
          const deviation = scale * draw[i] - estimate[start + i];
          squares[start + i] += deviation * deviation;
        }
      }
    });
    const margin = squares.map((sum) => Z_95 * Math.sqrt(sum / this.effect.drawCount));
    return {
      estimate,
      lower: estimate.map((value, row) => this.clampEffect(value - margin[row])),
      upper: estimate.map((value, row) => this.clampEffect(value + margin[row])),
    };
  }

  /** Draws of the weighted mean effect. */
  computeAverageDraws(x: Covariates, weights: Float64Array): Float64Array {
    const sums = new Float64Array(this.effect.drawCount);
    this.visitEffects(this.createAxes(x), (start, count, draws) =>
      draws.forEach((draw, d) => {
        for (let i = 0; i < count; i++) sums[d] += weights[start + i] * draw[i];
      }),
    );
    const total = mean(weights) * weights.length;
    return sums.map((sum) => (this.parameters.scale * sum) / total);
  }

  private createAxes(x: Covariates): Axis[] {
    const axes = toAxes(x, this.cuts);
    return this.probit ? appendPropensityAxis(axes, this.probit.propensity) : axes;
  }

  private clampEffect(effect: number): number {
    return boundEffect(effect, this.effectScale);
  }

  /** The posterior mean of τ, or under the probit link Φ(μ + τ) − Φ(μ) at the posterior means. */
  private computeEstimates(axes: Axis[]): Float64Array {
    const effects = predictPosteriorMean(this.effect, axes);
    if (!this.probit)
      return effects.map((effect) => this.clampEffect(this.parameters.scale * effect));
    const { control, phi } = this.probit;
    return predictPosteriorMean(control, axes).map((mu, row) => phi(mu + effects[row]) - phi(mu));
  }

  private visitEffects(axes: Axis[], visit: DrawVisitor): void {
    const { effect, probit } = this;
    visitDraws(
      probit ? [effect, probit.control] : [effect],
      axes,
      (start, count, [draws, controls]) => {
        if (probit) {
          const { phi } = probit;
          draws.forEach((draw, d) => {
            const mu = controls[d];
            for (let i = 0; i < count; i++) draw[i] = phi(mu[i] + draw[i]) - phi(mu[i]);
          });
        }
        visit(start, count, draws);
      },
    );
  }
}
