import type { z } from 'zod';
import type { Interval } from '../../schema/common.ts';
import type { Feature } from '../../schema/feature.ts';
import { type Analysis, DESIGN_NAMES, type OutcomeKindName } from '../../schema/result.ts';
import type { EffectScale } from '../../schema/scale.ts';
import type { Scores } from '../../schema/scores.ts';
import type { Context, Task } from '../context.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import type { Nuisances } from '../inference/nuisances.ts';
import type { ArmResponse } from '../data/response.ts';
import type { Reference } from '../methods/references.ts';
import type { Influence } from './influence.ts';

export interface FitContext extends Context {
  /** A validation fit only has to rank candidates on held-out rows: it is several times cheaper, and its intervals go unused. */
  effort: 'validation' | 'full';
  /** Asks for `Fit.influence`, which is valid for independent rows only. */
  needsInfluence?: boolean;
  /** Cross-fitted propensities alone, as in `Nuisances`. Fitted on first use and shared. */
  propensities(): Promise<Float64Array[]>;
  /** Fitted on first use and shared. */
  nuisances(): Promise<Nuisances>;
}

/** Per-row effects with their 95% intervals, in the outcome's units; within ±1 for a yes/no outcome. */
export interface RowEffects {
  estimate: Float64Array;
  lower: Float64Array;
  upper: Float64Array;
}

/** Scores rows with a fitted model. It needs no TensorFlow.js, so it also runs in the panel. */
export interface Predictor {
  /** The estimates alone, which is much cheaper where intervals come from posterior draws. */
  effects(x: Covariates, contrast: number): Float64Array;
  intervals(x: Covariates, contrast: number): RowEffects;
}

export interface Fit<Parameters = unknown> {
  /** Plain JSON with no row of data in it, and a size that is bounded whatever the number of rows. */
  parameters: Parameters;
  /** The mean effect over the fitted rows, weighted by `target` (≥ 0, sampling weights included). */
  average(contrast: number, target: Float64Array): Interval;
  /** E[Y | x, control], from estimators that model it. */
  baseline?: (x: Covariates) => Float64Array;
  /** If the context asked for it, from estimators that have a posterior and a baseline. */
  influence?: Influence;
  /** Score functions, one set per contrast, from estimators that have them. */
  scores?: Scores[];
  /** The candidates that a blend was chosen from. */
  members?: Member[];
}

export interface Member {
  estimator: Estimator;
  weight: number;
  /** Held-out R-loss relative to that of a constant effect; absent if there were too few rows to hold any out. */
  heldOutLoss?: number;
  /** Absent if the candidate was dropped before its full fit. */
  fit?: Fit;
}

/** The designs and kinds of outcome that an estimator supports. */
export interface EstimatorScope {
  designs: Analysis['design'][];
  outcomes: OutcomeKindName[];
}

/** The scope of an estimator that models an uncensored outcome under each arm, a pseudo-outcome, or a design's scores. */
export const ARM_RESPONSE_SCOPE: EstimatorScope = {
  designs: [...DESIGN_NAMES],
  outcomes: ['continuous', 'binary', 'survival'],
};

export function isInScope(
  { scope }: Estimator,
  { design, outcome }: { design: Analysis['design']; outcome: { kind: OutcomeKindName } },
): boolean {
  return scope.designs.includes(design) && scope.outcomes.includes(outcome.kind);
}

export interface Estimator<Parameters = unknown> {
  name: string;
  label: string;
  /** One line that helps a user to choose it. */
  description: string;
  /** How the methods paragraph names and cites it. A blend has none, and is described by its members. */
  method?: { name: string; reference: Reference };
  scope: EstimatorScope;
  /** The `--set` keys that it reads. Each parses a string, and has a default and a description. */
  settings: z.ZodObject;
  /** Checks the parameters that a result file holds. */
  parameters: z.ZodType<Parameters>;
  /** Every task that `fit` passes to `context.run`. */
  tasks: Task<never, unknown>[];
  fit(response: ArmResponse, context: FitContext): Promise<Fit<Parameters>>;
  load(parameters: Parameters, features: Feature[], scale: EffectScale): Predictor;
}
