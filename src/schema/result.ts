import * as z from 'zod';
import { cohortEffectSchema, eventPointSchema, trendsSchema } from './adoption.ts';
import { checksSchema } from './checks.ts';
import { histogramSchema, intervalSchema } from './common.ts';
import { comparisonsSchema } from './comparisons.ts';
import { diagnosticSchema } from './diagnostic.ts';
import { curvePointSchema, doseResponseSchema } from './dose.ts';
import { effectSchema } from './effect.ts';
import { featureSchema } from './feature.ts';
import { complianceSchema } from './instrument.ts';
import { armPolicySchema, policySchema } from './policy.ts';
import { requestSchema } from './request.ts';
import { robustnessSchema } from './robustness.ts';
import { effectScaleSchema } from './scale.ts';
import { scoresSchema } from './scores.ts';
import { followUpSchema, survivalFields } from './survival.ts';
import {
  armCountsSchema,
  baselineSchema,
  projectionSchema,
  subgroupSchema,
  subgroupTestSchema,
} from './subgroups.ts';
import { treeSchema } from './tree.ts';

export const FORMAT_VERSION = 2;
/** The release that wrote format version 1. */
export const FIRST_RELEASE = '0.1.0';

/** A fitted estimator. The estimator of that name knows the shape of `parameters`. */
export const savedModelSchema = z.object({ estimator: z.string(), parameters: z.unknown() });
export type SavedModel = z.infer<typeof savedModelSchema>;

const comparedEstimatorSchema = z.object({
  estimator: z.string(),
  label: z.string(),
  average: intervalSchema
    .optional()
    .describe('Absent for a candidate that was dropped before its full fit.'),
  heldOutLoss: z
    .number()
    .optional()
    .describe('Held-out R-loss, relative to that of one constant effect; lower is better.'),
  weight: z.number().describe('Its share in the per-row effects.'),
});
export type ComparedEstimator = z.infer<typeof comparedEstimatorSchema>;

/** One arm against the control. Sections are absent until their stage ends, and where `fitOnly` skips them. */
export const contrastSchema = z.object({
  treated: z.string(),
  control: z.string(),
  comparison: z
    .string()
    .optional()
    .describe(
      'What is compared, as a noun phrase, where "treated rather than control" does not say it.',
    ),
  naive: intervalSchema,
  alternatives: z
    .array(intervalSchema.extend({ label: z.string() }))
    .optional()
    .describe('Estimates by conventional methods, which stand beside the naive one.'),
  tree: treeSchema.optional(),
  effect: effectSchema.optional(),
  unidentified: z
    .string()
    .optional()
    .describe('Why there is no `effect`, where the data cannot give one.'),
  compliance: complianceSchema.optional().describe('With an instrument.'),
  curve: z.array(curvePointSchema).optional().describe('With a dose: the dose–response curve.'),
  doseResponse: doseResponseSchema.optional(),
  sharedMargin: z
    .number()
    .optional()
    .describe("A 95% margin that all rows' effects share, beyond what `model` gives them."),
  eventStudy: z
    .array(eventPointSchema)
    .optional()
    .describe('In a panel: the effect by time since adoption.'),
  cohorts: z
    .array(cohortEffectSchema)
    .optional()
    .describe('In a panel: the effect by first treated period.'),
  trends: trendsSchema.optional(),
  weighted: intervalSchema
    .optional()
    .describe('Plain inverse propensity weighting, as a baseline.'),
  ...survivalFields,
  subgroups: z.array(subgroupSchema).optional(),
  subgroupTests: z.array(subgroupTestSchema).optional(),
  projection: projectionSchema.optional(),
  baseline: baselineSchema.optional(),
  comparedRows: armCountsSchema.optional().describe('Present if some rows cannot be compared.'),
  checks: checksSchema.optional(),
  robustness: robustnessSchema.optional(),
  policy: policySchema.optional(),
  scores: scoresSchema.optional().describe('The score functions that the summaries are based on.'),
  alternativeScores: scoresSchema.optional().describe('Those of the other additive model.'),
  rowEffects: z
    .object({
      rows: z
        .number()
        .optional()
        .describe(
          'The rows of the average effect, which these figures describe. Absent from format 1, where they describe the rows with counterparts in both arms.',
        ),
      isWeighted: z
        .boolean()
        .optional()
        .describe('The rows have the unequal weights of that average.'),
      histogram: histogramSchema,
      percentiles: z.object({ p5: z.number(), p50: z.number(), p95: z.number() }),
      explained: z
        .number()
        .optional()
        .describe('Share of their variance that the score functions explain.'),
    })
    .optional(),
  estimators: z.array(comparedEstimatorSchema).optional(),
});
export type Contrast = z.infer<typeof contrastSchema>;

const outcomeSchema = z.object({
  kind: z.enum(['continuous', 'binary', 'survival']),
  binary: z.boolean().describe('Effects are then differences in probability.'),
  event: z.string().optional().describe('The level that counts as yes.'),
  label: z.string().optional().describe("The column's variable label."),
  quantity: z.string().describe('What the treatment changes, as a noun phrase.'),
  followUp: followUpSchema.optional().describe('For a survival outcome.'),
});
export type OutcomeDescription = z.infer<typeof outcomeSchema>;
export type OutcomeKindName = OutcomeDescription['kind'];
/** The kinds that one column holds. A survival outcome becomes a continuous pseudo-outcome. */
export type ColumnOutcomeKind = Exclude<OutcomeKindName, 'survival'>;

/** The fields that every design fills. */
const commonSchema = z.object({
  request: requestSchema,
  rows: z.object({
    read: z.number(),
    used: z.number(),
    leftOut: z.array(
      z.object({
        code: z.string(),
        reason: z.string(),
        n: z.number(),
        byArm: z.array(z.number()).optional().describe('In the order of `arms`.'),
      }),
    ),
  }),
  arms: z
    .array(z.object({ level: z.string(), n: z.number() }))
    .describe('The groups that are compared, the control first.'),
  armColumn: z.string().optional().describe('The column that defines them, if not the treatment.'),
  outcome: outcomeSchema,
  scale: effectScaleSchema,
  assumption: z.string().describe('What must hold for the effect to be causal.'),
  features: z.array(featureSchema),
  contrasts: z.array(contrastSchema),
  comparisons: comparisonsSchema.optional(),
  armPolicy: armPolicySchema.optional().describe('With several treated arms, or no covariates.'),
  model: savedModelSchema.optional().describe('Gives the per-row effects.'),
  modelNote: z
    .string()
    .optional()
    .describe('Which estimators give the per-row effects, in a sentence.'),
  support: z
    .unknown()
    .optional()
    .describe('The model that tells whether a row is one that can be compared.'),
  warnings: z.array(diagnosticSchema),
});

/** Each design's fields. */
const DESIGN_SCHEMAS = [
  commonSchema.extend({ design: z.literal('adjusted') }),
  commonSchema.extend({ design: z.literal('instrument') }),
  commonSchema.extend({ design: z.literal('dose') }),
  commonSchema.extend({ design: z.literal('panel') }),
] as const;

export const DESIGN_NAMES = DESIGN_SCHEMAS.map(({ shape }) => shape.design.value);

/** What the engine makes of a table and a request: a union, discriminated by `design`. */
export type Analysis = z.infer<(typeof DESIGN_SCHEMAS)[number]>;

type Describe<Member> = Member extends unknown
  ? Omit<Member, 'request' | 'assumption' | 'features' | 'warnings'>
  : never;

/** The part of an analysis that is known before any model is fitted. */
export type StudyDescription = Describe<Analysis>;

const provenance = {
  formatVersion: z.literal(FORMAT_VERSION),
  version: z.string().describe('The release of Ceteris that ran the analysis.'),
  dataset: z.object({
    name: z.string(),
    path: z
      .string()
      .optional()
      .describe(
        'In a file, relative to that file, with forward slashes; in memory, absolute. Absent for an untitled editor.',
      ),
    sha256: z.string(),
  }),
  checksum: z
    .string()
    .optional()
    .describe('SHA-256 of `features`, `model` and `support`, as compact JSON with sorted keys.'),
};

/** The content of a `*.ceteris.json` file. */
export const resultFileSchema = z
  .object(provenance)
  .and(z.discriminatedUnion('design', DESIGN_SCHEMAS));
export type Result = Analysis & Omit<z.infer<z.ZodObject<typeof provenance>>, 'checksum'>;
