import type { DenseMatrix } from '../../../data/encoding/dense.ts';
import type { LossName } from '../../../learners/loss.ts';
import { indicesWhere } from '../../../numeric/arrays.ts';
import type { Random } from '../../../numeric/random.ts';
import { countInputs, listArmOutputs, type Plan, writeInputs } from './plan.ts';

/** The rows that networks learn from. */
export interface TrainingData {
  x: DenseMatrix;
  arm: Uint8Array;
  /** Standardised, or 0 and 1 under the logistic loss. */
  outcome: Float64Array;
  loss: LossName;
  weights?: Float64Array;
  clusters?: Int32Array;
}

export function groupRowsByArm(
  arm: Uint8Array,
  armCount: number,
  keep?: (row: number) => boolean,
): Int32Array[] {
  return Array.from({ length: armCount }, (_, armIndex) =>
    indicesWhere(arm.length, (row) => arm[row] === armIndex && (keep?.(row) ?? true)),
  );
}

/** Rows grouped by arm, laid out for the blocks. A block sees only the rows of the arms that it serves. */
export class ArmBatch {
  readonly inputs: Float32Array[];
  /** Every arm's rows, one arm after another. */
  readonly rows: Int32Array;
  /** Maps one output of a block, at offset `from` with stride `step`, to `count` rows from index `to`. */
  private readonly links: {
    block: number;
    from: number;
    step: number;
    to: number;
    count: number;
  }[] = [];

  constructor({ blocks }: Plan, x: DenseMatrix, rowsByArm: Int32Array[]) {
    this.rows = new Int32Array(rowsByArm.reduce((total, rows) => total + rows.length, 0));
    let filled = 0;
    const starts = rowsByArm.map((rows) => {
      this.rows.set(rows, filled);
      return (filled += rows.length) - rows.length;
    });
    this.inputs = blocks.map((plan, block) => {
      const width = countInputs(plan);
      const step = plan.outputs.length;
      const inputs = new Float32Array(this.rows.length * width);
      let inputRowCount = 0;
      rowsByArm.forEach((rows, arm) => {
        const outputs = listArmOutputs(plan, arm);
        if (outputs.length === 0) return;
        writeInputs(inputs.subarray(inputRowCount * width), plan, x, rows, arm);
        for (const output of outputs) {
          this.links.push({
            block,
            from: inputRowCount * step + output,
            step,
            to: starts[arm],
            count: rows.length,
          });
        }
        inputRowCount += rows.length;
      });
      // TensorFlow.js multiplies no empty matrices, so an unused block gets a row of zeros.
      return inputRowCount > 0
        ? inputs.subarray(0, inputRowCount * width)
        : new Float32Array(width);
    });
  }

  /** Each row's sum of outputs. */
  sum(outputs: Float32Array[]): Float64Array {
    const sums = new Float64Array(this.rows.length);
    for (const { block, from, step, to, count } of this.links) {
      for (let i = 0; i < count; i++) sums[to + i] += outputs[block][from + i * step];
    }
    return sums;
  }

  /** Passes the gradient of each row's sum back to the outputs in it. */
  scatterGradients(sumGradients: Float64Array, gradients: Float32Array[]): void {
    for (const { block, from, step, to, count } of this.links) {
      for (let i = 0; i < count; i++) gradients[block][from + i * step] = sumGradients[to + i];
    }
  }
}

/**
 * Samples minibatches, each arm without replacement. Arms take part in proportion to the square root of their size,
 * which reduces the gradient variance of a small one; `armWeights` undo that, so that a batch's weighted sum is a mean over rows.
 */
export class BatchSampler {
  readonly armWeights: number[];
  private readonly cursors: { rows: Int32Array; count: number; next: number }[];
  private readonly random: Random;

  constructor(rowsByArm: Int32Array[], batchSize: number, random: Random) {
    this.random = random;
    const total = rowsByArm.reduce((sum, rows) => sum + rows.length, 0);
    const roots = rowsByArm.reduce((sum, rows) => sum + Math.sqrt(rows.length), 0);
    this.cursors = rowsByArm.map((rows) => ({
      rows: rows.slice(),
      count: Math.min(rows.length, Math.ceil((batchSize * Math.sqrt(rows.length)) / roots)),
      next: rows.length,
    }));
    this.armWeights = this.cursors.map(
      ({ rows, count }) => rows.length / (total * Math.max(count, 1)),
    );
  }

  sampleBatch(): Int32Array[] {
    return this.cursors.map((cursor) => {
      if (cursor.next + cursor.count > cursor.rows.length) {
        this.random.shuffle(cursor.rows);
        cursor.next = 0;
      }
      return cursor.rows.subarray(cursor.next, (cursor.next += cursor.count));
    });
  }
}
