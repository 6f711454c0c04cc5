// The direction and the cost that the user gives, and the advice that follows from them.
import type { Verdict } from '../../src/schema/common.ts';
import { renderAside, renderFinding, renderParagraph } from '../components/blocks.ts';
import { renderField, renderRadioGroup } from '../components/controls.ts';
import { type Child, html } from '../dom.ts';
import type { ViewContext, ViewState } from '../view-context.ts';

type Direction = NonNullable<ViewState['better']>;

const MAX_LARGE_TITLE_LENGTH = 110;
const DIRECTIONS: [Direction, string][] = [
  ['higher', 'Higher is better'],
  ['lower', 'Lower is better'],
];

export function renderPreferenceControls(
  context: ViewContext,
  costLabel: string,
  onChange: () => void,
): Child {
  const { state, result } = context;
  const update = (change: ViewState): void => {
    context.updateState(change);
    onChange();
  };
  const cost: HTMLInputElement = html('input', {
    type: 'number',
    step: 'any',
    value: state.cost ?? 0,
    oninput: () => update({ cost: cost.valueAsNumber || 0 }),
  });
  return [
    renderRadioGroup('Which outcome is better', DIRECTIONS, state.better, (better) =>
      update({ better }),
    ),
    renderField(
      `${costLabel}, in ${result.scale.unit ?? `units of ${result.request.outcome}`}`,
      cost,
    ),
  ];
}

/** One direction's advice. It is marked as settled only once the user has said which direction is better. */
export function renderAdvice(
  { state }: ViewContext,
  {
    status,
    premise,
    title,
    detail,
  }: { status: Verdict['status']; premise: string; title: string; detail: string },
  addendum: Child,
): Child {
  return renderFinding(
    state.better ? status : 'info',
    renderAside(`${premise}:`),
    html('strong', { class: title.length > MAX_LARGE_TITLE_LENGTH && 'long' }, title),
    renderParagraph(detail),
    addendum,
  );
}
