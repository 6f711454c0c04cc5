import { describeSlope, describeUnsupportedDoses } from '../../src/schema/dose-wording.ts';
import { isRiskScale } from '../../src/schema/scale.ts';
import { curveTable } from '../../src/schema/tables/curve.ts';
import { createDoseResponseChart, type DoseContext } from '../charts/dose.ts';
import {
  renderColumns,
  renderNotice,
  renderParagraph,
  renderSection,
} from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import { renderResultTable } from '../components/result-table.ts';
import { type Child, html } from '../dom.ts';
import { getUnits } from '../text/names.ts';
import type { ViewContext } from '../view-context.ts';

/** Undefined unless the treatment is a dose. */
export function getDoseContext({ result, contrast }: ViewContext): DoseContext | undefined {
  const { curve, doseResponse } = contrast;
  if (!curve || !doseResponse) return undefined;
  const { scale } = result;
  const meanScale = isRiskScale(scale) ? { ...scale, unit: '%', symbol: '%' } : scale;
  return {
    treatment: result.request.treatment,
    curve,
    doseResponse,
    units: getUnits(result),
    meanUnits: getUnits({ ...result, scale: meanScale }),
  };
}

export function renderDoseResponse(context: ViewContext): Child {
  const dose = getDoseContext(context);
  if (!dose) return undefined;
  const extrapolation = describeUnsupportedDoses(dose.curve);
  return renderSection(
    'How does the outcome follow the dose?',
    renderColumns(
      renderFigure(context, createDoseResponseChart(dose)),
      html(
        'div',
        {},
        renderParagraph(describeSlope(context.result, dose.doseResponse)),
        extrapolation && renderNotice('info', extrapolation),
        renderResultTable({ ...curveTable.createTable(context.result)!, notes: [] }),
      ),
    ),
  );
}
