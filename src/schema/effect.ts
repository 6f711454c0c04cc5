import * as z from 'zod';
import { intervalSchema } from './common.ts';

/** An effect with the figures that a paper reports beside it. Format 1 has the interval alone. */
export const effectSummarySchema = intervalSchema.extend({
  standardError: z.number().optional(),
  pValue: z.number().optional().describe('Two-sided, against no effect.'),
  means: z
    .object({ control: intervalSchema, treated: intervalSchema })
    .optional()
    .describe('The adjusted mean or risk under each arm.'),
  ratio: intervalSchema
    .optional()
    .describe('Treated over control, where both means are clearly positive.'),
  oddsRatio: intervalSchema
    .optional()
    .describe('The marginal odds ratio, where both risks are clearly between 0 and 1.'),
  numberNeededToTreat: intervalSchema
    .extend({ upper: z.number().nullable().describe('Null if the data allow no effect at all.') })
    .optional()
    .describe('Rows treated for one more event, or for one fewer if the effect is negative.'),
});
export type EffectSummary = z.infer<typeof effectSummarySchema>;

const eventCountSchema = z.object({ events: z.number(), rows: z.number() });

/** The headline average effect of one arm against the control. */
export const effectSchema = effectSummarySchema.extend({
  events: z
    .object({ control: eventCountSchema, treated: eventCountSchema })
    .optional()
    .describe('Unweighted counts among the rows that the estimate used.'),
  varianceReduction: z
    .number()
    .optional()
    .describe('In an experiment: the share of the unadjusted variance that the covariates remove.'),
  estimand: z
    .enum([
      'ate',
      'att',
      'atc',
      'overlap',
      'ate-comparable',
      'att-comparable',
      'atc-comparable',
      'late',
      'late-comparable',
    ])
    .describe(
      '"late": the effect on compliers. "-comparable": overlap failed, so the average is over the rows that can be compared.',
    ),
  method: z
    .enum(['doubly-robust', 'difference-in-differences', 'estimator'])
    .describe('"estimator" is the fitted model\'s own average.'),
  bounds: z
    .object({
      lower: z.number(),
      upper: z.number(),
      missingAtRandom: intervalSchema.describe(
        'The effect if the covariates and the arm explain which outcomes are missing.',
      ),
    })
    .optional()
    .describe(
      "Lee bounds, where the arms lose different shares of their outcomes. The effect's own interval then covers both.",
    ),
  rows: z.number().describe('How many rows the estimate is about.'),
  excludedRows: z.number().describe('Rows of the target population that could not be compared.'),
  population: z.string().describe('Whom the estimate covers, in a sentence.'),
  partitionNote: z.string().optional().describe('Why the tree covers other rows, if it does.'),
  excludedRules: z
    .array(
      z.object({
        rule: z.string(),
        n: z.number(),
        missingArm: z
          .string()
          .optional()
          .describe('The level of the treatment that none of them has.'),
        of: z
          .number()
          .optional()
          .describe('All the rows that meet the rule; `n` of them are excluded.'),
      }),
    )
    .describe('Where the excluded rows are, largest group first.'),
});
export type Effect = z.infer<typeof effectSchema>;
