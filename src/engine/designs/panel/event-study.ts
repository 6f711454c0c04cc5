// The joint distribution of the effects by time since adoption.
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { EventPoint } from '../../../schema/adoption.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import { boundInterval, createStudentInterval } from '../../inference/mean-interval.ts';
import { Cholesky } from '../../numeric/cholesky.ts';
import { sumByCluster } from '../../numeric/grouping.ts';
import { dotRange } from '../../numeric/products.ts';
import { Random } from '../../numeric/random.ts';
import { boundEffect, mean, quantile, Z_95 } from '../../numeric/statistics.ts';
import { createVector, dot } from '../../numeric/vectors.ts';
import type { AggregateEffect } from './aggregate.ts';

const DRAW_COUNT = 4000;
/** A few clusters overstate the correlations, which would narrow the band, so they are shrunk toward zero. */
const PRIOR_FREEDOM = 10;

export interface OffsetEffect extends AggregateEffect {
  offset: number;
}

/** The correlations of the estimates' errors, row by row. */
export function computeCorrelations(
  effects: AggregateEffect[],
  clusters?: Int32Array,
): Float64Array {
  const sums = effects.map(({ influence }) => sumByCluster(influence, clusters) as Float64Array);
  const lengths = sums.map((values) => Math.sqrt(dot(values, values)));
  const { length: size } = effects;
  const correlations = new Float64Array(size * size).fill(1);
  for (let j = 0; j < size; j++) {
    for (let k = 0; k < j; k++)
      correlations[j * size + k] = correlations[k * size + j] =
        dot(sums[j], sums[k]) / (lengths[j] * lengths[k]) || 0;
  }
  return correlations;
}

/** Seeded draws of the estimates' standardised errors. */
export function drawErrors(
  effects: AggregateEffect[],
  clusters: Int32Array | undefined,
  seed: number,
): Float64Array[] {
  const { length: size } = effects;
  const freedom = mean(effects.map((effect) => effect.freedom));
  const shrinkage = freedom / (freedom + PRIOR_FREEDOM);
  const correlations = computeCorrelations(effects, clusters).map((value) => shrinkage * value);
  for (let j = 0; j < size; j++) correlations[j * size + j] = 1;
  const { lower } = new Cholesky(correlations, size);
  const random = new Random(seed, 'event study');
  return Array.from({ length: DRAW_COUNT }, () => {
    const normals = createVector(size, () => random.normal());
    return createVector(size, (j) => dotRange(lower, j * size, normals, 0, j + 1));
  });
}

/** Each draw's largest absolute value among its first `count`, ascending. */
export function sortMaxima(draws: Float64Array[], count: number): Float64Array {
  return Float64Array.from(draws, (draw) => {
    let maximum = 0;
    for (let j = 0; j < count; j++) maximum = Math.max(maximum, Math.abs(draw[j]));
    return maximum;
  }).sort();
}

/** The t quantile with the tail probability that `z` has under the normal distribution. */
export function toStudentQuantile(z: number, freedom: number): number {
  return tQuantile(normalCdf(z, 0, 1), freedom);
}

/** The 95% point of the largest absolute error, between its values for one estimate and for Bonferroni's bound. */
export function getCriticalValue(maxima: Float64Array, count: number): number {
  return Math.max(Z_95, Math.min(quantile(maxima, 0.95), normalQuantile(1 - 0.025 / count, 0, 1)));
}

/** Each offset's interval, and its sup-t band (Montiel Olea and Plagborg-Møller 2019). */
export function describeEventStudy(
  effects: OffsetEffect[],
  draws: Float64Array[],
  scale: EffectScale,
): EventPoint[] {
  const critical = getCriticalValue(sortMaxima(draws, effects.length), effects.length);
  return effects.map((effect) => {
    const { offset, estimate, standardError, freedom, unitCount, placeboCount } = effect;
    const margin = toStudentQuantile(critical, freedom) * standardError;
    return {
      offset,
      ...boundInterval(createStudentInterval(estimate, effect), scale),
      band: {
        lower: boundEffect(estimate - margin, scale),
        upper: boundEffect(estimate + margin, scale),
      },
      standardError,
      units: unitCount,
      isPlacebo: placeboCount !== undefined,
    };
  });
}
