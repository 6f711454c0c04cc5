// Lets every CATE estimator regress a design's per-row scores on the covariates.
import type { ArmResponse } from '../data/response.ts';
import type { Sample } from '../data/sample.ts';
import type { Context } from '../context.ts';
import { allocateShared, tabulate } from '../numeric/arrays.ts';
import { Random } from '../numeric/random.ts';
import { mean } from '../numeric/statistics.ts';
import type { ResponseProblem } from './problem.ts';

/** Per-row values whose conditional means the estimators learn. The sample's weights may include inverse variances. */
export interface ScoreSample extends Sample {
  /** Its mean given x is the effect. */
  scores: Float64Array;
  /** Its mean given x is the outcome under the control, which the prognostic score functions describe. */
  baselineScores: Float64Array;
}

/**
 * Rewrites a regression of ψ on x as a balanced experiment: half of the rows, at random, get arm 1 and the
 * outcome ψ / 2, and the others arm 0 and −ψ / 2. Its effect is E[ψ | x], and its squared error is that of the regression.
 */
function createBalancedResponse(sample: Sample, scores: Float64Array, seed: number): ArmResponse {
  const { x, moderators, weights, clusters } = sample;
  const arm = allocateShared(Uint8Array, x.rowCount).fill(1, x.rowCount >>> 1);
  new Random(seed, 'score signs').shuffle(arm);
  const outcome = tabulate(x.rowCount, (row) => (arm[row] - 0.5) * scores[row]);
  const meanWeight = weights ? mean(weights) : 1;
  return {
    x,
    moderators,
    weights: weights && tabulate(x.rowCount, (row) => weights[row] / meanWeight),
    clusters,
    arm,
    armCount: 2,
    outcome,
    outcomeKind: 'continuous',
  };
}

function createProblem(sample: Sample, scores: Float64Array, context: Context): ResponseProblem {
  const response = createBalancedResponse(sample, scores, context.seed);
  const fillRows = (value: number): Float64Array => tabulate(scores.length, () => value);
  const propensity = [fillRows(0.5), fillRows(0.5)];
  const average = mean(scores, sample.weights);
  const nuisances = {
    fold: new Uint8Array(scores.length),
    propensity,
    outcome: [fillRows(-average / 2), fillRows(average / 2)],
  };
  return {
    response,
    context: {
      ...context,
      effort: 'full',
      propensities: async () => propensity,
      nuisances: async () => nuisances,
    },
    convertTarget: (target) => target,
  };
}

/** The estimators' problem for a design that has scores, and no outcome under discrete arms. */
export function createScoreProblem(sample: ScoreSample, context: Context): ResponseProblem {
  const baselineSample = { ...sample, moderators: [...sample.x.features.keys()] };
  return {
    ...createProblem(sample, sample.scores, context),
    baseline: createProblem(baselineSample, sample.baselineScores, {
      ...context,
      progress() {},
      warn() {},
    }),
  };
}
