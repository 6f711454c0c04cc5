// How much heterogeneity the data rules out.
import type { HeterogeneityResult } from '../../../schema/checks.ts';
import type { BinnedColumn } from '../../data/encoding/bins.ts';
import type { Sample } from '../../data/sample.ts';
import { getEncoded } from '../../inference/held-out.ts';
import { createInfluenceInterval } from '../../inference/mean-interval.ts';
import { mean } from '../../numeric/statistics.ts';
import type { ResidualEffects } from './score-tests.ts';

/** A smaller group's effect is too uncertain to bound. */
const MIN_GROUP_SHARE = 0.1;
const TAIL_SHARE = 0.25;

/**
 * The pairs of groups to compare, each as a side for every bin: 0, 1, or −1 for neither. A number
 * gives its lowest and highest quarter, and a category each level against the rest.
 */
function listComparisons({ ordered, missingBin }: BinnedColumn, shares: Float64Array): Int8Array[] {
  if (!ordered || shares.length <= 2) {
    return [...shares.keys()]
      .slice(shares.length === 2 ? 1 : 0)
      .map((level) => Int8Array.from(shares, (_, bin) => Number(bin === level)));
  }
  const sides = new Int8Array(shares.length).fill(-1);
  let [low, high] = [0, (missingBin ?? shares.length) - 1];
  for (let share = 0; share < TAIL_SHARE && low < high; low++) {
    sides[low] = 0;
    share += shares[low];
  }
  for (let share = 0; share < TAIL_SHARE && high >= low; high--) {
    sides[high] = 1;
    share += shares[high];
  }
  return [sides];
}

/**
 * The largest difference in effect between two groups of one moderator that lies within its 95%
 * interval. The largest of several upper limits is an upper limit of the largest (Berger 1982), so
 * it needs no correction for their number.
 */
export function boundHeterogeneity(
  { x, moderators }: Sample,
  { target, weights, clusters }: ResidualEffects,
): HeterogeneityResult['bound'] {
  const totalWeight = mean(weights) * weights.length;
  const influence = new Float64Array(x.rowCount);
  const bounds = moderators.flatMap((j) => {
    const column = getEncoded(x).bins.columns[j];
    const { bins, binCount } = column;
    const [shares, sums] = [0, 1].map(() => new Float64Array(binCount));
    for (let row = 0; row < bins.length; row++) {
      shares[bins[row]] += weights[row] / totalWeight;
      sums[bins[row]] += (weights[row] * target[row]) / totalWeight;
    }
    return listComparisons(column, shares).flatMap((sides) => {
      const sumBySide = (values: Float64Array): number[] =>
        [0, 1].map((side) =>
          values.reduce((sum, value, bin) => sum + (sides[bin] === side ? value : 0), 0),
        );
      const groupShares = sumBySide(shares);
      if (Math.min(...groupShares) < MIN_GROUP_SHARE) return [];
      const means = sumBySide(sums).map((sum, side) => sum / groupShares[side]);
      for (let row = 0; row < bins.length; row++) {
        const side = sides[bins[row]];
        influence[row] =
          side < 0
            ? 0
            : ((2 * side - 1) * weights[row] * (target[row] - means[side])) /
              (groupShares[side] * totalWeight);
      }
      const { upper } = createInfluenceInterval(Math.abs(means[1] - means[0]), influence, clusters);
      return [{ feature: x.features[j].name, difference: upper }];
    });
  });
  return bounds.sort((a, b) => b.difference - a.difference).at(0);
}
