// --where: the table is filtered before any design sees it.
import { createOverride, type Warning } from '../../schema/diagnostic.ts';
import { InputError } from '../../schema/errors.ts';
import { formatCount } from '../../schema/format.ts';
import type { Request } from '../../schema/request.ts';
import type { StudyDescription } from '../../schema/result.ts';
import {
  countLevels,
  createLevelLookup,
  findNamedLevel,
  getLevelKey,
  isMissing,
  parseTruthValue,
  selectColumnRows,
  toCategorical,
} from '../data/levels.ts';
import { findColumn, getColumns, pluralize, quote } from '../data/names.ts';
import type { CategoricalColumn, Column, NumericColumn, Table } from '../data/table.ts';
import { gather, indicesWhere, isIndicator } from '../numeric/arrays.ts';
import { type Condition, formatCondition, type Operator, parseCondition } from './conditions.ts';
import { filterRows, type RowFilter } from './rows.ts';

type Predicate = (row: number) => boolean;

const COMPARISONS: Record<Operator, (left: number, right: number) => boolean> = {
  '=': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
};
const MISSING_VALUE = /^(|na|missing|\(missing\)|null)$/i;

/** A typed number, date or value label, as `column` stores it. */
export function parseColumnValue(table: Table, column: NumericColumn, text: string): number {
  const labelled = [...(column.valueLabels ?? [])].find(
    ([, label]) => getLevelKey(label) === getLevelKey(text),
  );
  const value =
    labelled?.[0] ??
    (table.parseValue ? table.parseValue(text, column) : Number(text.trim() || NaN));
  if (Number.isFinite(value)) return value;
  const truth = parseTruthValue(text);
  if (!Number.isNaN(truth) && !column.time && isIndicator(column.values)) return truth;
  throw new InputError(
    'bad-value',
    `Column ${quote(column.name)} holds ${column.time ? 'dates' : 'numbers'}, and ${quote(text)} is not one, or is ambiguous. Write one value, such as ${column.time ? '2024-03-31' : '1250.5'}.`,
  );
}

function createNumericPredicate(
  table: Table,
  column: NumericColumn,
  { operator, value }: Condition,
): Predicate {
  const threshold = parseColumnValue(table, column, value);
  const compare = COMPARISONS[operator];
  // A date without a time of day stands for the whole day.
  if (column.time && !value.includes(':'))
    return (row) => compare(Math.floor(column.values[row]), Math.floor(threshold));
  return (row) => compare(column.values[row], threshold);
}

function createLevelPredicate(
  column: CategoricalColumn,
  { operator, value }: Condition,
): Predicate {
  const levels = countLevels(column);
  const compare = COMPARISONS[operator];
  const findLevel = () => findNamedLevel(column.name, levels, value, 'the row filter');
  if (operator === '=' || operator === '!=') {
    const { code } = findLevel();
    return (row) => compare(column.codes[row], code);
  }
  const ranks = new Map(
    levels.map(({ code, label, storedValue }) => [code, storedValue ?? Number(label)]),
  );
  if ([...ranks.values()].some(Number.isNaN)) {
    throw new InputError(
      'bad-filter',
      `The levels of ${quote(column.name)} have no order, so ${operator} does not apply. Keep one level with =, or leave out several by repeating !=.`,
    );
  }
  const threshold = Number.isFinite(Number(value || NaN))
    ? Number(value)
    : ranks.get(findLevel().code)!;
  return (row) => compare(ranks.get(column.codes[row])!, threshold);
}

/** A row with a missing value fails every comparison, and is counted apart. */
function createFilters(table: Table, column: Column, condition: Condition): RowFilter[] {
  const { operator, value, isQuoted } = condition;
  const reason = `outside the filter ${formatCondition(condition)}`;
  const isLevel = column.kind === 'categorical' && createLevelLookup(column.levels)(value) >= 0;
  if (!isLevel && !isQuoted && MISSING_VALUE.test(value) && (operator === '=' || operator === '!='))
    return [
      { code: 'where', reason, excludes: (row) => isMissing(column, row) !== (operator === '=') },
    ];
  const matches =
    column.kind === 'numeric'
      ? createNumericPredicate(table, column, condition)
      : createLevelPredicate(column, condition);
  return [
    {
      code: 'where-missing',
      reason: `no value for ${quote(column.name)}, which the filter reads`,
      excludes: (row) => isMissing(column, row),
    },
    { code: 'where', reason, excludes: (row) => !matches(row) },
  ];
}

function removeUnusedLevels(column: Column): Column {
  if (column.kind === 'numeric') return column;
  const levels = countLevels(column);
  const newCodes = new Map(levels.map(({ code }, index) => [code, index]));
  return {
    ...column,
    levels: levels.map(({ label }) => label),
    codes: column.codes.map((code) => newCodes.get(code) ?? -1),
  };
}

export interface FilteredTable {
  table: Table;
  warnings: Warning[];
  /** Adds the rows that the filter left out to a study's counts. */
  addExclusions(description: StudyDescription): StudyDescription;
}

/** Each row's arm, if the arms are levels of a column; −1 for a row in none. */
export function createArmLookup(
  table: Table,
  request: Request,
  { arms, armColumn }: StudyDescription,
): { armCount: number; getArm: (row: number) => number } | undefined {
  const column = findColumn(table, armColumn ?? request.treatment);
  if (!column) return undefined;
  const { codes, levels } = toCategorical(column);
  const armCodes = arms.map(({ level }) => levels.indexOf(level));
  if (armCodes.includes(-1)) return undefined;
  return { armCount: arms.length, getArm: (row: number) => armCodes.indexOf(codes[row]) };
}

export interface ConditionFilter {
  condition: Condition;
  column: Column;
  filters: RowFilter[];
  /** The column is the outcome, its follow-up time, or a treatment that an instrument moves. */
  readsOutcome: boolean;
}

export function listConditionFilters(table: Table, request: Request): ConditionFilter[] {
  const { where = [], outcome, time, instrument, treatment } = request;
  const names = table.columns.map(({ name }) => name);
  const outcomes = [outcome, time, instrument && treatment].map((name) => findColumn(table, name));
  return where.map((text) => {
    const condition = parseCondition(text, names);
    const [column] = getColumns(table, [condition.column]);
    const filters = createFilters(table, column, condition);
    return { condition, column, filters, readsOutcome: outcomes.includes(column) };
  });
}

/** Blocks a condition that leaves out a row by its recorded outcome. */
function detectOutcomeFilter(
  table: Table,
  request: Request,
  conditionFilters: ConditionFilter[],
): Warning[] {
  const selecting = conditionFilters.find(({ column, filters, readsOutcome }) => {
    const isExcludedByValue = (row: number): boolean =>
      !isMissing(column, row) && filters.some((filter) => filter.excludes(row));
    return readsOutcome && indicesWhere(table.rowCount, isExcludedByValue).length > 0;
  });
  if (!selecting) return [];
  const { column } = selecting;
  const role = column === findColumn(table, request.treatment) ? 'treatment' : 'outcome';
  return [
    {
      code: 'filter-on-outcome',
      severity: 'blocking',
      columns: [column.name],
      message: `The row filter selects on the ${role} ${quote(column.name)}, which biases the effect. Remove that condition, or continue if it only removes recording errors.`,
      remedies: [createOverride('filter-on-outcome')],
    },
  ];
}

export function applyRowFilter(table: Table, request: Request): FilteredTable {
  if (!request.where?.length)
    return { table, warnings: [], addExclusions: (description) => description };
  const conditionFilters = listConditionFilters(table, request);
  const filters = conditionFilters.flatMap((conditionFilter) => conditionFilter.filters);
  const rows = indicesWhere(
    table.rowCount,
    (row) => !filters.some((filter) => filter.excludes(row)),
  );
  const text = conditionFilters.map(({ condition }) => formatCondition(condition)).join(' and ');
  if (rows.length === 0)
    throw new InputError(
      'empty-filter',
      `No row has ${quote(text, Infinity)}. Change the row filter.`,
    );
  const warnings: Warning[] = [
    {
      code: 'row-filter',
      severity: 'resolved',
      message: `The analysis is of the ${formatCount(rows.length)} of ${pluralize(table.rowCount, 'row')} with ${text}.`,
    },
    ...conditionFilters.flatMap(({ column }) =>
      request.covariates.includes(column.name) ? [] : (column.warnings ?? []),
    ),
    ...detectOutcomeFilter(table, request, conditionFilters),
  ];
  return {
    table: {
      ...table,
      rowCount: rows.length,
      columns: table.columns.map((column) => removeUnusedLevels(selectColumnRows(column, rows))),
      fileRows: table.fileRows ? gather(table.fileRows, rows) : rows,
    },
    warnings,
    addExclusions(description) {
      const { leftOut } = filterRows(
        table.rowCount,
        filters,
        createArmLookup(table, request, description),
      ).counts;
      const read = description.rows.read + table.rowCount - rows.length;
      return {
        ...description,
        rows: { ...description.rows, read, leftOut: [...leftOut, ...description.rows.leftOut] },
      };
    },
  };
}
