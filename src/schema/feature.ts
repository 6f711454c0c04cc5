import * as z from 'zod';

/** The parts of a date that the adjustment treats as categories. */
export const CALENDAR_PARTS = ['weekday', 'hour', 'month', 'day of month'] as const;
export type CalendarPart = (typeof CALENDAR_PARTS)[number];

/** How a column's cells were written, where that could be in doubt. */
const cellFormatSchema = z.object({
  decimalMark: z.enum(['.', ',']).optional(),
  dateOrder: z.enum(['day-first', 'month-first']).optional(),
  unit: z.string().optional().describe('"%", a currency sign or "minutes".'),
});
export type CellFormat = z.infer<typeof cellFormatSchema>;

const identity = {
  name: z.string(),
  label: z.string().optional().describe('The variable label of a Stata, SPSS or SAS file.'),
  format: cellFormatSchema.optional().describe('Absent in a result of format version 1.'),
  place: z
    .number()
    .int()
    .optional()
    .describe("Its position among the covariates as they were listed. The models' order differs."),
};

const numericFeatureSchema = z.object({
  kind: z.literal('numeric'),
  ...identity,
  time: z.boolean().describe('Values are days since 1970-01-01.'),
  hasTimeOfDay: z.boolean().optional().describe('Of a time: some value is not a whole day.'),
  hasMissing: z.boolean(),
  grid: z
    .array(z.number())
    .describe(
      'Ascending, over the fitted range: every distinct value if there are at most 33, otherwise the distinct ones among 33 evenly spaced quantiles. A value of fewer than five rows is replaced by a surrogate.',
    ),
  median: z.number(),
  center: z.number().describe('Mean after clamping outliers.'),
  scale: z.number().describe('Standard deviation after clamping outliers; never 0.'),
  fences: z
    .tuple([z.number(), z.number()])
    .optional()
    .describe('The range of the other values, if a few lay far outside it.'),
});

const categoricalFeatureSchema = z.object({
  kind: z.literal('categorical'),
  ...identity,
  levels: z
    .array(z.string())
    .describe('Labels, commonest first; the pooled and missing levels, if any, come last.'),
  pooled: z
    .array(z.string())
    .describe(
      'The labels that share the level `pooledLevel`, apart from those of fewer than 5 rows.',
    ),
  pooledLevel: z.number().int().optional(),
  missingLevel: z.number().int().optional(),
});

/** How one covariate is encoded: learned at fit time, and replayed by `predict`. */
export const featureSchema = z.discriminatedUnion('kind', [
  numericFeatureSchema,
  categoricalFeatureSchema,
]);
export type Feature = z.infer<typeof featureSchema>;
export type NumericFeature = z.infer<typeof numericFeatureSchema>;
export type CategoricalFeature = z.infer<typeof categoricalFeatureSchema>;

/** Whether a time has hours as well as a date. Results of format 1 show it only in `grid`. */
export function hasTimeOfDay(feature: NumericFeature): boolean {
  return feature.hasTimeOfDay ?? (feature.time && !feature.grid.every(Number.isInteger));
}

/** The features in the order in which the user listed them. */
export function sortByRequestOrder(features: Feature[]): Feature[] {
  return features.toSorted((a, b) => (a.place ?? 0) - (b.place ?? 0));
}
