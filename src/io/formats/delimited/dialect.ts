import Papa from 'papaparse';

/** In order of preference when they fit equally well: the rarer within a cell, the earlier. */
const SEPARATORS = ['\t', ';', '|', ',', ' '];
const SAMPLE_ROWS = 100;
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t ]*$/im;
/** A cell that looks like several, as when a line is split on the wrong separator. */
const UNSPLIT = /[;\t|]|,.*[^\d\s.,%\p{Sc})-]|[^\d\s.,\p{Sc}(+−-].*,|,.*,.*,|\d +-?\d{1,2}(\D|$)/u;

export interface Dialect {
  separator: string;
  /** Takes out the spaces that only pad cells, where they would mislead the parser. `lines` begins with a row. */
  unpad: (lines: string) => string;
}

function createDialect(separator: string, start: string): Dialect {
  if (separator === ' ') {
    const unpad = (lines: string): string =>
      lines
        .replace(/^[ \t]+|[ \t]+$/gm, '')
        .replace(/("[^"]*"?)|[ \t]+/g, (_, quoted?: string) => quoted ?? ' ');
    return { separator, unpad };
  }
  if (!start.includes(`${separator} "`)) return { separator, unpad: (lines) => lines };
  return { separator, unpad: (lines) => lines.replace(/("[^"]*"?)| +(?=")/g, '$1') };
}

/** Higher for a separator that splits every line, into as many cells each, none of which looks like several. */
function scoreDialect({ separator, unpad }: Dialect, start: string): number {
  const config = { delimiter: separator, newline: '\n', preview: SAMPLE_ROWS } as const;
  const lines = Papa.parse<string[]>(unpad(start), config).data.filter((row) =>
    row.join('').trim(),
  );
  const split = lines.filter((row) => row.length > 1);
  if (split.length === 0 || split.length < lines.length / 4) return 0;
  const width = split[split.length >> 1].length;
  const regularRows = split.filter((row) => row.length === width);
  const cells = split.flatMap((row) => row.slice(0, 20));
  const atomicCells = cells.filter((cell) => !UNSPLIT.test(cell.slice(0, 200)));
  return (
    (split.length + regularRows.length) / lines.length + (2 * atomicCells.length) / cells.length
  );
}

/** The dialect of a text that begins with `start`. Excel's `sep=` line settles it, and is blanked. */
export function detectDialect(start: string): { dialect: Dialect; text: string } {
  const text = start.replace(/^\uFEFF/, '');
  const declared = SEPARATOR_LINE.exec(text);
  if (declared?.index === 0) {
    return { dialect: createDialect(declared[1], text), text: text.slice(declared[0].length) };
  }
  const sample = text.split('\n', SAMPLE_ROWS).join('\n');
  const dialects = SEPARATORS.filter((separator) => sample.includes(separator)).map((separator) =>
    createDialect(separator, sample),
  );
  const scores = dialects.map((dialect) => scoreDialect(dialect, sample));
  const bestScore = Math.max(...scores);
  return {
    dialect: (bestScore > 0 && dialects[scores.indexOf(bestScore)]) || createDialect(',', sample),
    text,
  };
}
