import * as z from 'zod';
import type { DenseMatrix } from '../../../data/encoding/dense.ts';
import { INTERCEPT } from '../../../learners/networks/last-layer.ts';
import { PlainNetwork } from '../../../learners/networks/plain-network.ts';
import { unpack } from '../../../numeric/packing.ts';
import { getArchitecture, countInputs, listArmOutputs, type Plan, writeInputs } from './plan.ts';

const trainedSchema = z.object({
  parameters: z.array(z.string()).describe('Each block’s weights and biases, packed as float32.'),
  shortcuts: z
    .array(z.array(z.number().int().nonnegative()))
    .describe('Each block’s inputs that reach the last layer directly.'),
});

/** One trained set of blocks, with a Bayesian last layer or for MC dropout. */
export const memberSchema = z.union([
  trainedSchema.extend({
    coefficients: z.string().describe('The last layer’s mode, then its draws, packed as float32.'),
  }),
  trainedSchema.extend({
    levelErrors: z.array(z.number()).describe('The standard error of each arm’s level.'),
  }),
]);
export type SavedMember = z.infer<typeof memberSchema>;

/** Coefficients `first`, `first` + 1, … of the last layer, which multiply features of one block. */
export interface Segment {
  block: number;
  kind: 'hidden' | 'shortcut' | 'intercept' | 'output';
  arms: number[];
  first: number;
  count: number;
}

export interface Activations {
  input: Float64Array;
  hidden: Float64Array;
}

/** A member's blocks without TensorFlow.js, and the features that they offer to the last layer. */
export class Member {
  readonly networks: PlainNetwork[];
  readonly segments: Segment[] = [];
  /** For each coefficient, its group in the prior: one for each segment. */
  readonly groups: number[] = [];
  /** For each coefficient, the user's penalty on the block whose output it joins. */
  readonly penalties: number[] = [];
  readonly plan: Plan;
  private readonly saved: z.infer<typeof trainedSchema>;

  constructor(plan: Plan, saved: z.infer<typeof trainedSchema>) {
    this.plan = plan;
    this.saved = saved;
    this.networks = plan.blocks.map(
      (block, index) =>
        new PlainNetwork(getArchitecture(block), unpack(Float32Array, saved.parameters[index])),
    );
    plan.blocks.forEach(({ layers, outputs }, block) => {
      for (const arms of outputs) {
        this.addSegment(block, 'hidden', arms, layers.at(-1)!);
        this.addSegment(block, 'shortcut', arms, saved.shortcuts[block].length);
        this.addSegment(block, 'intercept', arms, 1);
      }
    });
    for (let arm = 1; plan.proportional && arm < plan.armCount; arm++)
      this.addSegment(0, 'output', [arm], 1);
  }

  private addSegment(block: number, kind: Segment['kind'], arms: number[], count: number): void {
    const group = kind === 'intercept' ? INTERCEPT : this.groups.length;
    this.segments.push({ block, kind, arms, first: this.groups.length, count });
    const owner = kind === 'output' ? this.plan.blocks[arms[0]] : this.plan.blocks[block];
    for (let i = 0; i < count; i++) {
      this.groups.push(group);
      this.penalties.push(kind === 'intercept' ? 0 : owner.penalty);
    }
  }

  /** A block's inputs for rows that are given one arm. */
  input(block: number, x: DenseMatrix, rows: Int32Array, arm: number): Float64Array {
    const plan = this.plan.blocks[block];
    const input = new Float64Array(rows.length * countInputs(plan));
    writeInputs(input, plan, x, rows, arm);
    return input;
  }

  /** Runs the blocks on some rows as they are needed, and once unless they read the arm. */
  activate(x: DenseMatrix, rows: Int32Array): (block: number, arm: number) => Activations {
    const cache = new Map<string, Activations>();
    return (block, arm) => {
      const key = `${block}/${this.plan.blocks[block].armInputs > 0 ? arm : 0}`;
      if (!cache.has(key)) {
        const input = this.input(block, x, rows, arm);
        cache.set(key, { input, hidden: this.networks[block].hidden(input) });
      }
      return cache.get(key)!;
    };
  }

  /** The features that a segment's coefficients multiply, row by row. */
  features(
    { block, kind, count }: Segment,
    { input, hidden }: Activations,
    rowCount: number,
  ): Float64Array {
    if (kind === 'hidden') return hidden;
    if (kind === 'output') return this.networks[block].outputs(hidden);
    const features = new Float64Array(rowCount * count);
    if (kind === 'intercept') return features.fill(1);
    const shortcuts = this.saved.shortcuts[block];
    const width = input.length / rowCount;
    for (let row = 0; row < rowCount; row++) {
      for (let j = 0; j < count; j++) features[row * count + j] = input[row * width + shortcuts[j]];
    }
    return features;
  }

  /** Adds to `sums` what the trained outputs of a block give to an arm, from its last hidden layer. */
  addOutputs(sums: Float64Array, block: number, hidden: Float64Array, arm: number): void {
    const plan = this.plan.blocks[block];
    const outputs = this.networks[block].outputs(hidden);
    for (const output of listArmOutputs(plan, arm)) {
      for (let row = 0; row < sums.length; row++)
        sums[row] += outputs[row * plan.outputs.length + output];
    }
  }
}
