import type { Interval } from '../../schema/common.ts';
import type { EffectScale } from '../../schema/scale.ts';

/** The 97.5% point of the standard normal distribution. */
export const Z_95 = 1.959963984540054;

/** A loop that meets more than four kinds of array is several times slower than one over a copy. */
function toFloat64(values: ArrayLike<number>): Float64Array {
  return values instanceof Float64Array ? values : new Float64Array(values);
}

export function mean(anyValues: ArrayLike<number>, anyWeights?: ArrayLike<number>): number {
  const values = toFloat64(anyValues);
  const weights = anyWeights && toFloat64(anyWeights);
  let sum = 0;
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const weight = weights ? weights[i] : 1;
    sum += weight * values[i];
    total += weight;
  }
  return sum / total;
}

/** Mean squared deviation, with no correction for the estimated mean. */
export function variance(anyValues: ArrayLike<number>, anyWeights?: ArrayLike<number>): number {
  const values = toFloat64(anyValues);
  const weights = anyWeights && toFloat64(anyWeights);
  const center = mean(values, weights);
  let sum = 0;
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const weight = weights ? weights[i] : 1;
    sum += weight * (values[i] - center) ** 2;
    total += weight;
  }
  return sum / total;
}

/** The quantile with lower interpolation, so always one of the values. */
export function quantile(ascending: ArrayLike<number>, probability: number): number {
  return ascending[Math.floor(probability * (ascending.length - 1))];
}

export function clamp(value: number, lowest: number, highest: number): number {
  return value < lowest ? lowest : value > highest ? highest : value;
}

export function boundEffect(effect: number, { bound = Infinity }: EffectScale): number {
  return clamp(effect, -bound, bound);
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function logit(probability: number): number {
  return Math.log(probability / (1 - probability));
}

export function normalInterval(estimate: number, standardError: number): Interval {
  return {
    estimate,
    lower: estimate - Z_95 * standardError,
    upper: estimate + Z_95 * standardError,
  };
}
