import { formatCount, formatExact } from '../format.ts';
import type { Analysis } from '../result.ts';
import {
  formatRisk,
  getTimeTitle,
  getUnadjustedName,
  hasAdjustedRisks,
  listKeyRisks,
  RISK_SCALE,
} from '../survival-wording.ts';
import { formatContrast } from '../wording.ts';
import {
  createIntervalCell,
  createNumberCell,
  type ResultTable,
  type TableDefinition,
} from './model.ts';

const SIDES = ['control', 'treated'] as const;

function createTable(analysis: Analysis): ResultTable | undefined {
  const { request, outcome, contrasts } = analysis;
  if (!contrasts.every(({ risks }) => risks)) return undefined;
  const curves = contrasts.map(({ risks }) => listKeyRisks(risks!));
  return {
    title: `Risk of ${request.outcome} = ${outcome.event} over time`,
    rowHeader: getTimeTitle(analysis),
    // Each contrast has its own population, and so its own risk under the control.
    columns: contrasts.flatMap((contrast) =>
      SIDES.flatMap((side) => {
        const groups = [
          ...(contrasts.length > 1 ? [formatContrast(contrast)] : []),
          `${request.treatment} = ${contrast[side]}`,
        ];
        return ['Risk (95% interval)', 'At risk'].map((title) => ({ title, groups }));
      }),
    ),
    rows: curves[0].map(({ time }, k) => ({
      label: formatExact(time),
      cells: curves.flatMap((points) =>
        SIDES.flatMap((side) => [
          createIntervalCell(points[k][side], RISK_SCALE, formatRisk(points[k][side])),
          createNumberCell(points[k].atRisk[side], formatCount),
        ]),
      ),
    })),
    notes: [
      hasAdjustedRisks(analysis)
        ? 'Risks are adjusted for the covariates and for censoring. Numbers at risk are unweighted.'
        : `Risks are ${getUnadjustedName(analysis)} estimates.`,
    ],
  };
}

export const risksTable: TableDefinition = {
  label: 'Risks over time',
  createTable,
  remedy: 'Run the analysis with a follow-up time and a horizon.',
  flags: '--time COLUMN --horizon T',
};
