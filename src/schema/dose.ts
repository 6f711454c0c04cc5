import * as z from 'zod';
import { histogramSchema, intervalSchema } from './common.ts';

/** The mean outcome had every row got one dose. */
export const curvePointSchema = intervalSchema.extend({
  dose: z.number(),
  supportedShare: z.number().describe('The share of rows with counterparts around this dose.'),
});
export type CurvePoint = z.infer<typeof curvePointSchema>;

export const doseResponseSchema = z.object({
  control: z.number(),
  treated: z.number(),
  slope: intervalSchema.describe(
    'The change in the outcome per unit: the slope of the line that best fits the curve over the doses taken.',
  ),
  histogram: histogramSchema.describe('The doses within the range of the curve.'),
  moderation: z
    .array(z.number())
    .describe(
      "For each point of the curve, the part of a row's departure from the average effect that applies: 0 at the control dose and 1 at the treated one.",
    ),
  loadings: z
    .array(z.array(z.number()))
    .describe(
      'For each point, a vector. The 95% margin of a difference of two points is the distance of theirs.',
    ),
});
export type DoseResponse = z.infer<typeof doseResponseSchema>;

/** Below this `supportedShare`, a point of the curve is an extrapolation. */
const MIN_SUPPORTED_SHARE = 0.85;

export function isSupportedDose({ supportedShare }: CurvePoint): boolean {
  return supportedShare >= MIN_SUPPORTED_SHARE;
}
