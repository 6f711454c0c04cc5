// When each unit adopts the treatment, and the layouts of a treatment column that do not say so.
import type { Remedy, Warning } from '../../../../schema/diagnostic.ts';
import { createBlockingError, InputError } from '../../../../schema/errors.ts';
import { formatCount } from '../../../../schema/format.ts';
import type { Request } from '../../../../schema/request.ts';
import { createLevelLookup, toCategorical } from '../../../data/levels.ts';
import { findColumn, pluralize, quote, quoteList } from '../../../data/names.ts';
import { getFileRowNumber, type Column, type Table } from '../../../data/table.ts';
import { toIndicator } from '../../../diagnostics/other-designs/indicator.ts';
import type { RowFilter } from '../../../study/rows.ts';

const UNTREATED = 1;
const TREATED = 2;
const MIXED = UNTREATED | TREATED;
const MAX_OFFERED_PERIODS = 30;
/** A column of first treated periods has other values, such as 0, only for the untreated units. */
const MIN_MATCHED_SHARE = 0.8;

/** Where each row of a table lies in a panel; a code is −1 where the row has no value. */
export interface Layout {
  units: Int32Array;
  unitCount: number;
  periods: Int32Array;
  periodLabels: string[];
}

/** Each unit's treatment over the periods. The number of periods stands for "never". */
export interface History {
  adoption: Int32Array;
  /** The first period after adoption in which the unit is untreated. */
  reversal: Int32Array;
  /** The last period before adoption in which the unit is recorded as untreated, or −1. */
  lastUntreated: Int32Array;
  mixedCellCount: number;
  isMixed: (row: number) => boolean;
}

/** @param treated For each row 1, 0, or −1 where missing. */
export function traceHistory(layout: Layout, treated: Int32Array): History {
  const { units, unitCount, periods } = layout;
  const periodCount = layout.periodLabels.length;
  const states = new Uint8Array(unitCount * periodCount);
  for (let row = 0; row < units.length; row++) {
    if (units[row] >= 0 && periods[row] >= 0 && treated[row] >= 0)
      states[units[row] * periodCount + periods[row]] |= treated[row] ? TREATED : UNTREATED;
  }
  const [adoption, reversal] = [0, 1].map(() => new Int32Array(unitCount).fill(periodCount));
  const lastUntreated = new Int32Array(unitCount).fill(-1);
  let mixedCellCount = 0;
  for (let unit = 0; unit < unitCount; unit++) {
    for (let period = 0; period < periodCount; period++) {
      const state = states[unit * periodCount + period];
      mixedCellCount += Number(state === MIXED);
      if (state & TREATED) adoption[unit] = Math.min(adoption[unit], period);
      else if (state === UNTREATED && period < adoption[unit]) lastUntreated[unit] = period;
      else if (state === UNTREATED) reversal[unit] = Math.min(reversal[unit], period);
    }
  }
  const isMixed = (row: number): boolean =>
    states[units[row] * periodCount + periods[row]] === MIXED;
  return { adoption, reversal, lastUntreated, mixedCellCount, isMixed };
}

function countUnits({ unitCount }: Layout, predicate: (unit: number) => boolean): number {
  let count = 0;
  for (let unit = 0; unit < unitCount; unit++) count += Number(predicate(unit));
  return count;
}

/** The units that are seen untreated, and treated later. */
export function countAdopters(layout: Layout, { adoption, lastUntreated }: History): number {
  return countUnits(
    layout,
    (unit) => lastUntreated[unit] >= 0 && adoption[unit] < layout.periodLabels.length,
  );
}

function countReversals(layout: Layout, { reversal }: History): number {
  return countUnits(layout, (unit) => reversal[unit] < layout.periodLabels.length);
}

/** Each row's value of `column` as the index of a period; −1 if it is none. */
function lookUpPeriods(column: Column, { periodLabels }: Layout): Int32Array {
  const { codes, levels } = toCategorical(column);
  const periodOfCode = levels.map(createLevelLookup(periodLabels));
  return codes.map((code) => periodOfCode[code] ?? -1);
}

/** The first treated period of each row's unit, from a column of them or from one period for all. */
function readFirstTreatedPeriods(
  table: Table,
  layout: Layout,
  group: Int32Array,
  source: string,
): Int32Array {
  const period = createLevelLookup(layout.periodLabels)(source);
  const column = period < 0 ? findColumn(table, source) : undefined;
  const starts = column ? lookUpPeriods(column, layout) : group.map(() => period);
  const row = starts.findIndex((start, index) => start < 0 && group[index] === 1);
  if (row < 0) return starts;
  throw new InputError(
    'bad-adoption',
    column
      ? `Column ${quote(column.name)} must hold the first treated period of each treated unit, and its value in data row ${getFileRowNumber(table, row)} is none of the periods. Correct it, or leave that unit out.`
      : `The adoption ${quote(source)} is neither a column nor one of the periods ${quoteList(layout.periodLabels)}.`,
  );
}

/** Whether each row is treated, where `group` marks the treated units in all periods. */
export function applyAdoption(
  table: Table,
  layout: Layout,
  group: Int32Array,
  source: string,
): Int32Array {
  const starts = readFirstTreatedPeriods(table, layout, group, source);
  return group.map((code, row) =>
    code < 0 ? -1 : Number(code === 1 && layout.periods[row] >= starts[row]),
  );
}

/** The ways in which one other column tells when the units of `group` adopt. */
function listColumnRemedies(column: Column, layout: Layout, group: Int32Array): Remedy[] {
  const { name } = column;
  const indicator = toIndicator(column)?.codes;
  const history = indicator && traceHistory(layout, indicator);
  if (
    history &&
    history.mixedCellCount + countReversals(layout, history) === 0 &&
    countAdopters(layout, history) > 0
  ) {
    if (indicator.every((code, row) => code !== 1 || group[row] !== 0)) {
      const patch = { set: { treatment: name } };
      return [{ label: `${name} says when a unit is treated`, patch }];
    }
    const start = history.adoption.reduce((a, b) => Math.min(a, b));
    if (history.lastUntreated.every((period) => period < start)) {
      const adoption = layout.periodLabels[start];
      return [
        {
          label: `The treatment began in ${adoption}, as ${name} suggests`,
          patch: { set: { adoption } },
        },
      ];
    }
  }
  const starts = lookUpPeriods(column, layout);
  const startOfUnit = new Int32Array(layout.unitCount).fill(-2);
  let [matchedCount, treatedCount] = [0, 0];
  for (let row = 0; row < group.length; row++) {
    const unit = layout.units[row];
    if (unit < 0 || group[row] < 0) continue;
    if (startOfUnit[unit] !== -2 && startOfUnit[unit] !== starts[row]) return [];
    startOfUnit[unit] = starts[row];
    treatedCount += group[row];
    matchedCount += group[row] * Number(starts[row] > 0);
  }
  return matchedCount < MIN_MATCHED_SHARE * treatedCount
    ? []
    : [
        {
          label: `${name} holds each unit’s first treated period`,
          patch: { set: { adoption: name } },
        },
      ];
}

/** The error for a treatment that no unit switches on. */
export function createNoAdoptionError(
  table: Table,
  request: Request,
  layout: Layout,
  treated: Int32Array,
  [, treatedLabel]: string[],
): InputError {
  const [treatment, unit] = [quote(request.treatment), quote(request.unit!)];
  const history = traceHistory(layout, treated);
  if (request.adoption !== undefined)
    return new InputError(
      'bad-adoption',
      `With the adoption ${quote(request.adoption)}, no ${unit} is seen both before and after it adopts. Check that it names the first treated period.`,
    );
  if (history.mixedCellCount > 0) return createBlockingError(describeMixedCells(request, history));
  if (countReversals(layout, history) > 0) {
    return createBlockingError({
      code: 'treatment-reversal',
      columns: [request.treatment],
      message: `${treatment} switches off, and never on. The panel design estimates the effect of a change that stays, so it can estimate that of the withdrawal.`,
      remedies: [
        {
          label: 'Estimate the effect of the withdrawal',
          patch: { set: { control: treatedLabel } },
        },
      ],
    });
  }
  const roles = [request.treatment, request.outcome, request.unit, request.period];
  const suggested = table.columns
    .filter(({ name, fault }) => !fault && !roles.includes(name))
    .flatMap((column) => listColumnRemedies(column, layout, treated));
  const offered =
    suggested.length > 0 || layout.periodLabels.length > MAX_OFFERED_PERIODS
      ? []
      : layout.periodLabels.slice(1);
  return createBlockingError({
    code: 'group-indicator',
    columns: [request.treatment],
    message: `${treatment} is the same in every period of each ${unit}, so it marks the treated group and does not say when the treatment began. Name the first treated period, or a column that holds it, as the adoption.`,
    remedies: [
      ...suggested,
      ...offered.map((adoption) => ({
        label: `The treatment began in ${adoption}`,
        patch: { set: { adoption } },
      })),
    ],
  });
}

function describeMixedCells({ treatment, unit, period }: Request, history: History): Warning {
  return {
    code: 'mixed-treatment',
    severity: 'blocking',
    columns: [treatment, unit!, period!],
    message: `In ${pluralize(history.mixedCellCount, 'combination')} of ${quote(unit!)} and ${quote(period!)}, some rows have ${quote(treatment)} and others do not. The unit must be what adopts the treatment as a whole: choose a finer unit or period, or leave those rows out.`,
  };
}

/** The questions that the history raises, and the rows that an answer of "continue" leaves out. */
export function checkHistory(
  request: Request,
  layout: Layout,
  history: History,
): { warnings: Warning[]; filters: RowFilter[] } {
  const [warnings, filters]: [Warning[], RowFilter[]] = [[], []];
  if (history.mixedCellCount > 0) {
    const code = 'mixed-treatment';
    const remedy = { label: 'Leave out those rows', patch: { set: { allow: [code] } } };
    warnings.push({ ...describeMixedCells(request, history), remedies: [remedy] });
    filters.push({
      code: 'partly-treated',
      reason: 'a period in which the unit is partly treated',
      excludes: history.isMixed,
    });
  }
  const reversalCount = countReversals(layout, history);
  if (reversalCount > 0) {
    const code = 'treatment-reversal';
    warnings.push({
      code,
      severity: 'blocking',
      columns: [request.treatment],
      message: `${quote(request.treatment)} switches off again in ${formatCount(reversalCount)} of the units. Their later rows are neither treated nor free of the treatment’s effect, so the panel design can estimate only the effect of each unit’s first spell.`,
      remedies: [
        {
          label: 'Leave out each unit’s rows from the switch-off on',
          patch: { set: { allow: [code] } },
        },
      ],
    });
    filters.push({
      code: 'after-reversal',
      reason: 'after the treatment was switched off',
      excludes: (row) => layout.periods[row] >= history.reversal[layout.units[row]],
    });
  }
  return { warnings, filters };
}
