import * as z from 'zod';
import { effectSummarySchema } from './effect.ts';

/** Every pair of arms, where there are more than two. */
export const comparisonsSchema = z.object({
  commonRows: z
    .number()
    .optional()
    .describe(
      'Where the contrasts cover different rows: the rows comparable in all, over which every pair is averaged.',
    ),
  pairs: z.array(
    effectSummarySchema.extend({
      treated: z.string(),
      control: z.string(),
      adjustedPValue: z.number().describe("By Holm's method, over all the pairs."),
    }),
  ),
});
export type Comparisons = z.infer<typeof comparisonsSchema>;
