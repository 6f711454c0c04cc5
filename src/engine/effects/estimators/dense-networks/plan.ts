import * as z from 'zod';
import type { DenseMatrix } from '../../../data/encoding/dense.ts';
import type { Architecture, BlockOptions } from '../../../learners/networks/architecture.ts';

const index = z.number().int().nonnegative();

const blockPlanSchema = z.object({
  layers: z.array(z.number().int().positive()).min(1),
  activation: z.enum(['relu', 'elu', 'softplus', 'tanh']),
  dropout: z.number(),
  penalty: z.number(),
  columns: z.array(index).describe('The columns of the dense covariates that the block reads.'),
  armInputs: index.describe('How many treated arms it also reads, as one indicator each.'),
  outputs: z.array(z.array(index)).describe('For each output, the arms whose outcome it adds to.'),
});
export type BlockPlan = z.infer<typeof blockPlanSchema>;

/** How blocks add up to the outcome of each arm. It is all that sets the fully connected estimators apart. */
export const planSchema = z.object({
  armCount: z.number().int().min(2),
  blocks: z.array(blockPlanSchema).min(1),
  proportional: z
    .boolean()
    .describe('Block a is the effect of arm a, and may add a multiple of block 0, the baseline.'),
});
export type Plan = z.infer<typeof planSchema>;

/** The inputs from which an estimator builds its `Plan`. */
export interface Layout {
  /** 0 is the control. */
  arms: number[];
  /** The columns of the dense covariates, and those among them that the effect may vary with. */
  columns: number[];
  moderators: number[];
  /** The user's options for the block of this name. */
  options: (name: string) => BlockOptions;
}

/**
 * For an estimator whose blocks mix baseline and effect. If the effect may vary with only some covariates, those
 * blocks read only these, and a further block, the same for every arm, reads all.
 */
export function planMixedBlocks(
  { arms, columns, moderators, options }: Layout,
  blocks: { outputs: number[][]; armInputs?: number }[],
): Omit<Plan, 'armCount'> {
  const common = { ...options('net'), armInputs: 0 };
  const baseline =
    moderators.length < columns.length ? [{ ...common, columns, outputs: [arms] }] : [];
  return {
    blocks: [...baseline, ...blocks.map((block) => ({ ...common, columns: moderators, ...block }))],
    proportional: false,
  };
}

/** A block that reads nothing gets one input that is always zero, and so learns a constant. */
export function countInputs({ columns, armInputs }: BlockPlan): number {
  return Math.max(columns.length + armInputs, 1);
}

export function getArchitecture(block: BlockPlan): Architecture {
  return { ...block, networks: 1, inputs: countInputs(block), outputs: block.outputs.length };
}

/** The outputs of a block that add to an arm's outcome. */
export function listArmOutputs(block: BlockPlan, arm: number): number[] {
  return block.outputs.flatMap((arms, output) => (arms.includes(arm) ? [output] : []));
}

/** Writes a block's inputs for rows that are given one arm into zeroed `inputs`, row by row. */
export function writeInputs(
  inputs: Float32Array | Float64Array,
  { columns, armInputs }: BlockPlan,
  { values, width }: DenseMatrix,
  rows: Int32Array,
  arm: number,
): void {
  for (let i = 0, at = 0; i < rows.length; i++, at += armInputs) {
    const first = rows[i] * width;
    for (let j = 0; j < columns.length; j++) inputs[at++] = values[first + columns[j]];
    if (armInputs > 0 && arm > 0) inputs[at + arm - 1] = 1;
  }
}
