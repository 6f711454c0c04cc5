import { toSingleLine } from '../../safe-text.ts';
import { toCsv } from '../../spreadsheet.ts';
import { getQualifiedTitle } from '../layout.ts';
import { type Cell, isNumericCell, type ResultTable } from '../model.ts';

function hasLimits(cell: Cell): boolean {
  return isNumericCell(cell) && (cell.lower ?? cell.upper) !== undefined;
}

function listFields(cell: Cell): (string | number)[] {
  if (!isNumericCell(cell)) return [cell ?? '', '', ''];
  return [cell.value, cell.lower ?? '', cell.upper ?? ''];
}

/** One header row and unrounded numbers, with an interval's limits in fields of their own. */
export function formatCsvTable({ rowHeader, columns, rows }: ResultTable): string {
  const hasSections = rows.some(({ section }) => section !== undefined);
  const fieldCounts = columns.map((_, index) =>
    rows.some(({ cells }) => hasLimits(cells[index])) ? 3 : 1,
  );
  const titles = columns
    .map(getQualifiedTitle)
    .flatMap((title, index) =>
      [title, `${title}: lower`, `${title}: upper`].slice(0, fieldCounts[index]),
    );
  const records = [
    ['Section', rowHeader || 'Row', ...titles],
    ...rows.map(({ section = '', label, cells }) => [
      section,
      label,
      ...fieldCounts.flatMap((count, index) => listFields(cells[index]).slice(0, count)),
    ]),
  ];
  return toCsv(
    records.map((record) =>
      record
        .slice(hasSections ? 0 : 1)
        .map((field) => (typeof field === 'string' ? toSingleLine(field) : field)),
    ),
  );
}
