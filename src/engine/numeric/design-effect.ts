import { countByGroup, countCodes, sumByGroup } from './grouping.ts';
import { mean } from './statistics.ts';

function sumSquares(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] * values[i];
  return sum;
}

/** The factor by which clustering inflates the variance of the values' mean; at least 1. */
export function estimateDesignEffect(values: ArrayLike<number>, clusters?: Int32Array): number {
  if (!clusters) return 1;
  const center = mean(values);
  const centered = new Float64Array(values);
  for (let i = 0; i < centered.length; i++) centered[i] -= center;
  const sums = sumByGroup({ codes: clusters, count: countCodes(clusters) }, centered);
  return Math.max(1, sumSquares(sums) / sumSquares(centered) || 1);
}

/** The size-weighted mean cluster size, which is the upper bound of the design effect. */
export function computeWeightedClusterSize(clusters: Int32Array): number {
  const sizes = countByGroup({ codes: clusters, count: countCodes(clusters) });
  return sizes.reduce((sum, size) => sum + size * size, 0) / clusters.length;
}
