import { listEffectFigures } from '../../src/schema/tables/effect-rows.ts';
import { effectsTable } from '../../src/schema/tables/effects.ts';
import { type Cell, getCellText } from '../../src/schema/tables/model.ts';
import { pairsTable } from '../../src/schema/tables/pairs.ts';
import { renderAside } from '../components/blocks.ts';
import { renderFigureHeader } from '../components/figure.ts';
import { renderResultTable, renderTableCopyMenu } from '../components/result-table.ts';
import { type Column, renderIntervalCell, renderTable } from '../components/table.ts';
import { type Child, html } from '../dom.ts';
import type { ViewContext } from '../view-context.ts';

const TITLE = 'The effect in figures';

const COLUMNS: Column<[string, Cell]>[] = [
  { title: 'Figure', cell: ([label]) => label },
  {
    title: 'Value (95% interval)',
    numeric: true,
    cell: ([, cell]) => renderIntervalCell(getCellText(cell)),
  },
];

/** The figures of this contrast. Copy gives the table of all contrasts. */
export function renderEffectFigures({ result, contrast }: ViewContext): Child {
  const table = contrast.unidentified ? undefined : effectsTable.createTable(result);
  const figures = listEffectFigures(result, contrast);
  return (
    table &&
    html(
      'div',
      { class: 'result-table' },
      renderFigureHeader(TITLE, renderTableCopyMenu(table)),
      figures.length > 0
        ? renderTable(TITLE, COLUMNS, figures)
        : renderAside(
            'This result holds the interval alone. Rerun it for the standard error, the p-value and the arms’ means.',
          ),
    )
  );
}

/** A report shows it once, under the first contrast. */
export function renderComparisons({ result, contrastIndex, medium }: ViewContext): Child {
  if (medium === 'report' && contrastIndex > 0) return undefined;
  return renderResultTable(pairsTable.createTable(result));
}
