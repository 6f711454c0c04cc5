// The groups of units that are not independent: those that the request names, or that adopt together.
import { InputError } from '../../../../schema/errors.ts';
import { isIntegerColumn } from '../../../data/column-kind.ts';
import { quote } from '../../../data/names.ts';
import { type Column, getValuesOrCodes } from '../../../data/table.ts';
import { countByGroup, groupByKey, type Grouping } from '../../../numeric/grouping.ts';
import type { PanelRows } from './cells.ts';

/** Adoption follows a column if the probability of that under independent units is below e⁻ˣ. */
const MIN_LOG_EVIDENCE = 7;
/** A column with fewer levels than the cohorts plus this is a label of the cohorts, or too coarse for clusters. */
const MIN_EXTRA_LEVELS = 3;

/** The column's one value for each unit, in codes by first appearance; undefined if it varies within a unit. */
export function groupUnits(
  column: Column,
  { sourceRows, units, unitCount }: PanelRows,
): Grouping | undefined {
  const values = getValuesOrCodes(column);
  const valueOfUnit = new Float64Array(unitCount).fill(Infinity);
  for (let row = 0; row < units.length; row++) {
    const value = values[sourceRows[row]];
    const known = valueOfUnit[units[row]];
    if (known === Infinity) valueOfUnit[units[row]] = value;
    else if (known !== value && !Object.is(known, value)) return undefined;
  }
  return groupByKey(unitCount, (unit) => valueOfUnit[unit]);
}

/** Whether units that share a code of `codes` always share their value. */
export function isDeterminedBy(values: ArrayLike<number>, codes: ArrayLike<number>): boolean {
  const valueOfCode = new Map<number, number>();
  for (let index = 0; index < codes.length; index++) {
    const known = valueOfCode.get(codes[index]);
    if (known === undefined) valueOfCode.set(codes[index], values[index]);
    else if (known !== values[index] && !Object.is(known, values[index])) return false;
  }
  return true;
}

export function readClusters(column: Column, rows: PanelRows, unitName: string): Int32Array {
  const grouping = groupUnits(column, rows);
  if (grouping) return grouping.codes;
  throw new InputError(
    'cluster-within-unit',
    `The cluster ${quote(column.name)} changes within a ${quote(unitName)}. In a panel each cluster must hold whole units: choose a column that groups them, or none.`,
  );
}

/** −log P(each unit adopts with the first of its group), if the units drew their cohorts independently. */
function computeLogEvidence({ codes, count }: Grouping, cohorts: Grouping): number {
  const sizes = countByGroup(cohorts);
  const isSeen = new Uint8Array(count);
  let evidence = 0;
  codes.forEach((code, unit) => {
    if (isSeen[code]) evidence -= Math.log(sizes[cohorts.codes[unit]] / codes.length);
    isSeen[code] = 1;
  });
  return evidence;
}

/** The coarsest column, such as a state, within whose levels all units adopt at once (Abadie et al. 2023). */
export function findAssignmentLevel(
  candidates: Column[],
  rows: PanelRows,
  { adoption, isAdoptionKnown }: { adoption: Int32Array; isAdoptionKnown: Uint8Array },
): { column: Column; grouping: Grouping } | undefined {
  // A gap can make a unit seem to adopt later than its group, or never.
  const lastPeriods = new Int32Array(rows.unitCount);
  rows.units.forEach(
    (unit, row) => (lastPeriods[unit] = Math.max(lastPeriods[unit], rows.periods[row])),
  );
  const lastAdoption = adoption.reduce(
    (last, period) => (period < rows.periodCount ? Math.max(last, period) : last),
    0,
  );
  const isInformative = (_: number, unit: number): boolean =>
    adoption[unit] < rows.periodCount
      ? isAdoptionKnown[unit] === 1
      : lastPeriods[unit] >= lastAdoption;
  const known = adoption.filter(isInformative);
  const cohorts = groupByKey(known.length, (index) => known[index]);
  const levels = candidates.flatMap((column) => {
    const grouping = groupUnits(column, rows);
    if (!grouping || grouping.count < cohorts.count + MIN_EXTRA_LEVELS) return [];
    if (column.kind === 'numeric' && (column.time || !isIntegerColumn(column))) return [];
    const codes = grouping.codes.filter(isInformative);
    const isAssigned =
      isDeterminedBy(known, codes) &&
      computeLogEvidence({ ...grouping, codes }, cohorts) > MIN_LOG_EVIDENCE;
    return isAssigned ? { column, grouping } : [];
  });
  const isNumeric = ({ column }: (typeof levels)[number]): number =>
    Number(column.kind === 'numeric');
  return levels.sort(
    (a, b) => isNumeric(a) - isNumeric(b) || a.grouping.count - b.grouping.count,
  )[0];
}
