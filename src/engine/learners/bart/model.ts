import { gather, tabulate } from '../../numeric/arrays.ts';
import type { Random } from '../../numeric/random.ts';
import type { Axis } from './axes.ts';
import type { Branch } from './splits.ts';

/** One way for a branch to enter the model: its value is multiplied by `loading[group of the row]`. */
export interface Coding {
  loading: number[];
  /** The prior scale of a leaf's value, where the noise or the target has variance 1. */
  scale: number;
  /** Whether its branches may split on `Model.restrictedColumns` only. */
  restricted: boolean;
}

export interface Leaf {
  branch: Branch;
  /** An index into `Model.codings`. */
  coding: number;
}

/**
 * target = Σ leaf value × branch(x) × loading[group] + noise, with a noise variance for each group.
 * Rows are sorted by group.
 */
export interface Model {
  axes: Axis[];
  /** Group g has the rows from `groupEdges[g]` up to `groupEdges[g + 1]`. */
  groupEdges: number[];
  /** Standardised, or 0 and 1 under the probit link. */
  target: Float64Array;
  probit: boolean;
  /** Each row's power in the likelihood. */
  weights: Float64Array;
  codings: Coding[];
  restrictedColumns: number[];
  /** Leaves that are always present and hardly shrunk, such as the intercept. */
  fixed: Leaf[];
}

/** One posterior draw. */
export type Draw = (Leaf & { value: number })[];

/** The model on at most `count` of its rows. Small groups keep all theirs, and the others share the rest. */
export function sampleModel(model: Model, count: number, random: Random): Model {
  const { groupEdges, target, weights, axes } = model;
  if (count >= target.length) return model;
  const sizes = groupEdges.slice(1).map((end, group) => end - groupEdges[group]);
  let quota = count / sizes.length;
  let remainingRows = count;
  sizes
    .toSorted((a, b) => a - b)
    .forEach((size, rank) => {
      quota = Math.floor(remainingRows / (sizes.length - rank));
      remainingRows -= Math.min(size, quota);
    });
  const rows: number[] = [];
  const edges = [0];
  sizes.forEach((size, group) => {
    for (const row of random.sample(size, quota)) rows.push(groupEdges[group] + row);
    edges.push(rows.length);
  });
  return {
    ...model,
    groupEdges: edges,
    axes: axes.map((axis) => ({ ...axis, bins: gather(axis.bins, rows) })),
    target: gather(target, rows),
    weights: gather(weights, rows),
  };
}

/** A plain sum of branches: one group, equal weights and an intercept. */
export function createUnweightedModel(axes: Axis[], target: Float64Array, scale: number): Model {
  return {
    axes,
    groupEdges: [0, target.length],
    target,
    probit: false,
    weights: tabulate(target.length, () => 1),
    codings: [{ loading: [1], scale, restricted: false }],
    restrictedColumns: [],
    fixed: [{ branch: [], coding: 0 }],
  };
}
