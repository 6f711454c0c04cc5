import type { Warning } from '../../../schema/diagnostic.ts';
import type { CategoricalFeature } from '../../../schema/feature.ts';
import { compareLabels, countLevels, getLevelKey, MAX_LEVELS } from '../levels.ts';
import { pluralize, quote } from '../names.ts';
import type { CategoricalColumn } from '../table.ts';

/** A result never holds the label of a level with fewer rows. */
export const MIN_LEVEL_ROWS = 5;
/** The result names no more pooled labels than this, so that its size does not grow with the rows. */
const MAX_POOLED_LABELS = 20_000;
/** Among more than `MAX_LEVELS` levels, one with a smaller share of the rows shows no effect of its own. */
const MIN_LEVEL_SHARE = 0.01;

/**
 * Keeps the common levels, pools the rare ones, and gives missing values a level of their own. Pooling
 * limits what the effect may vary with. It does not limit the adjustment: see study/strata.ts.
 */
export function learnCategoricalFeature(
  column: CategoricalColumn,
  warn: (warning: Warning) => void,
): CategoricalFeature {
  const counts = countLevels(column).sort((a, b) => b.n - a.n || compareLabels(a.label, b.label));
  const nameable = counts.filter(({ n }) => n >= MIN_LEVEL_ROWS);
  const kept =
    counts.length <= MAX_LEVELS + 1
      ? nameable
      : nameable.filter(({ n }) => n >= MIN_LEVEL_SHARE * column.codes.length).slice(0, MAX_LEVELS);
  const rare = counts.slice(kept.length);
  const levels = kept.map(({ label }) => label);
  const addLevel = (label: string): number =>
    levels.map(getLevelKey).includes(label) ? addLevel(`(${label})`) : levels.push(label) - 1;

  const feature: CategoricalFeature = {
    kind: 'categorical',
    name: column.name,
    levels,
    pooled: nameable.slice(kept.length, MAX_POOLED_LABELS).map(({ label }) => label),
  };
  if (rare.length > 0) {
    feature.pooledLevel = addLevel('(other)');
    const rows = rare.reduce((sum, { n }) => sum + n, 0);
    const unnamed =
      counts.length > nameable.length
        ? ` The result does not name a level of fewer than ${MIN_LEVEL_ROWS} rows, so predict marks its rows as unsupported.`
        : '';
    warn({
      code: 'pooled-levels',
      severity: 'note',
      columns: [column.name],
      message: `In column ${quote(column.name)}, ${pluralize(rare.length, 'rare level')} with ${pluralize(rows, 'row')} in all ${rare.length > 1 ? 'share' : 'takes'} the label ${quote(levels[feature.pooledLevel])} in the per-row effects and the tree.${unnamed}`,
    });
  }
  if (column.codes.includes(-1)) feature.missingLevel = addLevel('(missing)');
  return feature;
}
