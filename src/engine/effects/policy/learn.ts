import type { Policy, PolicyRule } from '../../../schema/policy.ts';
import { selectCovariateRows, selectFeatures } from '../../data/encoding/covariates.ts';
import { assignFolds } from '../../inference/folds.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { deriveSeed, Random } from '../../numeric/random.ts';
import { mean } from '../../numeric/statistics.ts';
import type { EffectProblem } from '../problem.ts';
import { applyRule, type Decisions, describeRules, invertRule } from './decisions.ts';
import { createSearchColumn } from './candidate-splits.ts';
import { screenColumns } from './screen.ts';
import { searchTrees } from './search.ts';
import { selectSimplestRule, type TrainedRule } from './simplest.ts';
import { invertValues, type RuleValues, evaluateDecisions, type ValuedRows } from './value.ts';

export type PolicyProblem = Omit<EffectProblem, 'contrast' | 'scale' | 'residuals'>;

/** One fold in this many values the rules; the others choose them. */
const FOLD_COUNT = 3;
/** The held-out fold needs this many rows of each arm, and this many clusters. */
const MIN_HELD_OUT_UNITS = 5;
const MIN_LEAF_ROWS = 10;
const MIN_LEAF_SHARE = 0.01;
const VARIANCE_SAMPLE_ROWS = 20_000;
const THRESHOLDS_PER_SIDE = 24;

/** For each compared group, the indices into `rows` of its members. */
function findGroupIndices(
  { group, comparedGroups }: PolicyProblem,
  rows: Int32Array,
): Int32Array[] {
  return comparedGroups.map((level) => indicesWhere(rows.length, (i) => group[rows[i]] === level));
}

export function gatherValuedRows(problem: PolicyProblem, rows: Int32Array): ValuedRows {
  const weights = problem.weights
    ? gather(problem.weights, rows)
    : new Float64Array(rows.length).fill(1);
  const unit = mean(weights);
  const clusters = problem.clusters && gather(problem.clusters, rows);
  return {
    scores: gather(problem.pseudoOutcome, rows),
    weights: weights.map((weight) => weight / unit),
    clusters,
    unitCount: clusters ? new Set(clusters).size : rows.length,
    eventArms: problem.events && findGroupIndices(problem, rows),
  };
}

/** Zero, and values around the average effect: an eighth of `spread` apart near it, and out to ten times. */
export function createThresholdGrid(average: number, spread: number): Float64Array {
  const around = Array.from(
    { length: 2 * THRESHOLDS_PER_SIDE + 1 },
    (_, k) => average + spread * Math.sinh((k - THRESHOLDS_PER_SIDE) / 8),
  );
  return Float64Array.from(new Set([0, ...around])).sort();
}

/** Divides the comparable rows into those that choose the rules and those that value them. */
export function splitRows(
  { group, events, clusters }: PolicyProblem,
  rows: Int32Array,
  seed: number,
): Record<'training' | 'heldOut', Int32Array> {
  const structure = {
    group: gather(group, rows),
    events: events && gather(events, rows),
    clusters: clusters && gather(clusters, rows),
  };
  const fold = assignFolds(structure, FOLD_COUNT, deriveSeed(seed, 'policy'));
  const selectRows = (keep: (i: number) => boolean) =>
    gather(rows, indicesWhere(rows.length, keep));
  return { training: selectRows((i) => fold[i] > 0), heldOut: selectRows((i) => fold[i] === 0) };
}

export function canHoldOut(
  problem: PolicyProblem,
  heldOut: Int32Array,
  { unitCount }: ValuedRows,
): boolean {
  const armSizes = findGroupIndices(problem, heldOut).map(({ length }) => length);
  return Math.min(...armSizes, unitCount) >= MIN_HELD_OUT_UNITS;
}

/** Half a row less than a whole number, so that rounding never decides whether a leaf is large enough. */
export function getMinLeafWeight(training: Int32Array): number {
  return Math.max(MIN_LEAF_ROWS, Math.round(MIN_LEAF_SHARE * training.length)) - 0.5;
}

/**
 * The best rules of depth 2 at most on the doubly robust scores, for a range of costs. Undefined
 * when there is no moderator, or too few comparable rows to choose a rule and value it apart.
 */
export function learnPolicy(problem: PolicyProblem, seed: number): Policy | undefined {
  if (problem.moderators.length === 0) return undefined;
  const rows = indicesWhere(problem.x.rowCount, (row) => problem.comparable[row] === 1);
  const { training, heldOut } = splitRows(problem, rows, seed);
  const [trainingSample, heldOutSample] = [training, heldOut].map((part) =>
    gatherValuedRows(problem, part),
  );
  if (!canHoldOut(problem, heldOut, heldOutSample)) return undefined;

  const random = new Random(seed, 'policy');
  const candidates = problem.moderators.map((feature) =>
    createSearchColumn(problem.x, feature, training, 'coarse'),
  );
  const { features, spread } = screenColumns(candidates, trainingSample, random);
  const columns = features.map((feature) =>
    createSearchColumn(problem.x, feature, training, 'fine'),
  );
  const average = mean(trainingSample.scores, trainingSample.weights);
  const thresholds = createThresholdGrid(average, spread);
  const trees = searchTrees(columns, trainingSample, thresholds, getMinLeafWeight(training));

  const x = selectFeatures(problem.x, features);
  const sampled = random.sample(training.length, VARIANCE_SAMPLE_ROWS);
  const varianceSample = {
    x: selectCovariateRows(x, gather(training, sampled)),
    scores: gather(trainingSample.scores, sampled),
    weights: gather(trainingSample.weights, sampled),
    rowCount: training.length,
  };

  const rules: Omit<PolicyRule, 'words'>[] = [];
  /** Stores a rule, and its opposite after it. */
  const storeRule = ({ splits, treatedLeaves, sum, weight }: TrainedRule, values: RuleValues) => {
    const [effect, share] = [sum / training.length, weight / training.length];
    const pair = [
      { splits, treatedLeaves, training: { effect, share }, ...values },
      {
        ...invertRule({ splits, treatedLeaves }),
        training: { effect: average - effect, share: 1 - share },
        ...invertValues(values),
      },
    ];
    rules.push(...pair);
  };
  storeRule(
    { splits: [], treatedLeaves: [], sum: 0, weight: 0 },
    evaluateDecisions(new Uint8Array(rows.length), gatherValuedRows(problem, rows)),
  );

  const heldOutX = selectCovariateRows(x, heldOut);
  const undivided = {
    splits: [],
    leaves: [{ path: '', sum: average * training.length, weight: training.length }],
  };
  const getRuleKey = ({ splits, treatedLeaves }: Decisions) =>
    JSON.stringify([splits, treatedLeaves]);
  const choices = Array.from(thresholds, (threshold, k) => {
    const rule = selectSimplestRule([undivided, ...trees[k]], threshold, varianceSample);
    let above = rules.map(getRuleKey).indexOf(getRuleKey(rule));
    if (above < 0) {
      above = rules.length;
      storeRule(rule, evaluateDecisions(applyRule(rule, heldOutX), heldOutSample));
    }
    return { threshold, above, below: above % 2 === 0 ? above + 1 : above - 1 };
  });
  return {
    trainingRows: training.length,
    heldOutRows: heldOut.length,
    maxBias: problem.maxBias,
    rules: describeRules(rules, x),
    heldOutVariance: evaluateDecisions(new Uint8Array(heldOut.length), heldOutSample)
      .versusEverybody.covariance[0],
    choices,
  };
}
