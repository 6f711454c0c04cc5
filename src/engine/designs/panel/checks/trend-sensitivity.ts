// How large a departure from parallel trends would remove the effect (Rambachan and Roth 2023).
import type { ForestPlotResult } from '../../../../schema/checks.ts';
import type { Interval } from '../../../../schema/common.ts';
import { formatNumber } from '../../../../schema/format.ts';
import type { Check, Findings } from '../../../checks.ts';
import { boundInterval, createStudentInterval } from '../../../inference/mean-interval.ts';
import { findThreshold } from '../../../numeric/bisection.ts';
import type { AggregateEffect } from '../aggregate.ts';
import { computeCorrelations } from '../event-study.ts';
import type { PanelStudy } from '../study/prepare-study.ts';
import { PANEL_REFERENCES } from '../references.ts';
import { formatMagnitude, type TrendInput } from './pre-trends.ts';

/** The departures are measured between this many periods before adoption. */
const MAX_LEAD_COUNT = 5;
const SHOWN_MAGNITUDES = [0.5, 1, 2];
const MAX_REPORTED_MAGNITUDE = 100;

type Input = TrendInput & { study: PanelStudy };

/**
 * The interval for a relative magnitude M: each period after adoption may depart from parallel trends by M times
 * the largest step before it. The effect then lies within θ ± M L max |δ_s − δ_s−1|, for the mean horizon L. The
 * union over steps and signs of the intervals of θ ± M L (δ_s − δ_s−1) covers it, whichever step is largest.
 */
function createRobustInterval({
  averages,
  study,
}: Input): ((magnitude: number) => Interval) | undefined {
  const { effect, offsetEffects, meanHorizon } = averages;
  const leads = offsetEffects.filter(({ offset }) => offset < 0).slice(-MAX_LEAD_COUNT);
  if (leads.length === 0) return undefined;
  const terms: AggregateEffect[] = [...leads, effect];
  const correlations = computeCorrelations(terms, study.panel.clusters);
  const combine = (factors: number[]): Interval => {
    const scaled = factors.map((factor, j) => factor * terms[j].standardError);
    const variance = correlations.reduce(
      (sum, value, cell) =>
        sum + value * scaled[cell % terms.length] * scaled[Math.floor(cell / terms.length)],
      0,
    );
    const estimate = factors.reduce((sum, factor, j) => sum + factor * terms[j].estimate, 0);
    return createStudentInterval(estimate, {
      standardError: Math.sqrt(Math.max(variance, 0)),
      freedom: effect.freedom,
    });
  };
  return (magnitude) => {
    const intervals = leads.flatMap((_, step) =>
      [-1, 1].map((sign) => {
        // The last step ends at the base period, whose coefficient is zero.
        const factors = leads.map(
          (__, j) => sign * magnitude * meanHorizon * (Number(j === step + 1) - Number(j === step)),
        );
        return combine([...factors, 1]);
      }),
    );
    return {
      estimate: effect.estimate,
      lower: Math.min(...intervals.map(({ lower }) => lower)),
      upper: Math.max(...intervals.map(({ upper }) => upper)),
    };
  };
}

function checkTrendSensitivity(input: Input): Findings<ForestPlotResult> {
  const { averages, scale } = input;
  const { estimate, lower, upper } = averages.sections.effect;
  const getInterval = createRobustInterval(input);
  const rows = getInterval
    ? [
        { label: 'Parallel trends', estimate, lower, upper, isHeadline: true },
        ...SHOWN_MAGNITUDES.map((magnitude) => ({
          label: `M = ${magnitude}`,
          ...boundInterval(getInterval(magnitude), scale),
        })),
      ]
    : [];
  const slope = Math.abs(estimate) / averages.meanHorizon;
  const findings = {
    chart: 'forest-plot' as const,
    caption:
      'The 95% interval if each period after adoption departs from parallel trends by up to M times the largest step between the periods just before it (relative magnitudes).',
    rows,
    breakdownSlope: slope,
  };
  const opening = `A gap between adopters and controls that grows by ${formatMagnitude(slope, scale)} a period would explain the whole estimate`;
  if (lower * upper <= 0)
    return {
      ...findings,
      verdict: {
        status: 'info',
        message: `${opening}. Its interval includes zero even under parallel trends.`,
      },
    };
  const intervalSlope = Math.min(Math.abs(lower), Math.abs(upper)) / averages.meanHorizon;
  const absolute = `${opening}, and one of ${formatMagnitude(intervalSlope, scale)} would take its interval to zero.`;
  if (!getInterval) return { ...findings, verdict: { status: 'info', message: absolute } };
  const includesZero = (magnitude: number): boolean => {
    const interval = getInterval(magnitude);
    return interval.lower * interval.upper <= 0;
  };
  const breakdownMagnitude = Math.min(findThreshold(includesZero, 1), MAX_REPORTED_MAGNITUDE);
  const message = `${absolute} The effect stays clear of zero if later departures from parallel trends are at most ${formatNumber(breakdownMagnitude, 2)} times the largest before adoption (the breakdown value).`;
  return {
    ...findings,
    breakdownMagnitude,
    verdict: { status: breakdownMagnitude >= 1 ? 'pass' : 'info', message },
  };
}

export const trendSensitivityCheck: Check<Input, ForestPlotResult> = {
  id: 'trendSensitivity',
  title: 'Departure from parallel trends',
  question: 'Would the effect survive trends that are not quite parallel?',
  passedSummary:
    'The effect survives departures from parallel trends as large as any before adoption.',
  run: checkTrendSensitivity,
  describeMethod: ({ rows }, cite) =>
    rows.length > 0 &&
    `Sensitivity to departures from parallel trends was bounded by their relative magnitude ${cite(PANEL_REFERENCES.trendSensitivity)}.`,
};
