import type { Split } from '../../schema/split.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { allocateShared } from '../numeric/arrays.ts';

/** A node of any tree of splits. A leaf has no `feature`. */
export type RoutedNode = Partial<Split> & { path: string };

export function hasSplit<Node extends Partial<Split>>(node: Node): node is Node & Split {
  return node.feature !== undefined;
}

/** A predicate for the rows that go left. A missing value where the fit saw none follows the column's median. */
export function createLeftPredicate(split: Split, x: Covariates): (row: number) => boolean {
  const index = x.features.findIndex(({ name }) => name === split.feature);
  const [feature, column] = [x.features[index], x.columns[index]];
  if (feature.kind === 'categorical') {
    const level = feature.levels.findIndex((label) => label === split.level);
    return (row) => column[row] !== level;
  }
  const { threshold } = split;
  if (threshold === undefined) return (row) => !Number.isNaN(column[row]);
  const missingLeft = split.missingLeft ?? feature.median <= threshold;
  return missingLeft ? (row) => !(column[row] > threshold) : (row) => column[row] <= threshold;
}

/** Each row's leaf, as an index into `nodes`, which lists the root first. */
export function routeRows({ nodes }: { nodes: RoutedNode[] }, x: Covariates): Int32Array {
  const indexOf = new Map(nodes.map(({ path }, index) => [path, index]));
  const tests = nodes.map((node) => (hasSplit(node) ? createLeftPredicate(node, x) : undefined));
  const [left, right] = ['L', 'R'].map((step) =>
    Int32Array.from(nodes, ({ path }) => indexOf.get(path + step) ?? -1),
  );
  const leafOfRow = allocateShared(Int32Array, x.rowCount);
  for (let row = 0; row < x.rowCount; row++) {
    let node = 0;
    for (let test = tests[0]; test; test = tests[node]) node = test(row) ? left[node] : right[node];
    leafOfRow[row] = node;
  }
  return leafOfRow;
}
