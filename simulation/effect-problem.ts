import type { ArmResponse } from '../src/engine/data/response.ts';
import type { PolicyProblem } from '../src/engine/effects/policy/learn.ts';
import { getFoldStructure } from '../src/engine/inference/folds.ts';

/** The policy problem of a two-arm simulation with the given doubly robust scores. */
export function createPolicyProblem(
  response: ArmResponse,
  pseudoOutcome: Float64Array,
  comparable: Uint8Array,
): PolicyProblem {
  return {
    ...response,
    ...getFoldStructure(response),
    comparedGroups: [0, 1],
    pseudoOutcome,
    comparable,
  };
}
