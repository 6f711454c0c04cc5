import * as z from 'zod';

const createCountSchema = (minimum: number) => z.coerce.number().int().min(minimum);

/** The defaults are those of the BICauseTree article. */
export const treeSettings = z.object({
  'tree.maxDepth': createCountSchema(1)
    .max(30)
    .default(10)
    .describe('Most levels in the tree; the root is level 1.'),
  'tree.minAsmd': z.coerce
    .number()
    .min(0)
    .default(0.1)
    .describe('A node whose largest ASMD is at most this stays a leaf.'),
  'tree.minArmSize': createCountSchema(0)
    .default(2)
    .describe('A node whose smaller arm has at most this many rows stays a leaf.'),
  'tree.minSplitSize': createCountSchema(0)
    .default(0)
    .describe('A node with at most this many rows stays a leaf.'),
  'tree.minLeafSize': createCountSchema(1)
    .default(1)
    .describe('Fewest rows on either side of a split.'),
  'tree.thresholds': createCountSchema(1)
    .default(50)
    .describe('How many quantiles of a number are tried as its threshold.'),
  'tree.correction': z
    .enum(['holm', 'bonferroni', 'benjamini-hochberg', 'none'])
    .default('holm')
    .describe("Correction of the splits' p-values: holm, bonferroni, benjamini-hochberg or none."),
  'tree.alpha': z.coerce
    .number()
    .gt(0)
    .max(1)
    .default(0.05)
    .describe('A split is significant when its corrected p-value is at most this.'),
  'tree.positivity': z
    .enum(['crump', 'symmetric', 'none'])
    .default('crump')
    .describe('How leaves that violate positivity are found: crump, symmetric or none.'),
  'tree.oddsFactor': z.coerce
    .number()
    .gt(1)
    .default(9)
    .describe("Symmetric filtering keeps leaves within this factor of the study's odds."),
  'tree.leafModel': z
    .enum(['marginal', 'ipw', 'regression'])
    .default('marginal')
    .describe('How the effect is estimated within a leaf: marginal, ipw or regression.'),
  'tree.holdout': z.coerce
    .number()
    .min(0)
    .max(0.9)
    .default(0)
    .describe('Share of rows kept from growth to estimate the effects; 0 uses all rows for both.'),
});
export type TreeSettings = z.infer<typeof treeSettings>;
