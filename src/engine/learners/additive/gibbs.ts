import type { Random } from '../../numeric/random.ts';
import { createBlockPriors, type PriorLimits } from './block-prior.ts';
import { sliceTerm } from './design.ts';
import { type QuadraticForm, residualMoments, residualSquares } from './quadratic-form.ts';
import type { Family } from './bases.ts';
import { type Member, TermSampler } from './term-sampler.ts';
import { type Coupling, CouplingSampler } from './coupling.ts';
import { addScaled } from '../../numeric/vectors.ts';

/** Coefficients, by block. */
export interface Posterior {
  mean: Float64Array[];
  /** [draw][block] */
  draws: Float64Array[][];
}

export interface Schedule {
  burnIn: number;
  draws: number;
  /** Sweeps per kept draw. */
  spacing: number;
  /** The priors that a curve may choose from. */
  families: readonly Family[];
}

export interface GibbsOptions extends Schedule, PriorLimits {
  /** The coefficients to start from. Those of a term outside `members` must be zero. */
  start: Float64Array[];
  couplings?: Coupling[];
}

/** The noise's variance in a standardised response is at least this, even where the fit is exact. */
export const MIN_NOISE_VARIANCE = 1e-10;

/**
 * Samples the members' coefficients, priors and scales, and the noise's variance, one term at a time. The rows
 * enter only through the quadratic form, whose first term must be the intercept.
 */
export function samplePosterior(
  form: QuadraticForm,
  members: Member[],
  options: GibbsOptions,
  random: Random,
): Posterior {
  const { burnIn, spacing } = options;
  const coefficients = options.start.map((block) => block.slice());
  const priors = createBlockPriors(form, options);
  const samplers = members
    .map((member) => new TermSampler(member, form, priors[member.block], options.families))
    .filter((sampler) => sampler.varies);
  const mean = coefficients.map((block) => new Float64Array(block.length));
  const [currents, sums] = [coefficients, mean].map((blocks) =>
    samplers.map(({ member }) => sliceTerm(blocks[member.block], member.term)),
  );
  const ofBlock = priors.map((_, b) => samplers.filter(({ member }) => member.block === b));
  const residuals = residualMoments(form, coefficients);
  const couplings = (options.couplings ?? []).map(
    (coupling) => new CouplingSampler(coupling, form),
  );
  const addCouplings = (blocks: Float64Array[], factor: number): Float64Array[] => {
    for (const { coupling, multiple } of couplings)
      addScaled(blocks[coupling.block], coupling.shape, factor * multiple);
    return blocks;
  };
  const copyCoefficients = (): Float64Array[] =>
    addCouplings(
      coefficients.map((block) => block.slice()),
      1,
    );
  const keptSweeps = options.draws * spacing;
  const draws: Float64Array[][] = [];
  for (let sweep = 1 - burnIn; sweep <= keptSweeps; sweep++) {
    const squares = Math.max(
      residualSquares(form, couplings.length > 0 ? copyCoefficients() : coefficients, residuals),
      MIN_NOISE_VARIANCE * form.rowCount,
    );
    const variance = squares / (2 * random.gamma(form.rowCount / 2));
    for (let s = 0; s < samplers.length; s++) {
      const noise = Math.sqrt(samplers[s].member.noise ?? variance);
      samplers[s].update(currents[s], residuals, noise, random);
      if (sweep > 0) addScaled(sums[s], samplers[s].mean, 1 / keptSweeps);
    }
    for (const coupling of couplings) coupling.update(residuals, random);
    if (sweep > 0) addCouplings(mean, 1 / keptSweeps);
    priors.forEach((prior, b) =>
      prior.update(
        ofBlock[b].map((sampler) => sampler.state),
        random,
      ),
    );
    if (sweep > 0 && sweep % spacing === 0) draws.push(copyCoefficients());
  }
  return { mean, draws };
}
