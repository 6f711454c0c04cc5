import type { TableResult } from '../../../schema/checks.ts';
import type { Verdict } from '../../../schema/common.ts';
import { formatEffect, formatNumber } from '../../../schema/format.ts';
import { getFirstStageScale } from '../../../schema/instrument-wording.ts';
import { type Check, restrictCheck } from '../../checks.ts';
import { quote } from '../../data/names.ts';
import { heterogeneityCheck } from '../../effects/heterogeneity/index.ts';
import { REFERENCES } from '../../methods/references.ts';
import type { AdjustedEstimate } from '../adjusted/estimate.ts';
import { balanceCheck } from '../adjusted/checks/balance.ts';
import { missingnessCheck } from '../adjusted/checks/missingness.ts';
import { overlapCheck } from '../adjusted/checks/overlap.ts';
import { allocationCheck } from '../adjusted/experiment/allocation.ts';
import type { InstrumentEstimate } from './estimation.ts';
import { monotonicityCheck } from './monotonicity.ts';

/** The customary limit below which an instrument is weak (Staiger and Stock 1997). */
const MIN_STRONG_F = 10;

function getFirstStageVerdict({ sections, request }: InstrumentEstimate): Verdict {
  const { fStatistic } = sections.compliance!;
  const [instrument, treatment] = [quote(request.instrument!), quote(request.treatment)];
  const statistic = fStatistic === null ? '' : ` (first-stage F = ${formatNumber(fStatistic)})`;
  if (!sections.effect) {
    return {
      status: 'fail',
      message: `${instrument} does not clearly move ${treatment}${statistic}. Find a stronger instrument or more rows. The effect of the instrument itself can still be reported.`,
    };
  }
  if (fStatistic !== null && fStatistic < MIN_STRONG_F) {
    return {
      status: 'caution',
      message: `${instrument} is a weak instrument${statistic}. The interval allows for that, so go by it, and not by the estimate, the standard error or the per-row effects.`,
    };
  }
  return { status: 'pass', message: `${instrument} clearly moves ${treatment}${statistic}.` };
}

const firstStageCheck: Check<InstrumentEstimate, TableResult> = {
  id: 'firstStage',
  title: 'First stage',
  question: 'Does the instrument move the treatment?',
  passedSummary: 'The instrument clearly moves the treatment.',
  run(estimate) {
    const compliance = estimate.sections.compliance!;
    const effect = formatEffect(compliance.firstStage, getFirstStageScale(compliance));
    return {
      verdict: getFirstStageVerdict(estimate),
      chart: 'table',
      caption: 'The first stage',
      header: ['Instrument', `Effect on ${estimate.request.treatment} (95% interval)`],
      rows: [[compliance.offer, effect]],
    };
  },
  describeMethod: (_, cite) =>
    `The instrument’s strength is given as the robust first-stage F statistic ${cite(REFERENCES.weakInstruments)}.`,
};

/** A check of the adjusted design, run on the instrument's two groups. */
function applyToOffer(
  check: Check<AdjustedEstimate>,
  wording: Partial<Pick<Check<never>, 'title' | 'question' | 'passedSummary'>> = {},
): Check<InstrumentEstimate> {
  return { ...check, ...wording, run: ({ offer }, context) => check.run(offer, context) };
}

/** The missing values of the instrument's groups, with the bounds of the effect on compliers and not the offer's. */
const complierMissingnessCheck: Check<InstrumentEstimate> = {
  ...missingnessCheck,
  run({ offer, sections }, context) {
    const effect = { ...offer.headline.effect, bounds: sections.effect?.bounds };
    return missingnessCheck.run({ ...offer, headline: { ...offer.headline, effect } }, context);
  },
};

function hasCovariates({ problem }: InstrumentEstimate): boolean {
  return problem.x.features.length > 0;
}

function hasEffect({ sections }: InstrumentEstimate): boolean {
  return sections.effect !== undefined;
}

export const instrumentChecks: Check<InstrumentEstimate>[] = [
  firstStageCheck,
  applyToOffer(allocationCheck),
  ...[
    restrictCheck(monotonicityCheck, hasEffect),
    applyToOffer(overlapCheck, {
      title: 'Overlap of the instrument',
      question: 'Can the instrument’s groups be compared?',
      passedSummary: 'The instrument’s groups can be compared.',
    }),
    applyToOffer(balanceCheck, {
      title: 'Balance of the instrument',
      question: 'Does adjustment make the instrument’s groups alike?',
      passedSummary: 'Adjustment makes the instrument’s groups alike.',
    }),
    restrictCheck<InstrumentEstimate>(heterogeneityCheck, hasEffect),
  ].map((check) => restrictCheck(check, hasCovariates)),
  complierMissingnessCheck,
];
