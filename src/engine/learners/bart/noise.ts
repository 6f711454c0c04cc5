import type { Random } from '../../numeric/random.ts';
import { clamp, mean } from '../../numeric/statistics.ts';
import type { Axis } from './axes.ts';
import { Chain } from './chain.ts';
import { type Draw, createUnweightedModel } from './model.ts';
import { collectPosterior } from './posterior.ts';
import { predictPosteriorMean } from './predict.ts';

const NOISE_SWEEPS = 24;
const NOISE_STEPS = 80;
/** Bounds on a row's noise variance, as a multiple of the mean. */
const MIN_VARIANCE_RATIO = 0.15;
const MAX_VARIANCE_RATIO = 20;
const POWERS = [0.5, 1, 1.5, 2, 2.5, 3, 4];
/** The gain in twice the log likelihood below which the noise is taken to be homoscedastic. */
const MIN_GAIN = 30;

/** Each row's noise precision, relative to that of the mean variance. */
export type NoiseModel = (axes: Axis[]) => Float64Array;

/**
 * How the noise varies with the covariates, or undefined if it hardly does. A short chain fits an index to
 * log(r² + ¼), which a lone outlier cannot dominate; the variance is proportional to exp(power × index),
 * with the power that gives the residuals the highest normal likelihood.
 */
export function learnNoise(
  axes: Axis[],
  residuals: Float64Array,
  random: Random,
): NoiseModel | undefined {
  const meanSquare = mean(residuals.map((residual) => residual ** 2));
  if (!(meanSquare > 0)) return undefined;
  const squares = residuals.map((residual) => residual ** 2 / meanSquare);
  const chain = new Chain(
    createUnweightedModel(
      axes,
      squares.map((square) => Math.log(square + 0.25)),
      0.2,
    ),
    random,
  );
  const draws: Draw[] = [];
  for (let sweep = 0; sweep < NOISE_SWEEPS; sweep++) {
    chain.sweep(NOISE_STEPS);
    if (2 * sweep >= NOISE_SWEEPS) draws.push(chain.getDraw());
  }
  const posterior = collectPosterior(draws, [1]);
  const index = predictPosteriorMean(posterior, axes);

  const candidates = POWERS.map((power) => {
    const level = mean(index.map((value) => Math.exp(power * value)));
    const precision = (value: number) =>
      1 / clamp(Math.exp(power * value) / level, MIN_VARIANCE_RATIO, MAX_VARIANCE_RATIO);
    const precisions = index.map(precision);
    const scaled = mean(squares.map((square, row) => square * precisions[row]));
    return {
      precision,
      gain: squares.length * (mean(precisions.map(Math.log)) - Math.log(scaled)),
    };
  });
  const { precision, gain } = candidates.reduce((best, other) =>
    other.gain > best.gain ? other : best,
  );
  return gain < MIN_GAIN
    ? undefined
    : (rows) => predictPosteriorMean(posterior, rows).map(precision);
}
