import type { Covariates } from '../../data/encoding/covariates.ts';
import { applyRule, type Decisions } from './decisions.ts';
import type { ScoredRows } from './candidate-splits.ts';
import type { Stratification } from './search.ts';

/** A larger rule must beat a smaller one by this many standard errors. More loses real splits in noisy data. */
const MIN_Z_SCORE = 1.75;

/** A rule with Σ w Γ and Σ w over the rows that it treats, among those that chose it. */
export interface TrainedRule extends Decisions {
  sum: number;
  weight: number;
}

/** Rows that stand for the `rowCount` that chose the rules, in measuring noise. */
export interface VarianceSample extends ScoredRows {
  x: Covariates;
  rowCount: number;
}

function createThresholdRule({ splits, leaves }: Stratification, threshold: number): TrainedRule {
  const treated = leaves.filter(({ sum, weight }) => sum > threshold * weight);
  return {
    splits,
    treatedLeaves: treated.map(({ path }) => path).sort(),
    sum: treated.reduce((total, { sum }) => total + sum, 0),
    weight: treated.reduce((total, { weight }) => total + weight, 0),
  };
}

/** Of the `values` of rules in ascending size, the index of the first that no later one beats by more than noise. */
export function findSimplestIndex(
  values: number[],
  getStandardError: (larger: number, smaller: number) => number,
): number {
  const outperforms = (larger: number, smaller: number): boolean => {
    const standardError = getStandardError(larger, smaller);
    return standardError > 0 && values[larger] - values[smaller] > MIN_Z_SCORE * standardError;
  };
  return values.findIndex((_, size) =>
    values.every((_, other) => other <= size || !outperforms(other, size)),
  );
}

/** The simplest rule that `trees`, in ascending size, give at `threshold`. */
export function selectSimplestRule(
  trees: Stratification[],
  threshold: number,
  { x, scores, weights, rowCount }: VarianceSample,
): TrainedRule {
  const rules = trees.map((tree) => createThresholdRule(tree, threshold));
  const decisions = rules.map((rule) => applyRule(rule, x));
  const values = rules.map(({ sum, weight }) => sum - threshold * weight);
  const getStandardError = (larger: number, smaller: number): number => {
    let squares = 0;
    for (let i = 0; i < scores.length; i++) {
      if (decisions[larger][i] !== decisions[smaller][i])
        squares += (weights[i] * (scores[i] - threshold)) ** 2;
    }
    return Math.sqrt((squares * rowCount) / scores.length);
  };
  return rules[findSimplestIndex(values, getStandardError)];
}
