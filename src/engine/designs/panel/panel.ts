// Units by periods: the data that every estimate of the design reads.
import { indicesWhere } from '../../numeric/arrays.ts';

/** The fewest independent units whose mean has a usable variance. */
export const MIN_CONTROL_CLUSTERS = 3;

/** A cell is one unit in one period. Matrices are indexed `[period][unit]`. */
export interface Panel {
  unitCount: number;
  periodCount: number;
  /** The weighted mean of the cell's rows; 0 for an empty cell. */
  outcome: Float64Array[];
  /** The sum of its rows' sampling weights; 0 for an empty cell. */
  weights: Float64Array[];
  rowCounts: Int32Array[];
  /** Each unit's first treated period, or `periodCount` if it has none. */
  adoption: Int32Array;
  /** 0 where a gap before the first treated period hides when the treatment began. */
  isAdoptionKnown: Uint8Array;
  /** The mean weight of each unit's cells, scaled to a mean of 1. */
  unitWeights: Float64Array;
  /** Each unit's cluster; absent if the units are independent. */
  clusters?: Int32Array;
  /** Units that adopt in this period or later serve as controls only. */
  referenceAdoption: number;
  /** Whether a unit that adopts later is no control. */
  usesNeverTreatedOnly: boolean;
}

/** The units of one cohort that share their last observed period before adoption. */
export interface AdoptionGroup {
  adoption: number;
  basePeriod: number;
  isAdoptionKnown: boolean;
  units: Int32Array;
}

export function countClusters(clusters: Int32Array | undefined, units: Int32Array): number {
  return clusters ? new Set(units.map((unit) => clusters[unit])).size : units.length;
}

/** The units whose effect is estimated. */
export function listAdopters({ adoption, referenceAdoption }: Panel): Int32Array {
  return indicesWhere(adoption.length, (unit) => adoption[unit] < referenceAdoption);
}

/** Their first treated periods, ascending. */
export function listCohorts({ adoption, referenceAdoption }: Panel): number[] {
  return [...new Set(adoption)]
    .filter((period) => period < referenceAdoption)
    .sort((a, b) => a - b);
}

/** @param isIncluded 0 for an adopter whose effect is not to be estimated. */
export function listAdoptionGroups(panel: Panel, isIncluded?: Uint8Array): AdoptionGroup[] {
  const groups = new Map<string, Omit<AdoptionGroup, 'units'> & { units: number[] }>();
  for (const unit of listAdopters(panel)) {
    if (isIncluded?.[unit] === 0) continue;
    const adoption = panel.adoption[unit];
    let basePeriod = adoption - 1;
    while (basePeriod >= 0 && panel.weights[basePeriod][unit] === 0) basePeriod--;
    if (basePeriod < 0) continue;
    const isAdoptionKnown = panel.isAdoptionKnown[unit] === 1;
    const key = `${adoption} ${basePeriod} ${isAdoptionKnown}`;
    if (!groups.has(key)) groups.set(key, { adoption, basePeriod, isAdoptionKnown, units: [] });
    groups.get(key)!.units.push(unit);
  }
  return Array.from(groups.values(), (group) => ({
    ...group,
    units: Int32Array.from(group.units),
  })).sort((a, b) => a.adoption - b.adoption || a.basePeriod - b.basePeriod);
}

/** An additive description of the untreated cells: outcome ≈ `levels[unit]` + `trend[period]`. */
export interface UntreatedFit {
  levels: Float64Array;
  trend: Float64Array;
}

/** The trend is chained from each unit's change since its previous untreated cell, so that turnover does not move it. */
export function fitUntreatedCells(panel: Panel): UntreatedFit {
  const { unitCount, periodCount, outcome, weights, adoption } = panel;
  const trend = new Float64Array(periodCount);
  const latest = new Float64Array(unitCount).fill(NaN);
  const [sums, counts] = [0, 1].map(() => new Float64Array(unitCount));
  for (let period = 0; period < periodCount; period++) {
    const [values, cellWeights] = [outcome[period], weights[period]];
    let [sum, total] = [0, 0];
    for (let unit = 0; unit < unitCount; unit++) {
      if (period >= adoption[unit] || Number.isNaN(latest[unit])) continue;
      sum += cellWeights[unit] * (values[unit] - latest[unit]);
      total += cellWeights[unit];
    }
    trend[period] = total > 0 ? sum / total : (trend[period - 1] ?? 0);
    for (let unit = 0; unit < unitCount; unit++) {
      if (period >= adoption[unit] || cellWeights[unit] === 0) continue;
      sums[unit] += latest[unit] = values[unit] - trend[period];
      counts[unit]++;
    }
  }
  return { trend, levels: sums.map((sum, unit) => sum / counts[unit]) };
}
