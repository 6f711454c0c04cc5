import { formatCount } from '../../schema/format.ts';
import type { Contrast } from '../../schema/result.ts';
import {
  evaluateInteraction,
  type ScoreBlock,
  evaluateScore,
  type Scores,
} from '../../schema/scores.ts';
import type { Context } from '../context.ts';
import { type Covariates, selectCovariateRows } from '../data/encoding/covariates.ts';
import { countBelow, gather, indicesWhere, tabulate } from '../numeric/arrays.ts';
import { Random } from '../numeric/random.ts';
import { clamp, mean, quantile, variance } from '../numeric/statistics.ts';
import type { Predictor } from './estimator.ts';
import type { EffectProblem } from './problem.ts';

const BIN_COUNT = 30;
const MAX_SUMMARIZED_ROWS = 50_000;

/** Each score function and interaction of a block, ready to be read off at a row of `x`. */
export function listContributions(
  { terms, interactions }: ScoreBlock,
  x: Covariates,
): { name: string; at(row: number): number }[] {
  const columns = new Map(x.features.map(({ name }, j) => [name, x.columns[j]]));
  return [
    ...terms.map((term) => {
      const column = columns.get(term.feature)!;
      return { name: term.feature, at: (row: number) => evaluateScore(term, column[row]) };
    }),
    ...interactions.map((pair) => {
      const [first, second] = pair.features.map((name) => columns.get(name)!);
      return {
        name: pair.features.join(' × '),
        at: (row: number) => evaluateInteraction(pair, first[row], second[row]),
      };
    }),
  ];
}

/** The effects that the score functions alone give. */
function computeAdditiveEffects(block: ScoreBlock, x: Covariates): Float64Array {
  const contributions = listContributions(block, x);
  return tabulate(x.rowCount, (row) =>
    contributions.reduce((sum, term) => sum + term.at(row), block.average.estimate),
  );
}

/** The quantile function of `values`, each of which has a weight. */
function createQuantileFunction(
  values: Float64Array,
  weights: Float64Array,
): (p: number) => number {
  const order = indicesWhere(values.length, () => true).sort((a, b) => values[a] - values[b]);
  const sorted = gather(values, order);
  if (weights.every((weight) => weight === weights[0])) return (p) => quantile(sorted, p);
  let total = 0;
  const cumulative = gather(weights, order).map((weight) => (total += weight));
  return (p) => sorted[countBelow(cumulative, p * total)];
}

/**
 * The weighted distribution of per-row effects. `additive` holds the score functions' effects for the
 * same rows; they explain 1 − Var(effects − additive) / Var(effects) of the variation.
 */
function summarizeRowEffects(
  effects: Float64Array,
  weights: Float64Array,
  additive?: Float64Array,
): NonNullable<Contrast['rowEffects']> {
  const getQuantile = createQuantileFunction(effects, weights);
  // The outer bins take in the last 0.2% at each end, so that one extreme row does not squeeze the rest.
  const [low, high] = [getQuantile(0.002), getQuantile(0.998)];
  const width = (high - low || Math.abs(low) / 10 || 1) / BIN_COUNT;
  const edges = Array.from({ length: BIN_COUNT + 1 }, (_, k) => low + k * width);
  const counts = Array.from({ length: BIN_COUNT }, () => 0);
  const meanWeight = mean(weights);
  effects.forEach((effect, i) => {
    counts[clamp(Math.floor((effect - low) / width), 0, BIN_COUNT - 1)] += weights[i] / meanWeight;
  });
  const unexplained =
    additive && high > low
      ? variance(
          effects.map((effect, i) => effect - additive[i]),
          weights,
        ) / variance(effects, weights)
      : undefined;
  return {
    histogram: { edges, counts: counts.map(Math.round) },
    percentiles: {
      p5: getQuantile(0.05),
      p50: getQuantile(0.5),
      p95: getQuantile(0.95),
    },
    // Rounded, so that score functions which are the effects explain exactly all.
    explained:
      unexplained === undefined ? undefined : Math.max(0, 1 - Number(unexplained.toFixed(6))),
  };
}

/** The distribution of a model's effects over the population of the average effect, with its weights. */
export function describeRowEffects(
  { problem: { x, contrast }, target }: { problem: EffectProblem; target: Float64Array },
  predictor: Predictor,
  scores: Scores | undefined,
  context: Context,
): Contrast['rowEffects'] {
  const rows = indicesWhere(x.rowCount, (row) => target[row] > 0);
  if (rows.length === 0) return undefined;
  if (rows.length > MAX_SUMMARIZED_ROWS) {
    context.warn({
      code: 'sampled-rows',
      severity: 'note',
      message: `The spread of per-row effects is that of a sample of ${formatCount(MAX_SUMMARIZED_ROWS)} rows.`,
    });
  }
  const sampled = new Random(context.seed, 'spread').sample(rows.length, MAX_SUMMARIZED_ROWS);
  const sampleRows = gather(rows, sampled);
  const sample = selectCovariateRows(x, sampleRows);
  const weights = gather(target, sampleRows);
  return {
    rows: rows.length,
    isWeighted: weights.some((weight) => weight !== weights[0]),
    ...summarizeRowEffects(
      predictor.effects(sample, contrast),
      weights,
      scores && computeAdditiveEffects(scores.moderating, sample),
    ),
  };
}
