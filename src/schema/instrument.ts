import * as z from 'zod';
import { intervalSchema } from './common.ts';

/** What an instrument does, and to whom. Its effects are per unit if it is numeric. */
export const complianceSchema = z.object({
  offer: z.string().describe('What is compared in the instrument, as a noun phrase.'),
  offerEffect: intervalSchema.describe(
    "The instrument's effect on the outcome (intention to treat).",
  ),
  firstStage: intervalSchema.describe("The instrument's effect on the treatment."),
  isTreatmentBinary: z.boolean().describe('The first stage is then a difference in probability.'),
  complierShare: intervalSchema
    .optional()
    .describe('Present if the instrument and the treatment are both yes/no.'),
  fStatistic: z
    .number()
    .nullable()
    .describe('The robust first-stage F; null if compliance is perfect.'),
  compliers: z
    .array(
      z.object({
        name: z.string(),
        isShare: z.boolean(),
        everyone: z.number(),
        compliers: intervalSchema,
      }),
    )
    .describe(
      "Covariates' means among all rows and among the compliers, the most different first.",
    ),
});
export type Compliance = z.infer<typeof complianceSchema>;
