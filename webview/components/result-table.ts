import { TABLE_FORMAT_NAMES, TABLE_FORMATS } from '../../src/schema/tables/formats/registry.ts';
import { getQualifiedTitle, listGroupRows, listSections } from '../../src/schema/tables/layout.ts';
import { getCellText, type ResultTable } from '../../src/schema/tables/model.ts';
import { html, type Child } from '../dom.ts';
import { renderAside } from './blocks.ts';
import { renderCopyMenu } from './copy-menu.ts';
import { renderFigureHeader } from './figure.ts';
import { renderIntervalCell } from './table.ts';

/** A table with more columns is stacked in a narrow panel. */
const MAX_NARROW_COLUMNS = 3;

/** The Copy menu of `table`, for a view that shows its numbers in another way. */
export function renderTableCopyMenu(table: ResultTable): Child {
  return renderCopyMenu(
    table.title,
    TABLE_FORMAT_NAMES.map((name) => ({
      label: TABLE_FORMATS[name].label,
      isHtml: name === 'html',
      getText: () => TABLE_FORMATS[name].formatTable(table),
    })),
  );
}

function renderHeader({ rowHeader, columns }: ResultTable): HTMLElement {
  const renderHeading = (title: string, attributes = {}): HTMLElement =>
    title ? html('th', { scope: 'col', ...attributes }, title) : html('td', attributes);
  return html(
    'thead',
    {},
    listGroupRows(columns).map((spans) =>
      html(
        'tr',
        { class: 'column-groups' },
        html('td'),
        spans.map(({ title, columnCount }) => renderHeading(title, { colspan: columnCount })),
      ),
    ),
    html(
      'tr',
      {},
      renderHeading(rowHeader),
      columns.map(({ title, isText }) => renderHeading(title, { class: !isText && 'numeric' })),
    ),
  );
}

function renderSections(table: ResultTable): Child {
  const { columns } = table;
  return listSections(table).map(({ title, rows }) =>
    html(
      'tbody',
      { class: title !== undefined && 'titled' },
      title !== undefined &&
        html('tr', {}, html('th', { scope: 'rowgroup', colspan: columns.length + 1 }, title)),
      rows.map(({ label, cells }) =>
        html(
          'tr',
          {},
          label ? html('th', { scope: 'row' }, label) : html('td'),
          columns.map((column, index) => {
            const text = getCellText(cells[index]);
            const title = { 'data-title': getQualifiedTitle(column) };
            return column.isText
              ? html('td', title, text)
              : html(
                  'td',
                  { class: 'numeric', ...title },
                  text && html('span', {}, renderIntervalCell(text)),
                );
          }),
        ),
      ),
    ),
  );
}

/** A table with its title, its Copy menu and its notes; nothing if the result lacks it. */
export function renderResultTable(table: ResultTable | undefined): Child {
  if (!table) return undefined;
  return html(
    'div',
    { class: table.columns.length > MAX_NARROW_COLUMNS ? 'result-table wide' : 'result-table' },
    renderFigureHeader(table.title, renderTableCopyMenu(table)),
    html(
      'div',
      { class: 'table', role: 'group', 'aria-label': table.title, tabindex: 0 },
      html('table', {}, renderHeader(table), renderSections(table)),
    ),
    table.notes.length > 0 && renderAside(table.notes.join(' ')),
  );
}
