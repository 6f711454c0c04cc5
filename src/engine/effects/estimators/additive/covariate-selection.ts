import { countSlots } from '../../../learners/additive/axis.ts';
import { Screen, screenThreshold } from '../../../learners/additive/screen.ts';
import { clamp } from '../../../numeric/statistics.ts';
import type { Regression } from './regression.ts';
import { type CovariateIndex, PROBE_KNOTS } from './covariate-index.ts';

/** Up to this many covariates all get a term without a screen. */
export const MAX_UNSCREENED_COVARIATES = 64;
/** Beyond that: how many get a curve in each of two rounds, and how many may get a straight line. */
const CURVES_PER_ROUND = 24;
const LINES = { min: 40, max: 250 };
/** Rows × terms² that may be spent on covariates for which the screen finds no evidence. */
const WORK_BUDGET = 2e8;
/** Coefficients per block, times √arms: what sets the number of knots, and what no fit exceeds. */
const COEFFICIENTS = { preferred: 900, max: 2700 };
const KNOTS = { min: 8, max: 36 };
/** The z² of a difference between arms from which a covariate counts as a confounder. */
const CONFOUNDER_THRESHOLD = 10;

/** Adds a term for each selected covariate to a regression, and refits it. */
export class CovariateSelector {
  private readonly confounds: boolean[];
  private readonly included = new Set<number>();
  private readonly armFactor: number;
  private readonly regression: Regression;
  private readonly covariateIndex: CovariateIndex;

  constructor(regression: Regression, covariateIndex: CovariateIndex) {
    this.regression = regression;
    this.covariateIndex = covariateIndex;
    const { grouping, weights } = regression;
    // With every residual 1, an effect block's evidence is that of a difference between its arm and the rest.
    const balance = new Screen(
      grouping,
      weights,
      weights.map((weight) => weight * weight),
    );
    this.confounds = covariateIndex.probes.map(
      (probe) => Math.max(...balance.evidence(probe).slice(1)) > CONFOUNDER_THRESHOLD,
    );
    this.armFactor = 1 / Math.sqrt(regression.study.armCount);
  }

  /** The `required` covariates get a curve whatever a screen says. */
  selectCovariates(required: number[]): void {
    const { probes, moderators } = this.covariateIndex;
    const coarseWidth = probes.reduce((sum, probe) => sum + probe.binCount, 0);
    if (
      probes.length <= MAX_UNSCREENED_COVARIATES &&
      coarseWidth <= (COEFFICIENTS.max * this.armFactor) / 2
    ) {
      this.addCovariates([...probes.keys()], [], 1);
      return;
    }
    // The second round screens the residuals of the first, in which weaker signals are detectable.
    const named = moderators.size <= CURVES_PER_ROUND ? [...required, ...moderators] : required;
    const first = this.rankExcluded();
    this.addCovariates(
      [...new Set([...named, ...first.significant.slice(0, CURVES_PER_ROUND)])],
      [],
      0.6,
    );
    const { ranked, significant } = this.rankExcluded();
    const affordable = Math.sqrt(WORK_BUDGET / this.regression.design.rowCount);
    const remaining = clamp(affordable, LINES.min, LINES.max) - this.included.size;
    const curves = significant.slice(0, CURVES_PER_ROUND);
    this.addCovariates(
      curves,
      ranked.slice(curves.length, clamp(significant.length, remaining, LINES.max)),
      0.4,
    );
  }

  /** The covariates without a term, by their evidence. A confounder needs less, since leaving it out costs more. */
  rankExcluded(): { ranked: number[]; significant: number[] } {
    const { probes, moderators } = this.covariateIndex;
    const screen = this.regression.createResidualScreen();
    const evidence = probes.map((probe, j) => {
      if (this.included.has(j)) return 0;
      const byBlock = screen.evidence(probe).slice(0, moderators.has(j) ? undefined : 1);
      return Math.max(...byBlock) + (this.confounds[j] ? CONFOUNDER_THRESHOLD : 0);
    });
    const ranked = [...probes.keys()]
      .filter((j) => !this.included.has(j))
      .sort((j, k) => evidence[k] - evidence[j]);
    const threshold = screenThreshold(probes.length);
    return { ranked, significant: ranked.filter((j) => evidence[j] > threshold) };
  }

  /** The knot count grows with the rows, up to a total of `budget` coefficients for `features`. */
  private knotCount(features: number[], budget: number): number {
    const { axes } = this.covariateIndex;
    const preferred = Math.round(3.8 * this.regression.design.rowCount ** 0.25);
    let count = clamp(preferred, KNOTS.min, KNOTS.max);
    const sizes = features.map((j) => countSlots(axes.axis(j, count, true)));
    const width = (): number => sizes.reduce((sum, size) => sum + Math.min(size, count), 0);
    while (count > PROBE_KNOTS && width() > budget) count--;
    return count;
  }

  private addCovariates(curves: number[], lines: number[], budgetShare: number): void {
    const { regression, included, armFactor } = this;
    const { axes, moderators, probes } = this.covariateIndex;
    const knotCount = this.knotCount(curves, budgetShare * COEFFICIENTS.preferred * armFactor);
    let { width } = regression.design;
    const plans = [...curves, ...lines].flatMap((j, index) => {
      const axis = axes.axis(j, index < curves.length ? knotCount : 2, true);
      if (width + countSlots(axis) > COEFFICIENTS.max * armFactor) return [];
      width += countSlots(axis);
      included.add(j);
      return { axes: [axis], moderates: moderators.has(j), confounds: this.confounds[j] };
    });
    regression.addTerms(plans);
    regression.excludedCount = probes.length - included.size;
    regression.iterateToConvergence();
  }
}
