// The contract between a file format and the rest of the program.
import type { Warning } from '../../schema/diagnostic.ts';
import type { SheetList } from '../../schema/profile.ts';
import type { DatasetSource } from '../source.ts';

/** A number whose meaning or display is set for the one cell, as in a workbook. */
export interface TypedCell {
  value: number;
  /** `value` is in days since 1970-01-01. */
  isTime?: boolean;
  unit?: string;
  /** Why the cell has no value. The message completes a sentence about the cell. */
  fault?: Warning;
  /** The cell as its source displays it. */
  toString(): string;
}

/** Text as it was written, or a number that the format stores as one. */
export type Cell = string | number | TypedCell;

/** Consecutive cells of one column. In a `Float64Array`, NaN is missing. */
export type Cells = Float64Array | Cell[];

/** What the stored numbers of a column stand for. */
export interface Measure {
  /** The converted values are days since 1970-01-01. */
  isTime?: boolean;
  unit?: string;
  convert(stored: number): number;
}

/** A column as the file declares it. */
export interface Field {
  /** The name as written, which may be empty or repeated. */
  header: string;
  label?: string;
  /** Its values are nested or long, so it is decoded only if it is asked for by name. */
  isBulky?: boolean;
  measure?: Measure;
  valueLabels?: Map<number | string, string>;
  /** Whether the file declares a stored value as missing. */
  isMissing?: (stored: number | string) => boolean;
}

export interface Batch {
  rowCount: number;
  /** The row's number in the file, as the program that wrote it would show it. */
  getRowNumber(row: number): number;
  /** Decodes one column. The caller may modify the cells. */
  readColumn(index: number): Cells | Promise<Cells>;
}

/** What a table of text shows of its conventions for numbers and dates. */
export interface TextLayout {
  separator?: string;
  headerRowNumber: number;
  /** The first rows below the header. */
  sample: Cell[][];
}

/** A table whose columns are known, and whose rows are still to be read. */
export interface TableReader {
  fields: Field[];
  /** Exact, or estimated from the file's size and its first rows. */
  expectedRowCount: number;
  batches: AsyncIterable<Batch> | Iterable<Batch>;
  /** Complete once the last batch has been read. */
  warnings: Warning[];
  layout?: TextLayout;
  sheets?: SheetList;
}

export interface OpenOptions {
  /** The caller stops after about this many cells. */
  maxCellCount?: number;
  /** Pass over no row for looking like a note, a row of units or a total. */
  keepsAllRecords?: boolean;
  /** Names that tell the table apart from others in the same file. */
  requiredColumns?: string[];
}

export interface ByteSource {
  source: DatasetSource;
  size: number;
  /** Throws a `FormatError` if the range is not within the file. */
  read(offset: number, length: number): Buffer;
  readChunks(start?: number, end?: number, chunkLength?: number): Generator<Buffer>;
}

export interface FileFormat {
  /** As it is named in the help and in messages. */
  name: string;
  /** In lower case, without the leading dot. */
  extensions: string[];
  /** A file may hold several tables, which `DatasetSource.sheet` chooses among. */
  hasSheets?: boolean;
  open(file: ByteSource, options: OpenOptions): TableReader | Promise<TableReader>;
}

/** The bytes violate the format. The message is a clause, such as "it ends before its data does". */
export class FormatError extends Error {}

export function assertFormat(condition: unknown, violation: string): asserts condition {
  if (!condition) throw new FormatError(violation);
}
