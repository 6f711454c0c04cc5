// Rules that choose among all arms at once.
import type { ArmPolicy, ArmRule, PolicyValue } from '../../../schema/policy.ts';
import {
  type Covariates,
  selectCovariateRows,
  selectFeatures,
} from '../../data/encoding/covariates.ts';
import { sampleTrainingRows } from '../../inference/held-out.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { mean } from '../../numeric/statistics.ts';
import { simplifySplits } from '../../rules/simplify-splits.ts';
import { intersectComparableRows } from '../arm-pairs.ts';
import { createSearchColumn } from './candidate-splits.ts';
import { formatDecisions, listLeaves, routeToLeaves } from './decisions.ts';
import {
  canHoldOut,
  createThresholdGrid,
  gatherValuedRows,
  getMinLeafWeight,
  type PolicyProblem,
  splitRows,
} from './learn.ts';
import { MAX_SEARCHED_COLUMNS, screenColumns } from './screen.ts';
import { type ArmScoredRows, searchArmTrees } from './search-arms.ts';
import { findSimplestIndex } from './simplest.ts';
import { evaluateAssignment, type ValuedRows } from './value.ts';

/** A tree, with each leaf's arm in the order of `listLeaves`. Arm 0 is the control. */
interface Assignment {
  splits: ArmRule['splits'];
  arms: number[];
}

/** A tree on the training rows. */
interface RoutedTree {
  splits: ArmRule['splits'];
  leafOfRow: Uint8Array;
  /** Each leaf's mean score for each arm. */
  means: number[][];
}

const VARIANCE_SAMPLE_ROWS = 20_000;

function routeTree(splits: ArmRule['splits'], x: Covariates, rows: ArmScoredRows): RoutedTree {
  const leafOfRow = routeToLeaves(splits, x);
  const means = listLeaves({ splits }).map((_, leaf) => {
    const weights = rows.weights.map((weight, i) => weight * Number(leafOfRow[i] === leaf));
    return [0, ...rows.scores.map((scores) => mean(scores, weights))];
  });
  return { splits, leafOfRow, means };
}

/** Of `trees` in ascending size, the simplest that no larger one clearly beats. `sign` is −1 where lower is better. */
function selectAssignment(
  trees: RoutedTree[],
  { scores, weights }: ArmScoredRows,
  sign: number,
  cost: number,
): Assignment {
  const rowCount = weights.length;
  const sampleCount = Math.min(rowCount, VARIANCE_SAMPLE_ROWS);
  const candidates = trees.map(({ splits, means, leafOfRow }) => {
    const arms = means.map((byArm) => {
      const values = byArm.map((value, arm) => (arm === 0 ? 0 : sign * value - cost));
      return values.indexOf(Math.max(...values));
    });
    const gains = new Float64Array(sampleCount);
    let value = 0;
    for (let i = 0; i < rowCount; i++) {
      const arm = arms[leafOfRow[i]];
      const gain = arm === 0 ? 0 : weights[i] * (sign * scores[arm - 1][i] - cost);
      value += gain;
      // Evenly spaced rows stand for all in measuring noise.
      gains[Math.floor((i * sampleCount) / rowCount)] = gain;
    }
    return { splits, arms, gains, value };
  });
  const index = findSimplestIndex(
    candidates.map(({ value }) => value),
    (larger, smaller) => {
      const [first, second] = [candidates[larger].gains, candidates[smaller].gains];
      let squares = 0;
      for (let i = 0; i < sampleCount; i++) squares += (first[i] - second[i]) ** 2;
      return Math.sqrt((squares * rowCount) / sampleCount);
    },
  );
  return { splits: candidates[index].splits, arms: candidates[index].arms };
}

/** The rows that each treated arm gets, as conditions. */
function describeAssignment({ splits: original, arms }: Assignment, x: Covariates) {
  const splits = simplifySplits(original, x);
  const paths = listLeaves({ splits });
  const groups = [...new Set(arms)]
    .filter((arm) => arm > 0)
    .sort((first, second) => first - second)
    .map((arm) => {
      const leaves = paths.filter((_, leaf) => arms[leaf] === arm);
      return { arm, leaves, words: formatDecisions({ splits, treatedLeaves: leaves }, x.features) };
    });
  return { splits, groups };
}

/** The rule that gives every row `arm`. */
export function createConstantRule(arm: number, effect: number, versus: PolicyValue[]): ArmRule {
  const groups = arm === 0 ? [] : [{ arm, leaves: [''], words: 'everybody' }];
  return { splits: [], groups, training: { effect, share: Math.sign(arm) }, versus };
}

/** The features to search, and the costs at which to search them. */
function planSearch(
  { x, moderators }: PolicyProblem,
  training: Int32Array,
  { scores, weights }: ArmScoredRows,
  seed: number,
): { features: number[]; thresholds: Float64Array } {
  const random = new Random(seed, 'policy');
  const columns = moderators.map((feature) => createSearchColumn(x, feature, training, 'coarse'));
  const quota = Math.max(1, Math.floor(MAX_SEARCHED_COLUMNS / scores.length));
  const screenings = scores.map((own) =>
    screenColumns(columns, { scores: own, weights }, random, quota),
  );
  const screened = [...new Set(screenings.flatMap(({ features }) => features))];
  const averages = scores.map((own) => mean(own, weights));
  const [lowest, highest] = [Math.min(...averages), Math.max(...averages)];
  const spread = Math.max((highest - lowest) / 2, ...screenings.map(({ spread }) => spread));
  return {
    features:
      moderators.length <= MAX_SEARCHED_COLUMNS ? moderators : screened.sort((a, b) => a - b),
    thresholds: createThresholdGrid((lowest + highest) / 2, spread),
  };
}

/**
 * The best rules of depth 2 at most among the control and the treated arms of `problems`, for a range of costs.
 * Undefined with too few rows that are comparable in every contrast.
 */
export function learnArmPolicy(problems: PolicyProblem[], seed: number): ArmPolicy | undefined {
  const common = {
    ...problems[0],
    comparedGroups: [...new Set(problems.flatMap(({ comparedGroups }) => comparedGroups))],
  };
  const comparable = intersectComparableRows(problems);
  const rows = indicesWhere(comparable.length, (row) => comparable[row] === 1);
  const { training: allTraining, heldOut } = splitRows(common, rows, seed);
  const training = sampleTrainingRows(allTraining, seed);
  const gatherParts = (part: Int32Array): ValuedRows[] =>
    problems.map((problem) => gatherValuedRows(problem, part));
  const [allParts, trainingParts, heldOutParts] = [rows, training, heldOut].map(gatherParts);
  if (!canHoldOut(common, heldOut, heldOutParts[0])) return undefined;

  const { weights } = trainingParts[0];
  const trainingSample = { scores: trainingParts.map(({ scores }) => scores), weights };
  const { features, thresholds } = planSearch(common, training, trainingSample, seed);
  const columns = features.map((j) => createSearchColumn(common.x, j, training, 'fine'));
  const x = selectFeatures(common.x, features);
  const [trainingX, heldOutX] = [training, heldOut].map((part) => selectCovariateRows(x, part));
  const routedTrees = new Map<string, RoutedTree>();
  const getRoutedTree = (splits: ArmRule['splits']): RoutedTree => {
    const key = JSON.stringify(splits);
    if (!routedTrees.has(key)) routedTrees.set(key, routeTree(splits, trainingX, trainingSample));
    return routedTrees.get(key)!;
  };

  const [averages] = getRoutedTree([]).means;
  const evaluateArm = (arm: number, parts: ValuedRows[]): PolicyValue[] =>
    evaluateAssignment(new Uint8Array(parts[0].scores.length).fill(arm), parts);
  const rules = averages.map((average, arm) =>
    createConstantRule(arm, average, evaluateArm(arm, allParts)),
  );
  const keys = averages.map((_, arm) => JSON.stringify({ splits: [], arms: [arm] }));
  const storeRule = (assignment: Assignment): number => {
    const key = JSON.stringify(assignment);
    if (keys.includes(key)) return keys.indexOf(key);
    const { splits, arms } = assignment;
    const assigned = getRoutedTree(splits).leafOfRow.map((leaf) => arms[leaf]);
    const gains = weights.map((_, i) => assigned[i] && trainingSample.scores[assigned[i] - 1][i]);
    const heldOutArms = routeToLeaves(splits, heldOutX).map((leaf) => arms[leaf]);
    rules.push({
      ...describeAssignment(assignment, x),
      training: { effect: mean(gains, weights), share: mean(assigned.map(Math.sign), weights) },
      versus: evaluateAssignment(heldOutArms, heldOutParts),
    });
    return keys.push(key) - 1;
  };
  const [above, below] = [1, -1].map((sign) => {
    const costs = thresholds.map((threshold) => sign * threshold).sort();
    const scores = trainingSample.scores.map((own) => own.map((score) => sign * score));
    const found = searchArmTrees(columns, { scores, weights }, costs, getMinLeafWeight(training));
    const indices = found.map((trees, k) =>
      storeRule(
        selectAssignment([[], ...trees].map(getRoutedTree), trainingSample, sign, costs[k]),
      ),
    );
    return sign > 0 ? indices : indices.toReversed();
  });
  return {
    trainingRows: training.length,
    heldOutRows: heldOut.length,
    maxBias: getMaxBias(problems),
    rules,
    heldOutVariances: averages.map((_, arm) =>
      evaluateArm(arm, heldOutParts).map(({ covariance }) => covariance[0]),
    ),
    choices: Array.from(thresholds, (threshold, k) => ({
      threshold,
      above: above[k],
      below: below[k],
    })),
  };
}

export function getMaxBias(problems: PolicyProblem[]): number | undefined {
  return Math.max(...problems.map(({ maxBias = 0 }) => maxBias)) || undefined;
}
