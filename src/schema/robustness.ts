import * as z from 'zod';
import { type Interval, intervalSchema } from './common.ts';

const variantResultSchema = z.object({
  kind: z.enum(['seed', 'estimand', 'trimming', 'controls', 'model', 'rows', 'covariate']),
  label: z.string(),
  effect: intervalSchema
    .extend({ rows: z.number().describe('How many rows the estimate is about.') })
    .optional(),
  failure: z.string().optional().describe('Without `effect`: the code of the error.'),
  change: z
    .enum(['reversed', 'inconclusive', 'conclusive', 'shifted'])
    .optional()
    .describe('How the conclusion differs from that of the main analysis; absent if it does not.'),
});
export type VariantResult = z.infer<typeof variantResultSchema>;

export const robustnessSchema = z
  .array(variantResultSchema)
  .describe('With `robustness`: the average effect under other reasonable choices.');

/** The sign of the effects in the interval; 0 if it includes zero. */
function getIntervalSign({ lower, upper }: Interval): number {
  return Number(lower > 0) - Number(upper < 0);
}

/** "shifted": both intervals agree on the sign, but the estimate of `variant` lies outside `main`. */
export function classifyChange(main: Interval, variant: Interval): VariantResult['change'] {
  const [mainSign, variantSign] = [main, variant].map(getIntervalSign);
  if (mainSign * variantSign < 0) return 'reversed';
  if (mainSign !== variantSign) return variantSign === 0 ? 'inconclusive' : 'conclusive';
  return variant.estimate < main.lower || variant.estimate > main.upper ? 'shifted' : undefined;
}
