import * as z from 'zod';

/** The scale of every effect in a result, and how the fronts display it. */
export const effectScaleSchema = z.object({
  name: z.string().describe('"difference", "risk-difference" or "time-difference".'),
  factor: z.number().describe('From a stored effect to a displayed one: 100 for a probability.'),
  unit: z.string().optional().describe("The displayed unit; absent for the outcome's own."),
  symbol: z.string().optional().describe('The abbreviation of `unit`.'),
  bound: z.number().optional().describe('No effect is larger than this in absolute value.'),
});
export type EffectScale = z.infer<typeof effectScaleSchema>;

/** Whether the means whose difference is the effect are probabilities. */
export function isRiskScale({ name }: EffectScale): boolean {
  return name === 'risk-difference';
}
