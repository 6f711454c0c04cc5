import type { GrownNode } from './grow.ts';
import type { TreeSettings } from './settings.ts';

/**
 * With the m p-values in ascending order, the i-th becomes m p (Bonferroni), the running maximum of
 * (m − i + 1) p (Holm 1979), or the minimum from i on of m p / i (Benjamini and Hochberg 1995).
 */
export function correctPValues(
  pValues: number[],
  method: TreeSettings['tree.correction'],
): number[] {
  const count = pValues.length;
  if (method === 'none') return pValues;
  if (method === 'bonferroni') return pValues.map((p) => Math.min(1, count * p));
  const ascending = pValues.map((_, index) => index).sort((a, b) => pValues[a] - pValues[b]);
  const corrected = [...pValues];
  if (method === 'holm') {
    let highest = 0;
    ascending.forEach((index, rank) => {
      corrected[index] = highest = Math.min(1, Math.max(highest, (count - rank) * pValues[index]));
    });
  } else {
    let lowest = 1;
    for (let rank = count; rank > 0; rank--) {
      const index = ascending[rank - 1];
      corrected[index] = lowest = Math.min(lowest, (count * pValues[index]) / rank);
    }
  }
  return corrected;
}

/** Keeps a split if it, or any split below it, is significant after correction. */
export function pruneTree(grown: GrownNode[], settings: TreeSettings): GrownNode[] {
  const tested = grown.filter(({ split }) => split);
  const corrected = correctPValues(
    tested.map(({ pValue = 1 }) => pValue),
    settings['tree.correction'],
  );
  const correctedAt = new Map(tested.map(({ path }, index) => [path, corrected[index]]));
  const kept = new Set<string>();
  for (const [path, p] of correctedAt) {
    if (p > settings['tree.alpha']) continue;
    for (let depth = 0; depth <= path.length; depth++) kept.add(path.slice(0, depth));
  }
  return grown
    .filter(({ path }) => path === '' || kept.has(path.slice(0, -1)))
    .map((node) => {
      const { path, n, treated, balance } = node;
      return kept.has(path)
        ? { ...node, correctedPValue: correctedAt.get(path) }
        : { path, n, treated, balance };
    });
}
