import type { ResultTable } from '../model.ts';
import { formatCsvTable } from './csv.ts';
import { formatHtmlTable } from './html.ts';
import { formatLatexTable } from './latex.ts';
import { formatMarkdownTable } from './markdown.ts';

interface TableFormat {
  label: string;
  formatTable(table: ResultTable): string;
}

/** Every format, by its name for `--format`. */
export const TABLE_FORMATS = {
  html: { label: 'Word (HTML)', formatTable: formatHtmlTable },
  latex: { label: 'LaTeX', formatTable: formatLatexTable },
  markdown: { label: 'Markdown', formatTable: formatMarkdownTable },
  csv: { label: 'CSV', formatTable: formatCsvTable },
} satisfies Record<string, TableFormat>;

export type TableFormatName = keyof typeof TABLE_FORMATS;

export const TABLE_FORMAT_NAMES = Object.keys(TABLE_FORMATS) as TableFormatName[];
