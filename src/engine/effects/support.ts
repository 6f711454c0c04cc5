import * as z from 'zod';
import type { Feature } from '../../schema/feature.ts';
import { splitSchema } from '../../schema/split.ts';
import type { Tree } from '../../schema/tree.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import type { Table } from '../data/table.ts';
import { anonymizeCovariates } from '../data/encoding/numeric-feature.ts';
import {
  encodeForLearners,
  fitSmoothAndBoosted,
  predictParts,
  type SmoothAndBoosted,
} from '../learners/smooth-and-boosted.ts';
import { indicesWhere } from '../numeric/arrays.ts';
import { pack, unpack } from '../numeric/packing.ts';
import { routeRows } from '../rules/route.ts';
import { sampleTrainingRows } from '../inference/held-out.ts';
import { excludedLevelsSchema, findExcludedLevels, markExcludedLevels } from './excluded-levels.ts';
import type { EffectProblem } from './problem.ts';

const MAX_TREES = 40;

const classifierSchema = z.object({
  cuts: z.array(z.array(z.number())),
  terms: z.array(
    z.object({
      columns: z.array(z.number().int()),
      slopes: z.array(z.number()).optional(),
      sides: z.array(z.object({ cut: z.number(), above: z.boolean() })).optional(),
      knot: z.number().optional(),
      unit: z.number().positive().optional(),
    }),
  ),
  coefficients: z.array(z.number()),
  trees: z.array(
    z.object({
      depth: z.number().int().min(1).max(10),
      stride: z.number().int(),
      column: z.base64(),
      goesRight: z.base64(),
      value: z.base64(),
    }),
  ),
});

const rulesSchema = z.object({
  nodes: z
    .array(splitSchema.partial().extend({ path: z.string(), excluded: z.boolean().optional() }))
    .min(1),
});

/** The levels of strata that cannot be compared, and a classifier of the other rows unless they all can. */
const stratifiedSchema = z.object({
  excludedLevels: z.array(excludedLevelsSchema),
  classifier: classifierSchema.nullable(),
});

/** For each contrast, a classifier of the rows that can be compared, or a tree's rules; null if they all can. */
const supportSchema = z.array(
  z.union([classifierSchema, rulesSchema, stratifiedSchema]).nullable(),
);
type Support = z.infer<typeof supportSchema>[number];

export function createTreeSupport(trees: Tree[]): z.infer<typeof supportSchema> {
  return trees.map((tree) => (tree.excludedRows > 0 ? rulesSchema.parse(tree) : null));
}

function fitClassifier(
  x: Covariates,
  target: Uint8Array,
  trainingRows: Int32Array,
  seed: number,
): z.infer<typeof classifierSchema> | null {
  if (trainingRows.every((row) => target[row] === 1)) return null;
  const rows = sampleTrainingRows(trainingRows, seed);
  // The classifier saves its cuts, and the cuts of its rules.
  const encoded = encodeForLearners(anonymizeCovariates(x));
  const { smooth, boosted } = fitSmoothAndBoosted(
    encoded,
    { loss: 'logistic', target, rows },
    { maxTrees: MAX_TREES, seed },
  );
  const trees = boosted.trees.map((tree) => ({
    ...tree,
    column: pack(tree.column),
    goesRight: pack(tree.goesRight),
    value: pack(tree.value),
  }));
  return { cuts: encoded.cuts, ...smooth, trees };
}

/** A small model of which rows can be compared, since the cross-fitted models are not saved. */
export function fitSupport(
  { x, comparable, strata = [] }: Pick<EffectProblem, 'x' | 'comparable' | 'strata'>,
  seed: number,
): Support {
  if (!comparable.includes(0)) return null;
  const { excludedLevels, otherRows } = findExcludedLevels(strata, comparable, x.features);
  const classifier = fitClassifier(x, comparable, otherRows, seed);
  return excludedLevels.length > 0 ? { excludedLevels, classifier } : classifier;
}

/** `x` is the encoding of `table`. */
type SupportPredictor = (x: Covariates, table: Table) => Uint8Array;

function loadClassifier(classifier: z.infer<typeof classifierSchema>): SupportPredictor {
  const trees = classifier.trees.map((tree) => ({
    ...tree,
    column: unpack(Int32Array, tree.column),
    goesRight: unpack(Uint8Array, tree.goesRight),
    value: unpack(Float64Array, tree.value),
  }));
  const model: SmoothAndBoosted = { smooth: classifier, boosted: { intercept: 0, trees } };
  return (x) => {
    const rows = indicesWhere(x.rowCount, () => true);
    const { smooth, boosted } = predictParts(model, encodeForLearners(x, classifier.cuts), rows);
    return Uint8Array.from(rows, (row) => Number(smooth[row] + boosted[row] > 0));
  };
}

function loadRules(rules: z.infer<typeof rulesSchema>): SupportPredictor {
  return (x) => Uint8Array.from(routeRows(rules, x), (leaf) => Number(!rules.nodes[leaf].excluded));
}

function loadModel(model: NonNullable<Support>): SupportPredictor {
  if ('nodes' in model) return loadRules(model);
  if ('cuts' in model) return loadClassifier(model);
  const classify = model.classifier && loadClassifier(model.classifier);
  return (x, table) => {
    const isComparable = classify?.(x, table);
    return markExcludedLevels(model.excludedLevels, table).map((isExcluded, row) =>
      Number(!isExcluded && isComparable?.[row] !== 0),
    );
  };
}

/** For each contrast, what gives 1 for each row that is like those that could be compared; null if all could. */
export function loadSupport(saved: unknown, features: Feature[]): (SupportPredictor | null)[] {
  const fitsFeatures = (model: Support): boolean => {
    if (!model || 'nodes' in model) return true;
    return 'cuts' in model ? model.cuts.length === features.length : fitsFeatures(model.classifier);
  };
  return supportSchema
    .refine((all) => all.every(fitsFeatures), 'The support model is for other covariates.')
    .parse(saved)
    .map((model) => model && loadModel(model));
}
