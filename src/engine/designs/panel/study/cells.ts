// From a table's rows to a panel's cells.
import { createBlockingError, InputError } from '../../../../schema/errors.ts';
import { formatCount } from '../../../../schema/format.ts';
import type { Request } from '../../../../schema/request.ts';
import { quote } from '../../../data/names.ts';
import { indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import { mean } from '../../../numeric/statistics.ts';
import { countClusters, MIN_CONTROL_CLUSTERS, type Panel } from '../panel.ts';

/** Units × periods, whether observed or not. */
const MAX_CELL_COUNT = 25_000_000;

/** The usable rows of a table, with units numbered from 0 without gaps. */
export interface PanelRows {
  /** Each row's index in the table. */
  sourceRows: Int32Array;
  units: Int32Array;
  periods: Int32Array;
  weights?: Float64Array;
  unitCount: number;
  periodCount: number;
}

export function validateCellCount(unitCount: number, periodCount: number): void {
  if (unitCount * periodCount <= MAX_CELL_COUNT) return;
  throw new InputError(
    'too-large',
    `The panel has ${formatCount(unitCount)} units and ${formatCount(periodCount)} periods, and their product may be at most ${formatCount(MAX_CELL_COUNT)}. Use longer periods, or a random sample of the units.`,
  );
}

/** The weighted mean of `values` in each cell. A NaN value is skipped. */
export function averageByCell(
  { units, periods, weights: rowWeights, unitCount, periodCount }: PanelRows,
  values: ArrayLike<number>,
): Pick<Panel, 'outcome' | 'weights' | 'rowCounts'> {
  const [outcome, weights] = [0, 1].map(() =>
    Array.from({ length: periodCount }, () => new Float64Array(unitCount)),
  );
  const rowCounts = outcome.map(() => new Int32Array(unitCount));
  for (let row = 0; row < units.length; row++) {
    if (Number.isNaN(values[row])) continue;
    const unit = units[row];
    const period = periods[row];
    const weight = rowWeights ? rowWeights[row] : 1;
    const share = weight / (weights[period][unit] += weight);
    outcome[period][unit] += share * (values[row] - outcome[period][unit]);
    rowCounts[period][unit]++;
  }
  return { outcome, weights, rowCounts };
}

export function computeUnitWeights(weights: Float64Array[]): Float64Array {
  const [sums, counts] = [0, 1].map(() => new Float64Array(weights[0].length));
  for (const cellWeights of weights) {
    for (let unit = 0; unit < sums.length; unit++) {
      sums[unit] += cellWeights[unit];
      counts[unit] += Number(cellWeights[unit] > 0);
    }
  }
  const averages = sums.map((sum, unit) => sum / counts[unit]);
  const center = mean(averages);
  return tabulate(averages.length, (unit) => averages[unit] / center);
}

/** The latest adoption from which on enough units remain to be controls; undefined if that leaves no adopter. */
export function findReferenceAdoption(
  adoption: Int32Array,
  clusters: Int32Array | undefined,
  periodCount: number,
  usesNeverTreatedOnly: boolean,
): number | undefined {
  return [...new Set(adoption)]
    .sort((a, b) => b - a)
    .slice(0, -1)
    .filter((period) => !usesNeverTreatedOnly || period === periodCount)
    .find((period) => {
      const later = indicesWhere(adoption.length, (unit) => adoption[unit] >= period);
      return countClusters(clusters, later) >= MIN_CONTROL_CLUSTERS;
    });
}

export function createNoControlsError(
  request: Request,
  clusterColumn: string | undefined,
): InputError {
  const units = `${MIN_CONTROL_CLUSTERS} values of ${quote(clusterColumn ?? request.unit!)}`;
  return createBlockingError({
    code: 'no-comparison-units',
    columns: [request.treatment, request.unit!],
    message: request.neverTreated
      ? `Fewer than ${units} are never treated, which is too few for a comparison. Compare with the units that are not yet treated instead.`
      : `In no period with treated units are at least ${units} still untreated, so the effect cannot be told from a change over time or from chance. Add units that adopt later or never.`,
  });
}
