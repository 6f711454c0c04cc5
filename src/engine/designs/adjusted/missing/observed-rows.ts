// The rows with an outcome, weighted to represent the whole study, for the tree and the CATE estimators.
import { type ArmResponse, selectRows } from '../../../data/response.ts';
import type { ResponseProblem } from '../../../effects/problem.ts';
import { memoize } from '../../../inference/cross-fit.ts';
import type { Nuisances } from '../../../inference/nuisances.ts';
import type { Observation } from '../../../inference/observation.ts';
import { gather, indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import { mean } from '../../../numeric/statistics.ts';

/** A row's weight is tapered once its probability of being observed in any arm is below this. */
const TAPER_THRESHOLD = 0.1;

/** Inverse probability weights, tapered by a function of x alone, which leaves the propensity as it is. */
export function taperObservationWeights({ probability, weights }: Observation): Float64Array {
  return weights.map((weight, row) => {
    const lowest = probability.reduce((low, byRow) => Math.min(low, byRow[row]), TAPER_THRESHOLD);
    return (weight * lowest) / TAPER_THRESHOLD;
  });
}

/** The study with each missing outcome replaced by its prediction, so that its residual is 0. */
export function fillMissingOutcomes(study: ArmResponse, { outcome }: Nuisances): ArmResponse {
  return {
    ...study,
    outcome: tabulate(study.arm.length, (row) =>
      Number.isNaN(study.outcome[row]) ? outcome[study.arm[row]][row] : study.outcome[row],
    ),
  };
}

function listObservedRows({ weights }: Observation): Int32Array {
  return indicesWhere(weights.length, (row) => weights[row] > 0);
}

export function selectObservedRows(study: ArmResponse, observation: Observation): ArmResponse {
  const rows = listObservedRows(observation);
  const selected = selectRows(study, rows);
  const factors = gather(taperObservationWeights(observation), rows);
  const weights = factors.map((factor, i) => factor * (selected.weights?.[i] ?? 1));
  const meanWeight = mean(weights);
  return { ...selected, weights: tabulate(rows.length, (i) => weights[i] / meanWeight) };
}

export function restrictToObservedRows(
  problem: ResponseProblem,
  observation: Observation,
): ResponseProblem {
  const rows = listObservedRows(observation);
  const { response, context } = problem;
  const gatherByArm = (byArm: Float64Array[]): Float64Array[] =>
    byArm.map((values) => gather(values, rows));
  const propensities = memoize(async () => gatherByArm(await context.propensities()));
  const nuisances = memoize(async () => {
    const { fold, outcome } = await context.nuisances();
    return {
      fold: gather(fold, rows),
      propensity: await propensities(),
      outcome: gatherByArm(outcome),
    };
  });
  return {
    response: selectObservedRows(response, observation),
    context: { ...context, propensities, nuisances },
    convertTarget: (target) =>
      gather(
        problem.convertTarget(target).map((weight, row) => weight * observation.weights[row]),
        rows,
      ),
  };
}
