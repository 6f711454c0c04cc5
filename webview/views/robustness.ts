import type { Effect } from '../../src/schema/effect.ts';
import type { VariantResult } from '../../src/schema/robustness.ts';
import { MAIN_ANALYSIS_LABEL, summarizeRobustness } from '../../src/schema/robustness-wording.ts';
import { robustnessTable } from '../../src/schema/tables/robustness.ts';
import { createForestChart } from '../charts/rows.ts';
import type { ChartSpec } from '../charts/spec.ts';
import {
  renderAside,
  renderParagraph,
  renderPlaceholder,
  renderSection,
  renderVerdict,
} from '../components/blocks.ts';
import { renderFigure, renderFigureHeader } from '../components/figure.ts';
import { renderTableCopyMenu } from '../components/result-table.ts';
import { renderButton } from '../components/toolkit.ts';
import { type Child, html } from '../dom.ts';
import { getUnits, type Units } from '../text/names.ts';
import type { ViewContext } from '../view-context.ts';

export const ROBUSTNESS_QUESTION = 'Does the conclusion hold under other choices?';

function createRobustnessChart(main: Effect, variants: VariantResult[], units: Units): ChartSpec {
  return createForestChart(
    {
      title: 'Robustness of the average effect',
      caption:
        'Each row changes one choice. The dashed line is the main estimate. Below the main analysis, a filled dot marks a choice that changes the conclusion.',
      axis: units.formatAxisTitle('Effect on'),
    },
    [
      { label: MAIN_ANALYSIS_LABEL, interval: main, accent: true, main: true },
      ...variants.flatMap(({ label, effect, change }) =>
        effect ? { label, interval: effect, accent: change !== undefined } : [],
      ),
    ],
    units,
    main.estimate,
  );
}

function renderOffer(context: ViewContext): Child {
  const { runAction, isRunning, result } = context;
  if (isRunning && result.request.robustness)
    return renderPlaceholder(context, 'The other choices');
  return (
    runAction &&
    renderSection(
      ROBUSTNESS_QUESTION,
      renderParagraph(
        'Estimate the effect again with other seeds, estimands, trimming rules, models, rows and covariates.',
      ),
      renderButton('Check robustness', () => runAction('robustness')),
    )
  );
}

export function renderRobustness(context: ViewContext): Child {
  const { result, contrast } = context;
  const { effect, robustness } = contrast;
  const summary = summarizeRobustness(result, contrast);
  const table = robustnessTable.createTable(result);
  if (!effect) return undefined;
  if (!robustness || !summary || !table) return renderOffer(context);
  return renderSection(
    ROBUSTNESS_QUESTION,
    renderVerdict(summary.verdict),
    summary.findings.length > 0 &&
      html(
        'ul',
        {},
        summary.findings.map((finding) => html('li', {}, finding)),
      ),
    summary.notes.length > 0 && renderAside(summary.notes.join(' ')),
    robustness.length > 0 && [
      renderFigure(context, createRobustnessChart(effect, robustness, getUnits(result))),
      renderFigureHeader('As a table for a paper', renderTableCopyMenu(table)),
    ],
  );
}
