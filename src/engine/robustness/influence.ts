import type { Analysis } from '../../schema/result.ts';
import type { BinnedColumn } from '../data/encoding/bins.ts';
import type { Estimate } from '../designs/design.ts';
import type { EffectProblem } from '../effects/problem.ts';
import { getEncoded } from '../inference/held-out.ts';

/**
 * The correlation ratio of the treatment group on a covariate's bins, corrected for their number. It is at
 * least the chance level 1/√n, so that balanced covariates are ranked by the outcome alone.
 */
function computeImbalance({ bins, binCount }: BinnedColumn, problem: EffectProblem): number {
  const { group, comparedGroups } = problem;
  const [sizes, sums] = [0, 1].map(() => new Float64Array(binCount));
  let [rowCount, total] = [0, 0];
  for (let row = 0; row < group.length; row++) {
    if (!comparedGroups.includes(group[row])) continue;
    const indicator = Number(group[row] === comparedGroups[0]);
    sizes[bins[row]]++;
    sums[bins[row]] += indicator;
    rowCount++;
    total += indicator;
  }
  const share = total / rowCount;
  const chiSquared = sizes.reduce(
    (sum, size, bin) =>
      size > 0 ? sum + (sums[bin] - size * share) ** 2 / (size * share * (1 - share)) - 1 : sum,
    1,
  );
  return Math.sqrt(Math.max(chiSquared || 0, 1) / rowCount);
}

/**
 * The covariates' names, by descending omitted-variable bias in any contrast. That is approximated by the
 * product of a covariate's imbalance and the standard deviation of its prognostic score function.
 */
export function rankCovariatesByInfluence({
  analysis,
  estimates,
}: {
  analysis: Analysis;
  estimates: Estimate[];
}): string[] {
  const influences = new Map<string, number>();
  for (const [contrast, { problem }] of estimates.entries()) {
    const terms = analysis.contrasts[contrast].scores?.prognostic.terms;
    for (const [index, { name }] of problem.x.features.entries()) {
      const importance = terms
        ? (terms.find(({ feature }) => feature === name)?.importance ?? 0)
        : 1;
      const imbalance = computeImbalance(getEncoded(problem.x).bins.columns[index], problem);
      influences.set(name, Math.max(influences.get(name) ?? 0, importance * imbalance));
    }
  }
  return [...influences].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}
