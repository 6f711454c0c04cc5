import betainc from '@stdlib/math-base-special-betainc';
import { Cholesky } from '../../numeric/cholesky.ts';
import { sumByCluster } from '../../numeric/grouping.ts';
import { dotRange } from '../../numeric/products.ts';
import type { GroupEffect } from '../problem.ts';

/** Subgroups are independent unless they share clusters. */
function estimateCovariance(effects: GroupEffect[], clusters?: Int32Array): Float64Array {
  const { length } = effects;
  const covariance = new Float64Array(length * length);
  const sums = effects.map(
    ({ influence }) =>
      clusters && influence && Float64Array.from(sumByCluster(influence, clusters)),
  );
  for (const [i, first] of sums.entries()) {
    for (const [j, second] of sums.slice(0, i).entries())
      if (first && second) covariance[i * length + j] = dotRange(first, 0, second, 0, first.length);
    covariance[i * length + i] = effects[i].uncertainty.standardError ** 2;
  }
  return covariance;
}

/**
 * The p-value against equal effects: the Wald statistic Q about their generalised least-squares mean, referred to
 * the F distribution of Welch's (1951) analysis of variance, which allows for the uncertainty of each variance.
 */
export function testEqualEffects(
  allEffects: GroupEffect[],
  clusters?: Int32Array,
): number | undefined {
  const effects = allEffects.filter(({ uncertainty }) => uncertainty.standardError > 0);
  const count = effects.length;
  if (count < 2) return undefined;
  const factor = new Cholesky(estimateCovariance(effects, clusters), count);
  const values = factor.solveLower(Float64Array.from(effects, ({ summary }) => summary.estimate));
  const ones = factor.solveLower(new Float64Array(count).fill(1));
  const pooled = dotRange(ones, 0, values, 0, count) / dotRange(ones, 0, ones, 0, count);
  const statistic = values.reduce(
    (sum, value, index) => sum + (value - pooled * ones[index]) ** 2,
    0,
  );
  const precisions = effects.map(({ uncertainty }) => uncertainty.standardError ** -2);
  const totalPrecision = precisions.reduce((sum, precision) => sum + precision);
  const lambda = effects.reduce(
    (sum, { uncertainty }, index) =>
      sum + (1 - precisions[index] / totalPrecision) ** 2 / uncertainty.freedom,
    0,
  );
  const corrected = statistic / (1 + (2 * (count - 2) * lambda) / (count ** 2 - 1));
  const freedom = (count ** 2 - 1) / (3 * lambda);
  return betainc(freedom / (freedom + corrected), freedom / 2, (count - 1) / 2);
}
