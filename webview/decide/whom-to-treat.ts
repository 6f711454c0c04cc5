import { type Decision, findPolicy, listDecisions } from '../../src/engine/scoring.ts';
import type { ArmPolicy } from '../../src/schema/policy.ts';
import type { Contrast } from '../../src/schema/result.ts';
import { describeTreatment, formatContrast, formatRowCount } from '../../src/schema/wording.ts';
import { createForestChart } from '../charts/rows.ts';
import { setChildren, html, type Child } from '../dom.ts';
import {
  renderPlaceholder,
  renderAside,
  renderColumns,
  renderInstruction,
  renderNotice,
  renderSection,
} from '../components/blocks.ts';
import { renderField, renderRadioGroup } from '../components/controls.ts';
import { renderFigure } from '../components/figure.ts';
import type { ViewContext, ViewState } from '../view-context.ts';
import { getUnits } from '../text/names.ts';
import { renderAdvice, renderPreferenceControls } from './preferences.ts';

const TITLE = 'Whom to treat';

function renderPolicyValueFigure(
  context: ViewContext,
  { trainingRows, heldOutRows }: ArmPolicy,
  { gains, rule }: Decision,
): Child {
  const units = getUnits(context.result);
  const rows = gains.map(({ label, isChosen, ...interval }) => ({
    label,
    interval,
    accent: isChosen,
  }));
  let caption = 'Gain per row after the cost, with its 95% interval; right of zero is better.';
  if (rule)
    caption += ` The rule was chosen on ${formatRowCount(trainingRows)}, and is judged here on ${formatRowCount(heldOutRows)} that were held out. The last line uses both parts.`;
  const labels = {
    title: 'Value of the choices',
    caption,
    axis: units.formatAxisTitle('Gain per row in'),
  };
  return renderFigure(context, createForestChart(labels, rows, units));
}

function renderLimitations({ result }: ViewContext, scope: Contrast | undefined): Child {
  const contrasts = scope ? [scope] : result.contrasts;
  const [effect] = contrasts
    .flatMap((contrast) => (contrast.effect?.excludedRows ? contrast.effect : []))
    .sort((first, second) => second.excludedRows - first.excludedRows);
  const largest = effect?.excludedRules[0];
  const example = largest ? `, such as those with ${largest.rule}` : '';
  const meaning =
    contrasts.length > 1
      ? `Treating means any arm but ${contrasts[0].control}, each at the same cost.`
      : `Treating means ${describeTreatment(result, contrasts[0])}.`;
  return [
    effect &&
      renderNotice(
        'caution',
        `The data give no advice for the ${formatRowCount(effect.excludedRows)}${contrasts.length > 1 ? ' or more' : ''} that cannot be compared${example}.`,
      ),
    renderAside(
      `${meaning} The advice weighs this one outcome, and rests on the same assumptions as the estimate.`,
    ),
  ];
}

function renderDecision(context: ViewContext, decision: Decision): Child {
  const { rule, choice } = decision;
  return renderAdvice(
    context,
    decision,
    rule && choice !== 'rule' && renderAside(`The best rule tried: ${rule}.`),
  );
}

export function renderWhomToTreat(context: ViewContext): HTMLElement {
  const { result, contrast, contrastIndex, medium, state } = context;
  const hasBothScopes = result.armPolicy !== undefined && contrast.policy !== undefined;
  // A report repeats this view for each contrast, and opens on all arms in the first alone.
  const defaultScope = medium === 'report' && contrastIndex > 0 ? 'contrast' : 'all';
  const getScope = (): Contrast | undefined =>
    !result.armPolicy || (hasBothScopes && (state.policyScope ?? defaultScope) === 'contrast')
      ? contrast
      : undefined;
  if (!findPolicy(result, getScope()))
    return renderSection(TITLE, renderPlaceholder(context, 'A rule for whom to treat'));
  const verdicts = html('div', { class: 'recommendation', role: 'status' });
  const [limitations, chart] = [html('div'), html('div')];

  function updateAdvice(): void {
    const scope = getScope();
    const decisions = listDecisions(result, state, scope);
    setChildren(
      verdicts,
      decisions.map((decision) => renderDecision(context, decision)),
    );
    setChildren(limitations, renderLimitations(context, scope));
    setChildren(
      chart,
      state.better && renderPolicyValueFigure(context, findPolicy(result, scope)!, decisions[0]),
    );
  }

  const updatePreferences = (choices: ViewState): void => {
    context.updateState(choices);
    updateAdvice();
  };
  const budget: HTMLInputElement = html('input', {
    type: 'number',
    step: 'any',
    min: 0,
    max: 100,
    value: state.budget ?? 100,
    oninput: () =>
      updatePreferences({
        budget: budget.valueAsNumber >= 0 ? Math.min(budget.valueAsNumber, 100) : undefined,
      }),
  });
  const scopes: [NonNullable<ViewState['policyScope']>, string][] = [
    ['all', 'All arms'],
    ['contrast', formatContrast(contrast)],
  ];
  updateAdvice();
  return renderSection(
    TITLE,
    renderColumns(
      html(
        'div',
        {},
        renderInstruction(
          `Say which way ${result.outcome.quantity} should go, and the cost: the least improvement that would make one treatment worthwhile.${result.features.length > 0 ? ' The rule asks two questions at most.' : ''}`,
        ),
        html(
          'div',
          { class: 'choices' },
          hasBothScopes &&
            renderRadioGroup(
              'Arms to choose among',
              scopes,
              state.policyScope ?? defaultScope,
              (policyScope) => updatePreferences({ policyScope }),
            ),
          renderPreferenceControls(context, 'Cost per treatment', updateAdvice),
          renderField('Budget, in % of rows', budget),
        ),
        verdicts,
        limitations,
      ),
      chart,
    ),
  );
}
