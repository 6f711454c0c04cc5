import type { Random } from '../../numeric/random.ts';
import type { Leaf, Model } from './model.ts';
import { Proposer } from './proposals.ts';
import { MAX_LEAVES, type Regression, type Term } from './regression.ts';
import type { Screen } from './screen.ts';

/** The probability that a proposal that fails the screen is still evaluated exactly. */
const MIN_PASS_PROBABILITY = 0.04;
/** The prior expects this many leaves, plus a share of those present: a negative binomial count. */
const LEAF_RATE = 30;
const LEAF_RATE_GROWTH = 0.3;
/** The prior odds of a branch against one that is a split shorter. */
const SPLIT_ODDS = 0.7;
const CODING_PRIOR_COUNT = 3;
const FIXED_LEAF_VARIANCE = 4;
/** Degrees of freedom of the leaves' Student t prior. */
export const LEAF_DEGREES_OF_FREEDOM = 3;

interface Candidate {
  coding: number;
  priorVariance: number;
  screenScore: number;
}

/**
 * Births, deaths and exchanges of leaves, with every leaf value integrated out. A proposal is evaluated
 * only if it passes the screen, and the acceptance ratio corrects for that (delayed acceptance: Christen and Fox 2005).
 */
export class Search {
  /** The squared scale of each coding's leaf prior. */
  readonly leafVariance: number[];
  private readonly proposer: Proposer;
  private readonly restricted: Set<number>;
  private readonly odds = new Float64Array(MAX_LEAVES + 2);
  private readonly columnPool: Float32Array[] = [];
  private readonly model: Model;
  private readonly regression: Regression;
  private readonly screen: Screen;
  private readonly random: Random;

  constructor(model: Model, regression: Regression, screen: Screen, random: Random) {
    this.model = model;
    this.regression = regression;
    this.screen = screen;
    this.random = random;
    this.leafVariance = model.codings.map(({ scale }) => scale ** 2);
    this.proposer = new Proposer(model, regression.terms, random);
    this.restricted = new Set(model.restrictedColumns);
    for (const leaf of model.fixed) regression.add(this.toTerm(leaf, FIXED_LEAF_VARIANCE));
  }

  /** Copies the leaves and the scales of `previous`, whose rows may differ. */
  resume(previous: Search): void {
    previous.leafVariance.forEach((variance, coding) => (this.leafVariance[coding] = variance));
    for (const term of previous.regression.terms.slice(this.model.fixed.length))
      this.regression.add(this.toTerm(term, term.priorVariance));
  }

  step(): void {
    const { model, random, regression, screen } = this;
    if (random.uniform() < MIN_PASS_PROBABILITY) this.sampleDeath();

    const { branch, source, variant } = this.proposer.propose();
    const sourceTerm = regression.terms[source];
    const unrestricted = branch.some((split) => !this.restricted.has(split.column));
    if (variant && unrestricted && model.codings[sourceTerm.coding].restricted) return;
    screen.computeScoreStatistics(branch, sourceTerm);
    const { coding, priorVariance, screenScore } = variant
      ? this.inheritPrior(sourceTerm)
      : this.drawPrior(unrestricted);
    if (random.uniform() > MIN_PASS_PROBABILITY * screenScore) return;

    const term = this.toTerm({ branch, coding }, priorVariance);
    if (screen.hasTooFewEffectiveRows(term, source, variant)) this.columnPool.push(term.values);
    else {
      regression.add(term);
      this.sampleDeath();
    }
  }

  private inheritPrior({ coding, priorVariance }: Term): Candidate {
    return {
      coding,
      priorVariance,
      screenScore: this.screen.approximateBayesFactor(coding, priorVariance),
    };
  }

  /**
   * Draws a coding for the measured branch, in proportion to how often it is in use times its `screenScore`, and a
   * prior variance. Also gives the `screenScore` averaged over codings.
   */
  private drawPrior(unrestricted: boolean): Candidate {
    const { model, random, regression, screen } = this;
    const varianceMultiplier =
      LEAF_DEGREES_OF_FREEDOM / (2 * random.gamma(LEAF_DEGREES_OF_FREEDOM / 2));
    const counts = model.codings.map(() => CODING_PRIOR_COUNT);
    for (const term of regression.terms) counts[term.coding]++;
    const total = counts.length * CODING_PRIOR_COUNT + regression.terms.length;
    let coding = 0;
    let screenScore = 0;
    for (let c = 0; c < counts.length; c++) {
      if (unrestricted && model.codings[c].restricted) continue;
      const share =
        (counts[c] / total) *
        screen.approximateBayesFactor(c, varianceMultiplier * this.leafVariance[c]);
      screenScore += share;
      if (random.uniform() * screenScore < share) coding = c;
    }
    return { coding, priorVariance: varianceMultiplier * this.leafVariance[coding], screenScore };
  }

  private toTerm({ branch, coding }: Leaf, priorVariance: number): Term {
    const column = this.columnPool.pop() ?? new Float32Array(this.model.target.length);
    const { loading } = this.model.codings[coding];
    return { branch, coding, loading, priorVariance, values: this.screen.evaluate(branch, column) };
  }

  /**
   * Drops one leaf or none. Against keeping all, dropping leaf k has odds
   * (its probability of passing the screen ÷ MIN_PASS_PROBABILITY) ÷ (prior rate × Bayes factor), where the Bayes factor is
   * √(Σₖₖ ÷ prior variance) exp(z²/2) and z = meanₖ ÷ √Σₖₖ (the Savage–Dickey ratio).
   */
  private sampleDeath(): void {
    const { regression, odds } = this;
    const { terms, mean } = regression;
    const first = this.model.fixed.length;
    const rate = LEAF_RATE + LEAF_RATE_GROWTH * terms.length;
    const exceedsMaxLeaves = terms.length > MAX_LEAVES;
    let total = exceedsMaxLeaves ? 0 : 1;
    for (let k = first; k < terms.length; k++) {
      const variance = Math.max(regression.variance(k), 1e-14);
      const evidence = Math.min((mean[k] * mean[k]) / (2 * variance), 600);
      const occamFactor = Math.sqrt(terms[k].priorVariance / variance);
      const prior = rate * SPLIT_ODDS ** (terms[k].branch.length - 1);
      odds[k] = (Math.min(1, Math.exp(-evidence) / MIN_PASS_PROBABILITY) * occamFactor) / prior;
      total += odds[k];
    }
    let remainingOdds = this.random.uniform() * total;
    let dropped = first;
    while (dropped < terms.length && (remainingOdds -= odds[dropped]) > 0) dropped++;
    if (exceedsMaxLeaves || dropped < terms.length)
      this.columnPool.push(regression.remove(Math.min(dropped, terms.length - 1)).values);
  }
}
