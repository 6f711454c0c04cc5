import { expect, test } from 'vitest';
import type { TreeNode } from '../../src/schema/tree.ts';
import { chooseDefaultLayout, computeLayout } from '../../webview/tree/layout.ts';

function growTree(splits: (path: string) => boolean, path = ''): TreeNode[] {
  const node = { path, edge: '', rule: '', n: 10, treated: 5, balance: [] };
  return splits(path)
    ? [{ ...node, feature: 'x' }, ...growTree(splits, `${path}L`), ...growTree(splits, `${path}R`)]
    : [node];
}

const metrics = {
  cardWidth: 136,
  measureEdgeHeight: ({ path }: TreeNode) => 13 * path.length,
  measureRowHeight: () => 42,
};
const balancedTree = growTree((path) => path.length < 3);
const chainTree = growTree((path) => path.length < 9 && !path.includes('L'));

test('the diagram is the default only where it fits', () => {
  expect([
    chooseDefaultLayout(balancedTree, 390, 0.85, metrics),
    chooseDefaultLayout(balancedTree, 1300, 0.85, metrics),
  ]).toEqual(['outline', 'diagram']);
});

test('the outline of a tree with ten levels fits a narrow panel', () => {
  expect(computeLayout(chainTree, new Set(), 'outline', 380, metrics).width).toBeLessThanOrEqual(
    380,
  );
});

test.each(['diagram', 'outline'] as const)('no two nodes of the %s overlap', (kind) => {
  const { boxes } = computeLayout(
    growTree((path) => path.length < 6 && !path.endsWith('LL')),
    new Set(),
    kind,
    600,
    metrics,
  );
  const overlapping = boxes.filter((a) =>
    boxes.some(
      (b) =>
        a !== b &&
        a.x < b.x + b.width &&
        b.x < a.x + a.width &&
        a.y < b.y + b.height &&
        b.y < a.y + a.height,
    ),
  );
  expect(overlapping).toEqual([]);
});

test('collapsing a node hides all that is below it, and nothing else', () => {
  const { boxes } = computeLayout(balancedTree, new Set(['L', 'RR']), 'diagram', 600, metrics);
  expect(boxes.map(({ node }) => node.path)).toEqual(['', 'L', 'R', 'RL', 'RLL', 'RLR', 'RR']);
});
