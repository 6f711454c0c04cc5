import { sortByRequestOrder } from '../../schema/feature.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { clampToFences } from '../data/encoding/numeric-feature.ts';
import { gather, indicesWhere } from '../numeric/arrays.ts';

/** The rows of a node: its controls, then its treated. */
export type ArmRows = [Int32Array, Int32Array];

/** A number, the indicator of its gaps, or the indicator of one level, with its imbalance in a node. */
export interface Imbalance {
  feature: number;
  level?: number;
  isMissing?: true;
  asmd: number;
}

/** The ASMD of a column that is constant within each arm and differs between them. */
const SEPARATED_ASMD = 1e15;
/** ASMDs this close are tied. It is above the rounding that adding 1e9 to a column brings. */
export const ASMD_TOLERANCE = 1e-6;
/** Past this ratio of variances with and without outliers, they are moved to the column's fences. */
const MAX_VARIANCE_INFLATION = 2;

interface Moments {
  count: number;
  /** The mean is `origin + offset`, kept apart so that a large origin costs no precision. */
  origin: number;
  offset: number;
  variance: number;
}

/** The arms of the nodes on one level. Reading their rows in one ascending pass spares the cache. */
interface Cells {
  /** Cell 2k holds the controls of node k, and cell 2k + 1 its treated. */
  members: Int32Array[];
  rows: Int32Array;
  /** The cell of each of `rows`. */
  cells: Int32Array;
}

function toCells(nodes: ArmRows[], rowCount: number): Cells {
  const members = nodes.flat();
  const cellOfRow = new Int32Array(rowCount).fill(-1);
  members.forEach((rows, cell) => {
    for (let i = 0; i < rows.length; i++) cellOfRow[rows[i]] = cell;
  });
  const rows = indicesWhere(rowCount, (row) => cellOfRow[row] >= 0);
  return { members, rows, cells: gather(cellOfRow, rows) };
}

function computeObservedMoments(column: Float64Array, { members, rows, cells }: Cells): Moments[] {
  // For each cell: its origin, then the count, sum and sum of squares of the deviations from it.
  const tallies = new Float64Array(4 * members.length);
  members.forEach((own, cell) => {
    tallies[4 * cell] = column[own.find((row) => !Number.isNaN(column[row])) ?? 0];
  });
  for (let i = 0; i < rows.length; i++) {
    const at = 4 * cells[i];
    const deviation = column[rows[i]] - tallies[at];
    if (Number.isNaN(deviation)) continue;
    tallies[at + 1]++;
    tallies[at + 2] += deviation;
    tallies[at + 3] += deviation * deviation;
  }
  return members.map((_, cell) => {
    const [count, sum] = [tallies[4 * cell + 1], tallies[4 * cell + 2]];
    const variance = Math.max(0, tallies[4 * cell + 3] - (sum * sum) / count) / (count - 1);
    return { count, origin: tallies[4 * cell], offset: sum / count, variance };
  });
}

function computeIndicatorMoments(ones: number, count: number): Moments {
  const offset = ones / count;
  return { count, origin: 0, offset, variance: (ones * (1 - offset)) / (count - 1) };
}

/** |mean₁ − mean₀| / √(var₁ + var₀) with sample variances; NaN where an arm has under two values. */
function computeAsmd(control: Moments, treated: Moments): number {
  if (control.count < 2 || treated.count < 2) return NaN;
  const gap = Math.abs(treated.origin - control.origin + (treated.offset - control.offset));
  return gap === 0
    ? 0
    : Math.min(SEPARATED_ASMD, gap / Math.sqrt(control.variance + treated.variance));
}

/** Whether outliers inflate the arms' variances so much that the ASMD would hide the other rows' imbalance. */
function isDominatedByOutliers(raw: Moments[], clamped: Moments[]): boolean {
  const [rawVariance, clampedVariance] = [raw, clamped].map(
    ([control, treated]) => control.variance + treated.variance,
  );
  return clampedVariance > 0 && rawVariance > MAX_VARIANCE_INFLATION * clampedVariance;
}

function countLevels(column: Float64Array, { members, rows, cells }: Cells, levelCount: number) {
  const counts = new Int32Array(members.length * levelCount);
  for (let i = 0; i < rows.length; i++) counts[cells[i] * levelCount + column[rows[i]]]++;
  return (cell: number, level: number) => counts[cell * levelCount + level];
}

/** For each of some nodes that share no row, every defined ASMD in the order in which the covariates were listed. */
export function measureImbalance(x: Covariates, nodes: ArmRows[]): Imbalance[][] {
  const cells = toCells(nodes, x.rowCount);
  const measured = nodes.map((): Imbalance[] => []);
  const addIndicator = (of: Omit<Imbalance, 'asmd'>, onesIn: (cell: number) => number) =>
    nodes.forEach(([controls, treated], k) => {
      const ones = [onesIn(2 * k), onesIn(2 * k + 1)];
      if (ones[0] + ones[1] === 0) return;
      const moments = [
        computeIndicatorMoments(ones[0], controls.length),
        computeIndicatorMoments(ones[1], treated.length),
      ];
      measured[k].push({ ...of, asmd: computeAsmd(moments[0], moments[1]) });
    });

  sortByRequestOrder(x.features).forEach((described) => {
    const feature = x.features.indexOf(described);
    if (described.kind === 'numeric') {
      const moments = computeObservedMoments(x.columns[feature], cells);
      const clamped = described.fences
        ? computeObservedMoments(
            x.columns[feature].map((value) => clampToFences(described, value)),
            cells,
          )
        : moments;
      measured.forEach((own, k) => {
        const [raw, robust] = [moments, clamped].map((all) => all.slice(2 * k, 2 * k + 2));
        const [control, treated] = isDominatedByOutliers(raw, robust) ? robust : raw;
        own.push({ feature, asmd: computeAsmd(control, treated) });
      });
      addIndicator(
        { feature, isMissing: true },
        (cell) => cells.members[cell].length - moments[cell].count,
      );
      return;
    }
    const { length } = described.levels;
    const getCount = countLevels(x.columns[feature], cells, length);
    for (let level = length === 2 ? 1 : 0; level < length; level++)
      addIndicator({ feature, level }, (cell) => getCount(cell, level));
  });
  return measured.map((own) => own.filter((entry) => !Number.isNaN(entry.asmd)));
}

/** The `count` largest ASMDs, largest first; of tied ones, the first. */
export function selectLargestImbalances(measured: Imbalance[], count: number): Imbalance[] {
  const remaining = [...measured];
  const ranked: Imbalance[] = [];
  while (ranked.length < count && remaining.length > 0) {
    const largest = remaining.reduce((maximum, entry) => Math.max(maximum, entry.asmd), 0);
    const first = remaining.findIndex((entry) => entry.asmd >= largest * (1 - ASMD_TOLERANCE));
    ranked.push(...remaining.splice(first, 1));
  }
  return ranked;
}
