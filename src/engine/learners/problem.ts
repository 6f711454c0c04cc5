import { clamp } from '../numeric/statistics.ts';
import type { LossName } from './loss.ts';

/** What a learner is to predict. Each array has one entry for every row of the covariates. */
export interface Problem {
  /** Under logistic loss the target is 0 or 1, and predictions are log odds. */
  loss: LossName;
  target: ArrayLike<number>;
  /** The rows to fit on. */
  rows: Int32Array;
  weights?: ArrayLike<number>;
  /** A known part of the prediction, which the learner adds to and does not return. */
  offset?: ArrayLike<number>;
  /** Rows of one cluster may share part of their noise. */
  clusters?: Int32Array;
  /** The design effect: rows per effective independent row; 1 if absent. */
  designEffect?: number;
}

/** A problem's arrays on some of its rows. */
export interface Sample {
  loss: LossName;
  target: Float64Array;
  /** They sum to Kish's effective number of rows, so that their units do not matter. */
  weights: Float64Array;
  offset: Float64Array;
}

export function gatherSample(problem: Problem, rows = problem.rows): Sample {
  const [target, weights, offset] = [0, 1, 2].map(() => new Float64Array(rows.length));
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < rows.length; i++) {
    target[i] = problem.target[rows[i]];
    weights[i] = problem.weights ? problem.weights[rows[i]] : 1;
    offset[i] = problem.offset ? problem.offset[rows[i]] : 0;
    sum += weights[i];
    squares += weights[i] * weights[i];
  }
  const unit = sum / squares / (problem.designEffect ?? 1);
  if (squares > 0) for (let i = 0; i < rows.length; i++) weights[i] *= unit;
  return { loss: problem.loss, target, weights, offset };
}

/** The weighted sum of squared errors, or the deviance. */
export function computeTotalLoss({ loss, target, weights }: Sample, scores: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < target.length; i++) {
    if (loss === 'squared') sum += weights[i] * (target[i] - scores[i]) ** 2;
    else {
      const score = clamp(scores[i], -30, 30);
      sum += 2 * weights[i] * (Math.log(1 + Math.exp(score)) - target[i] * score);
    }
  }
  return sum;
}
