// Levels and regions in which one arm never occurs. A smooth propensity model shrinks them toward the rest.
import { formatCount } from '../../../schema/format.ts';
import { MIN_LEVEL_ROWS } from '../../data/encoding/encode-levels.ts';
import { type Factor, formatFactorName } from '../../data/factor.ts';
import { type ArmResponse, hasKnownAssignment } from '../../data/response.ts';
import { getArmShare, type LeafAssignment } from '../../inference/positivity.ts';
import { findStrataWithoutArm } from '../../inference/strata.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { countByGroup, type Grouping, sumByGroup } from '../../numeric/grouping.ts';

export interface OneArmGroup {
  /** The arm that it lacks: 0 for the control, 1 for the contrast's treated arm. */
  side: number;
  rule: string;
  rows: Int32Array;
  /** A leaf only approximates the region that lacks the arm. A level is exact. */
  isLeaf?: true;
}

/** The probability that a randomised study has a level that counts as lacking an arm. */
const LEVEL_SIGNIFICANCE = 0.005;
/** The tree searched for its leaves, so one counts only if it would hold this many of the arm at the overall share. */
const MIN_EXPECTED_LEAF_UNITS = 20;
const MAX_NAMED_LEVELS = 5;

/** The rows of each group that has no row of arm `level`, and at least `minUnitCount` rows or clusters. */
function listGroupsWithoutArm(
  { arm, clusters }: ArmResponse,
  level: number,
  grouping: Grouping,
  minUnitCount: number,
): { code: number; rows: Int32Array }[] {
  const armCounts = sumByGroup(
    grouping,
    arm.map((value) => Number(value === level)),
  );
  return [...countByGroup(grouping)].flatMap((size, code) => {
    if (armCounts[code] > 0 || size < minUnitCount) return [];
    const rows = indicesWhere(arm.length, (row) => grouping.codes[row] === code);
    const unitCount = clusters ? new Set(rows.map((row) => clusters[row])).size : size;
    return unitCount >= minUnitCount ? [{ code, rows }] : [];
  });
}

/** Each two-valued or categorical covariate as groups, with the rule of each. */
function listLevelGroupings({ x }: ArmResponse): (Grouping & { rules: string[] })[] {
  return x.features.flatMap((feature, j) => {
    const column = x.columns[j];
    if (feature.kind === 'numeric' && (feature.grid.length !== 2 || feature.time)) return [];
    const labels = feature.kind === 'numeric' ? [...feature.grid, '(missing)'] : feature.levels;
    const codes = new Int32Array(column.length).map((_, row) => {
      if (feature.kind === 'categorical') return column[row];
      return Number.isNaN(column[row]) ? 2 : Number(column[row] > feature.grid[0]);
    });
    const rules = labels.map((label) => `${feature.name} = ${label}`);
    return [{ codes, count: labels.length, rules }];
  });
}

/** Names the largest of the levels that hold `rows`. A level of too few rows is only counted. */
function formatStrataRule(factor: Factor, rows: Int32Array): string {
  const sizes = countByGroup(factor);
  const codes = [...new Set(rows.map((row) => factor.codes[row]))];
  const labels = codes
    .filter((code) => sizes[code] >= MIN_LEVEL_ROWS)
    .sort((a, b) => sizes[b] - sizes[a])
    .slice(0, MAX_NAMED_LEVELS)
    .map((code) => factor.labels[code]);
  const name = formatFactorName(factor);
  const otherCount = codes.length - labels.length;
  const others = `${formatCount(otherCount)} ${labels.length > 0 ? 'other' : 'small'} level${otherCount > 1 ? 's' : ''}`;
  if (labels.length === 0) return `${others} of ${name}`;
  return `${name} = ${labels.join(' or ')}${otherCount > 0 ? ` or ${others}` : ''}`;
}

/** Strata, then levels, then leaves. A row may be in several groups. */
export function listOneArmGroups(
  study: ArmResponse,
  contrast: number,
  { tree, leafOfRow }: LeafAssignment,
): OneArmGroup[] {
  if (hasKnownAssignment(study)) return [];
  const levels = [0, contrast + 1];
  const causes = findStrataWithoutArm(study, levels);
  const groupings = listLevelGroupings(study);
  const testCount = groupings.reduce((sum, { count }) => sum + count, 1);
  const leaves = { codes: leafOfRow, count: tree.nodes.length };
  return levels.flatMap((level, side) => {
    const share = getArmShare(study, level);
    const minLevelUnits = Math.log(LEVEL_SIGNIFICANCE / testCount) / Math.log1p(-share);
    const strata = (study.strata ?? []).flatMap((factor, index) => {
      const rows = indicesWhere(study.arm.length, (row) => causes[side][row] === index);
      return rows.length > 0 ? [{ side, rule: formatStrataRule(factor, rows), rows }] : [];
    });
    const categories = groupings.flatMap((grouping) =>
      listGroupsWithoutArm(study, level, grouping, Math.max(minLevelUnits, MIN_LEVEL_ROWS)).map(
        ({ code, rows }) => ({ side, rule: grouping.rules[code], rows }),
      ),
    );
    const regions = listGroupsWithoutArm(study, level, leaves, MIN_EXPECTED_LEAF_UNITS / share).map(
      ({ code, rows }) => ({ side, rule: tree.nodes[code].rule, rows, isLeaf: true as const }),
    );
    return [...strata, ...categories, ...regions];
  });
}

/** 1 for the rows of the groups that lack the arm of any of `sides`. */
export function markOneArmRows(
  groups: OneArmGroup[],
  sides: number[],
  rowCount: number,
): Uint8Array {
  const marks = new Uint8Array(rowCount);
  for (const { side, rows } of groups)
    if (sides.includes(side)) for (const row of rows) marks[row] = 1;
  return marks;
}
