import type { Observation } from './observation.ts';

/** Cross-fitted predictions: a row's values come from models that were fitted without it and its cluster. */
export interface Nuisances {
  /** Each row's fold in the first split. */
  fold: Uint8Array;
  /** `propensity[a][row]` is P(arm a | x): calibrated, strictly inside (0, 1), and summing to 1 over arms. */
  propensity: Float64Array[];
  /** `outcome[a][row]` is E[Y | x, arm a]. */
  outcome: Float64Array[];
  /** Present if some outcomes are missing. */
  observation?: Observation;
}
