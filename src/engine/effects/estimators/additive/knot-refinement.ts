import {
  type Axis,
  type AxisFactory,
  isCurve,
  locateRows,
} from '../../../learners/additive/axis.ts';
import { layOutTerms, sliceTerm, type Term } from '../../../learners/additive/design.ts';
import { termPrecision } from '../../../learners/additive/quadratic-form.ts';
import { createVector } from '../../../numeric/vectors.ts';
import type { FitState, Regression } from './regression.ts';

/** A rise is a jump if it exceeds its neighbours' trend by this many standard errors of a knot, and this share of the curve's range. */
const JUMP_THRESHOLD = { errors: 1, share: 0.08 };
const MAX_INTERVALS = 6;

/** The intervals between knots across which one block's curve jumps, with each jump's size in standard errors. */
function findJumpIntervals(regression: Regression, block: number, term: Term, noise: number) {
  const { knots } = term.axes[0];
  const values = sliceTerm(regression.coefficients[block], term).subarray(0, knots.length);
  const precision = termPrecision(regression.form, block, term);
  const minExcess = JUMP_THRESHOLD.share * (Math.max(...values) - Math.min(...values));
  const widths = knots.slice(1).map((knot, gap) => knot - knots[gap]);
  const slopes = widths.map((width, gap) => (values[gap + 1] - values[gap]) / width);
  return slopes.flatMap((slope, gap) => {
    // A step inside a gap also tilts the gaps beside it, so the trend is read from those beyond.
    const beyond = [gap - 2, gap + 2].filter((other) => other >= 0 && other < slopes.length);
    const excess =
      widths[gap] * Math.min(...beyond.map((other) => Math.abs(slope - slopes[other])));
    const errors = excess * Math.sqrt(precision[gap][gap] / noise);
    const isJump =
      errors > JUMP_THRESHOLD.errors &&
      excess > Math.max(minExcess, (widths[gap] * Math.abs(slope)) / 2);
    return beyond.length > 0 && isJump ? { gap, errors } : [];
  });
}

/** The same function's coefficients on a finer axis. */
function resample(values: Float64Array, from: Axis, to: Axis): Float64Array {
  const slots = to.fill === undefined ? [...to.knots, NaN] : to.knots;
  const { slot, fraction } = locateRows(from, Float64Array.from(slots));
  return createVector(slots.length, (i) =>
    fraction[i] > 0
      ? values[slot[i]] + fraction[i] * (values[slot[i] + 1] - values[slot[i]])
      : values[slot[i]],
  );
}

/** The fit with more knots wherever a curve jumps, since a step between two knots can only be a ramp. */
export function refineKnots(regression: Regression, axes: AxisFactory, noise: number): FitState {
  const { state, design, members } = regression;
  const plans = state.plans.map((plan, t) => {
    const term = design.terms[t];
    if (term.axes.length !== 1 || !isCurve(term.axes[0])) return plan;
    const gaps = members
      .filter((member) => member.term === term)
      .flatMap((member) => findJumpIntervals(regression, member.block, term, member.noise ?? noise))
      .sort((a, b) => b.errors - a.errors)
      .map(({ gap }) => gap);
    const chosen = [...new Set(gaps)].slice(0, MAX_INTERVALS);
    return chosen.length > 0 ? { ...plan, axes: [axes.subdivide(term.axes[0], chosen)] } : plan;
  });
  const { terms, width } = layOutTerms(plans.map((plan) => plan.axes));
  const coefficients = state.coefficients.map((block) => {
    const finer = new Float64Array(width);
    design.terms.forEach((term, t) => {
      const values = sliceTerm(block, term);
      const isSame = terms[t].size === term.size;
      finer.set(isSame ? values : resample(values, term.axes[0], terms[t].axes[0]), terms[t].start);
    });
    return finer;
  });
  return { ...state, plans, coefficients };
}
