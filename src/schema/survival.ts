// The fields that a time-to-event outcome adds to a result, and their wording.
import * as z from 'zod';
import { intervalSchema } from './common.ts';

export const measureSchema = z.enum(['risk', 'time']);
export type Measure = z.infer<typeof measureSchema>;

export const followUpSchema = z.object({
  horizon: z.number(),
  measure: measureSchema,
  unit: z.string().optional().describe('The unit of time, where the data state it.'),
  censored: z.array(z.string()).describe('The levels of the outcome that mean censoring.'),
  competing: z.array(z.string()).describe('The levels that are competing events.'),
});
export type FollowUpDescription = z.infer<typeof followUpSchema>;

const numberByArm = z.object({ control: z.number(), treated: z.number() });

const riskPointSchema = z.object({
  time: z.number(),
  control: intervalSchema,
  treated: intervalSchema,
  unadjusted: numberByArm.describe('Kaplan–Meier, or Aalen–Johansen with competing events.'),
  atRisk: numberByArm.describe('Rows followed for at least this time.'),
});
export type RiskPoint = z.infer<typeof riskPointSchema>;

/** The fields of a contrast. */
export const survivalFields = {
  risks: z
    .array(riskPointSchema)
    .optional()
    .describe('The adjusted risk of the event by each time, up to the horizon.'),
  hazardRatio: intervalSchema
    .optional()
    .describe('Cause-specific, over all follow-up, with the propensity weights of the effect.'),
  logRank: z
    .object({ statistic: z.number(), pValue: z.number(), isWeighted: z.boolean() })
    .optional()
    .describe('Chi-squared with one degree of freedom, with the same weights.'),
};

/** What the data allow as answers to the editor's questions, the likeliest first. */
export interface FollowUpSuggestions {
  /** Columns of start dates, if the follow-up time is a date. */
  starts: string[];
  /** The meanings of the outcome's levels. */
  readings: { label: string; event: string; censored?: string }[];
  horizons: number[];
  unit?: string;
  /** Why the columns are no time to an event. */
  refusal?: string;
}

/** The smallest of 1, 2 and 5 times a power of ten that is at least `minStep`. */
export function roundUpStep(minStep: number): number {
  const power = 10 ** Math.floor(Math.log10(minStep));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= minStep * (1 - 1e-9))!;
}

/** The interval between the times at which numbers at risk are tabulated. */
export function getTickStep(horizon: number): number {
  return roundUpStep(horizon / 6);
}

export function formatDuration(time: number, unit?: string): string {
  const number = time.toLocaleString('en-US', { maximumSignificantDigits: 6 });
  return unit === undefined
    ? `time ${number}`
    : `${number} ${time === 1 ? unit.slice(0, -1) : unit}`;
}
