// The sections that the panel (difference-in-differences) design adds to a contrast.
import * as z from 'zod';
import { intervalSchema } from './common.ts';

const groupEffectSchema = intervalSchema.extend({
  standardError: z.number(),
  units: z.number().describe('The treated units that it averages over.'),
  isPlacebo: z.boolean().describe('They are so few that the interval comes from placebo units.'),
});

export const eventPointSchema = groupEffectSchema.extend({
  offset: z
    .number()
    .int()
    .describe('Periods since adoption: 0 is the first treated one, and −1 the base.'),
  band: z.object({ lower: z.number(), upper: z.number() }).describe('95% for all offsets at once.'),
});
export type EventPoint = z.infer<typeof eventPointSchema>;

export const cohortEffectSchema = groupEffectSchema.extend({
  period: z.string().describe('The first treated period.'),
});
export type CohortEffect = z.infer<typeof cohortEffectSchema>;

const trendSeriesSchema = z.object({
  label: z.string(),
  units: z.number(),
  adoption: z
    .number()
    .int()
    .optional()
    .describe('The index of its first period with treated units.'),
  means: z
    .array(z.number().nullable())
    .describe('For each period; null with fewer than five rows.'),
  isShifted: z
    .boolean()
    .describe(
      'It has too few rows to disclose a level, and is moved to that of all untreated rows.',
    ),
});
export type TrendSeries = z.infer<typeof trendSeriesSchema>;

export const trendsSchema = z.object({
  periods: z.array(z.string()),
  series: z.array(trendSeriesSchema).describe('The mean outcome by cohort, the latest first.'),
});
export type Trends = z.infer<typeof trendsSchema>;
