// Plain-text layout. Each function returns lines.

const MAX_LINE_WIDTH = 100;

/** Sentences, wrapped on a terminal. A pipe gets one line, so that it can be searched. */
export function formatParagraph(text: string | undefined, prefix = ''): string[] {
  if (!text) return [];
  const { isTTY, columns } = process.stdout;
  const width = isTTY ? Math.min(columns || MAX_LINE_WIDTH, MAX_LINE_WIDTH) - 3 : Infinity;
  const [first, ...words] = text.split(' ');
  const lines = [prefix + first];
  for (const word of words) {
    const last = lines.length - 1;
    if (lines[last].length + word.length < width) lines[last] += ` ${word}`;
    else lines.push(' '.repeat(prefix.length) + word);
  }
  return lines;
}

/** Cells in aligned columns; those listed in `numeric` are flush right. */
export function formatTable(rows: string[][], numeric: number[] = []): string[] {
  const widths = (rows.at(0) ?? []).map((_, j) => Math.max(...rows.map((row) => row[j].length)));
  const pad = (cell: string, j: number) =>
    numeric.includes(j) ? cell.padStart(widths[j]) : cell.padEnd(widths[j]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Indented lines under a title; nothing if there are none. */
export function formatSection(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
}
