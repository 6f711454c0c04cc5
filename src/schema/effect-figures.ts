// The formats of the figures that accompany an effect.
import type { Interval } from './common.ts';
import type { Effect, EffectSummary } from './effect.ts';
import {
  formatEffect,
  formatInterval,
  formatNumber,
  formatPValue,
  formatShare,
  formatSize,
} from './format.ts';
import type { Analysis, Contrast } from './result.ts';
import { type EffectScale, isRiskScale } from './scale.ts';

export const RATIO_SCALE = { name: 'ratio', factor: 1 };
export const PERCENT_SCALE = { name: 'percent', factor: 100 };

/** "1.72 (1.64 to 1.81)". */
export function formatRatio(ratio: Interval): string {
  // The nearer limit decides the digits, since the interval is skewed.
  return formatEffect(ratio, RATIO_SCALE, { ...ratio, upper: 2 * ratio.estimate - ratio.lower });
}

export function formatPercentages(interval: Interval, like = interval): string {
  const { estimate, lower, upper } = formatInterval(interval, PERCENT_SCALE, like);
  return `${estimate}% (${lower} to ${upper})`;
}

/**
 * An arm's mean with its interval: "10.6% (10.2 to 11.0)" for a risk.
 * @param like The interval whose width decides the digits.
 */
export function formatMean(mean: Interval, scale: EffectScale, like = mean): string {
  return isRiskScale(scale) ? formatPercentages(mean, like) : formatEffect(mean, scale, like);
}

/** "0.18" or "<0.001", for a cell under a title. */
export function formatBarePValue(pValue: number): string {
  return formatPValue(pValue).replace(/^p (= )?| /g, '');
}

export function getRatioLabel(scale: EffectScale): string {
  return isRiskScale(scale) ? 'Risk ratio' : 'Ratio of means';
}

/** "13.2 (12.1 to 14.4)", or "50.0 (20.0 to no effect)". */
export function formatNumberNeeded({
  estimate,
  lower,
  upper,
}: NonNullable<EffectSummary['numberNeededToTreat']>): string {
  const format = (value: number): string => (value < 100 ? value.toFixed(1) : formatNumber(value));
  return `${format(estimate)} (${format(lower)} to ${upper === null ? 'no effect' : format(upper)})`;
}

/** The method of an adjusted estimate, in lower case. */
export function getMethodName(effect: Contrast['effect']): string {
  return effect?.method === 'difference-in-differences'
    ? 'difference in differences'
    : 'doubly robust';
}

/** Whether the headline is no more than the naive difference. */
export function isUnadjusted({ features }: Analysis, { effect, naive }: Contrast): boolean {
  if (!effect || features.length > 0) return false;
  return Math.abs(effect.estimate - naive.estimate) <= 1e-6 * (naive.upper - naive.lower);
}

/** What the covariates of an experiment achieved. */
export function describeVarianceReduction({ varianceReduction }: Effect): string | undefined {
  if (varianceReduction === undefined) return undefined;
  const opening = 'The arms were randomised, so the covariates serve only to reduce variance.';
  if (varianceReduction < 0.005) return `${opening} Here they remove none of it.`;
  const factor = 1 / (1 - varianceReduction);
  const gain =
    factor < 2 ? `${formatShare(factor - 1)} more rows` : `${formatSize(factor)} times the rows`;
  return `${opening} They remove ${formatShare(varianceReduction)} of it, as ${gain} would.`;
}
