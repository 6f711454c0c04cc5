import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import type { HeterogeneityResult } from '../../../schema/checks.ts';
import type { Interval } from '../../../schema/common.ts';
import {
  createInfluenceInterval,
  estimateMeanInterval,
  estimateMeanWithInfluence,
  boundInterval,
} from '../../inference/mean-interval.ts';
import { gather } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { mean, Z_95 } from '../../numeric/statistics.ts';
import type { EffectProblem } from '../problem.ts';

/** Held-out rows, with each one's fold and predicted effect. */
interface HeldOut {
  rows: Int32Array;
  fold: Uint8Array;
  predicted: Float64Array;
}

const CURVE_SHARES = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];
const HALVES = ['Lower half', 'Upper half'];
const QUARTERS = ['Lowest quarter', 'Second quarter', 'Third quarter', 'Highest quarter'];
const MIN_ROWS_FOR_QUARTILES = 400;

/** For each held-out row, the share of its fold that is predicted higher. Ties fall at random. */
function computeRankShares(
  { rows, fold, predicted }: HeldOut,
  weights: Float64Array,
  seed: number,
): Float64Array {
  const shuffled = new Random(seed, 'ties').shuffle(rows.map((_, i) => i));
  const [folds, keys] = [gather(fold, rows), gather(predicted, rows)];
  const above = new Float64Array(rows.length);
  for (const k of new Set(folds)) {
    const order = [...shuffled.filter((i) => folds[i] === k)].sort((i, j) => keys[j] - keys[i]);
    const total = order.reduce((sum, i) => sum + weights[i], 0);
    let passed = 0;
    for (const i of order) above[i] = ((passed += weights[i]) - weights[i] / 2) / total;
  }
  return above;
}

/**
 * Effects by predicted group, and the targeting curve with its area (AUTOC; Yadlowsky et al. 2025).
 * Both of the last are covariances of the scores with a function of the rank q: 1[q ≤ share] over its
 * mean for a point of the curve, and −log q for the area.
 */
export function estimateEffectsByRank(
  problem: EffectProblem,
  heldOut: HeldOut,
  seed: number,
): Pick<HeterogeneityResult, 'groups' | 'targeting'> {
  const { rows } = heldOut;
  const scores = gather(problem.pseudoOutcome, rows);
  const weights = problem.weights ? gather(problem.weights, rows) : scores.map(() => 1);
  const clusters = problem.clusters && gather(problem.clusters, rows);
  const above = computeRankShares(heldOut, weights, seed);

  const labels = rows.length < MIN_ROWS_FOR_QUARTILES ? HALVES : QUARTERS;
  const groups = labels.map((label, group) => {
    const members = weights.map((weight, i) =>
      Math.floor((1 - above[i]) * labels.length) === group ? weight : 0,
    );
    const n = members.reduce((count, weight) => count + Number(weight > 0), 0);
    return {
      label,
      n,
      ...boundInterval(estimateMeanInterval(scores, members, clusters), problem.scale),
    };
  });

  const average = mean(scores, weights);
  const covariance = (emphasis: Float64Array, unit: number): Interval => {
    const center = mean(emphasis, weights);
    const products = scores.map((score, i) => ((emphasis[i] - center) * (score - average)) / unit);
    const { estimate, influence } = estimateMeanWithInfluence(products, weights);
    return createInfluenceInterval(estimate, influence, clusters);
  };
  const curve = CURVE_SHARES.flatMap((share) => {
    const top = above.map((rank) => Number(rank <= share));
    const size = mean(top, weights);
    return size > 0 ? [{ share, ...boundInterval(covariance(top, size), problem.scale) }] : [];
  });
  const area = covariance(
    above.map((rank) => -Math.log(rank)),
    1,
  );
  return { groups, targeting: { curve, area: boundInterval(area, problem.scale) } };
}

/** The one-sided p-value that the highest group exceeds the lowest by more than biases of `maxBias` in opposite directions explain. */
export function testExceedsBias(groups: Interval[], maxBias: number): number {
  const [lowest, highest] = [groups[0], groups.at(-1)!];
  const margin = Math.hypot(lowest.upper - lowest.estimate, highest.estimate - highest.lower);
  return normalCdf(2 * maxBias, highest.estimate - lowest.estimate, margin / Z_95);
}
