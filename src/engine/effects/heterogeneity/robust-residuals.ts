// A few rows with very large noise would decide the test of heterogeneity, and hide a trend in the rest.
import type { Context } from '../../context.ts';
import { type FoldModel, predictHeldOut } from '../../inference/held-out.ts';
import { estimateMeanInterval } from '../../inference/mean-interval.ts';
import { tabulate } from '../../numeric/arrays.ts';
import { clamp, mean } from '../../numeric/statistics.ts';
import type { EffectProblem, Residuals } from '../problem.ts';

/** Above this the noise is heavy-tailed or unequal. The normal distribution has 3, and Student's t₈ has 4.5. */
const KURTOSIS_THRESHOLD = 4.5;
/** In root mean squares. Normal noise loses about 0.3% of its efficiency at this limit (Huber 1964). */
const WINSORIZING_LIMIT = 2.5;
/** No row's noise scale is taken to be below this share of the mean, which bounds its weight. */
const MIN_RELATIVE_SCALE = 0.2;

function computeMoment(values: Float64Array, weights: Float64Array, order: number): number {
  return mean(
    values.map((value) => value ** order),
    weights,
  );
}

/** Clamps the values, and shifts them back to their mean. */
function winsorize(values: Float64Array, weights: Float64Array): Float64Array {
  const limit = WINSORIZING_LIMIT * Math.sqrt(computeMoment(values, weights, 2));
  const clamped = values.map((value) => clamp(value, -limit, limit));
  const shift = mean(values, weights) - mean(clamped, weights);
  return clamped.map((value) => value + shift);
}

/** E[|noise| | x], cross-fitted. */
async function estimateNoiseScale(
  { x, clusters, contrast }: EffectProblem,
  noise: Float64Array,
  weights: Float64Array,
  fold: Uint8Array,
  context: Context,
): Promise<Float64Array> {
  const sizes = winsorize(noise.map(Math.abs), weights);
  const minScale = MIN_RELATIVE_SCALE * mean(sizes, weights);
  // The logarithm makes a scale that is a product of factors additive.
  const target = tabulate(sizes.length, (row) => Math.log(sizes[row] + minScale));
  const model: FoldModel = {
    name: `noise scale ${contrast}`,
    problem: { loss: 'squared', target, weights, clusters },
    options: { maxTrees: 10 },
    isTrainingRow: (row) => weights[row] > 0,
  };
  const halves = fold.map((index) => index % 2);
  const [{ smooth }] = await predictHeldOut(x, halves, model, context);
  const [lowest, highest] = [minScale, minScale / MIN_RELATIVE_SCALE ** 3];
  return smooth.map((value) => clamp(Math.exp(value), lowest, highest));
}

/**
 * Whether the spread or the skew of the noise differs between arms. Winsorising then moves the arms'
 * means unequally, by an amount that grows with the noise scale and so looks like heterogeneity.
 */
function dependsOnTreatment(
  noise: Float64Array,
  { treatment, weights }: Residuals,
  clusters?: Int32Array,
): boolean {
  return [2, 3].some((order) => {
    const moment = computeMoment(noise, weights, order);
    const products = noise.map((value, row) => (value ** order - moment) * treatment[row]);
    const { lower, upper } = estimateMeanInterval(products, weights, clusters);
    return lower > 0 || upper < 0;
  });
}

/**
 * If the noise has heavy tails, the residuals divided by each row's noise scale, and winsorised where
 * both arms have the same noise. A constant effect stays constant, so the tests keep their level.
 */
export async function computeRobustResiduals(
  problem: EffectProblem,
  residuals: Residuals,
  fold: Uint8Array,
  context: Context,
): Promise<Residuals> {
  if (problem.events) return residuals;
  const { outcome, treatment, treatmentVariance, weights } = residuals;
  const slope =
    mean(
      outcome.map((value, row) => value * treatment[row]),
      weights,
    ) / computeMoment(treatment, weights, 2);
  const noise = outcome.map((value, row) => value - slope * treatment[row]);
  const kurtosis = computeMoment(noise, weights, 4) / computeMoment(noise, weights, 2) ** 2;
  if (!(kurtosis > KURTOSIS_THRESHOLD)) return residuals;

  const scale = await estimateNoiseScale(problem, noise, weights, fold, context);
  const scaled = noise.map((value, row) => value / scale[row]);
  const winsorized = winsorize(scaled, weights);
  const standardized = dependsOnTreatment(winsorized, residuals, problem.clusters)
    ? scaled
    : winsorized;
  const scaledTreatment = treatment.map((value, row) => value / scale[row]);
  return {
    outcome: standardized.map((value, row) => value + slope * scaledTreatment[row]),
    treatment: scaledTreatment,
    treatmentVariance: treatmentVariance.map((value, row) => value / scale[row] ** 2),
    weights,
  };
}
