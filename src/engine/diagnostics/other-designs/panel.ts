// Units observed over periods, with a treatment that switches on and stays on.
import gammaln from '@stdlib/math-base-special-gammaln';
import type { PanelLayout } from '../../../schema/profile.ts';
import { isIntegerColumn, normalizeName } from '../../data/column-kind.ts';
import { listDistinctValues, selectColumnRows } from '../../data/levels.ts';
import { quote } from '../../data/names.ts';
import { type Column, getValuesOrCodes, type Table } from '../../data/table.ts';
import { findPeriods } from '../../designs/panel/study/periods.ts';
import { gather } from '../../numeric/arrays.ts';
import { countByGroup, groupByValue, sumByGroup } from '../../numeric/grouping.ts';
import { sampleDetectorRows, type TableDetector } from '../detector.ts';
import { toIndicator } from './indicator.ts';

const PERIOD_NAME =
  /(^| )(year|yr|quarter|qtr|month|week|day|date|period|wave|round|time|visit|post|after|phase)( |$)/;
const MAX_PERIOD_COUNT = 1000;
const MAX_PERIOD_CANDIDATES = 3;
const EARLY_EXIT_ROW = 2000;
/** The order of the treatment within units is significant if its null probability is below e⁻ˣ. */
const MIN_LOG_EVIDENCE = { named: 7, unnamed: 12 };
/** The share of the switching units in which the treatment may also switch off. */
const MAX_REVERSAL_SHARE = 0.1;
/** Without a telling name, the smallest period must have this share of the rows of the largest. */
const MIN_PERIOD_BALANCE = 0.4;

interface Period {
  column: Column;
  isNamed: boolean;
  count: number;
  /** Some period has both arms, so that there is a comparison group. */
  isMixed: boolean;
  getOrder(row: number): number;
}

/** The column as periods, if the treated share rises over its values. */
function toPeriod(column: Column, treated: Int32Array, sampleRows: Int32Array): Period | undefined {
  const sample = selectColumnRows(column, sampleRows);
  const maxCount = Math.min(MAX_PERIOD_COUNT, sampleRows.length / 2);
  const { length } =
    sample.kind === 'numeric' ? listDistinctValues(sample.values, maxCount + 1) : sample.levels;
  if (length < 2 || length > maxCount) return undefined;
  const sampleValues = getValuesOrCodes(sample);
  const grouping = groupByValue(sampleValues);
  const sizes = countByGroup(grouping);
  const shares = sumByGroup(
    grouping,
    treated.map((code) => Math.max(0, code)),
  ).map((count, group) => count / sizes[group]);
  // The labels of a categorical period have no order of their own, so the shares give it.
  const ordered = column.kind === 'numeric' ? shares.subarray(0, length) : shares.toSorted();
  const isNamed =
    (column.kind === 'numeric' && column.time === true) ||
    PERIOD_NAME.test(normalizeName(column.name));
  const isBalanced = Math.min(...sizes) >= MIN_PERIOD_BALANCE * Math.max(...sizes);
  const finalShare = Math.max(...ordered.subarray(ordered.length >> 1));
  if (ordered[0] >= 0.7 * finalShare || !(isNamed || isBalanced)) return undefined;
  const shareOfCode = new Map(
    Array.from(sampleValues, (code, k) => [code, shares[grouping.codes[k]]]),
  );
  return {
    column,
    isNamed,
    count: length,
    isMixed: shares.some((share) => share > 0 && share < 1),
    getOrder: (row) =>
      column.kind === 'numeric' ? column.values[row] : (shareOfCode.get(column.codes[row]) ?? NaN),
  };
}

interface UnitHistory {
  rowCount: number;
  treatedCount: number;
  firstTreated: number;
  lastUntreated: number;
}

const isReversed = (unit: UnitHistory): boolean => unit.lastUntreated >= unit.firstTreated;

/** Each unit's history; undefined as soon as too many have an untreated row after a treated one. */
function traceUnits(unit: Column, period: Period, treated: Int32Array): UnitHistory[] | undefined {
  const ids = getValuesOrCodes(unit);
  const histories = new Map<number, UnitHistory>();
  let reversalCount = 0;
  for (let row = 0; row < ids.length; row++) {
    // A column of few values never reaches the reversal count below.
    if (row === EARLY_EXIT_ROW && 2 * reversalCount > histories.size) return undefined;
    const order = period.getOrder(row);
    if (treated[row] < 0 || Number.isNaN(order + ids[row])) continue;
    let history = histories.get(ids[row]);
    if (!history) {
      history = { rowCount: 0, treatedCount: 0, firstTreated: Infinity, lastUntreated: -Infinity };
      histories.set(ids[row], history);
    }
    const wasReversed = isReversed(history);
    history.rowCount++;
    history.treatedCount += treated[row];
    if (treated[row]) history.firstTreated = Math.min(history.firstTreated, order);
    else history.lastUntreated = Math.max(history.lastUntreated, order);
    if (wasReversed || !isReversed(history)) continue;
    if (++reversalCount > MAX_REVERSAL_SHARE * histories.size + 3) return undefined;
  }
  return [...histories.values()];
}

function computeLogBinomial(n: number, k: number): number {
  return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1);
}

/** With a few adopters and no other treated row, their order is weak evidence, and their concentration is not. */
function computeConcentrationEvidence(
  units: UnitHistory[],
  adopters: UnitHistory[],
  period: Period,
): number {
  const [rowCount, treatedCount] = (['rowCount', 'treatedCount'] as const).map((key) =>
    units.reduce((sum, unit) => sum + unit[key], 0),
  );
  const isExact =
    period.isNamed && adopters.reduce((sum, unit) => sum + unit.treatedCount, 0) === treatedCount;
  if (!isExact || rowCount > units.length * period.count) return 0;
  const patterns =
    computeLogBinomial(units.length, adopters.length) + adopters.length * Math.log(period.count);
  return computeLogBinomial(rowCount, treatedCount) - patterns;
}

/** The number of units, or 0 if `unit` and `period` are not those of a panel. */
function countPanelUnits(unit: Column, period: Period, treated: Int32Array): number {
  const units = traceUnits(unit, period, treated) ?? [];
  const switchers = units.filter(({ rowCount, treatedCount }) => treatedCount % rowCount > 0);
  const adopters = switchers.filter((history) => !isReversed(history));
  // Each order of a unit's treated and untreated rows is equally likely under the null.
  const logEvidence = adopters.reduce(
    (sum, { rowCount, treatedCount }) => sum + computeLogBinomial(rowCount, treatedCount),
    0,
  );
  // Without a name, only at most one row for each unit and period tells a panel from a threshold rule.
  const hasPanelShape = period.isMixed && units.every(({ rowCount }) => rowCount <= period.count);
  const isPanel =
    (period.isNamed || hasPanelShape) &&
    treated.length >= 1.5 * units.length &&
    adopters.length >= (1 - MAX_REVERSAL_SHARE) * switchers.length &&
    Math.max(logEvidence, computeConcentrationEvidence(units, adopters, period)) >
      MIN_LOG_EVIDENCE[period.isNamed ? 'named' : 'unnamed'];
  return isPanel ? units.length : 0;
}

/** The column with its labels replaced by their chronological ranks, if they imply any. */
function rankPeriods(column: Column): Column {
  if (column.kind === 'numeric' || !PERIOD_NAME.test(normalizeName(column.name))) return column;
  const codes = findPeriods(column)?.codes;
  if (!codes) return column;
  return {
    kind: 'numeric',
    name: column.name,
    values: new Float64Array(codes).map((code) => (code < 0 ? NaN : code)),
  };
}

/** The unit and the period among `columns`, if `treated` switches on within units and stays on. */
function findPanelLayout(
  columns: Column[],
  treated: Int32Array,
  sampleRows: Int32Array,
): { unit: string; period: string } | undefined {
  const sampleTreated = gather(treated, sampleRows);
  const getPriority = ({ isNamed, column }: Period): number =>
    2 * Number(isNamed) + Number(column.kind === 'numeric');
  const periods = columns
    .flatMap((column) => toPeriod(rankPeriods(column), sampleTreated, sampleRows) ?? [])
    .sort((a, b) => getPriority(b) - getPriority(a))
    .slice(0, MAX_PERIOD_CANDIDATES);
  if (periods.length === 0) return undefined;
  const candidates = columns.filter((column) => {
    const sample = selectColumnRows(column, sampleRows);
    const isRowNumber = getValuesOrCodes(sample).every((id, k, ids) => k === 0 || id > ids[k - 1]);
    const isDiscrete = sample.kind === 'categorical' || (!sample.time && isIntegerColumn(sample));
    return isDiscrete && !isRowNumber;
  });
  for (const period of periods) {
    // The finest unit is the one that is followed; a coarser one, such as its state, is found again as the cluster.
    const [unit] = candidates
      .filter((column) => column.name !== period.column.name)
      .map((column) => ({ name: column.name, count: countPanelUnits(column, period, treated) }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count);
    if (unit) return { unit: unit.name, period: period.column.name };
  }
  return undefined;
}

/** The layout of a panel for each of the likeliest treatments that has one. */
export function listPanelLayouts(
  { columns, rowCount }: Table,
  treatments: string[],
): PanelLayout[] {
  const sampleRows = sampleDetectorRows(rowCount);
  const usable = columns.filter(({ fault }) => !fault);
  return treatments.flatMap((treatment) => {
    const column = usable.find(({ name }) => name === treatment);
    const treated = column && toIndicator(column)?.codes;
    const layout =
      treated &&
      findPanelLayout(
        usable.filter((other) => other !== column),
        treated,
        sampleRows,
      );
    return layout ? { treatment, ...layout } : [];
  });
}

export const panelDetector: TableDetector = {
  detect({ table, request, treatment, outcome, sampleRows }) {
    const treated = toIndicator(treatment, request.control)?.codes;
    const columns = table.columns.filter(
      (column) => !column.fault && column !== treatment && column !== outcome,
    );
    const layout = treated && findPanelLayout(columns, treated, sampleRows);
    if (!layout) return [];
    const { unit, period } = layout;
    return [
      {
        code: 'panel-data',
        severity: 'blocking',
        columns: [unit, period],
        message: `The table follows each ${quote(unit)} over ${quote(period)}, and ${quote(treatment.name)} switches on and stays on. Comparing treated with untreated rows would mix the effect with lasting differences between units and with trends. A panel (difference-in-differences) design removes both.`,
        remedies: [{ label: `Follow each ${unit} over ${period}`, patch: { set: layout } }],
      },
    ];
  },
};
