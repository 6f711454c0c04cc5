import * as z from 'zod';
import { splitSchema } from './split.ts';

/**
 * Sums over rows that give the value of a rule at any cost, so that the result needs no rows.
 * With Γ a row's doubly robust score and d its decision, the value is `effect − cost × share`.
 */
const valueSchema = z.object({
  effect: z.number().describe('Mean of d Γ.'),
  share: z.number().describe('Mean of d.'),
  biasShare: z
    .number()
    .optional()
    .describe(
      'The multiple of `maxBias` by which `effect` may be off, where that is not |`share`|.',
    ),
  covariance: z
    .tuple([z.number(), z.number(), z.number()])
    .describe(
      'Sampling variance of `effect`, its covariance with `share`, and the variance of `share`.',
    ),
  freedom: z.number().describe('Degrees of freedom of that variance.'),
});
export type PolicyValue = z.infer<typeof valueSchema>;

export const policyRuleSchema = z.object({
  words: z.string().describe('Whom the rule treats: a condition, "everybody" or "nobody".'),
  splits: z.array(splitSchema.extend({ path: z.string() })),
  treatedLeaves: z.array(z.string()),
  training: z
    .object({ effect: z.number(), share: z.number() })
    .describe('On the rows that chose the rule.'),
  versusNobody: valueSchema.describe('On held-out rows; on all rows for a rule with no split.'),
  versusEverybody: valueSchema.describe('The same, with d − 1 in place of d.'),
});
export type PolicyRule = z.infer<typeof policyRuleSchema>;

/** The best rules of depth 2 at most over a range of costs, for either direction of benefit. */
export const policySchema = z.object({
  trainingRows: z.number(),
  heldOutRows: z.number(),
  maxBias: z
    .number()
    .optional()
    .describe(
      'Where the effect is only bounded: by how much it may be off in any row that a rule treats.',
    ),
  rules: z.array(policyRuleSchema).min(2).describe('Nobody, everybody, then those with splits.'),
  heldOutVariance: z
    .number()
    .optional()
    .describe('Sampling variance of the average effect on the held-out rows.'),
  choices: z
    .array(z.object({ threshold: z.number(), above: z.number().int(), below: z.number().int() }))
    .describe(
      'By ascending threshold, the index of the best rule for treating where the effect is above it, and where it is below.',
    ),
});
export type Policy = z.infer<typeof policySchema>;

const armRuleSchema = policyRuleSchema.pick({ splits: true, training: true }).extend({
  groups: z
    .array(z.object({ arm: z.number().int(), leaves: z.array(z.string()), words: z.string() }))
    .describe('Who gets each treated arm. The other leaves get the control, which is arm 0.'),
  versus: z
    .array(valueSchema)
    .describe(
      'Against each arm for everybody: on held-out rows, or on all for a rule with no split.',
    ),
});
export type ArmRule = z.infer<typeof armRuleSchema>;

/** The same for rules that choose among all arms, each of which but the control has the same cost. */
export const armPolicySchema = policySchema.omit({ heldOutVariance: true }).extend({
  rules: z.array(armRuleSchema).min(2).describe('Each arm for everybody, then those with splits.'),
  heldOutVariances: z
    .array(z.array(z.number()))
    .optional()
    .describe('Sampling variance of the difference between each two arms on the held-out rows.'),
});
export type ArmPolicy = z.infer<typeof armPolicySchema>;
