// The levels of strata that the estimate left out, so that `predict` marks the same rows.
import * as z from 'zod';
import { CALENDAR_PARTS, type Feature } from '../../schema/feature.ts';
import { MIN_LEVEL_ROWS } from '../data/encoding/encode-levels.ts';
import { createFactor, type Factor } from '../data/factor.ts';
import { getLevelKey } from '../data/levels.ts';
import { getColumns } from '../data/names.ts';
import type { Table } from '../data/table.ts';
import { indicesWhere } from '../numeric/arrays.ts';
import { countByGroup, sumByGroup } from '../numeric/grouping.ts';

export const excludedLevelsSchema = z.object({
  column: z.string(),
  part: z.enum(CALENDAR_PARTS).optional(),
  labels: z.array(z.string()),
});
type ExcludedLevels = z.infer<typeof excludedLevelsSchema>;

/** The levels whose rows mostly cannot be compared, as far as they can be named, and the rows outside all such levels. */
export function findExcludedLevels(
  strata: Factor[],
  comparable: Uint8Array,
  features: Feature[],
): { excludedLevels: ExcludedLevels[]; otherRows: Int32Array } {
  const isInExcludedLevel = new Uint8Array(comparable.length);
  const excludedLevels = strata.flatMap((factor) => {
    const { column, part } = factor;
    const [sizes, comparableCounts] = [countByGroup(factor), sumByGroup(factor, comparable)];
    const isExcluded = (code: number): boolean =>
      code !== factor.pooledLevel && 2 * comparableCounts[code] < sizes[code];
    factor.codes.forEach((code, row) => (isInExcludedLevel[row] |= Number(isExcluded(code))));
    const labels = factor.labels.filter(
      (_, code) => isExcluded(code) && sizes[code] >= MIN_LEVEL_ROWS,
    );
    const isFeature = features.some(({ name }) => name === column);
    return isFeature && labels.length > 0 ? [{ column, ...(part && { part }), labels }] : [];
  });
  const otherRows = indicesWhere(comparable.length, (row) => isInExcludedLevel[row] === 0);
  return { excludedLevels, otherRows };
}

/** 1 for each row of `table` that is in one of the levels. */
export function markExcludedLevels(excludedLevels: ExcludedLevels[], table: Table): Uint8Array {
  const marks = new Uint8Array(table.rowCount);
  for (const { column, part, labels } of excludedLevels) {
    const keys = new Set(labels.map(getLevelKey));
    const factor = createFactor(getColumns(table, [column])[0], part);
    const isExcluded = factor.labels.map((label) => keys.has(getLevelKey(label)));
    factor.codes.forEach((code, row) => (marks[row] |= Number(isExcluded[code])));
  }
  return marks;
}
