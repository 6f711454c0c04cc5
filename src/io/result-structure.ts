// The references within a result that its schema cannot express.
import type { Result } from '../schema/result.ts';

interface SplitNode {
  path: string;
  feature?: string;
}

/** The root comes first, each split has a known feature and both children, and each other node a parent. */
function isValidTree(nodes: SplitNode[], featureNames: Set<string>): boolean {
  const splits = nodes.filter(({ feature }) => feature !== undefined);
  const expectedPaths = new Set(['', ...splits.flatMap(({ path }) => [`${path}L`, `${path}R`])]);
  const paths = new Set(nodes.map(({ path }) => path));
  return (
    nodes.at(0)?.path === '' &&
    paths.size === nodes.length &&
    paths.symmetricDifference(expectedPaths).size === 0 &&
    splits.every(({ feature }) => featureNames.has(feature!))
  );
}

/** A clause that says what is inconsistent, if anything is. */
export function findInconsistency({ arms, contrasts, features }: Result): string | undefined {
  if (contrasts.length === 0 || arms.length !== contrasts.length + 1)
    return 'its contrasts do not match its arms';
  const featureNames = new Set(features.map(({ name }) => name));
  const isKnown = ({ feature }: { feature?: string }): boolean => featureNames.has(feature!);
  for (const { tree, policy, scores } of contrasts) {
    if (tree && !isValidTree(tree.nodes, featureNames))
      return 'its tree lacks a node or names an unknown covariate';
    if (policy && !policy.rules.every(({ splits }) => splits.every(isKnown)))
      return 'a treatment rule names an unknown covariate';
    if (scores && !scores.moderating.terms.every(isKnown))
      return 'a score function names an unknown covariate';
  }
  return undefined;
}
