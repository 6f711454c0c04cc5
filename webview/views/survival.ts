import { HAZARD_FIGURES_NOTE, listHazardFigures } from '../../src/schema/survival-wording.ts';
import { risksTable } from '../../src/schema/tables/risks.ts';
import { createRiskChart } from '../charts/risks.ts';
import { renderAside, renderColumns, renderFacts, renderSection } from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import { renderResultTable } from '../components/result-table.ts';
import { type Child, html } from '../dom.ts';
import type { ViewContext } from '../view-context.ts';

export function renderRisks(context: ViewContext): Child {
  const { result, contrast } = context;
  if (!contrast.risks) return undefined;
  const figures = listHazardFigures(result, contrast);
  return renderSection(
    'How does the risk grow over time?',
    renderColumns(
      renderFigure(context, createRiskChart(result, contrast)),
      html(
        'div',
        {},
        renderResultTable(risksTable.createTable({ ...result, contrasts: [contrast] })!),
        figures.length > 0 && [renderFacts(figures), renderAside(HAZARD_FIGURES_NOTE)],
      ),
    ),
  );
}
