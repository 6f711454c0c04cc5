// --rows: each analysed row's propensity, weight, score and effect. They are never part of a result.
import type { Analysis } from '../../schema/result.ts';
import { toCsv } from '../../schema/spreadsheet.ts';
import { isIdentifierName } from '../data/column-kind.ts';
import { formatLevel } from '../data/levels.ts';
import { findColumn } from '../data/names.ts';
import { getFileRowNumber, type Column, type Table } from '../data/table.ts';
import type { Estimate } from '../designs/design.ts';
import { constantModel } from '../effects/estimators/constant.ts';
import { findEstimator } from '../effects/registry.ts';

const FIGURE_NAMES = ['propensity', 'weight', 'score', 'effect'];
const LINES_PER_CHUNK = 10_000;

function listIdentifierColumns(table: Table, { request }: Analysis): Column[] {
  const roles = [request.unit, request.cluster].map((name) => findColumn(table, name));
  const reserved = ['row', 'arm', 'contrast', ...FIGURE_NAMES];
  return table.columns.filter(
    (column) =>
      (roles.includes(column) || isIdentifierName(column.name)) &&
      !column.fault &&
      !reserved.includes(column.name),
  );
}

function getCell(column: Column, row: number): string | number {
  if (column.kind === 'categorical') return column.levels[column.codes[row]] ?? '';
  const value = column.values[row];
  return column.time && !Number.isNaN(value) ? formatLevel(value, true) : value;
}

function predictEffects(
  { model, features, scale, contrasts }: Analysis,
  { problem }: Estimate,
): Float64Array {
  const { x, contrast } = problem;
  if (!model || model.estimator === constantModel.name)
    return new Float64Array(x.rowCount).fill(contrasts[contrast].effect?.estimate ?? NaN);
  return findEstimator(model.estimator)
    .load(model.parameters, features, scale)
    .effects(x, contrast);
}

/** Chunks of CSV, with a line for each analysed row of the file and each contrast. */
export function* formatRowExport(
  table: Table,
  analysis: Analysis,
  estimates: Estimate[],
): Generator<string> {
  const identifiers = listIdentifierColumns(table, analysis);
  const hasSeveralContrasts = estimates.length > 1;
  yield toCsv([
    [
      'row',
      ...identifiers.map(({ name }) => name),
      'arm',
      ...(hasSeveralContrasts ? ['contrast'] : []),
      ...FIGURE_NAMES,
    ],
  ]);
  for (const [index, estimate] of estimates.entries()) {
    const { sourceRows, group, pseudoOutcome, comparable, kept } = estimate.problem;
    if (!sourceRows) throw new Error('The row export needs EffectProblem.sourceRows.');
    const { treated, unidentified } = analysis.contrasts[index];
    const weighting = estimate.problem.getWeighting?.();
    const weights = weighting?.weights ?? estimate.target;
    const effects = predictEffects(analysis, estimate);
    const getFileRow = (row: number): number => getFileRowNumber(table, sourceRows[row]);
    let lines: (string | number)[][] = [];
    for (let start = 0, end = 0; start < sourceRows.length; start = end) {
      // The units that --counts makes of one row are adjacent, and are merged again.
      while (end < sourceRows.length && getFileRow(end) === getFileRow(start)) end++;
      const getMean = (values?: Float64Array): number =>
        values
          ? values.subarray(start, end).reduce((sum, value) => sum + value) / (end - start)
          : NaN;
      lines.push([
        getFileRow(start),
        ...identifiers.map((column) => getCell(column, sourceRows[start])),
        analysis.arms[group[start]].level,
        ...(hasSeveralContrasts ? [treated] : []),
        getMean(weighting?.propensity),
        getMean(weights) * (end - start),
        unidentified || kept?.[start] === 0 ? NaN : getMean(pseudoOutcome),
        comparable[start] ? getMean(effects) : NaN,
      ]);
      if (lines.length < LINES_PER_CHUNK) continue;
      yield toCsv(lines);
      lines = [];
    }
    yield toCsv(lines);
  }
}
