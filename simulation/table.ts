import Papa from 'papaparse';
import type { Random } from '../src/engine/numeric/random.ts';
import type { DatasetSource } from '../src/io/dataset.ts';
import { type Request, type RequestInput, requestSchema } from '../src/schema/request.ts';

export type TableRow = Record<string, string | number | undefined>;

/** A whole table as a user brings it, with the treatment in `t` and the outcome in `y`. */
export interface TableDesign {
  name: string;
  /** The true effect, which is the same in every row. */
  effect: number;
  generateRows(random: Random): TableRow[];
  /** Fields that replace the default request, in which every other column is a covariate. */
  request?: Partial<RequestInput>;
}

export function createCsvSource(rows: TableRow[]): DatasetSource {
  return { name: 'simulated.csv', text: Papa.unparse(rows) };
}

export function createDefaultRequest(
  rows: TableRow[],
  fields: Partial<RequestInput> = {},
): Request {
  const covariates = Object.keys(rows[0]).filter((name) => name !== 't' && name !== 'y');
  return requestSchema.parse({ treatment: 't', outcome: 'y', covariates, ...fields });
}
