import { toSingleLine } from '../../safe-text.ts';
import { listGroupRows, listSections } from '../layout.ts';
import { getCellText, type ResultTable } from '../model.ts';

// Word ignores style sheets and the borders of rows, so every cell has its own style.
const TOP_RULE = 'border-top:1pt solid';
const BOTTOM_RULE = 'border-bottom:1pt solid';
const THIN_RULE = 'border-bottom:0.5pt solid';
/** Excel's text format: a pasted cell is then neither a formula nor a date. */
const TEXT_FORMAT = "mso-number-format:'\\@'";

/** ASCII, so that a fragment needs no declaration of its encoding. */
export function escapeHtml(text: string): string {
  return toSingleLine(text).replace(/[&<>"']|[^ -~]/gu, (match) => `&#${match.codePointAt(0)};`);
}

function formatCell(tag: string, text: string, styles: (string | false)[], attributes = '') {
  const style = ['padding:2pt 6pt', 'vertical-align:top', TEXT_FORMAT, ...styles].filter(Boolean);
  return `<${tag}${attributes} style="${style.join(';')}">${escapeHtml(text)}</${tag}>`;
}

/** A fragment with a title, a table with a journal's three rules, and its notes. */
export function formatHtmlTable(table: ResultTable): string {
  const { title, rowHeader, columns, rows, notes } = table;
  const alignments = [true, ...columns.map(({ isText }) => isText)].map(
    (isText) => `text-align:${isText ? 'left' : 'right'}`,
  );
  const groupRows = listGroupRows(columns).map((spans, depth) =>
    [{ title: '', columnCount: 1 }, ...spans].map((span) =>
      formatCell(
        span.title ? 'th' : 'td',
        span.title,
        ['text-align:center', depth === 0 && TOP_RULE, span.title !== '' && THIN_RULE],
        ` colspan="${span.columnCount}"`,
      ),
    ),
  );
  const titleRow = [rowHeader, ...columns.map((column) => column.title)].map((text, index) =>
    formatCell('th', text, [alignments[index], groupRows.length === 0 && TOP_RULE, THIN_RULE]),
  );
  const bodyRows = listSections(table).flatMap((section) => {
    const hasTitle = section.title !== undefined;
    const span = ` colspan="${alignments.length}"`;
    const heading = [formatCell('th', section.title ?? '', [alignments[0]], span)];
    const sectionRows = section.rows.map((row) =>
      alignments.map((alignment, index) =>
        formatCell('td', index === 0 ? row.label : getCellText(row.cells[index - 1]), [
          alignment,
          hasTitle && index === 0 && 'padding-left:16pt',
          row === rows.at(-1) && BOTTOM_RULE,
        ]),
      ),
    );
    return hasTitle ? [heading, ...sectionRows] : sectionRows;
  });
  const formatRow = (cells: string[]): string => `<tr>${cells.join('')}</tr>`;
  return [
    `<p><b>${escapeHtml(title)}</b></p>`,
    '<table style="border-collapse:collapse">',
    '<thead>',
    ...[...groupRows, titleRow].map(formatRow),
    '</thead>',
    '<tbody>',
    ...bodyRows.map(formatRow),
    '</tbody>',
    '</table>',
    ...notes.map((note) => `<p style="font-size:9pt">${escapeHtml(note)}</p>`),
    '',
  ].join('\n');
}
