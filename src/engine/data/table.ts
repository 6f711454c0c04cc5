import type { Warning } from '../../schema/diagnostic.ts';
import type { CellFormat } from '../../schema/feature.ts';

/** A way to write "no value", a bound such as `<5` or `ND`, or text that is not of the column's type. */
export type MissingKind = 'missing' | 'limit' | 'invalid';

/** The cells that held text and were read as missing. */
export interface MissingCells {
  /** `row` is the number in the file of the first row that has the spelling. */
  spellings: { text: string; kind: MissingKind; row: number }[];
  /** For each row, 1 + an index into `spellings`; 0 for a value or an empty cell. */
  codes: Uint8Array;
}

/** What the file says of a column beyond its values. */
export interface ColumnMetadata {
  /** The variable label of a Stata, SPSS or SAS file. */
  label?: string;
  /** The label of each stored number that has one. */
  valueLabels?: Map<number, string>;
  format?: CellFormat;
  missingCells?: MissingCells;
}

/** What the reader found in a column. It reaches the user only if the column is used. */
export interface ReaderFindings {
  warnings?: Warning[];
  /** Why the column cannot be used. */
  fault?: Warning;
}

export interface NumericColumn extends ReaderFindings, ColumnMetadata {
  kind: 'numeric';
  name: string;
  /** Finite, or NaN where missing. */
  values: Float64Array;
  /** The values are days since 1970-01-01. */
  time?: boolean;
}

export interface CategoricalColumn extends ReaderFindings, ColumnMetadata {
  kind: 'categorical';
  name: string;
  /** Indices into `levels`, or −1 where missing. */
  codes: Int32Array;
  levels: string[];
}

export type Column = NumericColumn | CategoricalColumn;

export interface Table {
  rowCount: number;
  columns: Column[];
  /** What the reader had to interpret or set aside. */
  warnings: Warning[];
  /** Each row's index among the file's data rows, once rows have been filtered or repeated. */
  fileRows?: Int32Array;
  /** Reads a value that the user typed as the reader would read a cell of `column`; NaN if it is not one. */
  parseValue?: (text: string, column: NumericColumn) => number;
}

/** One number for each row, which is equal where the cells are equal. */
export function getValuesOrCodes(column: Column): Float64Array | Int32Array {
  return column.kind === 'numeric' ? column.values : column.codes;
}

/** The number, from 1, of the file's data row that `row` of the table came from. */
export function getFileRowNumber({ fileRows }: Table, row: number): number {
  return (fileRows?.[row] ?? row) + 1;
}
