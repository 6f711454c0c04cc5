// Whether adopters and controls moved in parallel before adoption, and what the test could have detected.
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { formatOffset } from '../../../../schema/adoption-wording.ts';
import type { ForestPlotResult } from '../../../../schema/checks.ts';
import type { Verdict } from '../../../../schema/common.ts';
import { appendUnit, formatNumber, formatPValue } from '../../../../schema/format.ts';
import type { EffectScale } from '../../../../schema/scale.ts';
import type { Check, Findings } from '../../../checks.ts';
import { pluralize } from '../../../data/names.ts';
import { applySidakCorrection } from '../../../effects/heterogeneity/score-tests.ts';
import { computePValue } from '../../../inference/effect-summary.ts';
import { countBelow } from '../../../numeric/arrays.ts';
import { findThreshold } from '../../../numeric/bisection.ts';
import { clamp } from '../../../numeric/statistics.ts';
import type { AverageEffects } from '../average-effects.ts';
import {
  getCriticalValue,
  type OffsetEffect,
  sortMaxima,
  toStudentQuantile,
} from '../event-study.ts';
import { PANEL_REFERENCES } from '../references.ts';

const SIGNIFICANCE_LEVEL = 0.05;
/** Below this the departure is a failure, and not a caution. */
const FAILURE_LEVEL = 0.005;
const POWER = 0.8;
const POWER_DRAW_COUNT = 1000;
const MAX_SHOWN_LEADS = 12;

export interface TrendInput {
  averages: AverageEffects;
  scale: EffectScale;
}

export function formatMagnitude(value: number, scale: EffectScale): string {
  return appendUnit(formatNumber(Math.abs(value) * scale.factor, 2), scale.unit);
}

/** The p-value of the largest standardised difference, which is at least its own and at most Šidák's. */
function testLeads(leads: OffsetEffect[], maxima: Float64Array, effect: number): number {
  // A panel without noise leaves rounding error in both the estimate and its standard error.
  const pValues = leads.map((lead) =>
    Math.abs(lead.estimate) < 1e-9 * Math.abs(effect) ? 1 : computePValue(lead.estimate, lead),
  );
  const smallest = Math.min(...pValues);
  const simulated = 1 - countBelow(maxima, -normalQuantile(smallest / 2, 0, 1)) / maxima.length;
  const upper = applySidakCorrection(smallest, leads.length);
  return simulated === 0 ? upper : clamp(simulated, smallest, upper);
}

/** The slope of a linear difference in trends at which the test has the given power (Roth 2022). */
function findDetectableSlope(
  leads: OffsetEffect[],
  draws: Float64Array[],
  critical: number,
): number {
  const limits = leads.map(({ freedom }) => toStudentQuantile(critical, freedom));
  const shifts = leads.map(({ offset, standardError }) => (offset + 1) / standardError);
  if (!shifts.every(Number.isFinite)) return 0;
  const sample = draws.slice(0, POWER_DRAW_COUNT);
  const hasPower = (slope: number): boolean =>
    sample.filter((draw) =>
      limits.some((limit, j) => Math.abs(draw[j] + slope * shifts[j]) > limit),
    ).length >=
    POWER * sample.length;
  return findThreshold(hasPower, leads.at(-1)!.standardError);
}

function getVerdict(
  pValue: number,
  slope: number,
  leadCount: number,
  { averages, scale }: TrendInput,
): Verdict {
  const periods = pluralize(leadCount + 1, 'period');
  if (pValue < SIGNIFICANCE_LEVEL) {
    return {
      status: pValue < FAILURE_LEVEL ? 'fail' : 'caution',
      message: `The adopters and their controls were not moving in parallel in the ${periods} before adoption (${formatPValue(pValue)}), so the estimate may be a difference in trends and not an effect. Adjust for what their trends follow, or check whether the effect began before the recorded adoption.`,
    };
  }
  const bias = slope * averages.meanHorizon;
  const { lower, upper, estimate } = averages.sections.effect;
  const isDecisive = lower * upper <= 0 || bias < Math.abs(estimate);
  return {
    status: isDecisive ? 'pass' : 'info',
    message: `No departure from parallel trends was detected in the ${periods} before adoption (${formatPValue(pValue)}). Four times in five, this test would detect a gap that grows by ${formatMagnitude(slope, scale)} a period. Such a gap would bias the estimate by ${formatMagnitude(bias, scale)}${isDecisive ? '' : ', so a trend as large as the effect could have gone unnoticed'}.`,
  };
}

function checkPreTrends(input: TrendInput): Findings<ForestPlotResult> {
  const { offsetEffects, errorDraws, sections, effect } = input.averages;
  const leads = offsetEffects.filter(({ offset }) => offset < 0);
  const chart = 'forest-plot';
  const caption =
    'The difference between adopters and controls, relative to the last period before adoption, with 95% intervals. Under parallel trends each is zero.';
  if (leads.length === 0) {
    const message =
      'With one period before adoption, parallel trends cannot be tested. The estimate rests on that assumption alone.';
    return { verdict: { status: 'info', message }, chart, caption, rows: [] };
  }
  const maxima = sortMaxima(errorDraws, leads.length);
  const pValue = testLeads(leads, maxima, effect.estimate);
  const detectableSlope = findDetectableSlope(
    leads,
    errorDraws,
    getCriticalValue(maxima, leads.length),
  );
  const verdict = getVerdict(pValue, detectableSlope, leads.length, input);
  const rows = sections.eventStudy
    .slice(0, leads.length)
    .slice(-MAX_SHOWN_LEADS)
    .map(({ offset, estimate, lower, upper }) => ({
      label: formatOffset(offset),
      estimate,
      lower,
      upper,
    }));
  return { verdict, summary: verdict.message, chart, caption, rows, pValue, detectableSlope };
}

export const preTrendsCheck: Check<TrendInput, ForestPlotResult> = {
  id: 'preTrends',
  title: 'Trends before adoption',
  question: 'Did adopters and controls move in parallel before adoption?',
  passedSummary: 'No departure from parallel trends was detected before adoption.',
  run: checkPreTrends,
  describeMethod: ({ rows }, cite) =>
    rows.length > 0 &&
    `Parallel trends before adoption were tested by the largest standardised event-study coefficient, with the test’s power against a linear trend ${cite(PANEL_REFERENCES.pretestPower)}.`,
};
