import * as z from 'zod';
import { intervalSchema } from './common.ts';
import { splitSchema } from './split.ts';

/** A node of the BICauseTree. An inner node carries its split; a leaf carries `excluded`. */
export const treeNodeSchema = splitSchema.partial().extend({
  path: z.string().describe('L and R steps from the root, whose path is empty.'),
  edge: z.string().describe('The last step in words, such as "age ≤ 52".'),
  rule: z.string().describe('The whole path in words, with redundant steps merged.'),
  n: z.number(),
  treated: z.number(),
  maxAsmd: z.number().optional().describe('1/√2 of the usual standardised difference.'),
  maxAsmdFeature: z.string().optional(),
  balance: z
    .array(z.object({ name: z.string(), asmd: z.number() }))
    .describe('The least balanced columns, worst first.'),
  pValue: z.number().optional(),
  correctedPValue: z.number().optional(),
  effect: intervalSchema
    .optional()
    .describe(
      'Of an inner node, the mean over the kept leaves below it. Absent where an arm is too small to give one.',
    ),
  outcomes: z
    .object({ control: z.number(), treated: z.number() })
    .optional()
    .describe("A leaf's expected outcome under each arm; present with its `effect`."),
  excluded: z.boolean().optional().describe('The leaf violates positivity.'),
});
export type TreeNode = z.infer<typeof treeNodeSchema>;

export const treeSchema = z.object({
  ate: z
    .number()
    .nullable()
    .describe("Row-weighted mean of the kept leaves' effects; null if none is kept."),
  effect: intervalSchema.optional().describe('`ate` with its interval.'),
  excludedRows: z.number(),
  leafModel: z
    .enum(['marginal', 'ipw', 'regression', 'scores'])
    .describe('"scores": the mean of the design’s doubly robust scores.'),
  groupNames: z
    .object({ treated: z.string(), control: z.string(), definition: z.string() })
    .optional()
    .describe('Where the tree balances groups other than the arms: their names, and a sentence.'),
  heldOutRows: z
    .number()
    .optional()
    .describe('In an honest fit, the rows that gave the effects; the others grew the tree.'),
  positivity: z
    .object({
      method: z.enum(['crump', 'symmetric', 'none']),
      lower: z.number(),
      upper: z.number(),
    })
    .describe('Leaves whose share treated lies outside these bounds are excluded.'),
  nodes: z.array(treeNodeSchema).describe('Depth first, left before right.'),
});
export type Tree = z.infer<typeof treeSchema>;

export type GroupNames = Record<'treated' | 'control', string>;

/** What the tree's two groups are called. */
export function getGroupNames({ groupNames }: Tree): GroupNames {
  return groupNames ?? { treated: 'treated', control: 'control' };
}
