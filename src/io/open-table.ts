import { normalizeText } from '../engine/data/names.ts';
import type { Warning } from '../schema/diagnostic.ts';
import { InputError } from '../schema/errors.ts';
import { delimitedFormat } from './formats/delimited/index.ts';
import {
  type Batch,
  type FileFormat,
  FormatError,
  type OpenOptions,
  type TableReader,
} from './formats/format.ts';
import { findFormat } from './formats/registry.ts';
import { InputFile } from './input-file.ts';
import { checkByteCount, checkRowCount, MAX_FILE_BYTES } from './limits.ts';
import { createFileError, type DatasetSource } from './source.ts';

/** A table in any format, which the caller closes. */
export interface OpenTable extends Omit<TableReader, 'batches'> {
  /** Normalized, never empty, and all different. */
  names: string[];
  file: InputFile;
  batches: AsyncIterable<Batch>;
  warnings: Warning[];
}

/** Names an unnamed column by its index, and a repeated name by its occurrence, as pandas does. */
function nameColumns(headers: string[]): string[] {
  const written = headers.map((header, j) => normalizeText(header) || `Unnamed: ${j}`);
  const taken = new Set(written);
  const occurrences = new Map<string, number>();
  return written.map((name) => {
    let occurrence = occurrences.get(name) ?? 0;
    while (occurrence > 0 && taken.has(`${name}.${occurrence}`)) occurrence++;
    occurrences.set(name, occurrence + 1);
    const unique = occurrence === 0 ? name : `${name}.${occurrence}`;
    taken.add(unique);
    return unique;
  });
}

/** Rethrows an error of the reader with its true cause, which may be that the file was replaced. */
function explainReadError(file: InputFile, format: FileFormat, error: unknown): never {
  if (error instanceof FormatError || error instanceof InputError) file.checkUnchanged();
  if (!(error instanceof FormatError)) throw error;
  const predicate = `cannot be read as ${format.name} data: ${error.message}. It may be damaged, encrypted or in another format. Save it again, or as CSV.`;
  throw createFileError(file.source, 'unreadable-file', predicate);
}

async function* checkBatches(
  file: InputFile,
  format: FileFormat,
  { batches }: TableReader,
): AsyncGenerator<Batch> {
  let rowCount = 0;
  try {
    for await (const batch of batches) {
      checkRowCount(file.source, (rowCount += batch.rowCount));
      const readColumn: Batch['readColumn'] = async (index) => {
        try {
          return await batch.readColumn(index);
        } catch (error) {
          explainReadError(file, format, error);
        }
      };
      yield { ...batch, readColumn };
    }
  } catch (error) {
    explainReadError(file, format, error);
  }
  if (rowCount > 0) return;
  const predicate = 'has a header but no rows of data. Check how it was exported.';
  throw createFileError(file.source, 'no-rows', predicate);
}

export async function openTable(
  source: DatasetSource,
  options: OpenOptions = {},
): Promise<OpenTable> {
  const format = source.text === undefined ? findFormat(source.path!) : delimitedFormat;
  const file = new InputFile(source);
  try {
    const remedy = 'Save a copy with fewer columns, or a sample of the rows.';
    checkByteCount(source, file.size, MAX_FILE_BYTES, remedy);
    if (source.sheet !== undefined && !format.hasSheets) {
      const predicate = 'is not a workbook, and so has no sheets. Leave the sheet option unset.';
      throw createFileError(source, 'unknown-sheet', predicate);
    }
    const reader = await format.open(file, options);
    const names = nameColumns(reader.fields.map(({ header }) => header));
    return { ...reader, names, file, batches: checkBatches(file, format, reader) };
  } catch (error) {
    file.close();
    explainReadError(file, format, error);
  }
}
