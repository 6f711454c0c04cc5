import * as z from 'zod';
import { type Interval, intervalSchema } from '../../../schema/common.ts';
import { InputError } from '../../../schema/errors.ts';
import { splitSchema } from '../../../schema/split.ts';
import type { Tree } from '../../../schema/tree.ts';
import type { Covariates } from '../../data/encoding/covariates.ts';
import { boundInterval } from '../../inference/mean-interval.ts';
import { gather } from '../../numeric/arrays.ts';
import { mean, normalInterval, variance } from '../../numeric/statistics.ts';
import { routeRows } from '../../rules/route.ts';
import type { ArmResponse } from '../../data/response.ts';
import { REFERENCES } from '../../methods/references.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { Estimator } from '../estimator.ts';
import { fitPartition } from '../../partition/partition.ts';
import { treeSettings } from '../../partition/settings.ts';
import { ARM_RESPONSE_SCOPE } from '../estimator.ts';

const savedTreeSchema = z.object({
  nodes: z.array(splitSchema.partial().extend({ path: z.string(), effect: intervalSchema })).min(1),
});
type SavedTree = z.infer<typeof savedTreeSchema>;

function requireEffect(effect: Interval | undefined): Interval {
  if (effect) return effect;
  throw new InputError(
    'no-overlap',
    'No leaf of the tree holds enough of both arms to compare them. Leave out the covariates that decide the treatment, or choose another estimator.',
  );
}

/**
 * A leaf with too few rows of one arm says nothing of its effect. It gets the tree's average, with an
 * interval as wide as that of the difference between two single rows.
 */
function saveTree({ nodes, effect: overall }: Tree, study: ArmResponse): SavedTree {
  const { estimate } = requireEffect(overall);
  const unknown = boundInterval(
    normalInterval(estimate, Math.sqrt(2 * variance(study.outcome))),
    getOutcomeKind(study).scale,
  );
  return savedTreeSchema.parse({
    nodes: nodes.map((node) => ({ ...node, effect: node.effect ?? unknown })),
  });
}

function gatherNodeValues(values: number[], leafOfRow: Int32Array): Float64Array {
  return gather(Float64Array.from(values), leafOfRow);
}

export const bicauseTree: Estimator<SavedTree[]> = {
  name: 'bicause-tree',
  label: 'BICauseTree',
  description: 'A tree that balances the arms, with one effect per leaf. Fast and easy to read.',
  method: { name: 'the leaves of a BICauseTree', reference: REFERENCES.tree },
  scope: { ...ARM_RESPONSE_SCOPE, designs: ['adjusted'] },
  settings: treeSettings,
  parameters: z.array(savedTreeSchema).min(1),
  tasks: [],

  async fit(study, context) {
    const partitions = await Promise.all(
      Array.from({ length: study.armCount - 1 }, (_, c) => fitPartition(study, c, context)),
    );
    return {
      parameters: partitions.map(({ tree }) => saveTree(tree, study)),
      average: (contrast, target) => requireEffect(partitions[contrast].average(target)),
      baseline(x) {
        const [{ tree }] = partitions;
        const isControl = study.arm.map((arm) => Number(arm === 0));
        const overall = mean(study.outcome, isControl);
        const controls = tree.nodes.map(({ outcomes }) => outcomes?.control ?? overall);
        return gatherNodeValues(controls, routeRows(tree, x));
      },
    };
  },

  load(trees) {
    const lookUp = (x: Covariates, contrast: number) => {
      const leafOfRow = routeRows(trees[contrast], x);
      return (key: keyof Interval) =>
        gatherNodeValues(
          trees[contrast].nodes.map(({ effect }) => effect[key]),
          leafOfRow,
        );
    };
    return {
      effects: (x, contrast) => lookUp(x, contrast)('estimate'),
      intervals(x, contrast) {
        const values = lookUp(x, contrast);
        return { estimate: values('estimate'), lower: values('lower'), upper: values('upper') };
      },
    };
  },
};
