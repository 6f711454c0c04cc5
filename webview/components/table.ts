import { formatExact } from '../../src/schema/format.ts';
import type { DataTable } from '../charts/spec.ts';
import { setChildren, html, type Child } from '../dom.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): Child;
  numeric?: boolean;
  /** Makes the column sortable. Rows without a key go last. */
  key?(row: Row): number | string | undefined;
}

function sortRows<Row>(rows: Row[], column: Column<Row>, direction: number): Row[] {
  return rows.toSorted((first, second) => {
    const [a, b] = [column.key?.(first), column.key?.(second)];
    if (a === undefined || b === undefined)
      return Number(a === undefined) - Number(b === undefined);
    return direction * (typeof a === 'string' ? a.localeCompare(String(b)) : a - Number(b));
  });
}

export function renderTable<Row>(name: string, columns: Column<Row>[], rows: Row[]): HTMLElement {
  const getAlignmentClass = (column: Column<Row>): string | undefined =>
    column.numeric ? 'numeric' : undefined;
  const rowElements = new Map(
    rows.map((row) => [
      row,
      html(
        'tr',
        {},
        columns.map((column) => html('td', { class: getAlignmentClass(column) }, column.cell(row))),
      ),
    ]),
  );
  const body = html('tbody', {}, [...rowElements.values()]);

  function sortBy(index: number): void {
    const descending = headers[index].ariaSort === 'ascending';
    for (const head of headers) head.ariaSort = null;
    headers[index].ariaSort = descending ? 'descending' : 'ascending';
    setChildren(
      body,
      sortRows(rows, columns[index], descending ? -1 : 1).map((row) => rowElements.get(row)),
    );
  }

  const headers = columns.map((column, index) =>
    html(
      'th',
      { scope: 'col', class: getAlignmentClass(column) },
      column.key
        ? html('button', { type: 'button', onclick: () => sortBy(index) }, column.title)
        : column.title,
    ),
  );
  return html(
    'div',
    { class: 'table', role: 'group', 'aria-label': name, tabindex: 0 },
    html('table', {}, html('thead', {}, html('tr', {}, headers)), body),
  );
}

/** A key has enough digits to tell it from its neighbours. A year has no separator. */
function formatCell(value: number, isKey: boolean): string {
  const digits = isKey ? 12 : Math.max(4, Math.ceil(Math.log10(Math.abs(value))));
  return formatExact(Number(value.toPrecision(Math.min(digits, 15))));
}

/** The numbers behind a chart. */
export function renderDataTable(
  name: string,
  { header, rows, keyColumnCount = 0 }: DataTable,
): HTMLElement {
  const columns = header.map((title, index): Column<DataTable['rows'][number]> => ({
    title,
    numeric: rows.some((row) => typeof row[index] === 'number'),
    cell: ({ [index]: value }) =>
      typeof value === 'number' ? formatCell(value, index < keyColumnCount) : value,
  }));
  return renderTable(name, columns, rows);
}

/** "3.4 (2.5 to 4.4)" for a cell, which wraps before the interval in preference to inside it. */
export function renderIntervalCell(text: string): Child {
  const [estimate, interval] = text.split(/ (?=\([^()]*\)$)/);
  return [estimate, interval && [' ', html('span', { class: 'interval' }, interval)]];
}
