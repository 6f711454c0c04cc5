// The rows of a table that a panel can use, and each unit's adoption.
import type { Warning } from '../../../../schema/diagnostic.ts';
import { InputError } from '../../../../schema/errors.ts';
import { formatCount } from '../../../../schema/format.ts';
import type { Request } from '../../../../schema/request.ts';
import type { Analysis } from '../../../../schema/result.ts';
import { isMissing, selectColumnRows } from '../../../data/levels.ts';
import { pluralize, quote } from '../../../data/names.ts';
import { type Column, getValuesOrCodes, type Table } from '../../../data/table.ts';
import { gather } from '../../../numeric/arrays.ts';
import { countByGroup, groupByKey } from '../../../numeric/grouping.ts';
import { Random } from '../../../numeric/random.ts';
import { chooseArms } from '../../../study/arms.ts';
import type { RoleColumns } from '../../../study/roles.ts';
import { createMissingValueFilters, filterRows, type RowFilter } from '../../../study/rows.ts';
import { scaleWeights, validateWeights } from '../../../study/sampling.ts';
import {
  applyAdoption,
  checkHistory,
  countAdopters,
  createNoAdoptionError,
  type Layout,
  traceHistory,
} from './adoption.ts';
import { findReferenceAdoption, type PanelRows, validateCellCount } from './cells.ts';
import { readPeriods } from './periods.ts';

const SUBSAMPLE_COUNT = { min: 10, max: 200 };

type Warn = (warning: Warning) => void;

export interface RowSelection {
  rows: PanelRows;
  counts: Analysis['rows'];
  periodLabels: string[];
  /** The treatment's levels, the control first. */
  armLabels: string[];
  adoption: Int32Array;
  isAdoptionKnown: Uint8Array;
  /** Whether each unit is a random subsample of one of the table's. */
  isSplit?: boolean;
}

function readLayout(unit: Column, period: Column): Layout {
  const { labels, codes } = readPeriods(period);
  const ids = getValuesOrCodes(unit);
  const grouping = groupByKey(ids.length, (row) => ids[row]);
  validateCellCount(grouping.count, labels.length);
  return {
    units: grouping.codes.map((code, row) => (isMissing(unit, row) ? -1 : code)),
    unitCount: grouping.count,
    periods: codes,
    periodLabels: labels,
  };
}

/** For each row 1 if it has the treated level, 0 for the control, and −1 otherwise. */
function readTreatment(column: Column, request: Request): { codes: Int32Array; labels: string[] } {
  const { treatment, arms } = chooseArms(column, request);
  if (arms.length > 2) {
    throw new InputError(
      'panel-arms',
      `The treatment ${quote(column.name)} has ${arms.length} levels. In a panel it must say whether the unit is treated in that period: use a yes/no column, or name one control and one treated level.`,
    );
  }
  const armOfCode = treatment.levels.map((_, code) => arms.findIndex((arm) => arm.code === code));
  return {
    codes: treatment.codes.map((code) => armOfCode[code] ?? -1),
    labels: arms.map(({ label }) => label),
  };
}

/** The filters for units that give no change from an untreated period, among the `usable` rows. */
function createUnitFilters(
  { units, unitCount, periods, periodLabels }: Layout,
  adoption: Int32Array,
  usable: Int32Array,
): RowFilter[] {
  const first = new Int32Array(unitCount).fill(periodLabels.length);
  const last = new Int32Array(unitCount);
  for (const row of usable) {
    first[units[row]] = Math.min(first[units[row]], periods[row]);
    last[units[row]] = Math.max(last[units[row]], periods[row]);
  }
  return [
    {
      code: 'always-treated',
      reason: 'a unit that is treated from its first observed period',
      excludes: (row) => first[units[row]] >= adoption[units[row]],
    },
    {
      code: 'single-period',
      reason: 'a unit that is observed in one period only',
      excludes: (row) => first[units[row]] === last[units[row]],
    },
  ];
}

function validateRepeats({ units, unitCount, periods }: Layout, request: Request): void {
  const periodOfUnit = new Int32Array(unitCount).fill(-1);
  for (let row = 0; row < units.length; row++) {
    if (units[row] < 0 || periods[row] < 0) continue;
    if (periodOfUnit[units[row]] >= 0 && periodOfUnit[units[row]] !== periods[row]) return;
    periodOfUnit[units[row]] = periods[row];
  }
  throw new InputError(
    'no-repeated-units',
    `No ${quote(request.unit!)} is seen in more than one ${quote(request.period!)}. If each period has other people, name as the unit the group that adopts the treatment, such as their region.`,
  );
}

export function selectPanelRows(
  table: Table,
  request: Request,
  columns: RoleColumns,
  warn: Warn,
): RowSelection {
  const layout = readLayout(columns.unit!, columns.period!);
  validateRepeats(layout, request);
  const { codes, labels } = readTreatment(columns.treatment, request);
  const treated =
    request.adoption === undefined ? codes : applyAdoption(table, layout, codes, request.adoption);
  const history = traceHistory(layout, treated);
  if (countAdopters(layout, history) === 0)
    throw createNoAdoptionError(table, request, layout, treated, labels);
  const questions = checkHistory(request, layout, history);
  const weights = columns.weights && validateWeights(table, columns.weights);
  const rowFilters: RowFilter[] = [
    ...createMissingValueFilters(columns),
    {
      code: 'other-arm',
      reason: 'in an arm that is not being compared',
      excludes: (row) => treated[row] < 0,
    },
    {
      code: 'zero-weight',
      reason: 'a weight of zero',
      excludes: (row) => weights?.values[row] === 0,
    },
    ...questions.filters,
  ];
  const usable = filterRows(table.rowCount, rowFilters).rows;
  const unitFilters = createUnitFilters(layout, history.adoption, usable);
  const {
    rows: sourceRows,
    counts,
    warnings,
  } = filterRows(table.rowCount, [...rowFilters, ...unitFilters]);
  for (const warning of [...questions.warnings, ...warnings]) warn(warning);

  const originalUnits: number[] = [];
  const indexOfUnit = new Int32Array(layout.unitCount).fill(-1);
  const units = sourceRows.map((row) => {
    const unit = layout.units[row];
    if (indexOfUnit[unit] < 0) indexOfUnit[unit] = originalUnits.push(unit) - 1;
    return indexOfUnit[unit];
  });
  const [adoption, lastUntreated] = [history.adoption, history.lastUntreated].map((values) =>
    gather(values, originalUnits),
  );
  return {
    rows: {
      sourceRows,
      units,
      periods: gather(layout.periods, sourceRows),
      weights: weights && scaleWeights(selectColumnRows(weights, sourceRows)),
      unitCount: originalUnits.length,
      periodCount: layout.periodLabels.length,
    },
    counts,
    periodLabels: layout.periodLabels,
    armLabels: labels,
    adoption,
    isAdoptionKnown: Uint8Array.from(adoption, (period, unit) =>
      Number(request.adoption !== undefined || lastUntreated[unit] === period - 1),
    ),
  };
}

/**
 * Repeated cross-sections of too few units, such as one treated and one untreated region, have no placebo
 * units. Random subsamples of each unit then stand in for units, which gives the sampling error of its rows
 * (the method of random groups). The user must accept that the units have no shocks of their own.
 */
export function splitFewUnits(selection: RowSelection, request: Request, warn: Warn): RowSelection {
  const { rows, adoption, isAdoptionKnown } = selection;
  const { units, periods, unitCount, periodCount } = rows;
  const hasControls =
    findReferenceAdoption(adoption, undefined, periodCount, request.neverTreated === true) !==
    undefined;
  if (hasControls || request.cluster !== undefined || new Set(adoption).size < 2) return selection;
  const cells = groupByKey(units.length, (row) => units[row] * periodCount + periods[row]);
  const subsampleCount = countByGroup(cells).reduce((a, b) => Math.min(a, b), SUBSAMPLE_COUNT.max);
  if (subsampleCount < SUBSAMPLE_COUNT.min) return selection;
  const code = 'few-units';
  warn({
    code,
    severity: 'blocking',
    columns: [request.unit!],
    message: `${quote(request.unit!)} has only ${pluralize(unitCount, 'unit')}, too few to tell the effect from a shock to one of them. An interval from the ${formatCount(units.length)} rows covers their sampling error alone, and assumes that there is no such shock. If the same people or sites recur, name them as the unit instead.`,
    remedies: [{ label: 'Treat the rows as independent', patch: { set: { allow: [code] } } }],
  });
  const assignedCounts = new Int32Array(cells.count);
  const subsamples = new Int32Array(units.length);
  for (const row of new Random(request.seed, 'subsamples').shuffle(units.map((_, index) => index)))
    subsamples[row] =
      units[row] * subsampleCount + (assignedCounts[cells.codes[row]]++ % subsampleCount);
  const parents = Array.from({ length: unitCount * subsampleCount }, (_, index) =>
    Math.floor(index / subsampleCount),
  );
  return {
    ...selection,
    rows: { ...rows, units: subsamples, unitCount: parents.length },
    adoption: gather(adoption, parents),
    isAdoptionKnown: gather(isAdoptionKnown, parents),
    isSplit: true,
  };
}
