import type { CheckResult } from '../../src/schema/checks.ts';
import { describeVarianceReduction, isUnadjusted } from '../../src/schema/effect-figures.ts';
import { formatCount } from '../../src/schema/format.ts';
import { summarizeRobustness } from '../../src/schema/robustness-wording.ts';
import {
  formatArmSize,
  formatRowCount,
  describeDiagnostic,
  getEstimandLabel,
  describeExplainedShare,
  describeHeadline,
  describeModerators,
  qualifiesAnswer,
  describeRows,
  describeRowEffectPopulation,
  describeSpread,
  listTopModerators,
} from '../../src/schema/wording.ts';
import {
  createEstimatesChart,
  createModeratorsChart,
  createSpreadChart,
} from '../charts/summary.ts';
import { html, type Child } from '../dom.ts';
import { renderBigNumber } from '../components/big-number.ts';
import {
  renderPlaceholder,
  renderAside,
  renderColumns,
  renderFinding,
  renderNotice,
  renderParagraph,
  renderSection,
} from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import type { ViewContext, TabId } from '../view-context.ts';
import { appendVariableLabel } from '../text/features.ts';
import { getUnits } from '../text/names.ts';
import { renderDesignSections } from './design-sections.ts';
import { renderComparisons, renderEffectFigures } from './effect-figures.ts';
import { ROBUSTNESS_QUESTION } from './robustness.ts';
import { renderSubgroups } from './subgroups.ts';

const MAX_RULES = 4;

function renderTabLink({ openTab: open }: ViewContext, tab: TabId, label: string): Child {
  return (
    open &&
    html('button', { type: 'button', class: 'link', onclick: () => open(tab) }, `${label} →`)
  );
}

/** The diagnostics that qualify the answer, in two boxes: those that were overridden, then those allowed for. */
function renderQualifications({ result, contrastIndex }: ViewContext): Child {
  const diagnostics = result.warnings.filter(
    (diagnostic) =>
      qualifiesAnswer(diagnostic) && (diagnostic.contrast ?? contrastIndex) === contrastIndex,
  );
  const groups = [
    { severity: 'blocking', status: 'caution', title: 'The request overrides' },
    { severity: 'resolved', status: 'info', title: 'The estimate allows for' },
  ] as const;
  return groups.map(({ severity, status, title }) => {
    const items = diagnostics.filter((diagnostic) => diagnostic.severity === severity);
    if (items.length < 2)
      return items.map((item) => renderNotice(status, describeDiagnostic(item)));
    const list = items.map(({ message }) => html('li', {}, message));
    return renderNotice(
      status,
      html('strong', {}, `${title} ${items.length} findings about the data`),
      html('ul', { class: 'qualifications' }, list),
    );
  });
}

/** The answer, with whatever limits it directly beside it. */
function renderAnswer(context: ViewContext): HTMLElement {
  const { result, contrast } = context;
  const { effect, checks } = contrast;
  const hasExclusions = effect && effect.excludedRows > 0;
  const varianceReduction = effect && describeVarianceReduction(effect);
  const overlapStatus = checks?.overlap?.verdict.status === 'fail' ? 'fail' : 'caution';
  const failed = Object.values(checks ?? {}).filter(
    ({ verdict }) =>
      verdict.status === 'fail' && !(hasExclusions && verdict === checks?.overlap?.verdict),
  );
  return html(
    'div',
    { class: 'answer' },
    effect &&
      renderBigNumber(
        getEstimandLabel(effect.estimand),
        effect,
        result.scale,
        effect.lower > 0 || effect.upper < 0,
      ),
    html('p', { class: 'headline' }, describeHeadline(result, contrast)),
    effect &&
      (hasExclusions
        ? renderNotice(overlapStatus, effect.population)
        : renderParagraph(effect.population)),
    varianceReduction && renderParagraph(varianceReduction),
    renderQualifications(context),
    failed.map(({ verdict }) => renderNotice('fail', verdict.message)),
    effect && renderAside(result.assumption),
  );
}

function renderHeterogeneity(context: ViewContext): HTMLElement {
  const { result, contrast } = context;
  const units = getUnits(result);
  const moderators = listTopModerators(contrast).map((moderator) => ({
    ...moderator,
    name: appendVariableLabel(moderator.name, result.features),
  }));
  const sentences = [describeModerators(contrast), describeSpread(result, contrast)];
  const method = [result.modelNote, moderators.length > 0 && describeExplainedShare(contrast)]
    .filter(Boolean)
    .join(' ');
  return renderSection(
    'For whom does it work?',
    renderParagraph(
      sentences.filter(Boolean).join(' '),
      ' ',
      moderators.length > 0 && renderTabLink(context, 'scores', 'Score functions'),
    ),
    moderators.length > 0 && renderFigure(context, createModeratorsChart(moderators, units)),
    contrast.rowEffects
      ? renderFigure(
          context,
          createSpreadChart(
            contrast,
            contrast.rowEffects.histogram,
            units,
            describeRowEffectPopulation(result, contrast),
          ),
        )
      : result.features.length > 0 && renderPlaceholder(context, 'The per-row effects'),
    method && renderAside(method),
  );
}

function renderCheckSummary(context: ViewContext): HTMLElement {
  const { checks } = context.contrast;
  const verdict = summarizeRobustness(context.result, context.contrast)?.verdict;
  const robustness = verdict
    ? [{ question: ROBUSTNESS_QUESTION, summary: verdict.message, verdict }]
    : [];
  const renderCheck = ({
    question,
    summary,
    verdict: { status },
  }: Pick<CheckResult, 'question' | 'summary' | 'verdict'>): HTMLElement =>
    html(
      'li',
      {},
      renderFinding(
        status,
        status === 'pass' ? summary : [html('strong', {}, question), renderAside(summary)],
      ),
    );
  return renderSection(
    'Can this data be trusted to say so?',
    checks
      ? [
          html(
            'ul',
            { class: 'findings' },
            [...Object.values(checks), ...robustness].map(renderCheck),
          ),
          renderTabLink(context, 'checks', 'Checks'),
        ]
      : renderPlaceholder(context, 'The checks'),
  );
}

function renderPopulation(context: ViewContext): HTMLElement {
  const { result, contrast } = context;
  const { effect } = contrast;
  const rules = effect?.excludedRules.slice(0, MAX_RULES) ?? [];
  const renderCounts = (
    groups: { rule: string; n: number; of?: number; missingArm?: string; size?: string }[],
  ): HTMLElement =>
    html(
      'ul',
      { class: 'rules' },
      groups.map(({ rule, n, of = n, missingArm, size = formatRowCount(of) }) =>
        html(
          'li',
          {},
          html(
            'span',
            {},
            rule,
            missingArm !== undefined &&
              html(
                'div',
                { class: 'aside' },
                `None has ${result.armColumn ?? result.request.treatment} = ${missingArm}.`,
              ),
          ),
          html('span', { class: 'aside' }, of > n && `${formatCount(n)} of `, size),
        ),
      ),
    );
  const arms = result.arms.map(({ level, n }, arm) => ({
    rule:
      result.design === 'adjusted'
        ? `${result.request.treatment} = ${level}${arm === 0 ? ' (control)' : ''}`
        : `${result.armColumn ?? result.request.treatment}: ${level}`,
    n,
    size: formatArmSize(result, n),
  }));
  return renderSection(
    'Which rows does it cover?',
    renderParagraph(describeRows(result)),
    renderCounts(arms),
    effect !== undefined &&
      effect.excludedRows > 0 && [
        renderParagraph(
          `The estimate leaves out ${formatRowCount(effect.excludedRows)} where the arms cannot be compared${rules.length > 0 ? ', chiefly:' : '.'}`,
        ),
        renderCounts(rules),
        renderTabLink(context, 'partition', 'Partition'),
      ],
  );
}

/** The warnings that the rest of this view does not already state. */
function renderWarnings({ result, contrastIndex }: ViewContext): Child {
  const rest = result.warnings.filter(
    (diagnostic) =>
      !qualifiesAnswer(diagnostic) &&
      (!diagnostic.section || (diagnostic.contrast ?? contrastIndex) !== contrastIndex),
  );
  return (
    rest.length > 0 &&
    renderSection(
      'Notes and warnings',
      html(
        'ul',
        { class: 'findings' },
        rest.map(({ severity, message }) =>
          html('li', {}, renderFinding(severity === 'note' ? 'info' : 'caution', message)),
        ),
      ),
    )
  );
}

export function renderSummaryView(context: ViewContext): Child {
  const { result, contrast } = context;
  const estimates = createEstimatesChart(
    contrast,
    getUnits(result),
    isUnadjusted(result, contrast),
  );
  return [
    renderColumns(
      renderAnswer(context),
      html('div', {}, renderFigure(context, estimates), renderEffectFigures(context)),
    ),
    renderComparisons(context),
    renderDesignSections(context),
    renderSubgroups(context),
    renderColumns(
      renderHeterogeneity(context),
      html(
        'div',
        {},
        renderCheckSummary(context),
        renderPopulation(context),
        renderWarnings(context),
      ),
    ),
  ];
}
