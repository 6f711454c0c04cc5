import { stratify, tree as tidyTree, type HierarchyNode } from 'd3-hierarchy';
import type { TreeNode } from '../../src/schema/tree.ts';

export type LayoutKind = 'diagram' | 'outline';

/** What decides the height of a node's row in the outline. */
export interface Row {
  node: TreeNode;
  width: number;
  collapsed: boolean;
}

/** A node's bounds in the image. */
export interface Box extends Row {
  x: number;
  y: number;
  height: number;
  parent?: Box;
}

export interface TreeLayout {
  kind: LayoutKind;
  width: number;
  height: number;
  /** Depth first, which is also the order of the keyboard. */
  boxes: Box[];
}

/** The sizes that depend on a node's text. */
export interface NodeMetrics {
  cardWidth: number;
  measureEdgeHeight(node: TreeNode): number;
  measureRowHeight(row: Row): number;
}

const MARGIN = 8;
const CARD = { height: 64, gapX: 12, gapY: 30 };
const ROW = { gap: 5, minIndent: 6, indent: 20, minWidth: 226, maxWidth: 720 };

export function isLeaf(node: TreeNode): boolean {
  return node.feature === undefined;
}

function buildVisibleTree(
  nodes: TreeNode[],
  collapsed: ReadonlySet<string>,
): HierarchyNode<TreeNode> {
  // Ids get a prefix because d3 takes the root's empty path for no id at all.
  const root = stratify<TreeNode>()
    .id(({ path }) => `/${path}`)
    .parentId(({ path }) => (path ? `/${path.slice(0, -1)}` : undefined))(nodes);
  return root.eachBefore((branch) => {
    if (collapsed.has(branch.data.path)) branch.children = undefined;
  });
}

/**
 * The diagram is a tidy tree from the top down, and grows wider with every leaf. The outline gives
 * each node a row, so it fits `availableWidth` whatever the number of leaves.
 */
export function computeLayout(
  nodes: TreeNode[],
  collapsed: ReadonlySet<string>,
  kind: LayoutKind,
  availableWidth: number,
  metrics: NodeMetrics,
): TreeLayout {
  const root = tidyTree<TreeNode>()
    .nodeSize([metrics.cardWidth + CARD.gapX, 1])
    .separation(() => 1)(buildVisibleTree(nodes, collapsed));
  const leftmost = Math.min(...root.leaves().map(({ x }) => x));
  const inner = Math.min(availableWidth, ROW.maxWidth) - 2 * MARGIN;
  const indent = Math.max(
    ROW.minIndent,
    Math.min(ROW.indent, (inner - ROW.minWidth) / root.height),
  );
  const rowWidth = Math.max(inner, ROW.minWidth + indent * root.height);

  const edgeHeights = Array.from({ length: root.height + 1 }, () => 0);
  for (const { data, depth } of kind === 'diagram' ? root : [])
    edgeHeights[depth] = Math.max(edgeHeights[depth], metrics.measureEdgeHeight(data));
  let levelTop = MARGIN;
  const levelTops = edgeHeights.map(
    (edgeHeight, depth) => (levelTop += depth > 0 ? CARD.height + CARD.gapY + edgeHeight : 0),
  );

  const boxes = new Map<string, Box>();
  let nextRow = MARGIN;
  root.eachBefore(({ data: node, depth, x, parent }) => {
    const row = { node, width: rowWidth - depth * indent, collapsed: collapsed.has(node.path) };
    const bounds =
      kind === 'diagram'
        ? {
            x: MARGIN + x - leftmost,
            y: levelTops[depth],
            width: metrics.cardWidth,
            height: CARD.height,
          }
        : { x: MARGIN + depth * indent, y: nextRow, height: metrics.measureRowHeight(row) };
    nextRow += bounds.height + ROW.gap;
    boxes.set(node.path, {
      ...row,
      ...bounds,
      parent: parent ? boxes.get(parent.data.path) : undefined,
    });
  });
  const list = [...boxes.values()];
  return {
    kind,
    boxes: list,
    width: MARGIN + Math.max(...list.map(({ x, width }) => x + width)),
    height: 2 * MARGIN + Math.max(...list.map(({ y, height }) => y + height)),
  };
}

/** The diagram, if it fits `availableWidth` at a zoom of `minZoom`. */
export function chooseDefaultLayout(
  nodes: TreeNode[],
  availableWidth: number,
  minZoom: number,
  metrics: NodeMetrics,
): LayoutKind {
  return minZoom * computeLayout(nodes, new Set(), 'diagram', availableWidth, metrics).width <=
    availableWidth
    ? 'diagram'
    : 'outline';
}
