// The covariates of a panel: one value for each unit, taken before its treatment.
import { createExclusionRemedies, type Warning } from '../../../../schema/diagnostic.ts';
import type { Request } from '../../../../schema/request.ts';
import { summarizeColumn } from '../../../data/column-kind.ts';
import { toDense } from '../../../data/encoding/dense.ts';
import { isMissing, selectColumnRows, toCategorical } from '../../../data/levels.ts';
import { getColumns, quote, quoteList } from '../../../data/names.ts';
import { type Column, getValuesOrCodes, type Table } from '../../../data/table.ts';
import { computePValue } from '../../../inference/effect-summary.ts';
import { Inputs } from '../../../learners/linear/terms.ts';
import { gather, indicesWhere } from '../../../numeric/arrays.ts';
import { centerWithinGroups, groupByKey } from '../../../numeric/grouping.ts';
import {
  computeLinearPredictor,
  computeMoments,
  solveRidge,
} from '../../../numeric/least-squares.ts';
import { mean } from '../../../numeric/statistics.ts';
import { learnCovariates, selectCovariates } from '../../../study/covariates.ts';
import { estimateOverallEffect } from '../group-time.ts';
import type { Panel } from '../panel.ts';
import { averageByCell, type PanelRows } from './cells.ts';
import { groupUnits, isDeterminedBy } from './clusters.ts';

/** The probability that any covariate which the treatment does not change raises a question. */
const CHANGE_TEST_LEVEL = 0.001;
/** In rows. It only keeps collinear columns solvable. */
const COMPOSITION_RIDGE = 1e-3;

type Warn = (warning: Warning) => void;

export interface PanelCovariates {
  /** One value for each unit. */
  unitColumns: Column[];
  /** Those that differ between the rows of one cell, with one value for each row. */
  rowColumns: Column[];
  /** Those of either kind that vary within a unit, with one value for each row. */
  varyingColumns: Column[];
}

/** The table's row that holds each unit's earliest value of `column` before adoption; failing that, its first row. */
export function findBaselineRows(
  rows: PanelRows,
  adoption: Int32Array,
  column?: Column,
): Int32Array {
  const { sourceRows, units, periods, periodCount } = rows;
  const baselineRows = new Int32Array(rows.unitCount);
  const ranks = new Int32Array(rows.unitCount).fill(2 * periodCount);
  for (let row = 0; row < units.length; row++) {
    const unit = units[row];
    const isUsable =
      periods[row] < adoption[unit] && !(column && isMissing(column, sourceRows[row]));
    const rank = periods[row] + (isUsable ? 0 : periodCount);
    if (rank >= ranks[unit]) continue;
    ranks[unit] = rank;
    baselineRows[unit] = sourceRows[row];
  }
  return baselineRows;
}

/** Whether the recorded values differ within some group of rows. */
function variesWithin(
  column: Column,
  getGroup: (row: number) => number,
  groupCount: number,
): boolean {
  const values = getValuesOrCodes(column);
  const valueOfGroup = new Float64Array(groupCount).fill(NaN);
  for (let row = 0; row < values.length; row++) {
    if (isMissing(column, row)) continue;
    const group = getGroup(row);
    if (Number.isNaN(valueOfGroup[group])) valueOfGroup[group] = values[row];
    else if (valueOfGroup[group] !== values[row]) return true;
  }
  return false;
}

/** Why the column describes the design and not the units, as a phrase that follows "it". */
function findStructuralRole(
  column: Column,
  rows: PanelRows,
  adoption: Int32Array,
): string | undefined {
  const values = gather(getValuesOrCodes(column), rows.sourceRows);
  if (isDeterminedBy(values, rows.periods)) return 'is the same for all units in each period';
  const grouping = groupUnits(column, rows);
  if (grouping)
    return isDeterminedBy(grouping.codes, adoption)
      ? 'only says whether or when a unit adopts'
      : undefined;
  const cohortPeriods = rows.periods.map(
    (period, row) => adoption[rows.units[row]] * rows.periodCount + period,
  );
  return rows.unitCount > 2 * new Set(adoption).size && isDeterminedBy(values, cohortPeriods)
    ? 'follows from the period and the time of adoption'
    : undefined;
}

/** @param assignmentLevel A column that determines adoption, so that no level has both treated and control units. */
export function selectPanelCovariates(
  table: Table,
  request: Request,
  rows: PanelRows,
  adoption: Int32Array,
  assignmentLevel: Column | undefined,
  warn: Warn,
): PanelCovariates {
  const covariates: PanelCovariates = { unitColumns: [], rowColumns: [], varyingColumns: [] };
  const { units, periods, unitCount, periodCount, sourceRows } = rows;
  const firstRows = findBaselineRows(rows, adoption);
  const assignmentCodes = assignmentLevel && groupUnits(assignmentLevel, rows)?.codes;
  for (const column of getColumns(table, request.covariates)) {
    const { name } = column;
    const leaveOut = (code: string, reason: string): void =>
      warn({
        code,
        severity: 'note',
        columns: [name],
        message: `Column ${quote(name)} was left out of the covariates, because it ${reason}.`,
      });
    const isCategorical = column.kind === 'categorical' || request.categorical.includes(name);
    const isAssignmentLabel =
      column === assignmentLevel ||
      (isCategorical &&
        assignmentCodes !== undefined &&
        isDeterminedBy(assignmentCodes, gather(getValuesOrCodes(column), firstRows)));
    const role = isAssignmentLabel
      ? 'decides when a unit adopts'
      : findStructuralRole(column, rows, adoption);
    if (role) {
      leaveOut('design-covariate', role);
      continue;
    }
    const byRow = selectColumnRows(column, sourceRows);
    const isVarying = variesWithin(byRow, (row) => units[row], unitCount);
    const isRowLevel =
      isVarying &&
      variesWithin(
        byRow,
        (row) => units[row] * periodCount + periods[row],
        unitCount * periodCount,
      );
    const ownRows = isRowLevel ? sourceRows : findBaselineRows(rows, adoption, column);
    const picked = selectColumnRows(column, ownRows);
    const { kind, unsuitable } = summarizeColumn(isCategorical ? toCategorical(picked) : picked);
    // An identifier of rows has a value for each unit too, and looks like a number among them.
    const reason = unsuitable ?? (isVarying ? summarizeColumn(byRow).unsuitable : undefined);
    if (reason) {
      leaveOut(
        `${kind}-covariate`,
        kind === 'constant' && isVarying ? 'is the same for all units before adoption' : reason,
      );
      continue;
    }
    const [selected] = selectCovariates(table, { ...request, covariates: [name] }, ownRows, warn);
    covariates[isRowLevel ? 'rowColumns' : 'unitColumns'].push(selected);
    if (isVarying)
      covariates.varyingColumns.push(
        selected.kind === 'categorical' ? toCategorical(byRow) : byRow,
      );
  }
  return covariates;
}

/**
 * The outcome less the part that the rows' own covariates explain, so that a change in who is sampled is not
 * taken for a trend. The slopes come from comparisons within untreated cells.
 */
export function removeComposition(
  outcome: Float64Array,
  columns: Column[],
  rows: PanelRows,
  adoption: Int32Array,
): Float64Array {
  const { units, periods, periodCount } = rows;
  const dense = toDense(learnCovariates(columns, () => {}));
  const inputs = new Inputs(
    dense,
    indicesWhere(units.length, () => true),
  );
  const cells = groupByKey(units.length, (row) => units[row] * periodCount + periods[row]);
  const raw = dense.featureIndices.map((_, j) => inputs.column(j));
  const centered = raw.map(
    (column) => new Float32Array(centerWithinGroups(new Float64Array(column), cells)),
  );
  const isUntreated = outcome.map((_, row) => Number(periods[row] < adoption[units[row]]));
  const moments = computeMoments(
    centered,
    centerWithinGroups(outcome, cells).map((value, row) => value * isUntreated[row]),
  );
  const slopes = solveRidge(
    centered,
    isUntreated,
    raw.map(() => COMPOSITION_RIDGE),
    moments,
  );
  const explained = computeLinearPredictor(raw, slopes, new Float64Array(outcome.length));
  const center = mean(explained, rows.weights);
  return outcome.map((value, row) => value - explained[row] + center);
}

/** The series by which a covariate's change is tested: its values, or an indicator for each of a few levels. */
function listTestedSeries(column: Column): Float64Array[] {
  if (column.kind === 'numeric') return [column.values];
  const { codes, levels } = column;
  const levelCount = levels.length === 2 ? 1 : Math.min(levels.length, 6);
  return Array.from({ length: levelCount }, (_, level) =>
    new Float64Array(codes).map((code) => (code < 0 ? NaN : Number(code === level))),
  );
}

/** Asks about each covariate that changes with adoption, and says how the other varying ones are used. */
export function checkVaryingCovariates(
  { varyingColumns, rowColumns }: PanelCovariates,
  rows: PanelRows,
  panel: Panel,
): Warning[] {
  const changed = varyingColumns
    .filter((column) =>
      listTestedSeries(column).some((values, _, all) => {
        const effect = estimateOverallEffect({ ...panel, ...averageByCell(rows, values) });
        // A deterministic covariate, such as age, leaves only rounding error.
        const isNegligible =
          !effect ||
          Math.abs(effect.estimate) < 1e-9 * mean(values.map((value) => Math.abs(value) || 0));
        return (
          !isNegligible &&
          computePValue(effect.estimate, effect) <
            CHANGE_TEST_LEVEL / (all.length * varyingColumns.length)
        );
      }),
    )
    .map(({ name }) => name);
  const rowLevel = rowColumns.map(({ name }) => name);
  const unitLevel = varyingColumns
    .map(({ name }) => name)
    .filter((name) => !rowLevel.includes(name));
  const warnings: Warning[] = [];
  if (changed.length > 0) {
    const code = 'covariate-changes';
    const isRowLevel = changed.some((name) => rowLevel.includes(name));
    const keep = {
      label: isRowLevel
        ? 'The sample’s composition changed: adjust for it'
        : 'Use the values from before adoption',
      patch: { set: { allow: [code] } },
    };
    warnings.push({
      code,
      severity: 'blocking',
      columns: changed,
      message: `After adoption, ${quoteList(changed)} ${changed.length > 1 ? 'change' : 'changes'} more in the treated units than in the others. If the treatment causes that, adjusting for the later values would hide part of its effect. If something else does, that cause may also break parallel trends.`,
      remedies: [keep, ...createExclusionRemedies(changed)],
    });
  }
  if (unitLevel.length > 0) {
    const message = `For ${quoteList(unitLevel)}, which ${unitLevel.length > 1 ? 'vary' : 'varies'} over time, each unit has its earliest value before adoption.`;
    warnings.push({
      code: 'baseline-covariates',
      severity: 'resolved',
      columns: unitLevel,
      message,
    });
  }
  if (rowLevel.length > 0) {
    const message = `The rows of one unit and period differ in ${quoteList(rowLevel)}. Their mean outcome is adjusted for that composition; the effect may vary only with covariates of whole units.`;
    warnings.push({ code: 'row-covariates', severity: 'resolved', columns: rowLevel, message });
  }
  return warnings;
}
