import type { Interval } from '../../../../schema/common.ts';
import { type Design, evaluate, project } from '../../../learners/additive/design.ts';
import { combine, dot, createVector } from '../../../numeric/vectors.ts';
import { mean, normalInterval, variance } from '../../../numeric/statistics.ts';
import { createLink, type Link, type LinkTable } from './link.ts';
import type { TermPlan } from './regression.ts';

/** The coefficients of one block: their posterior mean, and draws. */
export interface Curves {
  mean: Float64Array;
  draws: Float64Array[];
}

export interface Fitted {
  plans: TermPlan[];
  baseline: Curves;
  /** By contrast. */
  effects: Curves[];
  /** The blocks are log odds; otherwise they are in the outcome's units. */
  logOdds: boolean;
  /** By arm, where the blocks are log hazard ratios in place of log odds. */
  linkTables?: LinkTable[];
}

/** The link of one arm; undefined if the blocks are in the outcome's units. */
export function getLink({ logOdds, linkTables }: Fitted, arm: number): Link | undefined {
  return logOdds ? createLink(linkTables?.[arm]) : undefined;
}

/** One number's estimate and draws. */
export interface Sampled {
  estimate: number;
  draws: Float64Array;
}

export function toInterval({ estimate, draws }: Sampled): Interval {
  return normalInterval(estimate, Math.sqrt(variance(draws)));
}

/** left + factor · right */
export function addCurves(left: Curves, right: Curves, factor = 1): Curves {
  const sum = (a: Float64Array, b: Float64Array): Float64Array => combine([a, b], [1, factor]);
  return {
    mean: sum(left.mean, right.mean),
    draws: left.draws.map((draw, d) => sum(draw, right.draws[d])),
  };
}

/** The weighted mean over the rows of a block, or of its expected outcomes under `link`, whose draws follow the delta method. */
export function averageBlock(
  design: Design,
  curves: Curves,
  link: Link | undefined,
  weights?: Float64Array,
): Sampled {
  const { rowCount } = design;
  const total = rowCount * (weights ? mean(weights) : 1);
  const scores = link && evaluate(design, curves.mean);
  const slopes = createVector(
    rowCount,
    (row) => ((weights?.[row] ?? 1) * (scores ? link.getSlope(scores[row]) : 1)) / total,
  );
  const [gradient] = project(design, slopes);
  const linear = dot(gradient, curves.mean);
  const estimate = scores
    ? mean(
        scores.map((score) => link.getMean(score)),
        weights,
      )
    : linear;
  const draws = Float64Array.from(curves.draws, (draw) => estimate + dot(gradient, draw) - linear);
  return { estimate, draws };
}

export function averageEffect(
  design: Design,
  fitted: Fitted,
  contrast: number,
  weights?: Float64Array,
): Sampled {
  const { baseline, effects, logOdds } = fitted;
  if (!logOdds) return averageBlock(design, effects[contrast], undefined, weights);
  const treated = averageBlock(
    design,
    addCurves(baseline, effects[contrast]),
    getLink(fitted, contrast + 1),
    weights,
  );
  const control = averageBlock(design, baseline, getLink(fitted, 0), weights);
  return {
    estimate: treated.estimate - control.estimate,
    draws: combine([treated.draws, control.draws], [1, -1]),
  };
}
