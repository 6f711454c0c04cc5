import type { Tree } from '../../../schema/tree.ts';
import type { ArmResponse } from '../../data/response.ts';
import { getArmMoments } from '../../inference/sample-means.ts';
import type { Partition } from '../../partition/partition.ts';
import { formatRule } from '../../rules/format-rule.ts';
import { estimateNaiveDifference } from './naive.ts';

/** The tree of a study that meets `isSimpleSample`: one leaf, whose effect is the difference in means. */
export function createUndividedPartition(study: ArmResponse, contrast: number): Partition {
  const { counts, means } = getArmMoments(study);
  const effect = estimateNaiveDifference(study, contrast);
  const rule = formatRule([], []);
  const tree: Tree = {
    ate: effect.estimate,
    effect,
    excludedRows: 0,
    leafModel: 'marginal',
    positivity: { method: 'none', lower: 0, upper: 1 },
    nodes: [
      {
        path: '',
        n: counts[0] + counts[contrast + 1],
        treated: counts[contrast + 1],
        edge: rule,
        rule,
        balance: [],
        excluded: false,
        effect,
        outcomes: { control: means[0], treated: means[contrast + 1] },
      },
    ],
  };
  return { tree, leafOfRow: new Int32Array(study.arm.length), average: () => effect };
}
