import type { EffectScale } from '../../schema/scale.ts';
import type { Measure } from '../../schema/survival.ts';
import { gather, tabulate } from '../numeric/arrays.ts';

/** How a row's follow-up ended. */
export const STATUS = { censored: 0, event: 1, competing: 2 } as const;

/** The time of a row without a recorded time or status. It is censored before any other row. */
export const UNKNOWN_TIME = -1;

/** A right-censored time to an event. */
export interface FollowUp {
  time: Float64Array;
  status: Uint8Array;
  horizon: number;
  /** Ascending round times at which risks are evaluated. The last is the horizon. */
  grid: number[];
  measure: Measure;
  scale: EffectScale;
}

/** A row that is censored exactly at `end` was still followed to it. */
export function hasEndedBy({ time, status }: FollowUp, row: number, end: number): boolean {
  return status[row] === STATUS.censored ? time[row] < end : time[row] <= end;
}

/** 1 for the rows whose event was observed by the horizon. */
export function markEvents({ time, status, horizon }: FollowUp): Float64Array {
  return tabulate(time.length, (row) =>
    Number(status[row] === STATUS.event && time[row] <= horizon),
  );
}

export function selectFollowUpRows(followUp: FollowUp, rows: Int32Array): FollowUp {
  return { ...followUp, time: gather(followUp.time, rows), status: gather(followUp.status, rows) };
}
