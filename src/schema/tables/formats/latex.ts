import { escapeLatex, prependLatexMacros } from '../../latex.ts';
import { listGroupRows, listSections } from '../layout.ts';
import { getCellText, type ResultTable } from '../model.ts';
import { COLUMN_GAP, LINE_WIDTH, paginateTable, type TablePart } from './latex-layout.ts';

/** LaTeX fails with more than 52 pending floats. */
const FLOATS_PER_FLUSH = 20;
const RULE = '\\noalign{\\smallskip}\\hline\\noalign{\\smallskip}';
const ALIGNMENT_COMMANDS = { l: '\\raggedright', c: '\\centering', r: '\\raggedleft' };

type Alignment = keyof typeof ALIGNMENT_COMMANDS;

function formatWidth(width: number): string {
  return `p{${(width / (LINE_WIDTH + 1)).toFixed(3)}\\linewidth}`;
}

/** A cell of a `p` column. It may wrap after an underscore, and not inside an interval. */
function formatWrappedCell(text: string, alignment: Alignment, prefix = ''): string {
  const content = escapeLatex(text.replace(/ (?=[^()]*\d\)$)/g, '\u00A0'));
  const breakable = content.replaceAll('\\_', '\\_\\allowbreak{}');
  return text && `${ALIGNMENT_COMMANDS[alignment]} ${prefix}${breakable}`;
}

function formatTabular(table: TablePart): string[] {
  const { rowHeader, columns, widths } = table;
  const alignments: Alignment[] = ['l', ...columns.map(({ isText }) => (isText ? 'l' : 'r'))];
  // An alignment command redefines \\ inside its cell.
  const endRow = (cells: string[]): string =>
    `${cells.join(' & ')} ${widths ? '\\tabularnewline' : '\\\\'}`;
  const formatCell = (text: string, alignment: Alignment, prefix = ''): string =>
    widths ? formatWrappedCell(text, alignment, prefix) : prefix + escapeLatex(text);
  const formatRow = (texts: string[], indent = ''): string =>
    endRow(texts.map((text, i) => formatCell(text, alignments[i], i === 0 ? indent : '')));
  const formatSpan = (content: string, alignment: Alignment, start: number, count: number) => {
    const width = widths?.slice(start, start + count).reduce((a, b) => a + COLUMN_GAP + b);
    const [left, right] = [start === 0, start + count === alignments.length].map((isEdge) =>
      isEdge ? '@{}' : '',
    );
    return `\\multicolumn{${count}}{${left}${width ? formatWidth(width) : alignment}${right}}{${content}}`;
  };

  const groupLines = listGroupRows(columns).flatMap((spans) => {
    const [cells, rules] = [[''], [] as string[]];
    let start = 1;
    for (const { title, columnCount } of spans) {
      const alignment = columnCount > 1 ? 'c' : alignments[start];
      cells.push(formatSpan(formatCell(title, alignment), alignment, start, columnCount));
      if (title) rules.push(`\\cline{${start + 1}-${start + columnCount}}`);
      start += columnCount;
    }
    return [endRow(cells), `${rules.join('')}\\noalign{\\smallskip}`];
  });
  const indent = widths ? '\\leftskip=1em ' : '\\quad ';
  const bodyLines = listSections(table).flatMap(({ title, rows }) => [
    ...(title
      ? [endRow([formatSpan(formatCell(title, 'l', '\\bfseries '), 'l', 0, alignments.length)])]
      : []),
    ...rows.map(({ label, cells }) =>
      formatRow([label, ...cells.map(getCellText)], title ? indent : ''),
    ),
  ]);
  return [
    `\\begin{tabular}{@{}${(widths?.map(formatWidth) ?? alignments).join('')}@{}}`,
    RULE,
    ...groupLines,
    formatRow([rowHeader, ...columns.map(({ title }) => title)]),
    RULE,
    ...bodyLines,
    RULE,
    '\\end{tabular}',
  ];
}

/** A `table` float that needs no package. A table larger than a page continues in further floats. */
export function formatLatexTable(table: ResultTable): string {
  const parts = paginateTable(table);
  const title = escapeLatex(table.title);
  const notes = table.notes.map(escapeLatex).join('\n');
  const floats = parts.map((part, index) => [
    index > 0 && index % FLOATS_PER_FLUSH === 0 && '\\clearpage',
    '\\begin{table}[htbp]',
    '\\centering',
    index === 0
      ? `\\caption{${title}}`
      : `\\addtocounter{table}{-1}\\caption[]{${title} (continued)}`,
    `${part.widths ? '\\footnotesize' : '\\small'}\\setlength{\\tabcolsep}{4pt}`,
    ...formatTabular(part),
    index === parts.length - 1 &&
      notes &&
      `\\par\\smallskip\\parbox{\\linewidth}{\\footnotesize\\raggedright\n${notes}}`,
    '\\end{table}',
  ]);
  return prependLatexMacros(`${floats.flat().filter(Boolean).join('\n')}\n`);
}
