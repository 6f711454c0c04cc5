import { formatCount, formatEffect, formatPValue } from '../schema/format.ts';
import type { Analysis, Contrast } from '../schema/result.ts';
import { hasInterval } from '../schema/subgroups.ts';
import { listSubgroupCaveats } from '../schema/tables/subgroups.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

export function formatSubgroups(analysis: Analysis, contrast: Contrast): string[] {
  const { subgroups = [], subgroupTests = [] } = contrast;
  return formatSection('Subgroups', [
    ...subgroupTests.flatMap(({ column, pValue }) => [
      pValue === undefined ? column : `${column} (test of difference: ${formatPValue(pValue)})`,
      ...formatTable(
        subgroups
          .filter((subgroup) => subgroup.column === column)
          .map((subgroup) => [
            `  ${subgroup.level}`,
            `n = ${formatCount(subgroup.rows)}`,
            hasInterval(subgroup) ? formatEffect(subgroup, analysis.scale) : 'no estimate',
          ]),
      ),
    ]),
    ...listSubgroupCaveats(analysis, [contrast]).flatMap((caveat) => formatParagraph(caveat)),
  ]);
}
