import type { BinnedMatrix } from '../../data/encoding/bins.ts';
import { Random } from '../../numeric/random.ts';
import { clamp, logit, mean, sigmoid } from '../../numeric/statistics.ts';
import { type Problem, type Sample, gatherSample, computeTotalLoss } from '../problem.ts';
import { addTree, packBins, type RegressionTree, TreeGrower } from './grow.ts';

export interface BoostingOptions {
  seed: number;
  /** Rows apart from the problem's own. The ensemble is truncated at the minimum of their loss. */
  validation?: Int32Array;
  maxTrees?: number;
  /** How many trees may pass without a gain on the validation rows. */
  patience?: number;
  depth?: number;
  learningRate?: number;
  minLeafRows?: number;
  /** The shares of the rows and of the columns that each tree sees. */
  rowShare?: number;
  columnShare?: number;
}

export interface BoostedTrees {
  /** Zero if the problem has an offset. */
  intercept: number;
  trees: RegressionTree[];
}

/** A smaller relative fall in the validation loss does not count as progress. */
const MIN_PROGRESS = 2e-4;

function setDerivatives(
  { loss, target, weights }: Sample,
  scores: Float64Array,
  rows: Int32Array,
  derivatives: Float64Array,
): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const fitted = loss === 'squared' ? scores[row] : sigmoid(scores[row]);
    derivatives[2 * row] = weights[row] * (target[row] - fitted);
    derivatives[2 * row + 1] = weights[row] * (loss === 'squared' ? 1 : fitted * (1 - fitted));
  }
}

/** Fills the start of `into` with a Bernoulli sample of indices, each with probability `share`. */
function drawIndices(into: Int32Array, share: number, random: Random): Int32Array {
  let count = 0;
  for (let i = 0; i < into.length; i++) {
    into[count] = i;
    count += Number(random.uniform() < share);
  }
  return count > 0 ? into.subarray(0, count) : Int32Array.of(random.integer(into.length));
}

/** Stochastic gradient boosting (Friedman 2002) on binned covariates. */
export function fitBoosting(
  x: BinnedMatrix,
  problem: Problem,
  options: BoostingOptions,
): BoostedTrees {
  const { maxTrees = 300, patience = 10, depth = 4, learningRate = 0.1 } = options;
  const { minLeafRows = 8, rowShare = 0.5, columnShare = 0.8 } = options;
  const validation = options.validation ?? new Int32Array(0);
  const [training, heldOut] = [gatherSample(problem), gatherSample(problem, validation)];
  const rowCount = problem.rows.length;
  if (rowCount === 0) return { intercept: 0, trees: [] };

  const average = mean(training.target, training.weights);
  const share = clamp(average, 0.5 / (rowCount + 1), 1 - 0.5 / (rowCount + 1));
  const squared = problem.loss === 'squared';
  const intercept = problem.offset ? 0 : squared ? average : logit(share);
  if (x.columns.length === 0) return { intercept, trees: [] };
  const rowCurvature = mean(training.weights) * (squared ? 1 : share * (1 - share));
  const minCurvature = Math.max(minLeafRows * rowCurvature, squared ? 0 : 1);
  const [trainingBins, heldOutBins] = [packBins(x, problem.rows), packBins(x, validation)];
  const growth = { depth, learningRate, minCurvature, penalty: minCurvature };
  const grower = new TreeGrower(x.columns, trainingBins, rowCount, growth);

  const scores = training.offset.map((offset) => offset + intercept);
  const heldOutScores = heldOut.offset.map((offset) => offset + intercept);
  const random = new Random(options.seed, 'boosting');
  const [rowBuffer, columnBuffer] = [new Int32Array(rowCount), new Int32Array(x.columns.length)];
  const trees: RegressionTree[] = [];
  let best = { loss: computeTotalLoss(heldOut, heldOutScores), trees: 0 };
  while (trees.length < maxTrees && trees.length < best.trees + patience) {
    const rows = drawIndices(rowBuffer, rowShare, random);
    setDerivatives(training, scores, rows, grower.derivatives);
    const tree = grower.grow(rows, drawIndices(columnBuffer, columnShare, random));
    trees.push(tree);
    addTree(tree, trainingBins, scores);
    addTree(tree, heldOutBins, heldOutScores);
    const loss = computeTotalLoss(heldOut, heldOutScores);
    if (validation.length === 0 || loss < best.loss * (1 - MIN_PROGRESS))
      best = { loss, trees: trees.length };
  }
  return { intercept, trees: trees.slice(0, best.trees) };
}

/** One prediction for each of `rows`, without the offset. */
export function predictBoosting(
  { intercept, trees }: BoostedTrees,
  x: BinnedMatrix,
  rows: Int32Array,
): Float64Array {
  const scores = new Float64Array(rows.length).fill(intercept);
  if (trees.length === 0) return scores;
  const bins = packBins(x, rows);
  for (const tree of trees) addTree(tree, bins, scores);
  return scores;
}
