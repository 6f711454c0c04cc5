import type { Interval } from '../../src/schema/common.ts';
import { type DoseDecision, listDoseDecisions } from '../../src/schema/dose-wording.ts';
import { createDoseGainChart, type DoseContext } from '../charts/dose.ts';
import {
  renderAside,
  renderColumns,
  renderInstruction,
  renderParagraph,
  renderSection,
} from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import { type Child, html, setChildren } from '../dom.ts';
import type { ViewContext } from '../view-context.ts';
import { renderAdvice, renderPreferenceControls } from './preferences.ts';

/** The best dose for everybody, and for the profile whose effect `setProfileEffect` was last given. */
export function createBestDose(
  context: ViewContext,
  dose: DoseContext,
): { element: HTMLElement; setProfileEffect: (effect?: Interval) => void } {
  const { result, state } = context;
  const { treatment } = dose;
  const verdicts = html('div', { class: 'recommendation', role: 'status' });
  const chart = html('div');
  let profileEffect: Interval | undefined;

  function updateAdvice(): void {
    const decisions = listDoseDecisions(result, state);
    const own = profileEffect && listDoseDecisions(result, state, profileEffect);
    const renderProfileAdvice = ({ title, detail }: DoseDecision): Child =>
      renderParagraph(html('b', {}, 'For the profile above: '), `${title} ${detail}`);
    setChildren(
      verdicts,
      decisions.map((decision, k) =>
        renderAdvice(context, decision, own && renderProfileAdvice(own[k])),
      ),
    );
    const [{ best }] = decisions;
    setChildren(
      chart,
      state.better && best && renderFigure(context, createDoseGainChart(dose, best)),
    );
  }

  updateAdvice();
  const element = renderSection(
    'The best dose',
    renderColumns(
      html(
        'div',
        {},
        renderInstruction(
          `Say which way ${result.outcome.quantity} should go, and the cost: the least improvement that would make one more unit of ${treatment} worthwhile.`,
        ),
        html(
          'div',
          { class: 'choices' },
          renderPreferenceControls(context, `Cost per unit of ${treatment}`, updateAdvice),
        ),
        verdicts,
        renderAside(
          'The advice weighs this one outcome, and rests on the same assumptions as the estimate.',
        ),
      ),
      chart,
    ),
  );
  return {
    element,
    setProfileEffect(effect) {
      profileEffect = effect;
      updateAdvice();
    },
  };
}
