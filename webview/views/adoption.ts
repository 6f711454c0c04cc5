import { cohortsTable } from '../../src/schema/tables/adoption.ts';
import { createEventStudyChart, createTrendsChart } from '../charts/adoption.ts';
import { renderColumns, renderSection } from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import { renderResultTable } from '../components/result-table.ts';
import type { Child } from '../dom.ts';
import { getUnits } from '../text/names.ts';
import type { ViewContext } from '../view-context.ts';

/** A panel's raw trends, its event study and its effects by cohort. */
export function renderAdoptionSection(context: ViewContext): Child {
  const { result, contrast } = context;
  const { trends, eventStudy, cohorts = [] } = contrast;
  if (!trends || !eventStudy) return undefined;
  const units = getUnits(result);
  return renderSection(
    'How does it develop over time?',
    renderColumns(
      renderFigure(context, createTrendsChart(trends, units, result.request.period!)),
      renderFigure(context, createEventStudyChart(eventStudy, units)),
    ),
    cohorts.length > 1 && renderResultTable(cohortsTable.createTable(result)),
  );
}
