import { mean, variance } from '../../numeric/statistics.ts';
import { type Axis, countSlots } from '../additive/axis.ts';
import type { Term } from '../additive/design.ts';
import { createVector } from '../../numeric/vectors.ts';

/** The input at which a missing number differs from the others, in standard deviations of the number. */
const MISSING_INPUT = 2;
/** A number is skewed if it correlates less than this with its rank. A normal one has 0.98, and an exponential 0.87. */
const MIN_RANK_CORRELATION = 0.93;

/** The share of `slotWeights` on each slot of each of the term's axes. */
export function computeMarginals({ axes }: Term, slotWeights: Float64Array): Float64Array[] {
  const total = slotWeights.length * mean(slotWeights);
  let stride = slotWeights.length;
  return axes.map((axis) => {
    const marginal = new Float64Array(countSlots(axis));
    stride /= marginal.length;
    slotWeights.forEach((weight, slot) => {
      marginal[Math.floor(slot / stride) % marginal.length] += weight / total;
    });
    return marginal;
  });
}

/** One-hot inputs for a category; for a number, its standardised value, its rank if it is skewed, and any indicator of missing. */
function encodeAxis({ knots, ordered }: Axis, marginal: Float64Array): Float64Array[] {
  const slotCount = marginal.length;
  const createIndicator = (index: number, height: number): Float64Array =>
    createVector(slotCount, (slot) => (slot === index ? height : 0));
  if (!ordered && knots.length > 2) return knots.map((level) => createIndicator(level, 1));
  const weights = marginal.subarray(0, knots.length);
  const standardize = (values: number[]): Float64Array => {
    const center = mean(values, weights) || 0;
    const deviation = Math.sqrt(variance(values, weights)) || Infinity;
    return createVector(slotCount, (slot) => ((values[slot] ?? center) - center) / deviation);
  };
  let cumulative = 0;
  const ranks = Array.from(weights, (weight) => (cumulative += weight) - weight / 2);
  const [value, rank] = [standardize(knots), standardize(ranks)];
  const correlation = mean(
    value.map((standardized, slot) => standardized * rank[slot]).subarray(0, knots.length),
    weights,
  );
  return [
    value,
    ...(knots.length > 2 && correlation < MIN_RANK_CORRELATION ? [rank] : []),
    ...(slotCount > knots.length ? [createIndicator(knots.length, MISSING_INPUT)] : []),
  ];
}

/** The inputs of a term's subnetwork at each of its slots, as [input][slot]. */
export function encodeTerm({ axes, size }: Term, marginals: Float64Array[]): Float64Array[] {
  let stride = size;
  return axes.flatMap((axis, side) => {
    stride /= marginals[side].length;
    return encodeAxis(axis, marginals[side]).map((input) =>
      createVector(size, (slot) => input[Math.floor(slot / stride) % input.length]),
    );
  });
}

/**
 * Subtracts the weighted mean along each axis, in place, so that the intercept holds a term's level and the single
 * terms hold a pair's main effects. With `transposed`, applies the transpose of that map, as a gradient needs.
 */
export function centerTerm(
  values: Float64Array,
  marginals: Float64Array[],
  transposed = false,
): Float64Array {
  let stride = values.length;
  for (const weights of marginals) {
    const span = stride;
    stride /= weights.length;
    for (let line = 0; line < values.length / weights.length; line++) {
      const start = Math.floor(line / stride) * span + (line % stride);
      let sum = 0;
      for (let i = 0; i < weights.length; i++)
        sum += (transposed ? 1 : weights[i]) * values[start + i * stride];
      for (let i = 0; i < weights.length; i++)
        values[start + i * stride] -= (transposed ? weights[i] : 1) * sum;
    }
  }
  return values;
}
