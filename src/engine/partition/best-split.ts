import type { Split } from '../../schema/split.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { sortValues } from '../data/encoding/numeric-feature.ts';
import { countBelow } from '../numeric/arrays.ts';
import { quantile } from '../numeric/statistics.ts';
import { createLeftPredicate } from '../rules/route.ts';
import { computeAssociationLogP, type SplitTable } from './association.ts';
import type { ArmRows, Imbalance } from './imbalance.ts';
import type { TreeSettings } from './settings.ts';

/** Mirror-image tables have the same p but for rounding; the first of them wins. */
const LOG_P_TOLERANCE = 1e-9;

/** A split, and how many controls and treated rows it sends left. */
interface Candidate {
  split: Split;
  left: [number, number];
}

export interface TestedSplit {
  split: Split;
  table: SplitTable;
  logP: number;
}

/** The distinct quantiles at 0, 1/m, …, 1 of the recorded values, without the maximum. */
function listThresholds(column: Float64Array, arms: ArmRows, maxCount: number): Float64Array {
  const values = new Float64Array(arms[0].length + arms[1].length);
  let count = 0;
  for (const rows of arms) {
    for (let i = 0; i < rows.length; i++) {
      if (!Number.isNaN(column[rows[i]])) values[count++] = column[rows[i]];
    }
  }
  const sorted = sortValues(values.subarray(0, count));
  const steps = Math.min(maxCount, count);
  const quantiles = Array.from({ length: steps + 1 }, (_, k) => quantile(sorted, k / steps));
  return Float64Array.from(new Set(quantiles)).slice(0, -1);
}

function countUpTo(column: Float64Array, rows: Int32Array, thresholds: Float64Array) {
  const atMost = new Int32Array(thresholds.length + 1);
  for (let i = 0; i < rows.length; i++) {
    if (!Number.isNaN(column[rows[i]])) atMost[countBelow(thresholds, column[rows[i]])]++;
  }
  for (let k = 1; k < atMost.length; k++) atMost[k] += atMost[k - 1];
  return { atMost, gaps: rows.length - atMost[thresholds.length] };
}

/** Each threshold; where the node has gaps, once with them on each side. */
function listNumericCandidates(
  feature: string,
  column: Float64Array,
  arms: ArmRows,
  maxCount: number,
): Candidate[] {
  const thresholds = listThresholds(column, arms, maxCount);
  const [control, treated] = arms.map((rows) => countUpTo(column, rows, thresholds));
  return Array.from(thresholds).flatMap((threshold, k): Candidate[] => {
    const left: [number, number] = [control.atMost[k], treated.atMost[k]];
    if (control.gaps + treated.gaps === 0) return [{ split: { feature, threshold }, left }];
    return [
      { split: { feature, threshold, missingLeft: false }, left },
      {
        split: { feature, threshold, missingLeft: true },
        left: [left[0] + control.gaps, left[1] + treated.gaps],
      },
    ];
  });
}

function listCandidates(
  x: Covariates,
  arms: ArmRows,
  on: Imbalance,
  maxCount: number,
): Candidate[] {
  const feature = x.features[on.feature];
  if (feature.kind === 'numeric' && !on.isMissing)
    return listNumericCandidates(feature.name, x.columns[on.feature], arms, maxCount);
  const split: Split =
    feature.kind === 'categorical'
      ? { feature: feature.name, level: feature.levels[on.level ?? 0] }
      : { feature: feature.name, isMissing: true };
  const goesLeft = createLeftPredicate(split, x);
  const countLeft = (rows: Int32Array) => rows.reduce((sum, row) => sum + Number(goesLeft(row)), 0);
  return [{ split, left: [countLeft(arms[0]), countLeft(arms[1])] }];
}

/** The split of the least balanced column that is most strongly associated with the treatment. */
export function findBestSplit(
  x: Covariates,
  arms: ArmRows,
  on: Imbalance,
  settings: TreeSettings,
): TestedSplit | undefined {
  const treated = arms[1].length;
  const rows = arms[0].length + treated;
  let best: TestedSplit | undefined;
  for (const { split, left } of listCandidates(x, arms, on, settings['tree.thresholds'])) {
    const table = { rows, treated, left: left[0] + left[1], treatedLeft: left[1] };
    if (Math.min(table.left, rows - table.left) < settings['tree.minLeafSize']) continue;
    const logP = computeAssociationLogP(table);
    if (!best || logP < best.logP - LOG_P_TOLERANCE) best = { split, table, logP };
  }
  return best;
}
