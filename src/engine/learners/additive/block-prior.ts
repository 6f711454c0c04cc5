import type { Random } from '../../numeric/random.ts';
import { FAMILIES } from './bases.ts';
import { type QuadraticForm, termPrecision } from './quadratic-form.ts';
import { addScaled, createVector } from '../../numeric/vectors.ts';

/** Level 0 is a scale of exactly zero. Level 1 is this many standard errors of the block's intercept. */
const MIN_SCALE = 1;
const LEVEL_RATIO = 2;
/** A confounder's baseline term has a scale of at least four standard errors, which shrinks a line by 6% or less. */
export const MIN_CONFOUNDER_LEVEL = 3;

/** Before any term is seen: the probability of zero, how fast the probability of a level falls, and their weight in terms. */
const ZERO_PROBABILITY = 0.33;
const LEVEL_DECAY = 0.7;
const PRIOR_TERMS = 4;
const FAMILY_TERMS = 1.5;
/** The beta prior on the probability that a jump slot is active. */
const JUMP_PRIOR = { taken: 0.3, free: 20 };

/** One term's sampled prior, from which its block's hyperparameters are updated. */
export interface TermState {
  level: number;
  /** An index into `FAMILIES`. */
  family: number;
  familyCount: number;
  /** Whether it was free to choose any level. */
  free: boolean;
  activeJumps: number;
  jumpSlots: number;
}

/**
 * What the terms of a block have in common: how likely each scale, each family of shapes and a jump are.
 * Learning these across terms lets a sparse truth go flat and a dense one be shrunk evenly.
 */
export class BlockPrior {
  /** Prior standard deviations of a term over the rows, in units of the noise's. */
  readonly scales: Float64Array;
  readonly levelProbabilities: Float64Array;
  readonly familyProbabilities = new Float64Array(FAMILIES.length).fill(1);
  jumpProbability = JUMP_PRIOR.taken / (JUMP_PRIOR.taken + JUMP_PRIOR.free);
  private readonly base: Float64Array;
  private readonly excludedTerms: number;

  /** @param excludedTerms Terms that a screen found inactive and left out. They count as zeros. */
  constructor(information: number, maxScale: number, excludedTerms: number) {
    this.excludedTerms = excludedTerms;
    const smallest = Math.min(MIN_SCALE / Math.sqrt(information), maxScale / 8);
    const count = 1 + Math.floor(Math.log(maxScale / smallest) / Math.log(LEVEL_RATIO));
    this.scales = createVector(
      count + 1,
      (level) => level && smallest * LEVEL_RATIO ** (level - 1),
    );
    this.base = this.scales.map((_, level) =>
      level
        ? (1 - ZERO_PROBABILITY) * (1 - LEVEL_DECAY) * LEVEL_DECAY ** (level - 1)
        : ZERO_PROBABILITY,
    );
    this.levelProbabilities = this.base.slice();
  }

  /** The deterministic counterpart of `update`, given each term's posterior over the levels. */
  updateFromPosteriors(posteriors: Float64Array[]): void {
    const { levelProbabilities, base } = this;
    addScaled(levelProbabilities.fill(0), base, PRIOR_TERMS + 1);
    levelProbabilities[0] += this.excludedTerms;
    for (const posterior of posteriors) addScaled(levelProbabilities, posterior, 1);
  }

  /** Draws the probabilities from their Dirichlet and beta posteriors. */
  update(states: TermState[], random: Random): void {
    const levels = this.base.map((probability) => PRIOR_TERMS * probability);
    const families = new Float64Array(FAMILIES.length).fill(FAMILY_TERMS);
    let { taken, free } = JUMP_PRIOR;
    levels[0] += this.excludedTerms;
    for (const state of states) {
      if (state.free) levels[state.level]++;
      if (state.level > 1 && state.familyCount > 1) families[state.family]++;
      taken += state.activeJumps;
      free += state.jumpSlots - state.activeJumps;
    }
    // A level that no term holds keeps some probability, or the sampler would mix slowly.
    levels.forEach((count, l) => (this.levelProbabilities[l] = random.gamma(count) + this.base[l]));
    families.forEach((count, f) => (this.familyProbabilities[f] = random.gamma(count)));
    const odds = random.gamma(taken) / random.gamma(free);
    this.jumpProbability = odds / (1 + odds);
  }
}

export interface PriorLimits {
  /** The largest prior scale of a term, in units of the noise. */
  maxScale: number;
  /** The number of terms that a screen left out. */
  excludedTerms: number;
}

/** One prior for each block. The first term of `form` must be the intercept. */
export function createBlockPriors(
  form: QuadraticForm,
  { maxScale, excludedTerms }: PriorLimits,
): BlockPrior[] {
  return form.loadings[0].map(
    (_, block) =>
      new BlockPrior(termPrecision(form, block, form.terms[0])[0][0], maxScale, excludedTerms),
  );
}

/** An index drawn with probabilities proportional to probabilities[i] · exp(logFactors[i]). Overwrites `probabilities`. */
export function drawIndex(
  probabilities: Float64Array,
  logFactors: Float64Array,
  random: Random,
): number {
  let highest = -Infinity;
  for (let i = 0; i < probabilities.length; i++) {
    if (probabilities[i] > 0 && logFactors[i] > highest) highest = logFactors[i];
  }
  let total = 0;
  for (let i = 0; i < probabilities.length; i++) {
    const gap = logFactors[i] - highest;
    if (probabilities[i] > 0 && gap > -40) total += probabilities[i] * Math.exp(gap);
    probabilities[i] = total;
  }
  const threshold = total * random.uniform();
  let index = 0;
  while (index < probabilities.length - 1 && probabilities[index] < threshold) index++;
  return index;
}
