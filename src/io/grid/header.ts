import { hasColumns } from '../../engine/data/names.ts';
import { Form, isBlank, isNumberForm, parseCell } from '../cells.ts';
import type { Cell } from '../formats/format.ts';
import { createFileError, type DatasetSource } from '../source.ts';

/** A header is looked for among this many rows that are not empty. */
const MAX_TITLE_ROWS = 50;
/** A survey export has two: the questions, and their codes. */
const MAX_LABEL_ROWS = 2;

export interface Header {
  /** Its index among the file's first rows. */
  index: number;
  /** How many rows just below it hold units or descriptions. */
  labelRowCount: number;
  /** As written, one for each column. */
  cells: string[];
}

function listNonBlankCells(row: Cell[]): Cell[] {
  return row.filter((cell) => !isBlank(cell));
}

function isAllWords(cells: Cell[]): boolean {
  return cells.every((cell) => parseCell(cell).form === Form.word);
}

/** The first row that names most of the columns, which passes over titles and rows of group names. */
function findHeaderRow(rows: Cell[][]): Cell[] {
  const body = rows.slice(rows.length >> 1);
  const usedColumns = new Set(
    body.flatMap((row) => row.flatMap((cell, j) => (isBlank(cell) ? [] : j))),
  );
  const topRows = rows.slice(0, MAX_TITLE_ROWS);
  const firstWideRow = topRows.find(
    (row) => new Set(listNonBlankCells(row)).size > 0.6 * usedColumns.size,
  );
  // In a narrow table a line of details can pass for broad, but the header fills every column.
  const firstFullRow = topRows.find((row) => listNonBlankCells(row).length >= usedColumns.size);
  const isFullRowHeader =
    firstFullRow &&
    isAllWords(listNonBlankCells(firstFullRow)) &&
    new Set(listNonBlankCells(firstFullRow)).size >= usedColumns.size &&
    firstFullRow.some((_, j) => {
      const below = body.filter((row) => row !== firstFullRow && !isBlank(row[j]));
      return below.length > 0 && !isAllWords([below[0][j]]);
    });
  return isFullRowHeader ? firstFullRow : (firstWideRow ?? firstFullRow ?? rows[0]);
}

function hasRowLabels(header: Cell[], body: Cell[][]): boolean {
  return (
    body.every((row) => row.length === header.length + 1) &&
    body.some((row) => !isBlank(row.at(-1))) &&
    new Set(body.map((row) => row[0])).size === body.length
  );
}

/** A row of labels has no number or date, and has words above most of the columns that hold those. */
function countLabelRows(body: Cell[][]): number {
  const forms = body
    .slice(0, MAX_LABEL_ROWS + 20)
    .map((row) => row.map((cell) => parseCell(cell).form));
  const below = forms.slice(MAX_LABEL_ROWS);
  const numericColumns = (forms.at(0) ?? []).flatMap((_, j) =>
    below.some((row) => row[j] >= Form.number) && below.every((row) => row[j] !== Form.word)
      ? j
      : [],
  );
  const isLabels = (row: Form[]): boolean =>
    row.every((form) => form <= Form.word) &&
    numericColumns.filter((j) => row[j] === Form.word).length >=
      Math.max(2, numericColumns.length / 2);
  return Math.max(
    0,
    forms.findIndex((row) => !isLabels(row)),
  );
}

/** A row that holds all of `requiredColumns` is the header, whatever the rows around it look like. */
export function findHeader(
  source: DatasetSource,
  firstRows: Cell[][],
  mayHaveRowLabels: boolean,
  requiredColumns: string[] = [],
): Header {
  const rows = firstRows.filter((row) => !row.every(isBlank));
  if (rows.length === 0) {
    throw createFileError(
      source,
      'empty-file',
      'is empty. Choose a file with a header and rows of data.',
    );
  }
  const namedRow = rows
    .slice(0, MAX_TITLE_ROWS)
    .find((row) => requiredColumns.length > 0 && hasColumns(row.map(String), requiredColumns));
  const row = namedRow ?? findHeaderRow(rows);
  const index = firstRows.indexOf(row);
  // pandas names the columns of an unlabelled table 0, 1, 2 and so on.
  const isNumbered =
    listNonBlankCells(row).length > 2 &&
    listNonBlankCells(row).every((cell, j) => String(cell) === String(j));
  if (
    !namedRow &&
    !isNumbered &&
    listNonBlankCells(row).every((cell) => isNumberForm(parseCell(cell).form))
  ) {
    const predicate = `has no header: row ${index + 1} holds only numbers. Add a row of column names above it.`;
    throw createFileError(source, 'no-header', predicate);
  }
  const body = rows.slice(rows.indexOf(row) + 1);
  const written = mayHaveRowLabels && hasRowLabels(row, body) ? ['', ...row] : row;
  const last = written.findLastIndex(
    (cell, j) =>
      !isBlank(cell) || body.some((other) => other.length <= written.length && !isBlank(other[j])),
  );
  const cells = written.slice(0, last + 1).map(String);
  return { index, labelRowCount: countLabelRows(body), cells };
}
