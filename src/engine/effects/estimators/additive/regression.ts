import type { Axis } from '../../../learners/additive/axis.ts';
import type { PriorLimits } from '../../../learners/additive/block-prior.ts';
import { buildDesign, type Design } from '../../../learners/additive/design.ts';
import {
  MIN_NOISE_VARIANCE,
  type Posterior,
  samplePosterior,
  type Schedule,
} from '../../../learners/additive/gibbs.ts';
import {
  fittedValues,
  type Grouping,
  type QuadraticForm,
  createQuadraticForm,
  residualMoments,
  residualSquares,
  sumGrams,
} from '../../../learners/additive/quadratic-form.ts';
import { Screen } from '../../../learners/additive/screen.ts';
import { estimateTermNoises } from '../../../learners/additive/term-noise.ts';
import type { Member } from '../../../learners/additive/term-sampler.ts';
import type { Coupling } from '../../../learners/additive/coupling.ts';
import { combine, createVector } from '../../../numeric/vectors.ts';
import type { Random } from '../../../numeric/random.ts';
import { clamp, logit, mean, sigmoid, variance } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import { HazardLoss } from './hazard-loss.ts';
import { type LinkTable, MAX_SCORE } from './link.ts';

/** A term of μ, and perhaps of each τ. */
export interface TermPlan {
  axes: Axis[];
  moderates: boolean;
  /** The arms differ in this covariate, so shrinking its part of μ would bias τ. */
  confounds?: boolean;
  named?: boolean;
}

/** The serialisable state of a fit. Block 0 of the coefficients is μ, and block c + 1 the τ of contrast c. */
export interface FitState {
  plans: TermPlan[];
  coefficients: Float64Array[];
  /** Covariates that a screen left out. */
  excludedCount: number;
}

/** Row weights and an offset, applied on top of the sampling weights. */
export interface Adjustment {
  weights?: Float64Array;
  /** The weights are more than inverse variances, so the bands need the sandwich. */
  needsSandwich?: boolean;
  /** A known part of the standardised outcome. */
  offset?: Float64Array;
}

/** A short run with the two cheapest priors: enough for residuals. */
export const PILOT_SCHEDULE: Schedule = {
  burnIn: 15,
  draws: 1,
  spacing: 25,
  families: ['line', 'spline'],
};
/** The largest prior scale of a term: in noise deviations, and in log odds, where it also stops separation. */
const MAX_SCALE = { continuous: 256, binary: 6 };
/** How far a row's log odds may move in one reweighting, and how far from 0 they may lie. */
const LOG_ODDS = { step: 2, limit: MAX_SCORE };
/** Reweighting stops when the log odds move by less than this, in root mean square. */
const CONVERGENCE_TOLERANCE = 0.15;
const MAX_PASSES = 6;

/**
 * The weighted regression y = m(x) + Σ_c (a_c − share_c) τ_c(x), where m = μ + Σ_c share_c τ_c. Centring the arm
 * indicators makes m and τ nearly independent given the data. A yes/no outcome is fitted in log odds, and a time to
 * an event in log hazards, by iteratively reweighted least squares.
 */
export class Regression {
  plans: TermPlan[] = [];
  excludedCount = 0;
  design!: Design;
  form!: QuadraticForm;
  members: Member[] = [];
  /** The posterior mean and one draw, with block 0 as m. */
  coefficients: Float64Array[];
  private draw: Float64Array[];
  readonly grouping: Grouping;
  /** The outcome, or its log odds, is `centre + unit · model`. */
  readonly centre: number;
  readonly unit: number;
  /** Of the current least-squares problem. */
  response: Float64Array;
  weights: Float64Array;
  private readonly rowWeights: Float64Array;
  /** Where each row's likelihood was last expanded, less `centre`. */
  private expansion?: Float64Array;
  private readonly hazardLoss?: HazardLoss;
  readonly study: ArmResponse;
  private readonly random: Random;
  private readonly adjustment: Adjustment;

  constructor(study: ArmResponse, random: Random, state?: FitState, adjustment: Adjustment = {}) {
    this.study = study;
    this.random = random;
    this.adjustment = adjustment;
    const { arm, armCount, outcome } = study;
    const binary = getOutcomeKind(study).hasEvents;
    const count = arm.length;
    const raw = createVector(
      count,
      (i) => (study.weights?.[i] ?? 1) * (adjustment.weights?.[i] ?? 1),
    );
    const meanWeight = mean(raw);
    this.weights = this.rowWeights = createVector(count, (row) => raw[row] / meanWeight);
    const shares = new Float64Array(armCount);
    for (let row = 0; row < count; row++) shares[arm[row]] += this.weights[row] / count;
    const blocks = Array.from(shares, (_, b) => b);
    const loadings = blocks.map((g) => blocks.map((b) => (b ? Number(b === g) - shares[b] : 1)));
    this.grouping = { group: arm, loadings };
    const average = mean(outcome, study.weights);
    this.hazardLoss = study.followUp && new HazardLoss(study, study.followUp, this.rowWeights);
    if (this.hazardLoss) this.centre = 0;
    else this.centre = binary ? logit(clamp(average, 0.5 / count, 1 - 0.5 / count)) : average;
    this.unit = binary ? 1 : Math.sqrt(variance(outcome)) || 1;
    this.response = createVector(
      count,
      (row) => (outcome[row] - average) / this.unit - (adjustment.offset?.[row] ?? 0),
    );
    const start = state?.coefficients ?? blocks.map(() => new Float64Array(1));
    this.draw = this.coefficients = [combine(start, shares.with(0, 1)), ...start.slice(1)];
    this.excludedCount = state?.excludedCount ?? 0;
    this.addTerms(state?.plans ?? [{ axes: [], moderates: true }]);
  }

  /** False if the quadratic form only approximates the loss near the current coefficients. */
  get isQuadratic(): boolean {
    return !getOutcomeKind(this.study).hasEvents;
  }

  /** Under the hazard loss, each arm's link at the last expansion. */
  tabulateLinks(): LinkTable[] | undefined {
    return this.hazardLoss?.tabulateLinks();
  }

  get priorLimits(): PriorLimits {
    const maxScale = MAX_SCALE[getOutcomeKind(this.study).hasEvents ? 'binary' : 'continuous'];
    return { maxScale, excludedTerms: this.excludedCount };
  }

  get state(): FitState {
    const { plans, excludedCount } = this;
    return { plans, excludedCount, coefficients: this.toControlBaseline(this.coefficients) };
  }

  /** The same coefficients with block 0 as μ. */
  toControlBaseline(coefficients: Float64Array[]): Float64Array[] {
    return [combine(coefficients, this.grouping.loadings[0]), ...coefficients.slice(1)];
  }

  addTerms(plans: TermPlan[]): void {
    this.plans = [...this.plans, ...plans];
    const axes = this.plans.map((plan) => plan.axes);
    this.design = buildDesign(axes, this.study.x, this.design);
    const widen = (block: Float64Array): Float64Array =>
      createVector(this.design.width, (i) => (i < block.length ? block[i] : 0));
    this.coefficients = this.coefficients.map(widen);
    this.draw = this.draw.map(widen);
    this.members = this.design.terms.flatMap((term, t) => {
      const { moderates, confounds } = this.plans[t];
      return this.coefficients
        .slice(0, moderates ? undefined : 1)
        .map((_, block) => ({ block, term, isConfounder: confounds && block === 0 }));
    });
  }

  residuals(coefficients = this.coefficients): Float64Array {
    const values = fittedValues(this.design, this.grouping, coefficients);
    for (let row = 0; row < values.length; row++) values[row] = this.response[row] - values[row];
    return values;
  }

  /**
   * A residual's variance is taken as a blend of its own square, which allows for uneven noise, and the model's,
   * without which a corner that holds no rare event would seem to be known exactly.
   */
  createResidualScreen(): Screen {
    const { weights } = this;
    const residuals = this.residuals();
    const noise = this.hazardLoss
      ? 1
      : mean(createVector(weights.length, (row) => weights[row] * residuals[row] ** 2));
    const modelShare = getOutcomeKind(this.study).hasEvents ? 0.5 : 0.25;
    const weighted = createVector(weights.length, (row) => weights[row] * residuals[row]);
    const variances = createVector(
      weights.length,
      (row) => (1 - modelShare) * weighted[row] ** 2 + modelShare * weights[row] * noise,
    );
    return new Screen(this.grouping, weighted, variances);
  }

  /** The variance of the noise in a row of weight 1, were the rows independent. */
  get noise(): number {
    // The mean square of a hazard's Pearson residuals is no estimate of its unit dispersion.
    if (this.hazardLoss) return 1;
    const { form, coefficients } = this;
    const squares = residualSquares(form, coefficients, residualMoments(form, coefficients));
    return Math.max(squares / form.rowCount, MIN_NOISE_VARIANCE);
  }

  /** Expands the loss about the current fit, for the current terms. Every additive model takes its loss from here. Returns how far the log odds moved. */
  updateQuadraticForm(): number {
    const { design, grouping, study } = this;
    const moved = getOutcomeKind(study).hasEvents ? this.reweight() : 0;
    const known = getOutcomeKind(study).hasEvents ? undefined : this.form?.grams;
    const grams =
      known?.[0].length === design.width ? known : sumGrams(design, grouping, this.weights, known);
    this.form = createQuadraticForm(design, grouping, this.response, this.weights, grams);
    return moved;
  }

  /** Sets each member's noise. Residuals come from a draw, since those of the posterior mean are biased low. */
  estimateTermNoise(): void {
    const { design, grouping, members, study } = this;
    if (study.clusters || study.weights || this.adjustment.needsSandwich) {
      const residuals = this.residuals(this.draw);
      estimateTermNoises(
        design,
        grouping,
        members,
        this.weights,
        residuals,
        study.clusters,
      ).forEach((noise, m) => (members[m].noise = noise));
    } else if (getOutcomeKind(study).hasEvents) for (const member of members) member.noise = 1;
  }

  sample(schedule: Schedule, couplings?: Coupling[]): Posterior {
    this.estimateTermNoise();
    const options = { ...schedule, ...this.priorLimits, start: this.coefficients, couplings };
    const posterior = samplePosterior(this.form, this.members, options, this.random);
    this.coefficients = posterior.mean;
    this.draw = posterior.draws[0];
    return posterior;
  }

  /** Working responses η + gradient / curvature, and weights equal to the curvature. For log odds these are y − p and p(1 − p). */
  private reweight(): number {
    const { outcome } = this.study;
    const fitted = fittedValues(this.design, this.grouping, this.coefficients);
    const expansion = (this.expansion ??= fitted);
    this.weights = new Float64Array(outcome.length);
    const [steps, scores] = [0, 1].map(() => new Float64Array(outcome.length));
    for (let row = 0; row < outcome.length; row++) {
      steps[row] = clamp(fitted[row] - expansion[row], -LOG_ODDS.step, LOG_ODDS.step);
      scores[row] = clamp(
        this.centre + expansion[row] + steps[row],
        -LOG_ODDS.limit,
        LOG_ODDS.limit,
      );
    }
    const hazard = this.hazardLoss?.expand(scores);
    let moved = 0;
    for (let row = 0; row < outcome.length; row++) {
      const probability = sigmoid(scores[row]);
      const gradient = hazard ? hazard.gradients[row] : outcome[row] - probability;
      const curvature = hazard ? hazard.curvatures[row] : probability * (1 - probability);
      expansion[row] = scores[row] - this.centre;
      this.response[row] = expansion[row] + gradient / curvature;
      this.weights[row] = this.rowWeights[row] * curvature;
      moved += this.weights[row] * steps[row] * steps[row];
    }
    return Math.sqrt(moved / (outcome.length * mean(this.weights)));
  }

  /** Pilot fits, repeated until the log odds, or the members' noise variances, have converged. */
  iterateToConvergence(): void {
    const { clusters, weights } = this.study;
    const binary = getOutcomeKind(this.study).hasEvents;
    const passes = binary ? MAX_PASSES : clusters || weights ? 2 : 1;
    this.updateQuadraticForm();
    for (let pass = 0; pass < passes; pass++) {
      this.sample(PILOT_SCHEDULE);
      if (binary && this.updateQuadraticForm() < CONVERGENCE_TOLERANCE && pass > 0) return;
    }
  }
}
