import { escapeLatex, prependLatexMacros } from '../latex.ts';
import type { Methods } from '../report.ts';
import { toSingleLine } from '../safe-text.ts';
import { escapeHtml } from '../tables/formats/html.ts';
import { escapeMarkdown } from '../tables/formats/markdown.ts';
import { formatBibtex, parseReference } from './bibtex.ts';

/** The paragraph and then each reference, as paragraphs of one format. */
function createFormatter(formatParagraph: (text: string) => string) {
  return ({ paragraph, references }: Methods): string =>
    `${[paragraph, ...references].map(formatParagraph).join('\n\n')}\n`;
}

/** The paragraph with a `\cite` of the BibTeX key in place of each citation. */
function formatLatexMethods({ paragraph, references }: Methods): string {
  const text = references
    .map(parseReference)
    .reduce(
      (latex, { citation, key }) =>
        latex.replaceAll(` (${escapeLatex(citation)})`, `~\\cite{${key}}`),
      escapeLatex(paragraph),
    );
  return prependLatexMacros(`${text}\n`);
}

/** Every format of the methods paragraph, by its name for `--format`. */
export const METHODS_FORMATS = {
  text: { label: 'Plain text', formatMethods: createFormatter(toSingleLine) },
  html: {
    label: 'Word (HTML)',
    formatMethods: createFormatter((text) => `<p>${escapeHtml(text)}</p>`),
  },
  markdown: { label: 'Markdown', formatMethods: createFormatter(escapeMarkdown) },
  latex: { label: 'LaTeX', formatMethods: formatLatexMethods },
  bibtex: { label: 'BibTeX', formatMethods: ({ references }) => formatBibtex(references) },
} satisfies Record<string, { label: string; formatMethods(methods: Methods): string }>;

export type MethodsFormatName = keyof typeof METHODS_FORMATS;
