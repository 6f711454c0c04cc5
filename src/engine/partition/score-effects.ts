// A partition whose effects come from a design's scores, and not from a difference between the tree's arms.
import type { Interval } from '../../schema/common.ts';
import type { Tree } from '../../schema/tree.ts';
import type { Context } from '../context.ts';
import { MIN_DISCLOSED_ROWS } from '../data/encoding/anonymize.ts';
import type { ArmResponse } from '../data/response.ts';
import { hasSplit } from '../rules/route.ts';
import { fitPartition, type Partition } from './partition.ts';

/** The effect among `rows`, which are ascending; undefined if they do not identify one. */
export type GroupEstimator = (rows: Int32Array) => Interval | undefined;

/** The BICauseTree of the two groups in `groups.arm`, with no effects yet. */
export async function fitGroupPartition(
  groups: ArmResponse,
  context: Context,
  groupNames?: Tree['groupNames'],
): Promise<Partition> {
  const settings = { ...context.settings, 'tree.leafModel': 'marginal', 'tree.holdout': '0' };
  const { tree, leafOfRow } = await fitPartition(groups, 0, { ...context, settings });
  const nodes = tree.nodes.map((node) => ({ ...node, effect: undefined, outcomes: undefined }));
  return {
    tree: { ...tree, ate: null, effect: undefined, leafModel: 'scores', groupNames, nodes },
    leafOfRow,
    average: () => undefined,
  };
}

/** The tree with the effect of each kept leaf, and of each inner node over the kept leaves below it. */
export function addNodeEffects({ tree, leafOfRow }: Partition, estimate: GroupEstimator): Tree {
  const rowsOfNode = tree.nodes.map((): number[] => []);
  const ancestors = tree.nodes.map(({ path, excluded }) =>
    excluded ? [] : rowsOfNode.filter((_, index) => path.startsWith(tree.nodes[index].path)),
  );
  leafOfRow.forEach((leaf, row) => {
    for (const rows of ancestors[leaf]) rows.push(row);
  });
  const nodes = tree.nodes.map((node, index) => {
    const smallerGroup = Math.min(node.treated, node.n - node.treated);
    const isShown =
      rowsOfNode[index].length > 0 && (hasSplit(node) || smallerGroup >= MIN_DISCLOSED_ROWS);
    return { ...node, effect: isShown ? estimate(Int32Array.from(rowsOfNode[index])) : undefined };
  });
  return { ...tree, nodes, effect: nodes[0].effect, ate: nodes[0].effect?.estimate ?? null };
}
