// A check's result is discriminated by the chart that shows it, so the fronts need no list of checks.
import * as z from 'zod';
import { intervalSchema, verdictSchema } from './common.ts';

const numbers = z.array(z.number());

const wording = {
  title: z.string(),
  question: z.string().describe('A question to which yes is the good answer.'),
  verdict: verdictSchema,
  summary: z.string().describe('The verdict as it stands beside the answer.'),
  notes: z.array(z.string()).describe('Further findings, in sentences.'),
};

const overlapSchema = z.object({
  ...wording,
  chart: z.literal('propensity-histogram'),
  edges: numbers.describe('Bins of the propensity, from 0 to 1.'),
  treated: numbers.describe('Rows per bin.'),
  control: numbers,
  excluded: z
    .object({ treated: numbers, control: numbers })
    .optional()
    .describe('Per bin, those of its rows that the estimate leaves out.'),
  bounds: z
    .tuple([z.number(), z.number()])
    .describe('Propensities outside these are not compared.'),
  effectiveSize: z.object({ treated: z.number(), control: z.number() }),
});

const balanceSchema = z.object({
  ...wording,
  chart: z.literal('balance-plot'),
  isRandomised: z.boolean().optional().describe('The differences then arose by chance.'),
  columns: z
    .array(
      z.object({
        name: z.string(),
        raw: z.number(),
        weighted: z.number(),
        withinLeaves: z.number().optional(),
      }),
    )
    .describe('Absolute standardised differences on the usual scale, worst raw first.'),
});

const heterogeneitySchema = z.object({
  ...wording,
  chart: z.literal('effect-ranking'),
  detected: z.boolean(),
  pValue: z.number(),
  bound: z
    .object({ feature: z.string(), difference: z.number() })
    .optional()
    .describe(
      'If none is detected: the upper 95% limit of the largest difference in effect between two large groups of one moderator.',
    ),
  groups: z
    .array(intervalSchema.extend({ label: z.string(), n: z.number() }))
    .describe('Held-out effects, lowest predicted group first.'),
  targeting: z
    .object({
      curve: z
        .array(intervalSchema.extend({ share: z.number() }))
        .describe('Effect among the top `share` of rows, minus the average effect.'),
      area: intervalSchema.describe('The rank-weighted average treatment effect (RATE).'),
    })
    .optional()
    .describe('Absent when there are too few rows to hold any out.'),
});

const sensitivitySchema = z.object({
  ...wording,
  chart: z.literal('sensitivity-contour'),
  robustness: z
    .number()
    .describe(
      'Share of the residual variation in both treatment and outcome that a hidden confounder must explain to move the estimate to zero.',
    ),
  robustnessOfInterval: z.number().describe('The same, to make the interval reach zero.'),
  benchmarks: z
    .array(z.object({ name: z.string(), treatmentShare: z.number(), outcomeShare: z.number() }))
    .describe('The same shares for the strongest measured covariates, strongest first.'),
  eValue: z.object({ estimate: z.number(), interval: z.number(), message: z.string() }).optional(),
});

/** Any effects on the result's scale, as a forest plot. The check may add findings of its own. */
const forestPlotSchema = z.looseObject({
  ...wording,
  chart: z.literal('forest-plot'),
  caption: z.string().describe('How to read the chart.'),
  rows: z
    .array(intervalSchema.extend({ label: z.string(), isHeadline: z.boolean().optional() }))
    .describe('Empty for no chart.'),
});

/** Any table of text. */
const tableSchema = z.object({
  ...wording,
  chart: z.literal('table'),
  caption: z.string(),
  pValue: z.number().optional(),
  header: z.array(z.string()),
  rows: z.array(z.array(z.string())),
});

export const checkResultSchema = z.discriminatedUnion('chart', [
  overlapSchema,
  balanceSchema,
  heterogeneitySchema,
  sensitivitySchema,
  forestPlotSchema,
  tableSchema,
]);
export type CheckResult = z.infer<typeof checkResultSchema>;
export type OverlapResult = z.infer<typeof overlapSchema>;
export type BalanceResult = z.infer<typeof balanceSchema>;
export type HeterogeneityResult = z.infer<typeof heterogeneitySchema>;
export type SensitivityResult = z.infer<typeof sensitivitySchema>;
export type ForestPlotResult = z.infer<typeof forestPlotSchema>;
export type TableResult = z.infer<typeof tableSchema>;

/** By the checks' ids, in the order in which they are shown. */
export const checksSchema = z.record(z.string(), checkResultSchema);
export type Checks = z.infer<typeof checksSchema>;

/** Every design has this check, and the views of per-row effects depend on it. */
export function getHeterogeneity({ checks }: { checks?: Checks }): HeterogeneityResult | undefined {
  return checks?.heterogeneity as HeterogeneityResult | undefined;
}
