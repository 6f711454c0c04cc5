import { createOverride, type Warning } from '../../schema/diagnostic.ts';
import { createBlockingError } from '../../schema/errors.ts';
import type { Request } from '../../schema/request.ts';
import type { StudyDescription } from '../../schema/result.ts';
import type { Column, Table } from '../data/table.ts';
import { Random } from '../numeric/random.ts';

/** Detectors examine the shape of a column on this many rows. */
const SAMPLE_ROW_COUNT = 5000;

/** The seed is fixed, so that whether a table is blocked does not depend on the request's. */
export function sampleDetectorRows(rowCount: number): Int32Array {
  return new Random(1, 'detectors').sample(rowCount, SAMPLE_ROW_COUNT);
}

export interface DetectorInput<Study> {
  table: Table;
  /** `table` with the rows that the request's `where` leaves out. */
  unfilteredTable: Table;
  request: Request;
  study: Study;
  description: StudyDescription;
  /** What earlier detectors found, so that one cause is reported once. */
  findings: readonly Warning[];
}

export interface TableInput {
  table: Table;
  request: Request;
  treatment: Column;
  outcome: Column;
  /** The requested covariates that the reader found no fault in. */
  covariates: Column[];
  /** Ascending indices of a few thousand random rows, or of all. */
  sampleRows: Int32Array;
  /** What earlier detectors found, so that one cause is reported once. */
  findings: readonly Warning[];
}

/** Examines the whole table, including columns that the request does not name. It never throws. */
export interface TableDetector {
  detect(input: TableInput): Warning[];
}

/** Examines a study before any model is fitted. It throws an `InputError` only for what no override could mend. */
export interface Detector<Study> {
  detect(input: DetectorInput<Study>): Warning[];
}

/** The blocking diagnostics that the request does not allow, each with an override among its remedies. */
export function listBlockingDiagnostics(
  warnings: Warning[],
  { allow = [] }: Pick<Request, 'allow'>,
): Warning[] {
  return warnings
    .filter(({ severity, code }) => severity === 'blocking' && !allow.includes(code))
    .map(({ remedies = [], ...warning }) => ({
      ...warning,
      remedies: remedies.some(({ patch }) => patch.set?.allow?.includes(warning.code))
        ? remedies
        : [...remedies, createOverride(warning.code)],
    }));
}

/** Throws one error with every blocking diagnostic that the request does not allow. */
export function enforceDiagnostics(warnings: Warning[], request: Pick<Request, 'allow'>): void {
  const blocking = listBlockingDiagnostics(warnings, request);
  if (blocking.length > 0) throw createBlockingError(...blocking);
}
