import type { BinnedColumn, BinnedMatrix } from '../../data/encoding/bins.ts';

/** Bins row by row, so that a row's covariates share a cache line. */
export interface PackedBins {
  width: number;
  bins: Uint8Array;
}

/** A complete binary tree: node k has children 2k and 2k + 1, and the root is node 1. */
export interface RegressionTree {
  depth: number;
  column: Int32Array;
  /** `goesRight[node * stride + bin]`; all zero at a node that does not split. */
  goesRight: Uint8Array;
  stride: number;
  /** By node; only those of the last level are read. */
  value: Float64Array;
}

export interface Growth {
  depth: number;
  learningRate: number;
  /** Added to a leaf's curvature, which pulls small leaves to zero. */
  penalty: number;
  minCurvature: number;
}

/** A later split must win by this share, so that rounding never breaks a tie. */
const MIN_GAIN_RATIO = 1 + 1e-9;

export function packBins({ columns }: BinnedMatrix, rows: Int32Array): PackedBins {
  const width = columns.length;
  const bins = new Uint8Array(rows.length * width);
  columns.forEach((column, j) => {
    for (let i = 0; i < rows.length; i++) bins[i * width + j] = column.bins[rows[i]];
  });
  return { width, bins };
}

export function addTree(tree: RegressionTree, x: PackedBins, scores: Float64Array): void {
  const { depth, column, goesRight, stride, value } = tree;
  const { width, bins } = x;
  for (let row = 0, start = 0; row < scores.length; row++, start += width) {
    let node = 1;
    for (let level = 0; level < depth; level++)
      node = 2 * node + goesRight[node * stride + bins[start + column[node]]];
    scores[row] += value[node];
  }
}

/** Grows trees by Newton steps on histograms (Chen and Guestrin 2016; Ke et al. 2017). */
export class TreeGrower {
  /** Minus the gradient of the loss and its curvature, interleaved by row. Set before `grow`. */
  readonly derivatives: Float64Array;
  private readonly stride: number;
  /** Where each column's bins start in a histogram. */
  private readonly starts: Int32Array;
  /** Two histograms for each level, one for each child. */
  private readonly histograms: Float64Array[];
  private readonly spare: Int32Array;
  private readonly order: Uint8Array;
  private rows: Int32Array = new Int32Array(0);
  private active: Int32Array = new Int32Array(0);
  private readonly columns: BinnedColumn[];
  private readonly x: PackedBins;
  private readonly growth: Growth;

  constructor(columns: BinnedColumn[], x: PackedBins, rowCount: number, growth: Growth) {
    this.columns = columns;
    this.x = x;
    this.growth = growth;
    let size = 0;
    this.starts = Int32Array.from(columns, ({ binCount }) => (size += 2 * binCount) - 2 * binCount);
    this.stride = Math.max(1, ...columns.map(({ binCount }) => binCount));
    this.histograms = Array.from({ length: 2 * growth.depth }, () => new Float64Array(size));
    this.derivatives = new Float64Array(2 * rowCount);
    this.spare = new Int32Array(rowCount);
    this.order = new Uint8Array(this.stride);
  }

  /** A tree on the given rows, which it reorders, that splits only on the `active` columns. */
  grow(rows: Int32Array, active: Int32Array): RegressionTree {
    const { depth } = this.growth;
    const tree = {
      depth,
      stride: this.stride,
      column: new Int32Array(1 << depth),
      goesRight: new Uint8Array(this.stride << depth),
      value: new Float64Array(2 << depth),
    };
    this.rows = rows;
    this.active = active;
    this.accumulate(this.histograms[0], 0, rows.length);
    this.split(tree, 1, 0, 0, rows.length, this.histograms[0]);
    return tree;
  }

  private accumulate(histogram: Float64Array, from: number, to: number): void {
    const { rows, active, starts, derivatives } = this;
    const { width, bins } = this.x;
    histogram.fill(0);
    for (let i = from; i < to; i++) {
      const row = rows[i];
      const gradient = derivatives[2 * row];
      const curvature = derivatives[2 * row + 1];
      const start = row * width;
      for (let k = 0; k < active.length; k++) {
        const j = active[k];
        const cell = starts[j] + 2 * bins[start + j];
        histogram[cell] += gradient;
        histogram[cell + 1] += curvature;
      }
    }
  }

  /** Fills `order` with a column's bins in the order in which they are moved to the left. */
  private orderBins(j: number, histogram: Float64Array, missingFirst: boolean): void {
    const { order } = this;
    const { binCount, ordered } = this.columns[j];
    for (let k = 0; k < binCount; k++) order[k] = missingFirst ? (k || binCount) - 1 : k;
    if (ordered || binCount <= 2) return;
    const start = this.starts[j];
    const step = (bin: number): number =>
      histogram[start + 2 * bin] / (histogram[start + 2 * bin + 1] + 4 * this.growth.penalty);
    for (let k = 1; k < binCount; k++) {
      const key = step(k);
      let position = k;
      for (; position > 0 && step(order[position - 1]) > key; position--)
        order[position] = order[position - 1];
      order[position] = k;
    }
  }

  private split(
    tree: RegressionTree,
    node: number,
    level: number,
    from: number,
    to: number,
    histogram: Float64Array,
  ): void {
    const { active, starts, columns, order } = this;
    const { depth, learningRate, penalty, minCurvature } = this.growth;
    let gradientSum = 0;
    let curvature = 0;
    for (let bin = 0; bin < columns[active[0]].binCount; bin++) {
      gradientSum += histogram[starts[active[0]] + 2 * bin];
      curvature += histogram[starts[active[0]] + 2 * bin + 1];
    }
    let bestGain = (gradientSum * gradientSum) / (curvature + penalty);
    let best = { column: -1, missingFirst: false, last: 0, leftGradient: 0, leftCurvature: 0 };
    for (let k = 0; k < active.length && curvature >= 2 * minCurvature; k++) {
      const j = active[k];
      const { binCount, missingBin } = columns[j];
      for (let pass = 0; pass < (missingBin === undefined ? 1 : 2); pass++) {
        this.orderBins(j, histogram, pass === 1);
        let leftGradient = 0;
        let leftCurvature = 0;
        for (let last = 0; last < binCount - 1; last++) {
          const cell = starts[j] + 2 * order[last];
          leftGradient += histogram[cell];
          leftCurvature += histogram[cell + 1];
          if (leftCurvature < minCurvature) continue;
          if (curvature - leftCurvature < minCurvature) break;
          const rightGradient = gradientSum - leftGradient;
          const gain =
            (leftGradient * leftGradient) / (leftCurvature + penalty) +
            (rightGradient * rightGradient) / (curvature - leftCurvature + penalty);
          if (gain <= bestGain * MIN_GAIN_RATIO) continue;
          bestGain = gain;
          best = { column: j, missingFirst: pass === 1, last, leftGradient, leftCurvature };
        }
      }
    }
    if (best.column < 0) {
      tree.value[node << (depth - level)] = (learningRate * gradientSum) / (curvature + penalty);
      return;
    }
    tree.column[node] = best.column;
    this.orderBins(best.column, histogram, best.missingFirst);
    for (let k = best.last + 1; k < columns[best.column].binCount; k++)
      tree.goesRight[node * tree.stride + order[k]] = 1;
    if (level + 1 === depth) {
      tree.value[2 * node] = (learningRate * best.leftGradient) / (best.leftCurvature + penalty);
      tree.value[2 * node + 1] =
        (learningRate * (gradientSum - best.leftGradient)) /
        (curvature - best.leftCurvature + penalty);
      return;
    }
    const middle = this.partition(tree, node, from, to);
    const left = this.histograms[2 * level + 2];
    const right = this.histograms[2 * level + 3];
    const leftIsSmaller = middle - from < to - middle;
    const smaller = leftIsSmaller ? left : right;
    const larger = leftIsSmaller ? right : left;
    this.accumulate(smaller, leftIsSmaller ? from : middle, leftIsSmaller ? middle : to);
    for (let cell = 0; cell < larger.length; cell++) larger[cell] = histogram[cell] - smaller[cell];
    this.split(tree, 2 * node, level + 1, from, middle, left);
    this.split(tree, 2 * node + 1, level + 1, middle, to, right);
  }

  /** Moves the rows that go left to the front, keeping their order and taking no branch. */
  private partition(tree: RegressionTree, node: number, from: number, to: number): number {
    const { rows, spare } = this;
    const { width, bins } = this.x;
    const { goesRight } = tree;
    const column = tree.column[node];
    const table = node * tree.stride;
    let left = from;
    let right = 0;
    for (let i = from; i < to; i++) {
      const row = rows[i];
      const side = goesRight[table + bins[row * width + column]];
      rows[left] = row;
      spare[right] = row;
      left += 1 - side;
      right += side;
    }
    for (let i = 0; i < right; i++) rows[left + i] = spare[i];
    return left;
  }
}
