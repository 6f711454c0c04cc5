import type { DenseMatrix } from '../../data/encoding/dense.ts';
import { addScaled } from '../../numeric/vectors.ts';

/** A Gaussian bump with an inverse width on each side of its centre. With 0 it stays at 1 on that side. */
export interface Bump {
  center: number;
  below: number;
  above: number;
}

interface Side {
  cut: number;
  above: boolean;
}

/** One regressor: the product of some columns of a dense matrix, and the constant 1 if of none. */
export interface Term {
  columns: number[];
  /** The columns are not multiplied, but summed with these weights. */
  slopes?: number[];
  /** Each of the first columns counts as 1 on this side of its cut, and as 0 on the other. */
  sides?: Side[];
  /** Each column counts as the height of its bump. */
  bumps?: Bump[];
  /** Only the product's excess over this value counts. */
  knot?: number;
  /** That excess counts as log(1 + excess / unit). */
  unit?: number;
  /** The term is zero outside this group of rows. */
  group?: number;
}

/** Neighbours share a cache line, so they are copied together. */
const COLUMNS_PER_PASS = 8;
const BUMP_CUTOFF = 0.005;

function indicateSide(column: Float32Array, { cut, above }: Side): Float32Array {
  const values = new Float32Array(column.length);
  for (let i = 0; i < values.length; i++) values[i] = Number(column[i] >= cut === above);
  return values;
}

function multiplyBy(values: Float32Array, factor: Float32Array): void {
  for (let i = 0; i < values.length; i++) values[i] *= factor[i];
}

/** max(value − knot, 0), without the branch that the processor would mispredict. */
function applyHinge(values: Float32Array, knot: number): void {
  for (let i = 0; i < values.length; i++) {
    const excess = values[i] - knot;
    values[i] = (excess + Math.abs(excess)) / 2;
  }
}

function restrictToGroup(values: Float32Array, groups: Uint8Array, group: number): void {
  for (let i = 0; i < values.length; i++) values[i] *= Number(groups[i] === group);
}

/** Some rows of a dense matrix, whose columns are copied out when first needed. */
export class Inputs {
  private readonly copied: (Float32Array | undefined)[] = [];
  private readonly bumpHeights = new Map<Bump, Float32Array>();
  private readonly weightedSums = new Map<number[], Float64Array>();
  readonly matrix: DenseMatrix;
  readonly rows: Int32Array;
  readonly groups: Uint8Array;

  /** @param groups The group of each of `rows`. */
  constructor(
    matrix: DenseMatrix,
    rows: Int32Array,
    groups: Uint8Array = new Uint8Array(rows.length),
  ) {
    this.matrix = matrix;
    this.rows = rows;
    this.groups = groups;
  }

  column(j: number): Float32Array {
    const { rows } = this;
    const { values, width } = this.matrix;
    if (this.copied[j]) return this.copied[j];
    const first = j - (j % COLUMNS_PER_PASS);
    const count = Math.min(COLUMNS_PER_PASS, width - first);
    const { length } = rows;
    const block = new Float32Array(count * length);
    for (let i = 0; i < length; i++) {
      const start = rows[i] * width + first;
      for (let k = 0; k < count; k++) block[k * length + i] = values[start + k];
    }
    for (let k = 0; k < count; k++)
      this.copied[first + k] = block.subarray(k * length, (k + 1) * length);
    return this.copied[j]!;
  }

  /** Far from the centre it is exactly 0, so that products of columns can skip those rows. */
  private evaluateBump(j: number, bump: Bump): Float32Array {
    const heights =
      this.bumpHeights.get(bump) ??
      this.column(j).map((value) => {
        const distance = (value - bump.center) * (value < bump.center ? bump.below : bump.above);
        return Math.max(Math.exp(-0.5 * distance * distance) - BUMP_CUTOFF, 0);
      });
    this.bumpHeights.set(bump, heights);
    return heights;
  }

  /** The term's value in each row. It is not to be written to. */
  evaluate(term: Term): Float32Array {
    const { columns, slopes, sides, knot, unit, group } = term;
    if (columns.length === 1 && !slopes && !sides && knot === undefined && group === undefined)
      return this.column(columns[0]);
    const values = slopes ? this.sumColumns(columns, slopes) : this.multiplyColumns(term);
    if (knot !== undefined) applyHinge(values, knot);
    if (unit !== undefined)
      for (let i = 0; i < values.length; i++) values[i] = Math.log(1 + values[i] / unit);
    if (group !== undefined) restrictToGroup(values, this.groups, group);
    return values;
  }

  /** In a new array. The knots of a spline in one weighted sum share its `slopes`, and so one evaluation. */
  private sumColumns(columns: number[], slopes: number[]): Float32Array {
    let sum = this.weightedSums.get(slopes);
    if (!sum) {
      sum = new Float64Array(this.rows.length);
      for (const [k, j] of columns.entries()) addScaled(sum, this.column(j), slopes[k]);
      this.weightedSums.set(slopes, sum);
    }
    return new Float32Array(sum);
  }

  private multiplyColumns({ columns, sides, bumps }: Term): Float32Array {
    const factors = columns.map((j, k) => {
      if (bumps) return this.evaluateBump(j, bumps[k]);
      return sides?.[k] ? indicateSide(this.column(j), sides[k]) : this.column(j);
    });
    const values = factors[0]?.slice() ?? new Float32Array(this.rows.length).fill(1);
    for (const factor of factors.slice(1)) multiplyBy(values, factor);
    return values;
  }
}
