import { toSingleLine } from '../../safe-text.ts';
import { getQualifiedTitle, listSections } from '../layout.ts';
import { getCellText, type ResultTable } from '../model.ts';

/** Inline markup of CommonMark, GitHub and Pandoc, and the starts of automatic links and emoji. */
const INLINE_MARKUP = /[\\`*_[\]<>|&~^$@{}]|:(?=\S)|(?<=www)\.|(?<=-)-/gi;
/** The last character of a marker that would open a block at the start of a line. */
const BLOCK_MARKER = /^[#+=:-]|(?<=^\w+)[.)](?= |$)/;

function escapeInline(text: string): string {
  return toSingleLine(text).trim().replace(INLINE_MARKUP, '\\$&');
}

/** A paragraph that renders as `text`. */
export function escapeMarkdown(text: string): string {
  return escapeInline(text).replace(BLOCK_MARKER, '\\$&');
}

function formatBold(text: string): string {
  return text.trim() && `**${escapeInline(text)}**`;
}

/** A pipe table, padded so that it also reads as plain text. */
export function formatMarkdownTable(table: ResultTable): string {
  const { title, rowHeader, columns, notes } = table;
  const header = [rowHeader, ...columns.map(getQualifiedTitle)].map(escapeInline);
  const body = listSections(table).flatMap((section) => [
    ...(section.title === undefined ? [] : [[formatBold(section.title)]]),
    ...section.rows.map(({ label, cells }) => {
      const texts = [label, ...cells.map(getCellText)].map(escapeInline);
      return section.title === undefined ? texts : texts.with(0, `\u2003${texts[0]}`);
    }),
  ]);
  const isLeftAligned = [true, ...columns.map(({ isText }) => isText)];
  const widths = header.map((_, index) =>
    Math.max(3, ...[header, ...body].map((row) => row[index]?.length ?? 0)),
  );
  const rule = widths.map((width, index) =>
    isLeftAligned[index] ? ':'.padEnd(width, '-') : ':'.padStart(width, '-'),
  );
  const lines = [header, rule, ...body].map((row) => {
    const cells = widths.map((width, index) =>
      (row[index] ?? '')[isLeftAligned[index] ? 'padEnd' : 'padStart'](width),
    );
    return `| ${cells.join(' | ')} |`;
  });
  return `${[formatBold(title), lines.join('\n'), ...notes.map(escapeMarkdown)].join('\n\n')}\n`;
}
