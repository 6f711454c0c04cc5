import * as z from 'zod';
import { type Interval, intervalSchema } from './common.ts';
import { effectSummarySchema } from './effect.ts';

const armCountSchema = z.object({ rows: z.number(), events: z.number().optional() });

export const armCountsSchema = z
  .object({ control: armCountSchema, treated: armCountSchema })
  .describe('Unweighted counts among the rows with an outcome that the estimate used.');
export type ArmCounts = z.infer<typeof armCountsSchema>;

export const subgroupSchema = effectSummarySchema.partial().extend({
  column: z.string(),
  level: z.string(),
  rows: z.number().describe('How many rows the estimate is about.'),
  arms: armCountsSchema.optional().describe('Absent for a subgroup of fewer than five rows.'),
  unavailable: z.string().optional().describe('Why it has no interval.'),
});
export type Subgroup = z.infer<typeof subgroupSchema>;

export const subgroupTestSchema = z.object({
  column: z.string(),
  pValue: z
    .number()
    .optional()
    .describe('Against equal effects in its subgroups. Absent unless two have an interval.'),
  isCovariate: z.boolean(),
});
export type SubgroupTest = z.infer<typeof subgroupTestSchema>;

/** The best linear projection of the effect on the moderators. */
export const projectionSchema = z.object({
  terms: z.array(
    intervalSchema.extend({
      column: z.string(),
      term: z.string().describe('"per unit", "per year", or a level against the reference level.'),
      standardError: z.number(),
      pValue: z.number(),
    }),
  ),
  isPrecisionWeighted: z.boolean(),
});
export type Projection = z.infer<typeof projectionSchema>;

const armSummarySchema = z.object({
  mean: z.number().describe('Of a level, its share.'),
  standardDeviation: z.number().optional(),
  count: z.number().optional().describe('Of a level, its unweighted count.'),
});
export type ArmSummary = z.infer<typeof armSummarySchema>;

const balanceSchema = z.object({
  control: armSummarySchema.optional().describe('Absent with fewer than five values.'),
  treated: armSummarySchema.optional(),
  standardizedDifference: z.number().optional(),
});
export type Balance = z.infer<typeof balanceSchema>;

/** Table 1. */
export const baselineSchema = z.object({
  rows: z.object({ control: z.number(), treated: z.number() }),
  effectiveRows: z
    .object({ control: z.number(), treated: z.number() })
    .optional()
    .describe('Effective sample sizes after weighting. Absent where no row is reweighted.'),
  characteristics: z.array(
    z.object({
      column: z.string(),
      level: z.string().optional().describe('Absent for the mean of a number.'),
      before: balanceSchema,
      after: balanceSchema.optional(),
    }),
  ),
});
export type Baseline = z.infer<typeof baselineSchema>;

export function hasInterval(subgroup: Subgroup): subgroup is Subgroup & Interval {
  return subgroup.estimate !== undefined;
}
