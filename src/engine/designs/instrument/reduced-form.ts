// The instrument's two effects, on the outcome and on the treatment, whose ratio is the effect on compliers.
import type { Context } from '../../context.ts';
import {
  computeDoublyRobustScores,
  type DoublyRobust,
  estimateDoublyRobust,
} from '../../inference/doubly-robust.ts';
import { createNuisanceContext } from '../../inference/cross-fit.ts';
import type { LinearEstimate } from '../../inference/effect-summary.ts';
import {
  estimateMeanWithInfluence,
  estimateUncertainty,
  type Uncertainty,
} from '../../inference/mean-interval.ts';
import { tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { type AdjustedEstimate, getExpectedOutcome, getPropensity } from '../adjusted/estimate.ts';
import { predictExpectation } from '../exposure/expectation.ts';
import type { InstrumentStudy } from './prepare-study.ts';

export interface InstrumentEffect extends LinearEstimate {
  uncertainty: Uncertainty;
  /** Per row; their mean over any group is the instrument's effect there, times that of `relativeVariance`. */
  scores: Float64Array;
  /** The variable less its expectation given x; 0 where it is missing. */
  residuals: Float64Array;
}

export interface ReducedForm {
  outcome: InstrumentEffect;
  treatment: InstrumentEffect;
  /** The instrument less its expectation given x, and its variance given x. */
  instrument: { residuals: Float64Array; variance: Float64Array };
  /** For a numeric instrument, each row's squared residual relative to the mean one. */
  relativeVariance?: Float64Array;
  /** The instrument's mean in its higher group less that in its lower one. */
  groupDistance: number;
  /** 0 for a row without an outcome, and otherwise the inverse probability of having one. */
  observationWeights: Float64Array;
}

function toInstrumentEffect(
  { uncertainty, control, treated }: DoublyRobust,
  scores: Float64Array,
  residuals: Float64Array,
): InstrumentEffect {
  const influence = treated.influence.map((value, row) => value - control.influence[row]);
  const varianceCorrection = treated.varianceCorrection + control.varianceCorrection;
  const estimate = treated.estimate - control.estimate;
  return { estimate, uncertainty, influence, varianceCorrection, scores, residuals };
}

/** Doubly robust effects of a yes/no instrument, which share the propensity model of `offer`. */
async function estimateBinaryForm(
  { treatment, isTreatmentBinary }: InstrumentStudy,
  offer: AdjustedEstimate,
  context: Context,
): Promise<Omit<ReducedForm, 'observationWeights'>> {
  const { study, headline } = offer;
  const outcomeKind = isTreatmentBinary ? 'binary' : 'continuous';
  const uptake = { ...study, outcome: treatment, outcomeKind } as const;
  const fitted = (await createNuisanceContext(uptake, context).outcomes()).map((values, level) => {
    // Under one-sided compliance an arm's treatment is constant, which no logistic model reaches.
    const own = treatment.filter((_, row) => study.arm[row] === level);
    return own.every((value) => value === own[0]) ? values.map(() => own[0]) : values;
  });
  const nuisances = { ...offer.nuisances, outcome: fitted, observation: undefined };
  const firstStage = { study: uptake, contrast: 0, nuisances };
  const propensity = treatment.map((_, row) => getPropensity(offer, row));
  return {
    outcome: toInstrumentEffect(
      headline.parts,
      headline.scores,
      study.outcome.map((value, row) => value - getExpectedOutcome(offer, row)),
    ),
    treatment: toInstrumentEffect(
      estimateDoublyRobust(uptake, 0, nuisances, 'ate', headline.kept),
      computeDoublyRobustScores(uptake, 0, nuisances),
      treatment.map((value, row) => value - getExpectedOutcome(firstStage, row)),
    ),
    instrument: {
      residuals: propensity.map((value, row) => study.arm[row] - value),
      variance: propensity.map((value) => value * (1 - value)),
    },
    groupDistance: 1,
  };
}

/** Effects per unit of a numeric instrument, in the partially linear model (Chernozhukov et al. 2018). */
async function estimateNumericForm(
  { whole, treatment, isTreatmentBinary }: InstrumentStudy,
  instrument: Float64Array,
  { headline }: AdjustedEstimate,
  observationWeights: Float64Array,
  context: Context,
): Promise<Omit<ReducedForm, 'observationWeights'>> {
  const variables = [
    [instrument, 'continuous'],
    [whole.outcome, whole.outcomeKind],
    [treatment, isTreatmentBinary ? 'binary' : 'continuous'],
  ] as const;
  const [residuals, ...others] = await Promise.all(
    variables.map(async ([values, kind]) => {
      const expected = await predictExpectation(whole, values, context, kind);
      return values.map((value, row) => value - expected[row] || 0);
    }),
  );
  const weights = headline.target.map((weight, row) => weight * observationWeights[row]);
  const squares = residuals.map((value) => value * value);
  const variance = mean(squares, weights) * mean(observationWeights, headline.target);
  const relativeVariance = squares.map(
    (square, row) => (observationWeights[row] * square) / variance,
  );
  const [outcome, uptake] = others.map((own): InstrumentEffect => {
    const products = own.map((value, row) => value * residuals[row]);
    const slope = mean(products, weights) / mean(squares, weights);
    // Uncentred, so that their ratio in a group is its own estimate however much the instrument varies there.
    const scores = products.map((product, row) => (observationWeights[row] * product) / variance);
    const { estimate, influence } = estimateMeanWithInfluence(
      scores.map((score, row) => slope + score - slope * relativeVariance[row]),
      headline.target,
    );
    const uncertainty = estimateUncertainty(influence, whole.clusters);
    return { estimate, uncertainty, influence, scores, residuals: own };
  });
  const { control, treated } = headline.parts;
  return {
    outcome,
    treatment: uptake,
    instrument: { residuals, variance: squares.fill(variance) },
    relativeVariance,
    groupDistance: mean(instrument, treated.weights) - mean(instrument, control.weights),
  };
}

/** @param offer The adjusted analysis of the instrument's two groups. */
export async function estimateReducedForm(
  study: InstrumentStudy,
  offer: AdjustedEstimate,
  context: Context,
): Promise<ReducedForm> {
  const observationWeights =
    offer.nuisances.observation?.weights ?? tabulate(study.treatment.length, () => 1);
  const form = study.instrument
    ? await estimateNumericForm(study, study.instrument, offer, observationWeights, context)
    : await estimateBinaryForm(study, offer, context);
  return { ...form, observationWeights };
}
