import { formatBarePValue, isUnadjusted } from '../effect-figures.ts';
import { formatCount, formatNumber, formatShare } from '../format.ts';
import { getFirstStageScale } from '../instrument-wording.ts';
import type { Analysis, Contrast } from '../result.ts';
import { getHazardRatioLabel, getLogRankLabel, HAZARD_FIGURES_NOTE } from '../survival-wording.ts';
import { describeTreatment, getEstimandLabel } from '../wording.ts';
import { createRatioCell, listEffectCells } from './effect-rows.ts';
import {
  type Cell,
  createIntervalCell,
  createNumberCell,
  removeEmptyRows,
  type ResultTable,
  type TableDefinition,
} from './model.ts';

const ARM_NAMES = { control: 'control', treated: 'treatment' };

function listInstrumentCells(
  { scale }: Analysis,
  { compliance }: Contrast,
): [label: string, cell: Cell][] {
  if (!compliance) return [];
  const { offerEffect, firstStage, fStatistic } = compliance;
  return [
    ['Effect of the instrument (intention to treat)', createIntervalCell(offerEffect, scale)],
    ['First stage', createIntervalCell(firstStage, getFirstStageScale(compliance))],
    ['First-stage F', createNumberCell(fStatistic ?? undefined, formatNumber)],
  ];
}

function listCells(analysis: Analysis, contrast: Contrast): [label: string, cell: Cell][] {
  const { scale } = analysis;
  const { effect, naive, alternatives = [], hazardRatio, logRank } = contrast;
  const reduction = effect?.varianceReduction;
  return [
    [
      'Effect',
      effect ? createIntervalCell(effect, scale) : contrast.unidentified && 'not identified',
    ],
    ...listEffectCells(analysis, contrast, ARM_NAMES),
    ...listInstrumentCells(analysis, contrast),
    [
      'Variance removed by covariates',
      createNumberCell(reduction && 100 * reduction, (percentage) => formatShare(percentage / 100)),
    ],
    [getHazardRatioLabel(analysis, contrast), createRatioCell(hazardRatio)],
    [getLogRankLabel(contrast), createNumberCell(logRank?.pValue, formatBarePValue)],
    ...alternatives.map((other): [string, Cell] => [other.label, createIntervalCell(other, scale)]),
    [
      'Naive difference',
      isUnadjusted(analysis, contrast) ? undefined : createIntervalCell(naive, scale),
    ],
    ['Estimand', effect && getEstimandLabel(effect.estimand)],
    ['Rows', createNumberCell(effect?.rows, formatCount)],
  ];
}

function createTable(analysis: Analysis): ResultTable | undefined {
  const { contrasts, scale, outcome, request } = analysis;
  if (!contrasts.some(({ effect, unidentified }) => effect || unidentified)) return undefined;
  const columns = contrasts.map((contrast) => new Map(listCells(analysis, contrast)));
  const labels = new Set(columns.flatMap((cells) => [...cells.keys()]));
  const notes = [
    `Parentheses hold 95% confidence intervals${scale.symbol ? `; ${scale.symbol}: ${scale.unit}` : ''}.`,
    contrasts[1]?.effect?.pValue !== undefined &&
      'The p-values are not corrected for the number of arms.',
    contrasts.some(({ effect }) => effect?.bounds) &&
      'The arms lost different shares of their outcomes, so intervals and p-values cover Lee bounds.',
    contrasts.some(({ logRank }) => logRank) && HAZARD_FIGURES_NOTE,
    contrasts[0].unidentified,
    contrasts[0].compliance !== undefined &&
      `The instrument’s own effects are those of ${contrasts[0].compliance.offer}.`,
    analysis.assumption,
  ];
  return {
    title: `Effect of ${request.treatment} on ${outcome.quantity}`,
    rowHeader: '',
    columns: contrasts.map((contrast) => ({ title: describeTreatment(analysis, contrast) })),
    rows: removeEmptyRows(
      Array.from(labels, (label) => ({ label, cells: columns.map((cells) => cells.get(label)) })),
    ),
    notes: notes.filter((note) => typeof note === 'string'),
  };
}

export const effectsTable: TableDefinition = {
  label: 'Effects',
  createTable,
  remedy: 'Run the analysis to its end.',
};
