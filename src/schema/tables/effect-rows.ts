// The figures that accompany an effect, for its table, the terminal and the panel.
import type { Interval } from '../common.ts';
import type { EffectSummary } from '../effect.ts';
import {
  formatBarePValue,
  formatMean,
  formatNumberNeeded,
  formatPercentages,
  formatRatio,
  getRatioLabel,
  PERCENT_SCALE,
  RATIO_SCALE,
} from '../effect-figures.ts';
import { appendUnit, formatCount, formatSize, limitWidth } from '../format.ts';
import type { Analysis, Contrast } from '../result.ts';
import { isRiskScale } from '../scale.ts';
import { type Cell, createIntervalCell, createNumberCell } from './model.ts';

export function createRatioCell(ratio: Interval | undefined): Cell {
  return ratio && createIntervalCell(ratio, RATIO_SCALE, formatRatio(ratio));
}

function createLiftCell({ estimate, lower, upper }: Interval): Cell {
  const lift = { estimate: estimate - 1, lower: lower - 1, upper: upper - 1 };
  // A wider interval would round a lift of 115% to 110%.
  return createIntervalCell(lift, PERCENT_SCALE, formatPercentages(lift, limitWidth(lift, 0.99)));
}

function createNumberNeededCell(number: EffectSummary['numberNeededToTreat']): Cell {
  if (!number) return undefined;
  const { estimate: value, lower, upper } = number;
  return { text: formatNumberNeeded(number), value, lower, upper: upper ?? undefined };
}

/**
 * The same labels for every contrast of an analysis, with no cell for a figure that the effect lacks.
 * @param armNames What the labels call the two arms.
 */
export function listEffectCells(
  { scale, features }: Analysis,
  { effect }: Contrast,
  armNames: Record<'control' | 'treated', string>,
): [label: string, cell: Cell][] {
  const { standardError, pValue, means, events, ratio, oddsRatio } = effect ?? {};
  const quantity = isRiskScale(scale) ? 'Risk' : 'Mean';
  const meanName = features.length > 0 ? `Adjusted ${quantity.toLowerCase()}` : quantity;
  const sides = ['control', 'treated'] as const;
  const isIncrease = effect !== undefined && effect.estimate > 0;
  const numberNeeded = createNumberNeededCell(effect?.numberNeededToTreat);
  return [
    [
      'Standard error',
      createNumberCell(standardError && scale.factor * standardError, (value) =>
        appendUnit(formatSize(value), scale.symbol),
      ),
    ],
    ['p-value', createNumberCell(pValue, formatBarePValue)],
    ...sides.map((side): [string, Cell] => [
      `Events with ${armNames[side]}`,
      events && `${formatCount(events[side].events)} of ${formatCount(events[side].rows)}`,
    ]),
    ...sides.map((side): [string, Cell] => [
      `${meanName} with ${armNames[side]}`,
      means && createIntervalCell(means[side], scale, formatMean(means[side], scale, effect)),
    ]),
    [getRatioLabel(scale), createRatioCell(ratio)],
    ['Lift (relative change)', ratio && createLiftCell(ratio)],
    ['Odds ratio', createRatioCell(oddsRatio)],
    ['Number needed to treat, for one event more', isIncrease ? numberNeeded : undefined],
    ['Number needed to treat, for one event fewer', isIncrease ? undefined : numberNeeded],
  ];
}

/** The figures that one contrast has, with its arms by name. */
export function listEffectFigures(analysis: Analysis, contrast: Contrast): [string, Cell][] {
  return listEffectCells(analysis, contrast, contrast).filter(([, cell]) => cell !== undefined);
}
