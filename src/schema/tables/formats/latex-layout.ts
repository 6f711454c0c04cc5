// Fits a table to the text block of the article class, the smallest in common use. Widths are in digits.
import { getCellText, type ResultTable } from '../model.ts';

/** 345 pt in `\small` and in `\footnotesize`, less a margin for the estimate's error. */
const SMALL_LINE_WIDTH = 72;
export const LINE_WIDTH = 79;
export const COLUMN_GAP = 2;
/** A section's rows are indented by 1 em. */
const INDENT_WIDTH = 2;
/** A column of words wraps at this width before the table is split. */
const MIN_TEXT_WIDTH = 22;
const MAX_PAGE_LINES = 44;
const MIN_BODY_LINES = 12;
/** A space outside the final parentheses, or the position after an underscore. */
const BREAK_OPPORTUNITY = / (?![^()]*\d\)$)|(?<=_)/;

/** As much of a table as fits on one page. */
export interface TablePart extends ResultTable {
  /** Of the labels, then of each column. Absent if no cell needs to wrap. */
  widths?: number[];
}

export function measureText(text: string): number {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const narrowCount = count(/[ .,:()ijlft]/g);
  const wideCount = count(/[\p{Lu}mw%&=<>+−]/gu);
  // pdfLaTeX prints such a character as its code point.
  const codePointCount = count(/[^\p{sc=Latin}\p{sc=Greek}\p{sc=Common}]/gu);
  return text.length - 0.35 * narrowCount + 0.55 * wideCount + 3 * codePointCount;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function measureRow(widths: number[]): number {
  return sum(widths) + COLUMN_GAP * (widths.length - 1);
}

/** Each column's width without wrapping, and with all the wrapping that still reads well. */
function measureColumns({ rowHeader, columns, rows }: ResultTable) {
  const hasSections = rows.some(({ section }) => section !== undefined);
  return [{ title: rowHeader, isText: true }, ...columns].map(({ title, isText }, index) => {
    const cells = rows.map((row) => (index === 0 ? row.label : getCellText(row.cells[index - 1])));
    const texts = [title, ...cells];
    const indent = index === 0 && hasSections ? INDENT_WIDTH : 0;
    const natural = indent + Math.max(1, ...texts.map(measureText));
    const words = texts.flatMap((text) => text.split(BREAK_OPPORTUNITY));
    const longestWord = Math.min(LINE_WIDTH / 2, indent + Math.max(...words.map(measureText)));
    return { natural, min: Math.min(natural, Math.max(longestWord, isText ? MIN_TEXT_WIDTH : 1)) };
  });
}

/** Undefined if the table fits without wrapping. Otherwise the spare width goes to the columns that wrap. */
function computeWidths(table: ResultTable): number[] | undefined {
  const sizes = measureColumns(table);
  const naturalWidth = measureRow(sizes.map(({ natural }) => natural));
  const headings = table.columns.flatMap(({ groups = [] }) => groups);
  const sections = table.rows.map(({ section = '' }) => section);
  const fitsHeadings = [...Map.groupBy(headings, String)].every(
    ([title, { length }]) => measureText(title) <= 8 * length,
  );
  if (Math.max(naturalWidth, ...sections.map(measureText)) <= SMALL_LINE_WIDTH && fitsHeadings)
    return undefined;
  const spare = Math.max(0, LINE_WIDTH - measureRow(sizes.map(({ min }) => min)));
  const shortfall = sum(sizes.map(({ natural, min }) => natural - min));
  if (spare >= shortfall)
    return sizes.map(({ natural }) => natural + (spare - shortfall) / sizes.length);
  return sizes.map(({ natural, min }) => min + (spare * (natural - min)) / shortfall);
}

/** Splits a table that is too wide, between its outermost column groups where they fit. */
function splitColumns(table: ResultTable): ResultTable[] {
  const { columns, rows } = table;
  const [labelWidth, ...widths] = measureColumns(table).map(({ min }) => min);
  const parts: ResultTable[] = [];
  for (let start = 0, end = 1; start < columns.length; start = end++) {
    const fits = (limit: number): boolean =>
      measureRow([labelWidth, ...widths.slice(start, limit)]) <= LINE_WIDTH;
    while (end < columns.length && fits(end + 1)) end++;
    const group = columns[end]?.groups?.[0];
    const groupStart = columns.findIndex(({ groups }) => group && groups?.[0] === group);
    if (groupStart > start && groupStart < end) end = groupStart;
    parts.push({
      ...table,
      columns: columns.slice(start, end),
      rows: rows.map((row) => ({ ...row, cells: row.cells.slice(start, end) })),
    });
  }
  return parts;
}

/** Splits a table that is too long into parts of about equal length. */
function splitRows(table: TablePart): TablePart[] {
  const { rows, notes, widths } = table;
  const countLines = (text: string, width = Infinity): number =>
    Math.max(1, Math.ceil(measureText(text) / (width + 0.01)));
  const lineCounts = rows.map(({ section, label, cells }, index) => {
    const texts = [label, ...cells.map(getCellText)];
    const hasHeading = section !== undefined && section !== rows[index - 1]?.section;
    return Number(hasHeading) + Math.max(...texts.map((text, i) => countLines(text, widths?.[i])));
  });
  const noteLines = countLines(notes.join(' '), LINE_WIDTH);
  const partCount = Math.ceil(
    sum(lineCounts) / Math.max(MIN_BODY_LINES, MAX_PAGE_LINES - noteLines),
  );
  const linesPerPart = sum(lineCounts) / partCount;
  let lineIndex = 0;
  const parts = Map.groupBy(rows, (_, index) => {
    lineIndex += lineCounts[index];
    return Math.floor((lineIndex - lineCounts[index]) / linesPerPart);
  });
  return partCount > 1 ? [...parts.values()].map((part) => ({ ...table, rows: part })) : [table];
}

export function paginateTable(table: ResultTable): TablePart[] {
  return splitColumns(table).flatMap((part) => splitRows({ ...part, widths: computeWidths(part) }));
}
