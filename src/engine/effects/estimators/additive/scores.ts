import type { Interval } from '../../../../schema/common.ts';
import type { EffectScale } from '../../../../schema/scale.ts';
import type { Interaction, ScoreBlock, ScoreFunction, Scores } from '../../../../schema/scores.ts';
import { boundInterval } from '../../../inference/mean-interval.ts';
import {
  addValues,
  type Design,
  sliceTerm,
  project,
  type Term,
} from '../../../learners/additive/design.ts';
import { dot, createVector } from '../../../numeric/vectors.ts';
import { mean, variance } from '../../../numeric/statistics.ts';
import { type ArmResponse } from '../../../data/response.ts';
import { limitsModerators } from '../../../data/sample.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import type { Influence } from '../../influence.ts';
import {
  averageEffect,
  averageBlock,
  type Curves,
  type Fitted,
  getLink,
  type Sampled,
  toInterval,
} from './fitted.ts';
import type { TermPlan } from './regression.ts';
import { toRiskScale } from './risk-scale.ts';
import type { AdditiveOptions } from './settings.ts';

/** A term below this fraction of the largest is flat whatever its interval: without noise, rounding error is significant. */
const MIN_RELATIVE_IMPORTANCE = 0.005;

export interface Description {
  fitted: Fitted;
  /** By contrast. Empty for a trial fit that does not need them. */
  scores: Omit<Scores, 'model' | 'label'>[];
  influence?: Influence;
}

/** The fitted rows, and their share on each slot. */
interface Rows {
  study: ArmResponse;
  design: Design;
  plans: TermPlan[];
  shares: Float64Array;
}

/** The same block with each shown term centred over the rows, the others zero, and `average` as its intercept. */
function centerBlock(curves: Curves, average: Sampled, shown: Term[], rows: Rows): Curves {
  const centre = (block: Float64Array, intercept: number): Float64Array => {
    const centred = new Float64Array(block.length);
    for (const term of shown) {
      const level = dot(sliceTerm(block, term), sliceTerm(rows.shares, term));
      for (let i = term.start; i < term.start + term.size; i++) centred[i] = block[i] - level;
    }
    centred[0] = intercept;
    return centred;
  };
  return {
    mean: centre(curves.mean, average.estimate),
    draws: curves.draws.map((draw, d) => centre(draw, average.draws[d])),
  };
}

function computeBands(
  { mean: estimates, draws }: Curves,
  term: Term,
  scale: EffectScale,
): Interval[] {
  return Array.from(sliceTerm(estimates, term), (estimate, i) => {
    const values = createVector(draws.length, (d) => draws[d][term.start + i]);
    return boundInterval(toInterval({ estimate, draws: values }), scale);
  });
}

function computeImportance(curves: Curves, term: Term, { design, study }: Rows): number {
  const bands = design.bands[design.terms.indexOf(term)];
  const values = addValues(bands, curves.mean, new Float64Array(design.rowCount));
  return Math.sqrt(variance(values, study.weights));
}

/** Flat unless the 95% interval for how much of its estimated shape the term has leaves out zero. */
function isFlat(curves: Curves, term: Term, { shares }: Rows): boolean {
  const own = sliceTerm(curves.mean, term);
  const direction = createVector(term.size, (i) => own[i] * shares[term.start + i]);
  const draws = Float64Array.from(curves.draws, (draw) => dot(direction, sliceTerm(draw, term)));
  // A network's output may differ from the mean of its linearised posterior, so both must be clear of zero.
  const estimate = Math.min(dot(direction, own), mean(draws));
  return !(toInterval({ estimate, draws }).lower > 0);
}

function createScoreFunction(curves: Curves, term: Term, rows: Rows): ScoreFunction {
  const { feature: index, knots, fill } = term.axes[0];
  const feature = rows.study.x.features[index];
  const all = computeBands(curves, term, getOutcomeKind(rows.study).scale);
  const bands = all.slice(0, knots.length);
  const share = [...sliceTerm(rows.shares, term)];
  return {
    feature: feature.name,
    shape: feature.kind === 'numeric' && feature.grid.length > 2 ? 'curve' : 'points',
    x: knots,
    estimate: bands.map((band) => band.estimate),
    lower: bands.map((band) => band.lower),
    upper: bands.map((band) => band.upper),
    share: share.slice(0, knots.length),
    ...(fill === undefined
      ? { missing: { ...all[knots.length], share: share[knots.length] } }
      : { fill }),
    importance: computeImportance(curves, term, rows),
    flat: isFlat(curves, term, rows),
  };
}

function createInteraction(curves: Curves, term: Term, rows: Rows): Interaction {
  const [first, second] = term.axes;
  const { features } = rows.study.x;
  const bands = computeBands(curves, term, getOutcomeKind(rows.study).scale);
  const grid = (key: keyof Interval): number[][] =>
    first.knots.map((_, i) => second.knots.map((_, k) => bands[i * second.knots.length + k][key]));
  return {
    features: [features[first.feature].name, features[second.feature].name],
    x: first.knots,
    y: second.knots,
    fill: [first.fill!, second.fill!],
    estimate: grid('estimate'),
    lower: grid('lower'),
    upper: grid('upper'),
    importance: computeImportance(curves, term, rows),
    source: rows.plans[rows.design.terms.indexOf(term)].named ? 'named' : 'screened',
  };
}

function createScoreBlock(curves: Curves, shown: Term[], rows: Rows): ScoreBlock {
  const byImportance = (a: { importance: number }, b: { importance: number }): number =>
    b.importance - a.importance;
  const ofOrder = (order: number): Term[] => shown.filter((term) => term.axes.length === order);
  const terms = ofOrder(1)
    .map((term) => createScoreFunction(curves, term, rows))
    .sort(byImportance);
  for (const term of terms)
    term.flat ||= term.importance < MIN_RELATIVE_IMPORTANCE * terms[0].importance;
  return {
    average: computeBands(curves, rows.design.terms[0], getOutcomeKind(rows.study).scale)[0],
    terms,
    interactions: ofOrder(2)
      .map((term) => createInteraction(curves, term, rows))
      .sort(byImportance),
  };
}

/**
 * The score functions, and the fit that gives per-row effects. A difference in probability varies with every
 * covariate of μ, so where the user has limited the moderators, that fit becomes the sum of their scores.
 */
export function describeFit(
  fitted: Fitted,
  design: Design,
  study: ArmResponse,
  { seed, uncertainty, effort }: AdditiveOptions,
): Description {
  const { plans, logOdds } = fitted;
  const predictsFromScores = logOdds && limitsModerators(study);
  if (effort === 'validation' && !predictsFromScores) return { fitted, scores: [] };
  const { weights, x } = study;
  const total = x.rowCount * (weights ? mean(weights) : 1);
  const rowShares = createVector(x.rowCount, (row) => (weights?.[row] ?? 1) / total);
  const rows = { study, design, plans, shares: project(design, rowShares)[0] };
  const [baselineTerms, ...effectTerms] = logOdds
    ? toRiskScale(fitted, design, study, seed)
    : [fitted.baseline, ...fitted.effects];
  const moderating = design.terms.filter((_, t) => plans[t].moderates);
  const level = averageBlock(design, fitted.baseline, getLink(fitted, 0), weights);
  const baseline = centerBlock(baselineTerms, level, design.terms, rows);
  const effects = effectTerms.map((curves, contrast) =>
    centerBlock(curves, averageEffect(design, fitted, contrast, weights), moderating, rows),
  );
  const prognostic = createScoreBlock(baseline, design.terms, rows);
  return {
    fitted: predictsFromScores ? { plans, baseline, effects, logOdds: false } : fitted,
    scores: effects.map((curves) => ({
      uncertainty,
      moderating: createScoreBlock(curves, moderating, rows),
      prognostic,
    })),
  };
}

/** Dropout's bands shrink with a curve's size, not with the evidence, so the posterior says which curves are flat. */
export function copyFlatVerdicts(
  { fitted, scores }: Description,
  posterior: Description,
): Description {
  scores.forEach((ofContrast, contrast) => {
    for (const block of ['moderating', 'prognostic'] as const) {
      const { terms } = posterior.scores[contrast][block];
      const flat = new Set(terms.filter((term) => term.flat).map((term) => term.feature));
      for (const term of ofContrast[block].terms) term.flat = flat.has(term.feature);
    }
  });
  return { fitted, scores, influence: posterior.influence };
}
