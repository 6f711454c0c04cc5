import type { Interval } from '../common.ts';
import { formatEffect, limitWidth } from '../format.ts';
import type { Analysis } from '../result.ts';
import { type EffectScale, isRiskScale } from '../scale.ts';

/** Rounded text, with the unrounded numbers that CSV prints in its place, in the displayed unit. */
export interface NumericCell {
  text: string;
  value: number;
  lower?: number;
  upper?: number;
}

/** All text is plain; each format escapes it. An undefined cell becomes null in a message's JSON. */
export type Cell = string | NumericCell | undefined | null;

export interface TableColumn {
  title: string;
  /** Headings above `title`, outermost first. Adjacent columns share the equal ones. */
  groups?: string[];
  /** The cells hold words, and are aligned left. */
  isText?: boolean;
}

/** `section` and `label` are the row's key: tables that stand side by side are joined on them. */
export interface TableRow {
  /** A heading that adjacent rows share, such as the column whose levels they are. */
  section?: string;
  label: string;
  /** One for each column. */
  cells: Cell[];
}

export interface ResultTable {
  title: string;
  /** The heading of the rows' labels. */
  rowHeader: string;
  columns: TableColumn[];
  rows: TableRow[];
  /** Whole sentences. */
  notes: string[];
}

export interface TableDefinition {
  /** Its name in a list: "Baseline characteristics". */
  label: string;
  /** A pure function of the analysis, for all its contrasts. Undefined if the analysis lacks the table. */
  createTable(analysis: Analysis): ResultTable | undefined;
  /** How to get the table, in the editor too: "Run the analysis with subgroups." */
  remedy: string;
  /** The flags that do so on the command line: "--by COLUMN". */
  flags?: string;
}

export function isNumericCell(cell: Cell): cell is NumericCell {
  return typeof cell === 'object' && cell !== null;
}

export function getCellText(cell: Cell): string {
  return isNumericCell(cell) ? cell.text : (cell ?? '');
}

/** Below 10 percentage points, an interval's width gives one decimal. */
const MAX_RISK_WIDTH = 0.099;

/** The interval whose width decides a cell's digits. Risks and their differences get at least one decimal, as in journals. */
export function getCellPrecision(interval: Interval, scale: EffectScale): Interval {
  return isRiskScale(scale) ? limitWidth(interval, MAX_RISK_WIDTH) : interval;
}

/**
 * "3.4 (2.5 to 4.4)".
 * @param text Replaces that text, for a mean or a ratio.
 */
export function createIntervalCell(
  interval: Interval,
  scale: EffectScale,
  text = formatEffect(interval, scale, getCellPrecision(interval, scale)),
): NumericCell {
  const { estimate, lower, upper } = interval;
  const { factor } = scale;
  return { text, value: factor * estimate, lower: factor * lower, upper: factor * upper };
}

/** Undefined if `value` is. */
export function createNumberCell(
  value: number | undefined,
  formatValue: (value: number) => string,
): Cell {
  return value === undefined ? undefined : { text: formatValue(value), value };
}

/** Removes the rows that have no filled cell. */
export function removeEmptyRows(rows: TableRow[]): TableRow[] {
  return rows.filter(({ cells }) => cells.some((cell) => cell !== undefined));
}
