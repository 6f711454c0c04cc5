// The effect on compliers, and the sections that qualify it.
import type { Effect } from '../../../schema/effect.ts';
import { formatNumber } from '../../../schema/format.ts';
import type { Compliance } from '../../../schema/instrument.ts';
import type { Request } from '../../../schema/request.ts';
import type { Contrast, StudyDescription } from '../../../schema/result.ts';
import { estimateRatio } from '../../inference/anderson-rubin.ts';
import { computePValue, mapInterval } from '../../inference/effect-summary.ts';
import { boundInterval, createStudentInterval } from '../../inference/mean-interval.ts';
import { clamp } from '../../numeric/statistics.ts';
import type { AdjustedEstimate } from '../adjusted/estimate.ts';
import { estimateSlope, scaleInterval } from '../exposure/slope.ts';
import { describeCompliers } from './compliers.ts';
import type { InstrumentStudy } from './prepare-study.ts';
import type { ReducedForm } from './reduced-form.ts';

export interface HeadlineInput {
  study: InstrumentStudy;
  description: StudyDescription;
  request: Request;
  offer: AdjustedEstimate;
  form: ReducedForm;
}

function describeOffer({ study, description: { arms, armColumn } }: HeadlineInput): string {
  return study.instrument
    ? `an increase of 1 in ${armColumn}`
    : `${armColumn} = ${arms[1].level} rather than ${arms[0].level}`;
}

function describePopulation({ study, description, request, form }: HeadlineInput): string {
  const { arms, armColumn, contrasts } = description;
  if (study.instrument || !study.isTreatmentBinary)
    return `Compliers are the rows whose ${request.treatment} is changed by ${armColumn}, each counted by how much. The effect may differ for rows that ${armColumn} does not move.`;
  const [without, offered] = form.treatment.estimate > 0 ? arms : arms.toReversed();
  const { treated, control } = contrasts[0];
  return `Compliers are the rows that would have ${request.treatment} = ${treated} with ${armColumn} = ${offered.level}, and ${control} with ${armColumn} = ${without.level}. The effect may differ for those who would be treated, or not, either way.`;
}

function describeCompliance(input: HeadlineInput, isIdentified: boolean): Compliance {
  const { study, offer, form } = input;
  const [offerEffect, firstStage] = [form.outcome, form.treatment].map((effect) =>
    createStudentInterval(effect.estimate, effect.uncertainty),
  );
  const { estimate, lower, upper } = offer.headline.effect;
  const fStatistic = (form.treatment.estimate / form.treatment.uncertainty.standardError) ** 2;
  const share = scaleInterval(firstStage, firstStage.estimate < 0 ? -1 : 1);
  return {
    offer: describeOffer(input),
    offerEffect: study.instrument ? offerEffect : { estimate, lower, upper },
    firstStage: scaleInterval(firstStage, study.treatmentStep),
    isTreatmentBinary: study.isTreatmentBinary,
    complierShare:
      study.isTreatmentBinary && !study.instrument
        ? mapInterval(share, (value) => clamp(value, 0, 1))
        : undefined,
    fStatistic: fStatistic === Infinity ? null : fStatistic || 0,
    compliers: isIdentified
      ? describeCompliers(study.whole, form.treatment.scores, offer.target)
      : [],
  };
}

function estimateComplierEffect(input: HeadlineInput): Effect | undefined {
  const { study, description, offer, form } = input;
  const { clusters } = study.whole;
  const estimateShifted = (shift: number): ReturnType<typeof estimateRatio> =>
    estimateRatio(
      { ...form.outcome, estimate: form.outcome.estimate + shift },
      form.treatment,
      clusters,
    );
  const ratio = estimateShifted(0);
  if (!ratio) return undefined;
  const { rows, excludedRows, excludedRules, population, bounds } = offer.headline.effect;
  const effect: Effect = {
    ...boundInterval(ratio, description.scale),
    standardError: ratio.standardError,
    pValue: computePValue(form.outcome.estimate, form.outcome.uncertainty),
    estimand: excludedRows > 0 ? 'late-comparable' : 'late',
    method: 'doubly-robust',
    rows,
    excludedRows,
    excludedRules,
    population: [describePopulation(input), ...(excludedRows > 0 ? [population] : [])].join(' '),
  };
  if (!bounds) return effect;
  // The offer's attrition bounds carry over in proportion to the effect of its two groups.
  const { estimate: groupEffect } = offer.headline.parts.interval;
  const [low, high] = [bounds.lower, bounds.upper]
    .map((bound) => estimateShifted((bound - groupEffect) / form.groupDistance) ?? ratio)
    .sort((a, b) => a.estimate - b.estimate);
  const interval = { estimate: ratio.estimate, lower: low.lower, upper: high.upper };
  return {
    ...effect,
    ...boundInterval(interval, description.scale),
    pValue: offer.headline.effect.pValue,
    bounds: {
      lower: low.estimate,
      upper: high.estimate,
      missingAtRandom: boundInterval(ratio, description.scale),
    },
  };
}

export function describeHeadline(input: HeadlineInput): Partial<Contrast> {
  const { study, description, request, form } = input;
  const effect = estimateComplierEffect(input);
  const compliance = describeCompliance(input, effect !== undefined);
  const observedResiduals = form.outcome.residuals.map((value, row) =>
    form.observationWeights[row] > 0 ? value : NaN,
  );
  const adjusted = estimateSlope(study.whole, form.treatment.residuals, observedResiduals);
  return {
    effect,
    unidentified: effect
      ? undefined
      : `The data cannot tell the effect of ${request.treatment} on ${request.outcome}: ${description.armColumn} is too weak an instrument (first-stage F = ${formatNumber(compliance.fStatistic ?? 0, 2)}), so the 95% interval is unbounded.`,
    compliance,
    alternatives:
      study.whole.x.features.length > 0 && Number.isFinite(adjusted.estimate)
        ? [{ label: 'Adjusted, without the instrument', ...adjusted }]
        : [],
  };
}
