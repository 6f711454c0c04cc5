import type { Stage } from '../../../learners/bart/sample.ts';
import { clamp } from '../../../numeric/statistics.ts';

/** No chain works on more rows than this. */
export const MAX_ROWS = 100_000;
/** Up to this many rows, every stage works on all of them. */
const MAX_UNSAMPLED_ROWS = 5000;
/** Rows × steps for a chain of the default length, where a step's fixed cost counts as `STEP_ROWS` rows. */
const COMPUTE_BUDGET = 7e7;
const STEP_ROWS = 400;
const MAX_STEPS = 32_000;
const STEPS_PER_SWEEP = 100;

/**
 * The stages of one chain. On large data the search starts on a small sample, where steps are cheap, and
 * each larger sample only refines what it found.
 */
export function planStages(
  rowCount: number,
  length: number,
  drawCount: number,
  learnsNoise: boolean,
): Stage[] {
  const createStage = (maxRows: number, share: number, minSweeps = 3): Stage => {
    const rows = Math.min(maxRows, rowCount);
    const steps = length * share * Math.min(COMPUTE_BUDGET / (rows + STEP_ROWS), MAX_STEPS);
    const sweeps = Math.max(Math.round(steps / STEPS_PER_SWEEP), minSweeps);
    return { rows, sweeps, steps: clamp(Math.round(steps / sweeps), 5, STEPS_PER_SWEEP) };
  };
  const first = { ...createStage(MAX_UNSAMPLED_ROWS, 0.25), learnsNoise };
  if (rowCount <= MAX_UNSAMPLED_ROWS)
    return [first, createStage(rowCount, 0.15), createStage(rowCount, 0.6, drawCount)];
  const growth = Math.min(Math.sqrt(rowCount / MAX_UNSAMPLED_ROWS), 2.4);
  return [
    first,
    createStage(16_000, 0.25 * growth),
    createStage(MAX_ROWS, 0.2 * growth),
    createStage(MAX_ROWS, 0.4 * growth, drawCount),
  ];
}
