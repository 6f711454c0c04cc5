import type { Tree } from '../../schema/tree.ts';
import type { TreeSettings } from './settings.ts';

const CRUMP_GRID = 10_000;

interface Group {
  n: number;
  treated: number;
}

/**
 * With g = p(1 − p) for a row in a leaf of prevalence p, the smallest α on a grid over (0, ½] with
 * 1/(α(1 − α)) ≤ 2 mean(1/g over rows with g ≥ α(1 − α)) (Crump, Hotz, Imbens and Mitnik 2009).
 */
function findCrumpCutoff(leaves: Group[]): number {
  const overlaps = leaves.map(({ n, treated }) => (treated / n) * (1 - treated / n));
  for (let step = 1; step < CRUMP_GRID; step++) {
    const alpha = step / (2 * CRUMP_GRID);
    const minOverlap = alpha * (1 - alpha);
    let rows = 0;
    let inverses = 0;
    for (let leaf = 0; leaf < leaves.length; leaf++) {
      if (overlaps[leaf] < minOverlap) continue;
      rows += leaves[leaf].n;
      inverses += leaves[leaf].n / overlaps[leaf];
    }
    if (1 / minOverlap <= (2 * inverses) / rows) return alpha;
  }
  return 0.5;
}

/** The range of the share treated within which a leaf is kept. */
export function computePositivityBounds(
  root: Group,
  leaves: Group[],
  settings: TreeSettings,
): Tree['positivity'] {
  const method = settings['tree.positivity'];
  if (method === 'symmetric') {
    const shareAt = (factor: number) =>
      (factor * root.treated) / (factor * root.treated + root.n - root.treated);
    const factor = settings['tree.oddsFactor'];
    return { method, lower: shareAt(1 / factor), upper: shareAt(factor) };
  }
  const lower = method === 'crump' ? findCrumpCutoff(leaves) : 0;
  return { method, lower, upper: 1 - lower };
}
