// The terminal's lines on a panel: its effects by time since adoption, and by cohort.
import type { Contrast, Result } from '../schema/result.ts';
import { cohortsTable, eventStudyTable } from '../schema/tables/adoption.ts';
import { getCellText, type ResultTable } from '../schema/tables/model.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

const MAX_ROWS = 16;
const MAX_LEADS = 5;

function formatRows(
  { title, rowHeader, columns, rows, notes }: ResultTable,
  firstRow: number,
): string[] {
  const shown = rows.slice(firstRow, firstRow + MAX_ROWS);
  const header = [rowHeader, ...columns.map((column) => column.title)];
  return formatSection(title, [
    ...formatTable(
      [header, ...shown.map(({ label, cells }) => [label, ...cells.map(getCellText)])],
      [1],
    ),
    ...(shown.length < rows.length
      ? [`… and ${rows.length - shown.length} more, which --json lists.`]
      : []),
    ...formatParagraph(notes.join(' ')),
  ]);
}

export function formatAdoptionSections(
  result: Result,
  { eventStudy, cohorts }: Contrast,
): string[] {
  if (!eventStudy || !cohorts) return [];
  const firstRow = Math.max(
    0,
    eventStudy.findIndex(({ offset }) => offset >= -MAX_LEADS),
  );
  return [
    ...(eventStudy.length > 1 ? formatRows(eventStudyTable.createTable(result)!, firstRow) : []),
    ...(cohorts.length > 1 ? formatRows(cohortsTable.createTable(result)!, 0) : []),
  ];
}
