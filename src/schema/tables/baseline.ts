import { formatCount, formatNumber, formatTime, formatToPrecision } from '../format.ts';
import type { Analysis, Contrast } from '../result.ts';
import type { ArmSummary, Balance } from '../subgroups.ts';
import { type ContrastBlock, joinContrasts } from './contrast-blocks.ts';
import { type Cell, createNumberCell, type TableDefinition } from './model.ts';

const TITLE = 'Baseline characteristics';

function createSummaryCell(
  summary: ArmSummary | undefined,
  hasCounts: boolean,
  isTime: boolean,
): Cell {
  if (!summary) return undefined;
  const { mean, standardDeviation, count } = summary;
  if (standardDeviation === undefined) {
    const percentage = `${(100 * mean).toFixed(1)}%`;
    return hasCounts ? `${formatCount(count!)} (${percentage})` : percentage;
  }
  if (isTime) return `${formatTime(mean, 'day')} (${formatNumber(standardDeviation)} days)`;
  const format = (value: number): string =>
    standardDeviation > 0 ? formatToPrecision(value, standardDeviation / 2) : formatNumber(value);
  return `${format(mean)} (${format(standardDeviation)})`;
}

function createBlock(
  { arms, features }: Analysis,
  { baseline }: Contrast,
  index: number,
): ContrastBlock | undefined {
  if (!baseline) return undefined;
  const { rows, effectiveRows, characteristics } = baseline;
  const stages = effectiveRows ? [['Before weighting'], ['After weighting']] : [[]];
  const createCells = (column: string, balance: Balance, hasCounts: boolean): Cell[] => {
    const isTime = features.some(
      (feature) => feature.name === column && feature.kind === 'numeric' && feature.time,
    );
    return [
      createSummaryCell(balance.control, hasCounts, isTime),
      createSummaryCell(balance.treated, hasCounts, isTime),
      createNumberCell(balance.standardizedDifference, (value) =>
        value.toFixed(2).replace('-0.00', '0.00').replace('-', '−'),
      ),
    ];
  };
  return {
    columns: stages.flatMap((groups) =>
      [arms[0].level, arms[index + 1].level, 'SMD'].map((title) => ({ title, groups })),
    ),
    rows: [
      {
        label: 'Sample size',
        cells: [rows, effectiveRows ?? []]
          .flat()
          .flatMap(({ control, treated }) => [
            ...[control, treated].map((size) => createNumberCell(Math.round(size), formatCount)),
            undefined,
          ]),
      },
      ...characteristics.map(({ column, level, before, after }) => ({
        label: level === undefined ? `${column}, mean (SD)` : `${column}: ${level}`,
        cells: [
          ...createCells(column, before, true),
          ...(after ? createCells(column, after, false) : []),
        ],
      })),
    ],
  };
}

export const baselineTable: TableDefinition = {
  label: TITLE,
  createTable: (analysis) =>
    joinContrasts(analysis, createBlock, {
      title: TITLE,
      rowHeader: analysis.armColumn ?? analysis.request.treatment,
      notes: [
        'Cells are a mean (SD) of the recorded values, or a count (%). SMD is the standardised mean difference.',
        analysis.contrasts.some(({ baseline }) => baseline?.effectiveRows) &&
          'The weights are those of the estimate, and the sample size after weighting is the effective one.',
        analysis.request.unit === undefined &&
          analysis.rows.leftOut.some(({ code }) => code === 'missing-outcome') &&
          'Rows without an outcome are included, except in the weighted columns.',
        analysis.request.weights !== undefined &&
          'Means and percentages include the sampling weights; counts do not.',
        analysis.warnings.some(({ code }) => code === 'confounder-gaps') &&
          'Rows that lack a confounder are left out, as the flow of rows shows. Means and percentages are weighted to represent them; counts are not.',
        analysis.design === 'dose' &&
          'The groups are the lower and the higher doses. The estimate does not weight them against each other, so the table has no weighted columns.',
      ].filter((note) => note !== false),
    }),
  remedy: 'It needs covariates, and a run that includes the checks.',
};
