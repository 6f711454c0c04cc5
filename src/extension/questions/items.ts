import { formatCount, formatNumber } from '../../schema/format.ts';
import type { ColumnProfile, DatasetProfile } from '../../schema/profile.ts';
import { formatRowCount } from '../../schema/wording.ts';
import type { Item, Row } from './question.ts';

const MAX_LEVELS_SHOWN = 5;

function describeValues({ kind, levels, range, distinct }: ColumnProfile): string {
  if (kind === 'time') return 'dates';
  if (levels.length > 0 && levels.length <= MAX_LEVELS_SHOWN)
    return levels.map(({ label, n }) => `${label} (${formatCount(n)})`).join(', ');
  if (range) return range.map((value) => formatNumber(value, 4)).join(' to ');
  return `${formatCount(distinct)} levels`;
}

export function createColumnItem(column: ColumnProfile, picked = false): Item<string> {
  const missingNote = column.missing > 0 ? ` · ${formatCount(column.missing)} missing` : '';
  const summary = column.unsuitable ?? describeValues(column) + missingNote;
  const description = column.label ? `${column.label} · ${summary}` : summary;
  return { label: column.name, description, value: column.name, picked };
}

/** `items` under a separator, or nothing if there are none. */
export function createSection<Value>(separator: string, items: Item<Value>[]): Row<Value>[] {
  return items.length === 0 ? [] : [{ separator }, ...items];
}

/** The columns by descending `getScore`. Those that score 0 come last, marked as unlikely. */
export function rankColumns(
  { columns, complete, rows }: DatasetProfile,
  getScore: (column: ColumnProfile) => number,
  currentName: string | undefined,
): Row<string>[] {
  const createItems = (members: ColumnProfile[]): Item<string>[] =>
    members.map((column) => createColumnItem(column, column.name === currentName));
  const likelyColumns = columns
    .filter((column) => getScore(column) > 0)
    .sort((a, b) => getScore(b) - getScore(a));
  return [
    ...createSection(
      `${complete ? '' : 'first '}${formatRowCount(rows)}`,
      createItems(likelyColumns),
    ),
    ...createSection('unlikely', createItems(columns.filter((column) => getScore(column) === 0))),
  ];
}

export function createLevelItems({ levels }: ColumnProfile, currentLabel?: string): Item<string>[] {
  return levels.map(({ label, n }) => ({
    label,
    description: formatRowCount(n),
    value: label,
    picked: label === currentLabel,
  }));
}

export function hasLevel({ levels }: ColumnProfile, label: string | undefined): boolean {
  return levels.some((level) => level.label === label);
}
