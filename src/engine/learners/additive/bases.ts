import { mean } from '../../numeric/statistics.ts';
import { type Axis, isCurve, countSlots } from './axis.ts';
import type { Term } from './design.ts';
import { createVector } from '../../numeric/vectors.ts';

/** Functions on a term's slots. As a prior, their sum with independent standard normal coefficients. */
export type Basis = Float64Array[];

export const FAMILIES = ['line', 'polynomial', 'spline', 'wave', 'walk'] as const;
export type Family = (typeof FAMILIES)[number];

/** The length scale of the wave prior, as a share of the covariate's range. */
const WAVE_LENGTH = 0.14;
const WAVE_COUNT = 12;
/** The prior deviations of the Chebyshev polynomials of degree 1 and up. */
const POLYNOMIAL_SCALES = [1, 0.5, 0.1, 0.02];
/** A curve's jump leaves at least this share of the data on each side, so that one outlier cannot create it. */
const MIN_SIDE_SHARE = 0.015;

/** The knots, rescaled to run from 0 to 1. */
export function rescaleKnots({ knots }: Axis): number[] {
  const span = knots[knots.length - 1] - knots[0] || 1;
  return knots.map((knot) => (knot - knots[0]) / span);
}

/** A function of the knot's index. Missing, if it has a slot, takes the value at the middle knot. */
export function tabulateOnAxis(axis: Axis, value: (knot: number) => number): Float64Array {
  const count = axis.knots.length;
  return createVector(countSlots(axis), (slot) => value(slot < count ? slot : count >> 1));
}

function indicator(axis: Axis, slot: number): Float64Array {
  return createVector(countSlots(axis), (other) => Number(other === slot));
}

/** One step between each two neighbouring knots, or one indicator for each level. */
function createSteps(axis: Axis): Basis {
  const { knots, ordered } = axis;
  if (!ordered && knots.length > 2) return knots.map((level) => indicator(axis, level));
  return knots.slice(1).map((_, cut) => tabulateOnAxis(axis, (knot) => Number(knot > cut)));
}

/** Single features that a term may have on top of its prior's smooth part: a step, a level or missing apart. */
export function createJumps(axis: Axis): Basis {
  const steps = createSteps(axis);
  return axis.fill === undefined ? [...steps, indicator(axis, axis.knots.length)] : steps;
}

/** The prior of one family for a function of one covariate. Without a curve there is just one, the "line". */
function createAxisBasis(axis: Axis, family: Exclude<Family, 'polynomial' | 'wave'>): Basis {
  if (!isCurve(axis)) return createJumps(axis);
  const at = rescaleKnots(axis);
  const line = tabulateOnAxis(axis, (knot) => at[knot]);
  switch (family) {
    case 'line':
      return [line];
    case 'walk':
      return createSteps(axis);
    // An integrated random walk, whose posterior mean is a cubic smoothing spline (Wahba 1978). Each bend
    // is shared between its two sides, so that neither end is favoured.
    case 'spline':
      return [
        line.map((value) => 0.3 * value),
        ...at.slice(1, -1).map((bend, i) => {
          const scale = Math.sqrt((at[i + 2] - at[i]) / 2) / 2;
          return tabulateOnAxis(axis, (knot) => scale * Math.abs(at[knot] - bend));
        }),
      ];
  }
}

/**
 * A squared-exponential process, as white noise smoothed by Gaussian bumps. It runs on a blend of the covariate's
 * values and ranks, so that a skewed covariate may bend where its rows are.
 */
function createWaveBasis(axis: Axis, mass: Float64Array): Basis {
  const at = rescaleKnots(axis);
  const ranks = [0];
  for (let k = 1; k < at.length; k++) ranks.push(ranks[k - 1] + (mass[k - 1] + mass[k]) / 2);
  const blend = at.map((position, k) => (position + ranks[k] / (ranks.at(-1) || 1)) / 2);
  return Array.from({ length: WAVE_COUNT }, (_, i) => {
    const centre = WAVE_LENGTH * ((i * (1 / WAVE_LENGTH + 2)) / (WAVE_COUNT - 1) - 1);
    return tabulateOnAxis(axis, (knot) => Math.exp(-(((blend[knot] - centre) / WAVE_LENGTH) ** 2)));
  });
}

function createPolynomialBasis(axis: Axis): Basis {
  const angles = rescaleKnots(axis).map((position) => Math.acos(2 * position - 1));
  return POLYNOMIAL_SCALES.map((scale, index) =>
    tabulateOnAxis(axis, (knot) => scale * Math.cos((index + 1) * angles[knot])),
  );
}

/** A term's weight on each slot of one of its axes, out of its weights on its own slots. */
function marginalMass({ axes }: Term, mass: Float64Array, side: number): Float64Array {
  const stride = countSlots(axes[1]);
  const marginal = new Float64Array(countSlots(axes[side]));
  mass.forEach((value, i) => (marginal[side ? i % stride : Math.floor(i / stride)] += value));
  return marginal;
}

/** The shape less its mean under `mass`. */
export function centerShape(shape: Float64Array, mass: Float64Array): Float64Array {
  let sum = 0;
  let total = 0;
  for (let i = 0; i < shape.length; i++) {
    sum += mass[i] * shape[i];
    total += mass[i];
  }
  return createVector(shape.length, (i) => shape[i] - sum / total);
}

/** Products of centred shapes of each axis, which leave each covariate's own effect to its own term. */
function createTensorProduct(
  term: Term,
  mass: Float64Array,
  createBasis: (axis: Axis) => Basis,
): Basis {
  const [firsts, seconds] = term.axes.map((axis, side) => {
    const marginal = marginalMass(term, mass, side);
    return createBasis(axis).map((shape) => centerShape(shape, marginal));
  });
  const stride = countSlots(term.axes[1]);
  return firsts.flatMap((first) =>
    seconds.map((second) =>
      createVector(term.size, (i) => first[Math.floor(i / stride)] * second[i % stride]),
    ),
  );
}

/** A term's alternative priors, and its jumps. `mass` is the data's weight on each slot. */
export function createTermBases(
  term: Term,
  mass: Float64Array,
  families: readonly Family[],
): { priors: Map<Family, Basis>; jumps: Basis } {
  const [axis, second] = term.axes;
  if (!axis) return { priors: new Map([['line', [Float64Array.of(1)]]]), jumps: [] };
  const bends = term.axes.some(isCurve);
  const priors = new Map<Family, Basis>();
  for (const family of bends ? families : (['line'] as const)) {
    if (family === 'polynomial') {
      if (!second) priors.set(family, createPolynomialBasis(axis));
    } else if (family === 'wave') {
      if (!second) priors.set(family, createWaveBasis(axis, mass));
    } else {
      const createBasis = (one: Axis): Basis => createAxisBasis(one, family);
      priors.set(family, second ? createTensorProduct(term, mass, createBasis) : createBasis(axis));
    }
  }
  if (second) return { priors, jumps: createTensorProduct(term, mass, createJumps) };
  const isBroad = (jump: Float64Array): boolean =>
    Math.abs(mean(jump, mass) - 0.5) < 0.5 - MIN_SIDE_SHARE;
  const cuts = bends ? axis.knots.length - 1 : 0;
  return { priors, jumps: createJumps(axis).filter((jump, i) => i >= cuts || isBroad(jump)) };
}
