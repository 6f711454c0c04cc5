import { selectCovariateRows } from '../data/encoding/covariates.ts';
import { type DenseMatrix, toDense } from '../data/encoding/dense.ts';
import { fitLinear, predictLinear } from '../learners/linear/index.ts';
import type { Problem } from '../learners/problem.ts';
import { gather, indicesWhere } from '../numeric/arrays.ts';
import { clamp, mean } from '../numeric/statistics.ts';
import type { ArmResponse } from '../data/response.ts';
import { LOSSES, type LossName } from '../learners/loss.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import { fitLeafPropensity } from './leaf-propensity.ts';
import type { TreeSettings } from './settings.ts';

/** No row weighs more than this many times as much as it would with the leaf's own share treated. */
const MAX_REWEIGHTING = 20;

/** The rows of one leaf, in which both arms occur. */
interface LeafData {
  treated: Float64Array;
  outcome: Float64Array;
  weights: Float64Array;
}

/** To first order, the error of a leaf's effect is Σ coefficient × residual. */
interface Comparison {
  outcomes: { control: number; treated: number };
  coefficients: Float64Array;
  residuals: Float64Array;
}

export interface LeafFit extends Comparison {
  rows: Int32Array;
}

/** The difference of the arms' weighted means. */
function compareMeans({ treated, outcome, weights }: LeafData): Comparison {
  const totals = [0, 0];
  const sums = [0, 0];
  for (let i = 0; i < treated.length; i++) {
    totals[treated[i]] += weights[i];
    sums[treated[i]] += weights[i] * outcome[i];
  }
  const means = [sums[0] / totals[0], sums[1] / totals[1]];
  return {
    outcomes: { control: means[0], treated: means[1] },
    coefficients: weights.map((weight, i) => ((2 * treated[i] - 1) * weight) / totals[treated[i]]),
    residuals: outcome.map((value, i) => value - means[treated[i]]),
  };
}

function createProblem(target: Float64Array, weights: Float64Array, loss: LossName): Problem {
  const rows = indicesWhere(target.length, () => true);
  return { rows, target, weights, loss };
}

/** Hájek's estimator: each arm's mean with weights 1 / P(own arm | x), from a logistic regression. */
function compareWeighted(data: LeafData, x: DenseMatrix): Comparison {
  const { treated, weights } = data;
  const propensity = fitLeafPropensity(x, createProblem(treated, weights, 'logistic'));
  const share = mean(treated, weights);
  const reweighting = (i: number) =>
    treated[i] ? share / propensity[i] : (1 - share) / (1 - propensity[i]);
  return compareMeans({
    ...data,
    weights: weights.map((weight, i) => weight * clamp(reweighting(i), 0, MAX_REWEIGHTING)),
  });
}

/** Standardisation: the mean prediction under each arm, from a linear or logistic regression. */
function comparePredictions(
  data: LeafData,
  x: DenseMatrix,
  loss: LossName,
): Omit<Comparison, 'coefficients'> {
  const { treated, outcome, weights } = data;
  const problem = createProblem(outcome, weights, loss);
  const model = fitLinear(x, problem, { groups: { of: new Uint8Array(treated), count: 2 } });
  const predicted = [0, 1].map((arm) => {
    const scores = predictLinear(model, x, problem.rows, arm);
    return scores.map(LOSSES[loss].inverseLink);
  });
  // Residuals on the fitted rows are too small by the terms fitted; the ridge spends at most half the rows.
  const inflation = Math.sqrt(1 / Math.max(0.5, 1 - model.terms.length / outcome.length));
  return {
    outcomes: { control: mean(predicted[0], weights), treated: mean(predicted[1], weights) },
    residuals: outcome.map((value, i) => inflation * (value - predicted[treated[i]][i])),
  };
}

/** Estimates the effect among `rows`, which are controls and rows of one other arm. */
export function fitLeaf(
  study: ArmResponse,
  rows: Int32Array,
  model: TreeSettings['tree.leafModel'],
): LeafFit {
  const data: LeafData = {
    treated: new Float64Array(gather(study.arm, rows)).map((arm) => Math.min(arm, 1)),
    outcome: gather(study.outcome, rows),
    weights: study.weights ? gather(study.weights, rows) : new Float64Array(rows.length).fill(1),
  };
  if (model === 'marginal') return { rows, ...compareMeans(data) };
  const x = toDense(selectCovariateRows(study.x, rows));
  const weighted = compareWeighted(data, x);
  const predicted = comparePredictions(data, x, getOutcomeKind(study).loss);
  // Both remove what the covariates explain, so both have the error of weighted regression residuals.
  return {
    rows,
    outcomes: (model === 'ipw' ? weighted : predicted).outcomes,
    coefficients: weighted.coefficients,
    residuals: predicted.residuals,
  };
}
