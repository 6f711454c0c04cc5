import type { ArmCounts } from '../../schema/subgroups.ts';
import type { EffectProblem } from '../effects/problem.ts';
import { indicesWhere } from '../numeric/arrays.ts';

/** Those of `rows` in `group` that have an outcome and that the estimate used. */
export function listUsedRows(
  { group: groups, kept, observed }: EffectProblem,
  group: number,
  rows: Int32Array,
): Int32Array {
  return rows.filter((row) => groups[row] === group && kept?.[row] !== 0 && observed?.[row] !== 0);
}

export function countArms(
  problem: EffectProblem,
  rows = indicesWhere(problem.group.length, () => true),
): ArmCounts {
  const { comparedGroups, events } = problem;
  const [control, treated] = comparedGroups.map((group) => {
    const used = listUsedRows(problem, group, rows);
    return {
      rows: used.length,
      events: events && used.reduce((count, row) => count + Number(events[row] === 1), 0),
    };
  });
  return { control, treated };
}
