import type { Result } from '../../src/schema/result.ts';
import type { TreeNode } from '../../src/schema/tree.ts';

const TREE_DEPTH = 8;
const TERM_COUNT = 200;

/** A real result enlarged to a tree of 511 nodes and 200 score functions. */
export function enlargeResult(result: Result): Result {
  const [contrast] = result.contrasts;
  const { tree, scores } = contrast;
  const [root, leaf] = [tree!.nodes[0], tree!.nodes.find((node) => node.excluded === false)!];
  const createSubtree = (path: string): TreeNode[] =>
    path.length === TREE_DEPTH
      ? [{ ...leaf, path }]
      : [
          { ...root, path, edge: leaf.edge, rule: leaf.rule },
          ...createSubtree(`${path}L`),
          ...createSubtree(`${path}R`),
        ];

  const real = scores!.moderating.terms;
  const terms = Array.from({ length: TERM_COUNT }, (_, i) => ({
    ...real[i % real.length],
    feature: `column ${i}`,
    flat: false,
  }));
  const copies = terms.map((term, i) => ({
    ...result.features.find(({ name }) => name === real[i % real.length].feature)!,
    name: term.feature,
  }));
  return {
    ...result,
    features: [...result.features, ...copies],
    contrasts: [
      {
        ...contrast,
        tree: { ...tree!, nodes: createSubtree('') },
        scores: { ...scores!, moderating: { ...scores!.moderating, terms } },
      },
    ],
  };
}
