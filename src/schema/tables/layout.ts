import type { ResultTable, TableColumn, TableRow } from './model.ts';

export interface ColumnSpan {
  /** Empty above columns that have no group at this depth. */
  title: string;
  columnCount: number;
}

/** One row of spans for each depth of column groups, outermost first. */
export function listGroupRows(columns: TableColumn[]): ColumnSpan[][] {
  const depthCount = Math.max(0, ...columns.map(({ groups = [] }) => groups.length));
  return Array.from({ length: depthCount }, (_, depth) => {
    const paths = columns.map(({ groups = [] }) => JSON.stringify(groups.slice(0, depth + 1)));
    const spans: ColumnSpan[] = [];
    columns.forEach(({ groups }, index) => {
      if (paths[index] === paths[index - 1]) spans.at(-1)!.columnCount++;
      else spans.push({ title: groups?.[depth] ?? '', columnCount: 1 });
    });
    return spans;
  });
}

/** A column's title after its groups, for formats with one header row. */
export function getQualifiedTitle({ title, groups = [] }: TableColumn): string {
  return [...groups, title].filter(Boolean).join(': ');
}

export interface Section {
  title?: string;
  rows: TableRow[];
}

/** Runs of adjacent rows with the same `section`. */
export function listSections({ rows }: Pick<ResultTable, 'rows'>): Section[] {
  const sections: Section[] = [];
  for (const row of rows) {
    const last = sections.at(-1);
    if (last && last.title === row.section) last.rows.push(row);
    else sections.push({ title: row.section, rows: [row] });
  }
  return sections;
}
