import type { Task } from '../../context.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { type GrownNode, type SlopeProblem, TreeGrower } from './grow.ts';
import { MAX_QUANTIZED_VALUE, encodeLeaf, type Trees } from './nodes.ts';
import { addTrees, BAG_SIZE, createSums, type Sums } from './predict.ts';

export interface BatchInput {
  problem: SlopeProblem;
  /** Each row's cluster, from 0 up with none skipped. A row without one is a cluster of its own. */
  clusters: Int32Array;
  clusterCount: number;
  bagCount: number;
  /** A tree is grown on at most this many rows. */
  maxRows: number;
  /** The rows that get out-of-bag sums. */
  probes: Int32Array;
  seed: number;
}

export interface Batch {
  trees: Trees;
  /** By index in `probes`, over the trees that never saw the row's cluster. */
  outOfBag: Sums;
}

function quantizeTrees(grown: GrownNode[]): Trees {
  let momentUnit = 0;
  let informationUnit = 0;
  for (const node of grown) {
    if (typeof node === 'number') continue;
    momentUnit = Math.max(momentUnit, Math.abs(node.moment) / MAX_QUANTIZED_VALUE);
    informationUnit = Math.max(informationUnit, node.information / MAX_QUANTIZED_VALUE);
  }
  const nodes = Int32Array.from(grown, (node) =>
    typeof node === 'number'
      ? node
      : encodeLeaf(
          Math.round(node.moment / momentUnit),
          Math.round(node.information / informationUnit),
        ),
  );
  return { nodes, momentUnit, informationUnit };
}

/** Grows little bags: the trees of a bag share one half of the clusters, which each tree halves anew for honesty. */
export const batchTask: Task<BatchInput, Batch> = {
  name: 'forest-batch',
  run({ problem, clusters, clusterCount, bagCount, maxRows, probes, seed }) {
    const random = new Random(seed);
    const grower = new TreeGrower(problem, random);
    const grown: GrownNode[] = [];
    const bags: { root: number; unseen: Int32Array }[] = [];
    const everyCluster = indicesWhere(clusterCount, () => true);
    const bagSize = Math.max(Math.floor(clusterCount / 2), Math.min(clusterCount, 2));
    const inBag = new Uint8Array(clusterCount);
    const splits = new Uint8Array(clusterCount);
    for (let bag = 0; bag < bagCount; bag++) {
      const chosen = random.shuffle(everyCluster, bagSize).subarray(0, bagSize);
      inBag.fill(0);
      for (const cluster of chosen) inBag[cluster] = 1;
      const bagRows = indicesWhere(clusters.length, (row) => inBag[clusters[row]] === 1);
      bags.push({
        root: grown.length,
        unseen: indicesWhere(probes.length, (i) => inBag[clusters[probes[i]]] === 0),
      });
      for (let tree = 0; tree < BAG_SIZE; tree++) {
        const rows =
          bagRows.length > maxRows
            ? random.shuffle(bagRows, maxRows).subarray(0, maxRows)
            : bagRows;
        for (const row of rows) splits[clusters[row]] = 2;
        // Each cluster that the rows touch takes a side by a toss.
        const splitting = rows.filter((row) => {
          if (splits[clusters[row]] === 2) splits[clusters[row]] = random.integer(2);
          return splits[clusters[row]] === 1;
        });
        grower.grow(
          splitting,
          rows.filter((row) => splits[clusters[row]] === 0),
          grown,
        );
      }
    }
    const trees = quantizeTrees(grown);
    const columns = problem.columns.map((column) => ({
      ...column,
      bins: gather(column.bins, probes),
    }));
    const outOfBag = createSums(probes.length);
    for (const { root, unseen } of bags) addTrees(trees, root, BAG_SIZE, columns, unseen, outOfBag);
    return { trees, outOfBag };
  },
};
