import { assignFolds, getFoldStructure } from '../inference/folds.ts';
import { deriveSeed } from '../numeric/random.ts';
import type { ArmResponse } from '../data/response.ts';

const MAX_FOLDS = 20;

/** Marks about `share` of each arm's rows with 1, whole clusters together. */
export function drawHoldOutMask(study: ArmResponse, share: number, seed: number): Uint8Array {
  const heldFolds = (count: number) => Math.max(1, Math.round(share * count));
  const miss = (count: number) => Math.abs(heldFolds(count) / count - share);
  // The fewest folds that give the share, since a few clusters cannot fill many.
  let count = 2;
  for (let more = 3; more <= MAX_FOLDS; more++) if (miss(more) < miss(count) - 1e-9) count = more;
  const folds = assignFolds(getFoldStructure(study), count, deriveSeed(seed, 'tree'));
  return folds.map((fold) => Number(fold < heldFolds(count)));
}
