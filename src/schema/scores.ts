import * as z from 'zod';
import { intervalSchema } from './common.ts';

const numbers = z.array(z.number());

/** One covariate's centred contribution, in the outcome's units (a probability for a yes/no outcome). */
export const scoreFunctionSchema = z.object({
  feature: z.string(),
  shape: z.enum(['curve', 'points']).describe('Points for categories and two-valued numbers.'),
  x: numbers.describe(
    'Ascending values of the covariate, or level indices. A curve is linear between them and flat beyond.',
  ),
  estimate: numbers,
  lower: numbers,
  upper: numbers,
  share: numbers.describe('The share of rows nearest to each `x`.'),
  missing: intervalSchema
    .extend({ share: z.number() })
    .optional()
    .describe('The score of a missing number.'),
  fill: z
    .number()
    .optional()
    .describe('Without `missing`: the value at which a missing number is scored.'),
  importance: z.number().describe('Standard deviation of the score over the rows.'),
  flat: z.boolean().describe('The data do not tell this score from zero.'),
});
export type ScoreFunction = z.infer<typeof scoreFunctionSchema>;

/** A pair's contribution beyond its two score functions. Values are indexed `[i][k]` for `x[i]`, `y[k]`. */
export const interactionSchema = z.object({
  features: z.tuple([z.string(), z.string()]),
  x: numbers,
  y: numbers,
  fill: z
    .tuple([z.number(), z.number()])
    .optional()
    .describe('The values at which missing numbers are scored.'),
  estimate: z.array(numbers),
  lower: z.array(numbers),
  upper: z.array(numbers),
  importance: z.number(),
  source: z.enum(['named', 'screened']),
});
export type Interaction = z.infer<typeof interactionSchema>;

/** One additive block: value = average + Σ terms + Σ interactions. Both lists are most important first. */
export const scoreBlockSchema = z.object({
  average: intervalSchema,
  terms: z.array(scoreFunctionSchema),
  interactions: z.array(interactionSchema),
});
export type ScoreBlock = z.infer<typeof scoreBlockSchema>;

export const scoresSchema = z.object({
  model: z.string().describe('The estimator that drew these curves.'),
  label: z.string().describe('Its name for display.'),
  uncertainty: z.enum(['bayesian', 'dropout']),
  moderating: scoreBlockSchema,
  prognostic: scoreBlockSchema,
});
export type Scores = z.infer<typeof scoresSchema>;

/** The value at `at` of the function that is linear between the knots and flat beyond them. */
function interpolate(knots: number[], at: number, valueAt: (knot: number) => number): number {
  const above = knots.findIndex((knot) => knot > at);
  if (above <= 0) return valueAt(above === 0 ? 0 : knots.length - 1);
  const fraction = (at - knots[above - 1]) / (knots[above] - knots[above - 1]);
  return (1 - fraction) * valueAt(above - 1) + fraction * valueAt(above);
}

/** The score at a number (NaN if missing) or at a level's index. */
export function evaluateScore(term: ScoreFunction, value: number): number {
  const at = Number.isNaN(value) ? term.fill : value;
  if (at === undefined) return term.missing?.estimate ?? 0;
  return interpolate(term.x, at, (knot) => term.estimate[knot]);
}

/** The pair's score at two values, each as for `scoreAt`. */
export function evaluateInteraction(
  { x, y, fill, estimate }: Interaction,
  a: number,
  b: number,
): number {
  const [first, second] = [a, b].map((value, side) => (Number.isNaN(value) ? fill?.[side] : value));
  if (first === undefined || second === undefined) return 0;
  return interpolate(x, first, (i) => interpolate(y, second, (k) => estimate[i][k]));
}
