import * as z from 'zod';
import { packedPosteriorSchema } from '../../../learners/bart/posterior.ts';
import { savedCutsSchema } from '../../../learners/forest/saved-cuts.ts';

export const parametersSchema = z.object({
  cuts: savedCutsSchema,
  effect: packedPosteriorSchema.describe('Draws of τ, in units of `scale`.'),
  scale: z.number(),
  probit: z
    .object({ control: packedPosteriorSchema, propensity: packedPosteriorSchema })
    .optional()
    .describe('Under the probit link an effect depends on μ, and so on the propensity, as well.'),
});
export type BcfParameters = z.infer<typeof parametersSchema>;
