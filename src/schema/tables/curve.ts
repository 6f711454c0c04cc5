import { listDoseChanges } from '../dose-choice.ts';
import { describeSlope, describeUnsupportedDoses, listKeyPoints } from '../dose-wording.ts';
import { formatMean } from '../effect-figures.ts';
import { formatExact } from '../format.ts';
import type { Analysis } from '../result.ts';
import { createIntervalCell, type ResultTable, type TableDefinition } from './model.ts';

function createTable(analysis: Analysis): ResultTable | undefined {
  const {
    request,
    scale,
    contrasts: [contrast],
  } = analysis;
  const { curve, doseResponse } = contrast;
  if (!curve || !doseResponse) return undefined;
  const changes = listDoseChanges(contrast);
  return {
    title: `Dose–response of ${request.outcome}`,
    rowHeader: request.treatment,
    columns: [
      { title: 'Mean (95% interval)' },
      { title: `Effect against ${contrast.control} (95% interval)` },
    ],
    rows: listKeyPoints(contrast).map((point) => ({
      label: formatExact(point.dose),
      cells: [
        createIntervalCell(point, scale, formatMean(point, scale)),
        point.dose === doseResponse.control
          ? 'reference'
          : createIntervalCell(changes[curve.indexOf(point)], scale),
      ],
    })),
    notes: [
      'Means are those had every row got the dose.',
      describeSlope(analysis, doseResponse),
      describeUnsupportedDoses(curve),
    ].filter((note) => note !== undefined),
  };
}

export const curveTable: TableDefinition = {
  label: 'Dose–response curve',
  createTable,
  remedy: 'Run the analysis with a dose as the treatment.',
  flags: '--dose',
};
