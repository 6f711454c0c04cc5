// The wording of a time-to-event outcome that the terminal, the panel and the tables share.
import type { Interval } from './common.ts';
import { formatBarePValue, formatMean, formatRatio } from './effect-figures.ts';
import type { Analysis, Contrast } from './result.ts';
import type { EffectScale } from './scale.ts';
import { getTickStep, type RiskPoint } from './survival.ts';

/** The scale of the risk curves, whatever the measure. */
export const RISK_SCALE: EffectScale = {
  name: 'risk-difference',
  factor: 100,
  unit: '%',
  symbol: '%',
};

export function formatRisk(risk: Interval): string {
  return formatMean(risk, RISK_SCALE);
}

export function getUnadjustedName({ outcome }: Analysis): string {
  return outcome.followUp?.competing.length ? 'Aalen–Johansen' : 'Kaplan–Meier';
}

/** Whether the curves can differ from the unadjusted ones. */
export function hasAdjustedRisks({ features, request }: Analysis): boolean {
  return features.length > 0 || typeof request.propensity === 'string';
}

export function getTimeTitle({ outcome, request }: Analysis): string {
  const { unit } = outcome.followUp!;
  const name = request.start === undefined ? request.time! : `Time since ${request.start}`;
  return unit === undefined || name.toLowerCase().includes(unit) ? name : `${name} (${unit})`;
}

/** The first point at or after each tick, and the horizon. */
export function listKeyRisks(risks: RiskPoint[]): RiskPoint[] {
  const horizon = risks.at(-1)!.time;
  const step = getTickStep(horizon);
  const countTicks = (time: number): number => Math.floor(time / step + 1e-9);
  return risks.filter(
    ({ time }, k) =>
      time === horizon ||
      (countTicks(time) > countTicks(risks[k - 1]?.time ?? 0) && horizon - time > step / 2),
  );
}

export function getHazardRatioLabel({ outcome }: Analysis, { logRank }: Contrast): string {
  const name = outcome.followUp?.competing.length ? 'Cause-specific hazard ratio' : 'Hazard ratio';
  return logRank?.isWeighted ? `${name}, weighted` : name;
}

export function getLogRankLabel({ logRank }: Contrast): string {
  return `Log-rank p-value${logRank?.isWeighted ? ', weighted' : ''}`;
}

/** The secondary figures, which cover all follow-up. */
export function listHazardFigures(
  analysis: Analysis,
  contrast: Contrast,
): [label: string, value: string][] {
  const { hazardRatio, logRank } = contrast;
  const figures: [string, string | undefined][] = [
    [getHazardRatioLabel(analysis, contrast), hazardRatio && formatRatio(hazardRatio)],
    [getLogRankLabel(contrast), logRank && formatBarePValue(logRank.pValue)],
  ];
  return figures.filter((figure): figure is [string, string] => figure[1] !== undefined);
}

export const HAZARD_FIGURES_NOTE =
  'The hazard ratio and the log-rank test are secondary figures. They cover all follow-up, and assume that censoring is unrelated to the covariates.';
