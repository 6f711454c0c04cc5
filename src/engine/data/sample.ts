import type { Covariates } from './encoding/covariates.ts';

/** The rows of an analysis, whatever its design. Its arrays are never written to. */
export interface Sample {
  x: Covariates;
  /** Indices of the features that the effect may vary with. */
  moderators: number[];
  /** Positive sampling weights, with mean 1 over the whole sample. */
  weights?: Float64Array;
  /** Ids from 0 up, below the whole sample's row count. A selection of rows may skip some. */
  clusters?: Int32Array;
}

export function limitsModerators({ moderators, x }: Sample): boolean {
  return moderators.length < x.features.length;
}
