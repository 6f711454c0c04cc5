import type { CheckResult } from '../../src/schema/checks.ts';
import { formatEffect, formatShare } from '../../src/schema/format.ts';
import type { ComparedEstimator } from '../../src/schema/result.ts';
import {
  createBalanceChart,
  createGroupsChart,
  createOverlapChart,
  createCheckForestChart,
  createTargetingChart,
} from '../charts/checks.ts';
import { createSensitivityChart } from '../charts/sensitivity.ts';
import { getIntervalCells, getIntervalHeader } from '../charts/spec.ts';
import { html, type Child } from '../dom.ts';
import {
  renderPlaceholder,
  renderAside,
  renderColumns,
  renderParagraph,
  renderSection,
  renderVerdict,
} from '../components/blocks.ts';
import { renderCsvButton, renderFigure, renderFigureHeader } from '../components/figure.ts';
import {
  renderIntervalCell,
  renderDataTable,
  renderTable,
  type Column,
} from '../components/table.ts';
import { renderButton } from '../components/toolkit.ts';
import type { ViewContext } from '../view-context.ts';
import { appendVariableLabel } from '../text/features.ts';
import { getUnits } from '../text/names.ts';
import { renderRobustness } from './robustness.ts';

function renderCharts(context: ViewContext, check: CheckResult): Child {
  const { contrast } = context;
  const units = getUnits(context.result);
  const addLabel = <Item extends { name: string }>(item: Item): Item => ({
    ...item,
    name: appendVariableLabel(item.name, context.result.features),
  });
  switch (check.chart) {
    case 'propensity-histogram':
      return renderFigure(context, createOverlapChart(check, contrast));
    case 'balance-plot':
      return (
        check.columns.length > 0 &&
        renderFigure(
          context,
          createBalanceChart({ ...check, columns: check.columns.map(addLabel) }),
        )
      );
    case 'effect-ranking':
      return renderColumns(
        check.groups.length > 0 &&
          renderFigure(context, createGroupsChart(check, units, contrast.effect?.estimate)),
        check.targeting &&
          html(
            'div',
            {},
            renderFigure(context, createTargetingChart(check.targeting, check.detected, units)),
            renderParagraph(
              `Area under the curve (RATE): ${formatEffect(check.targeting.area, units.scale)}.`,
            ),
          ),
      );
    case 'sensitivity-contour':
      // Where the interval already holds zero, there is nothing for a confounder to erase.
      return (
        check.robustnessOfInterval > 0 &&
        renderFigure(
          context,
          createSensitivityChart({ ...check, benchmarks: check.benchmarks.map(addLabel) }),
        )
      );
    case 'forest-plot':
      return check.rows.length > 0 && renderFigure(context, createCheckForestChart(check, units));
    case 'table':
      return [
        renderFigureHeader(
          check.caption,
          renderCsvButton(context, check.caption, () => check),
        ),
        renderDataTable(check.caption, check),
      ];
  }
}

function renderCheck(context: ViewContext, check: CheckResult): HTMLElement {
  return renderSection(
    check.question,
    renderVerdict(check.verdict),
    renderCharts(context, check),
    check.notes.map((note) => renderParagraph(note)),
  );
}

function renderEstimatorComparison(
  context: ViewContext,
  estimators: ComparedEstimator[],
): HTMLElement {
  const { result, contrast, runAction } = context;
  const units = getUnits(result);
  const title = 'Estimators compared';
  const fields: Column<ComparedEstimator>[] = [
    {
      title: 'Estimator',
      cell: ({ label, weight }) => (weight > 0 ? html('strong', {}, label) : label),
    },
    {
      title: 'Average effect',
      numeric: true,
      cell: ({ average }) =>
        average
          ? renderIntervalCell(formatEffect(average, units.scale, contrast.effect))
          : 'not fitted in full',
    },
    {
      title: 'Held-out loss',
      numeric: true,
      cell: ({ heldOutLoss }) => heldOutLoss?.toFixed(3) ?? '–',
    },
    {
      title: 'Weight',
      numeric: true,
      cell: ({ weight }) => (weight > 0 ? formatShare(weight) : '–'),
    },
  ];
  const csv = renderCsvButton(context, title, () => ({
    header: ['Estimator', ...getIntervalHeader(units, 'Average effect'), 'Held-out loss', 'Weight'],
    rows: estimators.map(({ label, average, heldOutLoss, weight }) => [
      label,
      ...(average ? getIntervalCells(average, units) : ['', '', '']),
      heldOutLoss ?? '',
      weight,
    ]),
  }));
  return renderSection(
    'Do other estimators agree?',
    result.modelNote && renderParagraph(result.modelNote),
    renderFigureHeader(title, csv),
    renderTable(title, fields, estimators),
    renderAside(
      'Loss is the R-loss on held-out rows, relative to one constant effect for everybody: below 1 is better than that. Weight is the estimator’s share in the per-row effects. The headline effect does not depend on these.',
    ),
    runAction &&
      result.request.settings.compare !== 'true' &&
      renderButton('Fit the other estimators', () => runAction('compare')),
  );
}

/** The checks in pairs, but for one with two charts, which takes a row of its own. */
function groupIntoRows(checks: CheckResult[]): CheckResult[][] {
  const rows: CheckResult[][] = [];
  const isWide = ({ chart }: CheckResult): boolean => chart === 'effect-ranking';
  for (const check of checks) {
    const last = rows.at(-1);
    if (last?.length === 1 && !isWide(last[0]) && !isWide(check)) last.push(check);
    else rows.push([check]);
  }
  return rows;
}

export function renderChecksView(context: ViewContext): Child {
  const { checks, estimators } = context.contrast;
  if (!checks) return renderPlaceholder(context, 'The checks');
  return [
    groupIntoRows(Object.values(checks)).map((row) =>
      row.length > 1
        ? renderColumns(...row.map((check) => renderCheck(context, check)))
        : renderCheck(context, row[0]),
    ),
    renderRobustness(context),
    estimators
      ? renderEstimatorComparison(context, estimators)
      : context.isRunning && renderPlaceholder(context, 'The comparison of estimators'),
  ];
}
