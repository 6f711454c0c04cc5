import type { Warning } from '../../schema/diagnostic.ts';
import type { Effect } from '../../schema/effect.ts';
import type { Feature } from '../../schema/feature.ts';
import type { OptionName } from '../../schema/options.ts';
import type { Request } from '../../schema/request.ts';
import type { Analysis, Contrast, StudyDescription } from '../../schema/result.ts';
import type { RoleName } from '../../schema/roles.ts';
import type { Check } from '../checks.ts';
import type { Context } from '../context.ts';
import type { Table } from '../data/table.ts';
import type { Detector, TableDetector } from '../diagnostics/detector.ts';
import type { Fit } from '../effects/estimator.ts';
import type { EffectProblem, ResponseProblem } from '../effects/problem.ts';
import type { ByArm, LinearEstimate } from '../inference/effect-summary.ts';
import type { Cite, Sentence } from '../methods/references.ts';
import type { Partition } from '../partition/partition.ts';
import type { Variant, VariantInput } from '../robustness/variants.ts';

export interface PreparedStudy<Study> {
  study: Study;
  description: StudyDescription;
  /** What preparing it found, blocking diagnostics included. */
  warnings: Warning[];
}

/** One contrast's average effect. A design extends it with all that its checks read. */
export interface Estimate {
  /** The sections that it adds to the contrast. */
  sections: Partial<Contrast>;
  /** Each row's weight in the estimand. */
  target: Float64Array;
  problem: EffectProblem;
  /** The two means behind the effect. Without them, other pairs of arms are compared by their scores. */
  means?: ByArm<LinearEstimate>;
}

/** The stages of one analysis. They share their fitted models, each of which is fitted on first use. */
export interface Estimation<OwnEstimate extends Estimate> {
  /** The encoding of the covariates, in the order in which the models read them. */
  features: Feature[];
  fitPartitions(): Promise<Partition[]>;
  estimateEffects(partitions: Partition[]): Promise<OwnEstimate[]>;
  getResponseProblem(): Promise<ResponseProblem>;
  /** With `fitOnly`: the estimator's own average over the request's estimand. Without it, `fitOnly` is refused. */
  getEstimatorAverage?(fit: Fit, contrast: number, partition?: Partition): Promise<Effect>;
}

/** A strategy that identifies an effect. */
export interface Design<Study = unknown, OwnEstimate extends Estimate = Estimate> {
  name: Analysis['design'];
  /** A request gets the first design that has all the roles that it fills. */
  roles: RoleName[];
  /** Options that no other design reads. A request that sets one gets this design. */
  exclusiveOptions?: OptionName[];
  /** A further condition on the request, for a design that shares its roles with a later one. */
  isRequested?: (request: Request) => boolean;
  /** The fields with which a request selects this design, if the table implies them. */
  inferRequest?: (table: Table, request: Request) => Partial<Request> | undefined;
  /** Throws an `InputError` for options that the design cannot honour, whatever the table. */
  validateRequest?(request: Request): void;
  prepareStudy(table: Table, request: Request): PreparedStudy<Study>;
  /** They run before `prepareStudy`, so their findings are listed even if it throws. */
  tableDetectors: TableDetector[];
  detectors: Detector<Study>[];
  createEstimation(
    prepared: PreparedStudy<Study>,
    request: Request,
    context: Context,
  ): Estimation<OwnEstimate>;
  /** Its decision is not whom to treat, so no rule is learned. */
  lacksTreatmentRule?: boolean;
  checks: Check<OwnEstimate>[];
  /** The choices that `robustness` varies; by default the seed and the covariates. */
  listVariants?(input: VariantInput<OwnEstimate>): Variant[];
  /** What must hold for the estimate to be causal, and no check can test. */
  describeAssumption(request: Request): string;
  /** The sentences of the methods paragraph on identification and the average effect. */
  describeMethods(analysis: Analysis, cite: Cite): Sentence[];
}
