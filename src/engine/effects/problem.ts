// What a design hands to the design-independent half of the analysis.
import type { EffectScale } from '../../schema/scale.ts';
import type { Factor } from '../data/factor.ts';
import type { ArmResponse } from '../data/response.ts';
import type { Sample } from '../data/sample.ts';
import type { FitContext } from './estimator.ts';
import type { EffectSummary } from '../../schema/effect.ts';
import type { Uncertainty } from '../inference/mean-interval.ts';

/** Robinson's (1988) decomposition: `outcome` ≈ `treatment` × τ(x), which defines the R-loss. */
export interface Residuals {
  outcome: Float64Array;
  treatment: Float64Array;
  /** Var(`treatment` | x). */
  treatmentVariance: Float64Array;
  /** Each row's weight in the R-loss; 0 for a row that takes no part. */
  weights: Float64Array;
}

export interface GroupEffect {
  summary: EffectSummary;
  uncertainty: Uncertainty;
  /** By row of the whole sample. It may be absent without clusters. */
  influence?: Float64Array;
}

/** What subgroups, the projection, Table 1 and the row export read beyond the scores. */
export interface RowDetails {
  /** Each row's index in the table. Absent only for a study that was not prepared from one. */
  sourceRows?: Int32Array;
  /** 0 for the rows that the estimate leaves out as not comparable. */
  kept?: Uint8Array;
  /** 0 for the rows whose outcome is missing. */
  observed?: Float64Array;
  /** The design's own estimator on some of the kept rows. It replaces the mean of their scores. */
  estimateGroupEffect?: (rows: Int32Array) => GroupEffect | undefined;
  /** Where the estimand's weights depend on the arm: the orthogonal form of weight × score. */
  getWeightedScores?: () => Float64Array;
  /** The propensity score, and the weights that carry each compared group to the estimand's population. */
  getWeighting?: () => { propensity: Float64Array; weights: Float64Array };
}

/** One contrast, as the heterogeneity test, the treatment rule and the support model read it. */
export interface EffectProblem extends Sample, RowDetails {
  /** The contrast's index, which keys its random draws. */
  contrast: number;
  scale: EffectScale;
  /** The doubly robust score of each row. Its mean over any group is that group's effect. */
  pseudoOutcome: Float64Array;
  /** The scores of the mean outcome under each arm, whose difference is `pseudoOutcome`. It may be computed on each read. */
  armScores?: { control: Float64Array; treated: Float64Array };
  /** Where a group's effect is not that mean but a ratio of two means, the scores of both. */
  ratioScores?: { numerator: Float64Array; denominator: Float64Array };
  residuals: Residuals;
  /** 1 for the rows whose own effect is identified. */
  comparable: Uint8Array;
  /** Where the effect is only bounded, the distance from the estimate to the farther bound. */
  maxBias?: number;
  /** Groups finer than the features' levels, by which `comparable` may vary. */
  strata?: Factor[];
  /** Each row's treatment group. Folds are stratified by it. */
  group: Uint8Array;
  /** The groups that the contrast compares. Each needs enough rows in a held-out fold. */
  comparedGroups: number[];
  /** For an outcome with events, 1 for the rows that had one. */
  events?: Float64Array;
}

/**
 * All contrasts at once, as the CATE estimators read them. It is apart from `EffectProblem` because an
 * estimator shares its baseline between contrasts, and may need no cross-fitted model at all.
 */
export interface ResponseProblem {
  response: ArmResponse;
  context: FitContext;
  /** Where `response` has no meaningful baseline: a problem whose effect is the outcome under the control. */
  baseline?: ResponseProblem;
  /** Converts the weights of a target population to weights on the rows of `response`. */
  convertTarget(target: Float64Array): Float64Array;
}
