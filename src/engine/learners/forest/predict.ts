import type { BinnedColumn } from '../../data/encoding/bins.ts';
import { leafInformation, leafMoment, route, type Trees } from './nodes.ts';

/** Trees in a little bag. More than the usual two makes the variance estimate much steadier. */
export const BAG_SIZE = 8;
/** Rows are routed in blocks that stay in the processor's cache. */
const BLOCK = 4096;

/** For each row, sums over trees of the statistics of its leaf. The slope is their ratio. */
export interface Sums {
  moment: Float64Array;
  information: Float64Array;
}

export function createSums(rowCount: number): Sums {
  return { moment: new Float64Array(rowCount), information: new Float64Array(rowCount) };
}

/** Adds `count` trees from `root` on to the sums of `rows`, and returns where the next tree begins. */
export function addTrees(
  trees: Trees,
  root: number,
  count: number,
  columns: BinnedColumn[],
  rows: Int32Array,
  { moment, information }: Sums,
): number {
  const visit = (leaf: number, start: number, end: number) => {
    const m = leafMoment(leaf) * trees.momentUnit;
    const v = leafInformation(leaf) * trees.informationUnit;
    for (let i = start; i < end; i++) {
      moment[rows[i]] += m;
      information[rows[i]] += v;
    }
  };
  for (let tree = 0; tree < count; tree++) root = route(trees.nodes, root, columns, rows, visit);
  return root;
}

/**
 * Each row's slope, and its variance by the bootstrap of little bags (Sexton and Laake 2009). With ψ a bag's
 * sum of moment − slope × information, it is the variance of ψ between bags, less the part that is only
 * the trees' own randomness, over the squared mean information. The two halves of a bag measure that
 * part, which leaves 4 mean(ψ₁ ψ₂) for the whole numerator. By chance this can be negative.
 */
export function predictSlopes(
  batches: Trees[],
  columns: BinnedColumn[],
  rowCount: number,
): { slope: Float64Array; variance: Float64Array } {
  const slope = new Float64Array(rowCount);
  const variance = new Float64Array(rowCount);
  for (let start = 0; start < rowCount; start += BLOCK) {
    const count = Math.min(BLOCK, rowCount - start);
    const block = columns.map((column) => ({
      ...column,
      bins: column.bins.subarray(start, start + count),
    }));
    const rows = new Int32Array(count).map((_, i) => i);
    const [total, first, second] = [0, 1, 2].map(() => createSums(count));
    const [moments, mixed, informations] = [0, 1, 2].map(() => new Float64Array(count));
    let bagCount = 0;
    for (const trees of batches) {
      for (let root = 0; root < trees.nodes.length; bagCount++) {
        root = addTrees(trees, root, BAG_SIZE / 2, block, rows, first);
        root = addTrees(trees, root, BAG_SIZE / 2, block, rows, second);
        for (let i = 0; i < count; i++) {
          total.moment[i] += first.moment[i] + second.moment[i];
          total.information[i] += first.information[i] + second.information[i];
          moments[i] += first.moment[i] * second.moment[i];
          mixed[i] +=
            first.moment[i] * second.information[i] + second.moment[i] * first.information[i];
          informations[i] += first.information[i] * second.information[i];
          first.moment[i] = first.information[i] = second.moment[i] = second.information[i] = 0;
        }
      }
    }
    for (let i = 0; i < count; i++) {
      if (total.information[i] === 0) continue;
      const theta = total.moment[i] / total.information[i];
      const products = moments[i] - theta * mixed[i] + theta * theta * informations[i];
      slope[start + i] = theta;
      variance[start + i] = (4 * bagCount * products) / total.information[i] ** 2;
    }
  }
  return { slope, variance };
}
