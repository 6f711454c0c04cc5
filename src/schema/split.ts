import * as z from 'zod';

/** A question about one covariate. Rows that answer yes go left. */
export const splitSchema = z.object({
  feature: z.string(),
  threshold: z.number().optional().describe('Numeric split: left is value ≤ threshold.'),
  values: z
    .tuple([z.number(), z.number()])
    .optional()
    .describe('Of a column with only two values: the one that goes left, and the other.'),
  missingLeft: z
    .boolean()
    .optional()
    .describe('Where a missing number goes; absent if the fit saw none.'),
  level: z
    .string()
    .optional()
    .describe('Categorical split: left is any other level, right is this one.'),
  isMissing: z
    .literal(true)
    .optional()
    .describe('Split on missingness: left is recorded, right is missing.'),
});
export type Split = z.infer<typeof splitSchema>;
