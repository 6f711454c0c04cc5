import { computeWeightedGram } from '../../numeric/least-squares.ts';
import { gather } from '../../numeric/arrays.ts';
import type { Random } from '../../numeric/random.ts';
import { sumScoresByBin } from '../../numeric/score-sums.ts';
import { mean } from '../../numeric/statistics.ts';
import type { ScoredRows, SearchColumn } from './candidate-splits.ts';

/** The exact search takes time in the square of its columns, so it gets at most this many. */
export const MAX_SEARCHED_COLUMNS = 12;
const MAX_PAIRS = 2;
/** The screen of pairs looks at this many columns, and at as many rows as its budget of products allows. */
const MAX_PAIRED_COLUMNS = 200;
const MAX_PAIR_PRODUCTS = 1e8;

export interface Screening {
  /** Indices of the features to search, ascending. */
  features: number[];
  /** The standard deviation in the effect that the strongest split or pair accounts for. */
  spread: number;
}

/** The largest squared robust z for a difference in the mean score across one split. */
function computeSplitStatistic(
  column: SearchColumn,
  residuals: Float64Array,
  weights: Float64Array,
) {
  const { bins, binCount, candidates } = column;
  const totals = sumScoresByBin(bins, binCount, residuals);
  const [sums, squares, weightSums] = [
    totals.sums,
    totals.squares,
    sumScoresByBin(bins, binCount, weights).sums,
  ].map((values) => {
    const running = Float64Array.of(0, ...values);
    for (let bin = 1; bin <= binCount; bin++) running[bin] += running[bin - 1];
    return running;
  });
  return candidates.reduce((maximum, { from, to }) => {
    const share = (weightSums[to] - weightSums[from]) / weightSums[binCount];
    const inside = squares[to] - squares[from];
    const noise = inside * (1 - share) ** 2 + (squares[binCount] - inside) * share ** 2;
    return noise > 0 ? Math.max(maximum, (sums[to] - sums[from]) ** 2 / noise) : maximum;
  }, 0);
}

/**
 * Pairs that matter only together, as in an exclusive or, by (Σ r a b)² / Σ (r a b)² for centred bins
 * a and b. Strongest first, each with the share of the scores' variance that it accounts for.
 */
function findStrongestPairs(columns: SearchColumn[], residuals: Float64Array, random: Random) {
  const count = columns.length;
  const rows = random.sample(residuals.length, Math.ceil(MAX_PAIR_PRODUCTS / count ** 2));
  const sampled = gather(residuals, rows);
  const centred = columns.map(({ bins }) => {
    const values = new Float32Array(gather(bins, rows));
    const center = mean(values);
    return values.map((value) => value - center);
  });
  const sums = computeWeightedGram(centred, sampled);
  const noises = computeWeightedGram(
    centred.map((values) => values.map((value) => value * value)),
    sampled.map((value) => value * value),
  );
  return columns
    .flatMap((first, j) =>
      columns.slice(0, j).map((second, k) => ({
        pair: [first, second],
        explained: sums[j * count + k] ** 2 / noises[j * count + k] / rows.length || 0,
      })),
    )
    .sort((a, b) => b.explained - a.explained)
    .slice(0, MAX_PAIRS);
}

/** The columns most likely to be in the best rule. */
export function screenColumns(
  columns: SearchColumn[],
  { scores, weights }: ScoredRows,
  random: Random,
  maxCount = MAX_SEARCHED_COLUMNS,
): Screening {
  const center = mean(scores, weights);
  const residuals = scores.map((score, i) => weights[i] * (score - center));
  const ranked = columns
    .map((column) => ({ column, evidence: computeSplitStatistic(column, residuals, weights) }))
    .sort((a, b) => b.evidence - a.evidence);
  const rankedColumns = ranked.map(({ column }) => column);
  const pairs = findStrongestPairs(rankedColumns.slice(0, MAX_PAIRED_COLUMNS), residuals, random);
  const kept = [...new Set([...pairs.flatMap(({ pair }) => pair), ...rankedColumns])];
  const explained = Math.max(ranked[0].evidence / scores.length, pairs.at(0)?.explained ?? 0);
  return {
    features: kept
      .slice(0, maxCount)
      .map(({ feature }) => feature)
      .sort((a, b) => a - b),
    spread: Math.sqrt(explained * mean(residuals.map((value) => value * value))),
  };
}
