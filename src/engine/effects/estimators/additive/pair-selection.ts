import { InputError } from '../../../../schema/errors.ts';
import { type Axis, countSlots } from '../../../learners/additive/axis.ts';
import { sliceTerm } from '../../../learners/additive/design.ts';
import { screenThreshold } from '../../../learners/additive/screen.ts';
import { clamp, variance } from '../../../numeric/statistics.ts';
import { MAX_UNSCREENED_COVARIATES } from './covariate-selection.ts';
import type { Regression, TermPlan } from './regression.ts';
import { isSamePair } from './settings.ts';
import type { CovariateIndex } from './covariate-index.ts';

const MAX_CELLS = { screened: 100, named: 400 };
const KNOTS = { min: 4, max: 10 };
const ROUNDS = 3;
/** Screened pairs that belong to the baseline alone. */
const MAX_BASELINE_PAIRS = 6;

interface PairEvidence {
  pair: number[];
  evidence: number;
  inBaseline: boolean;
  inEffect: boolean;
}

function listFeatures({ axes }: TermPlan): number[] {
  return axes.map((axis) => axis.feature);
}

/** Adds terms for pairs of covariates to a regression. */
export class PairSelector {
  /** The screen detected an interaction in the baseline, or did not test every pair. */
  baselineMayInteract = false;
  private readonly regression: Regression;
  private readonly covariateIndex: CovariateIndex;

  constructor(regression: Regression, covariateIndex: CovariateIndex) {
    this.regression = regression;
    this.covariateIndex = covariateIndex;
  }

  addNamed(pairs: number[][]): void {
    const plans = pairs.map((pair): TermPlan => {
      const axes = this.createAxes(pair, MAX_CELLS.named);
      const cells = countSlots(axes[0]) * countSlots(axes[1]);
      if (cells <= MAX_CELLS.named) return { axes, moderates: true, named: true };
      const [first, second] = pair.map((j) => this.regression.study.x.features[j].name);
      throw new InputError(
        'bad-setting',
        `The interaction of "${first}" and "${second}" has ${cells} combinations of levels, and at most ${MAX_CELLS.named} can be fitted. Merge some levels, or leave the pair out.`,
      );
    });
    this.regression.addTerms(plans);
  }

  /** Adds the pairs that are significant in the residuals, and refits. Tests of pairs that share a covariate are correlated, so a round adds one of them. */
  addScreened(maxEffectPairs: number): void {
    const { regression } = this;
    const remaining = { effect: maxEffectPairs, baseline: MAX_BASELINE_PAIRS };
    for (let round = 0; round < ROUNDS; round++) {
      const plans: TermPlan[] = [];
      const usedFeatures = new Set<number>();
      for (const { pair, inEffect, inBaseline } of this.screen()) {
        this.baselineMayInteract ||= inBaseline;
        const known = this.findPlan(pair);
        const moderates = inEffect && remaining.effect > 0;
        const isSelected = moderates || (inBaseline && !known && remaining.baseline > 0);
        if (!isSelected || pair.some((j) => usedFeatures.has(j))) continue;
        for (const j of pair) usedFeatures.add(j);
        remaining[moderates ? 'effect' : 'baseline']--;
        if (known) known.moderates = true;
        else plans.push({ axes: this.createAxes(pair, MAX_CELLS.screened), moderates });
      }
      if (usedFeatures.size === 0) return;
      regression.addTerms(plans);
      regression.iterateToConvergence();
    }
  }

  private findPlan(pair: number[]): TermPlan | undefined {
    return this.regression.plans.find((plan) => isSamePair(listFeatures(plan), pair));
  }

  /** The pairs among the covariates that matter most to the current fit, if they have few enough cells. */
  private listCandidates(): number[][] {
    const { design, coefficients, plans } = this.regression;
    const { probes } = this.covariateIndex;
    const features = design.terms
      .filter((term) => term.axes.length === 1)
      .map((term) => ({
        feature: term.axes[0].feature,
        strength: coefficients.reduce((sum, block) => sum + variance(sliceTerm(block, term)), 0),
      }))
      .sort((a, b) => b.strength - a.strength)
      .slice(0, MAX_UNSCREENED_COVARIATES)
      .map(({ feature }) => feature);
    const pairs = features
      .flatMap((j) => features.filter((k) => k > j).map((k) => [j, k]))
      .filter((pair) => this.countCells(pair) <= MAX_CELLS.screened);
    this.baselineMayInteract ||= pairs.length < (probes.length * (probes.length - 1)) / 2;
    const included = plans
      .filter((plan) => plan.axes.length === 2 && plan.moderates)
      .map(listFeatures);
    return pairs.filter((pair) => !included.some((other) => isSamePair(pair, other)));
  }

  private countCells([j, k]: number[]): number {
    return this.covariateIndex.probes[j].binCount * this.covariateIndex.probes[k].binCount;
  }

  /** The pairs that pass a threshold for all the tests made, strongest first. */
  private screen(): PairEvidence[] {
    const { probes, moderators } = this.covariateIndex;
    const pairs = this.listCandidates();
    const cells = pairs.reduce((sum, pair) => sum + this.countCells(pair), 0);
    const threshold = screenThreshold((cells * (this.regression.study.armCount - 1)) / 2);
    const screen = this.regression.createResidualScreen();
    const designEffects = this.computeDesignEffects();
    return pairs
      .map((pair) => {
        const [j, k] = pair;
        const [baseline, ...effects] = screen
          .evidence(probes[j], probes[k])
          .map((value) => value / Math.min(designEffects[j], designEffects[k]));
        const effect = moderators.has(j) && moderators.has(k) ? Math.max(...effects) : 0;
        const evidence = Math.max(baseline, effect);
        return { pair, evidence, inBaseline: baseline > threshold, inEffect: effect > threshold };
      })
      .filter(({ evidence }) => evidence > threshold)
      .sort((a, b) => b.evidence - a.evidence);
  }

  /** The screen takes rows as independent. Returns each covariate's design effect under clustering. */
  private computeDesignEffects(): Float64Array {
    const { members, study } = this.regression;
    const designEffects = new Float64Array(this.covariateIndex.probes.length).fill(1);
    if (!study.clusters) return designEffects;
    const independent = this.regression.noise;
    for (const { term, noise = 0 } of members) {
      for (const { feature } of term.axes)
        designEffects[feature] = Math.max(designEffects[feature], noise / independent);
    }
    return designEffects;
  }

  /** The finest axes that the row count supports, with at most `cells` cells. */
  private createAxes(pair: number[], cells: number): Axis[] {
    const preferred = Math.round(1.3 * this.regression.design.rowCount ** 0.25);
    for (let count = clamp(preferred, KNOTS.min, KNOTS.max); ; count--) {
      const axes = pair.map((j) => this.covariateIndex.axes.axis(j, count, false));
      if (count === 2 || countSlots(axes[0]) * countSlots(axes[1]) <= cells) return axes;
    }
  }
}
