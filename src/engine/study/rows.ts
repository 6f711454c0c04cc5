import type { Warning } from '../../schema/diagnostic.ts';
import { formatCount } from '../../schema/format.ts';
import type { Analysis } from '../../schema/result.ts';
import { type Role, type RoleName, ROLES } from '../../schema/roles.ts';
import { isMissing } from '../data/levels.ts';
import { pluralize, quote } from '../data/names.ts';
import type { Column } from '../data/table.ts';
import { indicesWhere } from '../numeric/arrays.ts';
import type { RoleColumns } from './roles.ts';

/** A reason to leave rows out of a study. */
export interface RowFilter {
  code: string;
  reason: string;
  excludes(row: number): boolean;
}

/** A filter for each role whose rows need a value, in the order of `columns`. */
export function createMissingValueFilters(columns: Partial<RoleColumns>): RowFilter[] {
  return (Object.entries(columns) as [RoleName, Column][]).flatMap(([role, column]) => {
    const { missingValueNoun }: Role = ROLES[role];
    if (missingValueNoun === undefined) return [];
    return {
      code: `missing-${missingValueNoun}`,
      reason: `no value for the ${missingValueNoun} ${quote(column.name)}`,
      excludes: (row) => isMissing(column, row),
    };
  });
}

/** The indices of the usable rows. Each other row is counted once, under the first filter that excludes it. */
export function filterRows(
  rowCount: number,
  filters: RowFilter[],
  /** `getArm` gives −1 for a row in no arm. */
  arms?: { armCount: number; getArm(row: number): number },
): { rows: Int32Array; counts: Analysis['rows']; warnings: Warning[] } {
  const tallies = filters.map(({ code, reason }) => ({
    code,
    reason,
    n: 0,
    byArm: arms && Array.from({ length: arms.armCount }, () => 0),
  }));
  const rows = indicesWhere(rowCount, (row) => {
    for (let k = 0; k < filters.length; k++) {
      if (!filters[k].excludes(row)) continue;
      tallies[k].n++;
      const arm = arms?.getArm(row) ?? -1;
      if (arm >= 0) tallies[k].byArm![arm]++;
      return false;
    }
    return true;
  });
  const leftOut = tallies.filter(({ n }) => n > 0);
  return {
    rows,
    counts: { read: rowCount, used: rows.length, leftOut },
    warnings: leftOut.map(({ code, reason, n }) => ({
      code,
      message: `Left out ${formatCount(n)} of ${pluralize(rowCount, 'row')}: ${reason}.`,
      section: 'rows',
    })),
  };
}
