// Sentences on an instrument that the terminal, the panel and the report share.
import { formatEffect, formatInterval, formatNumber, formatShare } from './format.ts';
import type { Compliance } from './instrument.ts';
import type { Analysis } from './result.ts';
import type { EffectScale } from './scale.ts';

export function getFirstStageScale({ isTreatmentBinary }: Compliance): EffectScale {
  return isTreatmentBinary
    ? { name: 'risk-difference', factor: 100, unit: 'percentage points', symbol: 'pp' }
    : { name: 'difference', factor: 1 };
}

/** The instrument's own effects, each as a label and a figure with its 95% interval. */
export function listComplianceFacts(
  { request, scale }: Analysis,
  compliance: Compliance,
): [string, string][] {
  const { offerEffect, firstStage, complierShare } = compliance;
  const share = complierShare && formatInterval(complierShare, getFirstStageScale(compliance));
  return [
    [`Effect on ${request.outcome} (intention to treat)`, formatEffect(offerEffect, scale)],
    share
      ? ['Share who comply (first stage)', `${share.estimate}% (${share.lower} to ${share.upper})`]
      : [
          `Effect on ${request.treatment} (first stage)`,
          formatEffect(firstStage, getFirstStageScale(compliance)),
        ],
  ];
}

export function describeOffer({ offer }: Compliance): string {
  return `The effects of the instrument itself, ${offer}, with 95% intervals:`;
}

/** Which covariates clearly set the compliers apart; absent if they were not described. */
export function describeCompliers({ compliers }: Compliance): string | undefined {
  if (compliers.length === 0) return undefined;
  const distinct = compliers.find(
    ({ everyone, compliers: { lower, upper } }) => everyone < lower || everyone > upper,
  );
  if (!distinct) return 'The compliers do not clearly differ from the other rows in any covariate.';
  const format = distinct.isShare ? formatShare : formatNumber;
  const subject = distinct.isShare
    ? `the share with ${distinct.name}`
    : `the mean of ${distinct.name}`;
  return `The largest difference is in ${subject}: ${format(distinct.compliers.estimate)} among the compliers, and ${format(distinct.everyone)} among all rows.`;
}
