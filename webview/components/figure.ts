import { toCsv } from '../../src/schema/spreadsheet.ts';
import { renderChartFrame, toPng } from '../charts/frame.ts';
import type { ChartSpec, DataTable } from '../charts/spec.ts';
import { setChildren, html, type Child } from '../dom.ts';
import { exportChartSvg } from '../export/chart-svg.ts';
import { PRINT_WIDTHS } from '../export/print-size.ts';
import type { ViewContext } from '../view-context.ts';
import { createFileName } from '../text/names.ts';
import { renderAside } from './blocks.ts';
import { renderToolButton } from './controls.ts';
import { type MenuItem, renderMenu } from './menu.ts';
import { renderDataTable } from './table.ts';

export function renderCsvButton(
  context: ViewContext,
  title: string,
  getTable: () => DataTable,
  exportName = title,
): HTMLElement {
  return renderToolButton('CSV', `Export ${title} as CSV`, () => {
    const { header, rows } = getTable();
    context.saveFile({
      fileName: createFileName(context, exportName, 'csv'),
      encoding: 'utf8',
      content: toCsv([header, ...rows]),
    });
  });
}

/** A menu item for each of a journal's widths, which saves the SVG that `createSvg` returns. */
export function listSvgMenuItems(
  context: ViewContext,
  exportName: string,
  createSvg: (millimetres: number) => string,
): MenuItem[] {
  return PRINT_WIDTHS.map(({ label, millimetres }) => [
    label,
    () =>
      context.saveFile({
        fileName: createFileName(context, exportName, 'svg').replace(
          /\.svg$/,
          `-${millimetres}mm.svg`,
        ),
        encoding: 'utf8',
        content: createSvg(millimetres),
      }),
  ]);
}

export function renderFigureHeader(title: string, ...tools: Child[]): HTMLElement {
  return html(
    'div',
    { class: 'figure-head' },
    html('h4', {}, title),
    html('div', { class: 'tools' }, tools),
  );
}

/** A chart with its title, its numbers, its exports and a sentence on how to read it. */
export function renderFigure(context: ViewContext, spec: ChartSpec): HTMLElement {
  const { title, exportName = title } = spec;
  const tableContainer = html('div');
  const toggle = renderToolButton('Table', `Table of ${title}`, () => {
    const show = toggle.ariaExpanded !== 'true';
    toggle.ariaExpanded = String(show);
    setChildren(tableContainer, show && renderDataTable(title, spec.table));
  });
  toggle.ariaExpanded = 'false';
  const png = renderToolButton('PNG', `Export ${title} as PNG`, () =>
    context.saveFile({
      fileName: createFileName(context, exportName, 'png'),
      encoding: 'base64',
      content: toPng(spec),
    }),
  );
  return html(
    'figure',
    {},
    renderFigureHeader(
      title,
      toggle,
      renderMenu(
        'SVG ▾',
        `Export ${title} as SVG`,
        listSvgMenuItems(context, exportName, (millimetres) => exportChartSvg(spec, millimetres)),
      ),
      png,
      renderCsvButton(context, title, () => spec.table, exportName),
    ),
    renderChartFrame(spec),
    tableContainer,
    html('figcaption', {}, renderAside(spec.caption)),
  );
}
