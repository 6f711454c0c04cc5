// The flow of rows from the file to the estimate, by arm and reason.
import { formatCount } from '../format.ts';
import type { Analysis } from '../result.ts';
import { formatContrast } from '../wording.ts';
import {
  createNumberCell,
  type ResultTable,
  type TableDefinition,
  type TableRow,
} from './model.ts';

const TITLE = 'Flow of rows';

function sumCounts(counts: number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

function createTable({ rows, arms, contrasts, request, armColumn }: Analysis): ResultTable {
  const createRow = (
    label: string,
    total?: number,
    byArm: (number | undefined)[] = [],
  ): TableRow => ({
    label,
    cells: [total, ...arms.map((_, arm) => byArm[arm])].map((count) =>
      createNumberCell(count, formatCount),
    ),
  });
  const sizes = arms.map(({ n }) => n);
  const countsUnits = request.unit !== undefined;
  const isKnownByArm = !countsUnits && rows.leftOut.every(({ byArm }) => byArm);
  const readSizes = isKnownByArm
    ? sizes.map((size, arm) => size + sumCounts(rows.leftOut.map(({ byArm }) => byArm![arm])))
    : undefined;
  const comparisonRows = contrasts.flatMap(({ comparedRows, ...contrast }, index) => {
    if (!comparedRows) return [];
    const suffix = contrasts.length > 1 ? `, ${formatContrast(contrast)}` : '';
    const compared = arms.map(
      (_, arm) =>
        ({ 0: comparedRows.control.rows, [index + 1]: comparedRows.treated.rows })[arm] as
          number | undefined,
    );
    const excluded = compared.map((count, arm) =>
      count === undefined ? undefined : sizes[arm] - count,
    );
    return Object.entries({
      'Left out: no counterpart in the other arm': excluded,
      Compared: compared,
    }).map(([label, counts]) =>
      createRow(label + suffix, sumCounts(counts.map((count) => count ?? 0)), counts),
    );
  });
  return {
    title: TITLE,
    rowHeader: 'Stage',
    columns: [
      { title: 'All' },
      ...arms.map(({ level }) => ({ title: level, groups: [armColumn ?? request.treatment] })),
    ],
    rows: [
      createRow('In the file', rows.read, readSizes),
      ...rows.leftOut.map(({ reason, n, byArm }) =>
        createRow(`Left out: ${reason}`, n, countsUnits ? undefined : byArm),
      ),
      createRow('Analysed', rows.used, countsUnits ? undefined : sizes),
      ...(countsUnits ? [createRow('Units analysed', sumCounts(sizes), sizes)] : []),
      ...comparisonRows,
    ],
    notes: [
      rows.leftOut.length > 1 && 'A row is counted under the first reason that applies.',
      !countsUnits &&
        rows.leftOut.some(({ code }) => code === 'missing-outcome') &&
        'Rows without an outcome stay in the population of the estimate: similar rows are weighted to represent them.',
      request.counts !== undefined && `Each row of the file is counted ${request.counts} times.`,
    ].filter((note) => note !== false),
  };
}

export const flowTable: TableDefinition = {
  label: TITLE,
  createTable,
  remedy: 'Run the analysis again.',
};
