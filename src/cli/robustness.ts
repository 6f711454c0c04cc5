import type { Contrast, Result } from '../schema/result.ts';
import { summarizeRobustness } from '../schema/robustness-wording.ts';
import { getCellText } from '../schema/tables/model.ts';
import { robustnessTable } from '../schema/tables/robustness.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

export function formatRobustness(result: Result, contrast: Contrast): string[] {
  const summary = summarizeRobustness(result, contrast);
  const table = robustnessTable.createTable({ ...result, contrasts: [contrast] });
  if (!summary || !table) return [];
  const header = [table.rowHeader, ...table.columns.map(({ title }) => title)];
  const rows = table.rows.map(({ label, cells }) => [label, ...cells.map(getCellText)]);
  return formatSection('Robustness', [
    ...formatParagraph(summary.verdict.message),
    ...summary.findings.flatMap((finding) => formatParagraph(finding, '- ')),
    ...formatTable([header, ...rows], [2]),
    ...formatParagraph(summary.notes.join(' ')),
  ]);
}
