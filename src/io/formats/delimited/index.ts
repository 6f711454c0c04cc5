import Papa from 'papaparse';
import type { InputError } from '../../../schema/errors.ts';
import { openGrid } from '../../grid/index.ts';
import { createFileError, type DatasetSource } from '../../source.ts';
import type { FileFormat, OpenOptions, TableReader } from '../format.ts';
import { type Dialect, detectDialect } from './dialect.ts';
import { decodeChunks, gunzipChunks, MAX_ROW_LENGTH, splitAtLines } from './text.ts';

/** Enough to hold a title, the header and a few rows of the widest table. */
const SAMPLE_LENGTH = 2 ** 17;
/** Bounds the estimate of a gzip file's content, whose stored length may be damaged. */
const MAX_EXPECTED_GZIP_RATIO = 20;

function isBinary(start: string): boolean {
  const sample = start.slice(0, 4096);
  const controlCount = sample.match(/[^\P{Cc}\t\n\f\u0080-\u009F]/gu)?.length ?? 0;
  return controlCount > 8 && controlCount > sample.length / 16;
}

function createUnclosedQuoteError(source: DatasetSource, rowNumber: number): InputError {
  const predicate = `has a quote (") in row ${rowNumber} that is not closed at the end of its cell. Close it, or double a quote that is part of the text.`;
  return createFileError(source, 'unclosed-quote', predicate);
}

/** Whether the row that begins with `text` has its quotes closed, however far on. */
async function hasClosedQuotes(
  parser: Papa.Parser,
  text: string,
  chunks: AsyncIterable<string>,
): Promise<boolean> {
  const listErrorCodes = (row: string): string[] => {
    const { errors }: Papa.ParseResult<string[]> = parser.parse(row, 0, false);
    return errors.filter((error) => error.row === 0).map(({ code }) => code);
  };
  const codes = listErrorCodes(text);
  if (codes.length === 0 || codes.includes('InvalidQuotes')) return codes.length === 0;
  for await (const chunk of chunks) {
    const laterCodes = listErrorCodes(`"${chunk}`);
    if (laterCodes.length === 0 || laterCodes.includes('InvalidQuotes'))
      return laterCodes.length === 0;
  }
  return false;
}

async function* parseRows(
  source: DatasetSource,
  start: string,
  chunks: AsyncGenerator<string>,
  { separator, unpad }: Dialect,
): AsyncGenerator<string[][]> {
  const parser = new Papa.Parser({ delimiter: separator, newline: '\n' });
  let rowsBefore = 0;
  let text = unpad(start);
  try {
    for (let isLast = false; !isLast;) {
      const next = await chunks.next();
      isLast = next.done === true;
      const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, !isLast);
      // The line feed that ends the last row does not begin another.
      if (isLast && text.endsWith('\n') && errors.length === 0) data.pop();
      text = text.slice(meta.cursor);
      const invalidRow = errors.find(({ row }) => isLast || row! < data.length)?.row;
      if (invalidRow !== undefined)
        throw createUnclosedQuoteError(source, rowsBefore + invalidRow + 1);
      rowsBefore += data.length;
      const isTooLong = text.length > MAX_ROW_LENGTH;
      if (!next.done) text = unpad(text + next.value);
      if (isTooLong && !isLast) {
        if (!(await hasClosedQuotes(parser, text, chunks)))
          throw createUnclosedQuoteError(source, rowsBefore + 1);
        const predicate = `has more than 4 MB of text in row ${rowsBefore + 1}, which is the limit for a row. Save a copy without the column that holds it.`;
        throw createFileError(source, 'row-too-long', predicate);
      }
      yield data;
    }
  } finally {
    await chunks.return(undefined);
  }
}

async function openText(
  source: DatasetSource,
  texts: AsyncIterable<string> | string[],
  expectedLength: number,
  options: OpenOptions,
): Promise<TableReader> {
  const chunks = splitAtLines(texts);
  let start = '';
  while (start.length < SAMPLE_LENGTH) {
    const next = await chunks.next();
    if (next.done) break;
    start += next.value;
  }
  if (isBinary(start)) {
    await chunks.return(undefined);
    const predicate =
      'is a binary file, not a table of text. Save it as CSV in UTF-8, or give it the extension of its format.';
    throw createFileError(source, 'binary-file', predicate);
  }
  const { dialect, text } = detectDialect(start);
  const grid = {
    batches: parseRows(source, text, chunks, dialect),
    expectedRowCount: (text.split('\n').length * expectedLength) / Math.max(1, start.length),
    separator: dialect.separator,
    // Between commas, a surplus cell is more often half of a decimal number.
    mayHaveRowLabels: dialect.separator !== ',' || /^".*\n"/.test(text),
  };
  return openGrid(source, grid, options);
}

export const delimitedFormat: FileFormat = {
  name: 'delimited text',
  extensions: ['csv', 'tsv'],
  open(file, options) {
    const { text } = file.source;
    const texts = text === undefined ? decodeChunks(file.readChunks()) : [text];
    return openText(file.source, texts, file.size, options);
  },
};

export const gzipFormat: FileFormat = {
  name: 'gzipped text',
  extensions: ['csv.gz', 'tsv.gz', 'txt.gz'],
  open(file, options) {
    const storedLength = file.read(file.size - 4, 4).readUInt32LE();
    const expectedLength = Math.min(storedLength, MAX_EXPECTED_GZIP_RATIO * file.size);
    return openText(file.source, decodeChunks(gunzipChunks(file)), expectedLength, options);
  },
};
