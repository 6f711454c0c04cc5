import type { Interval } from '../../src/schema/common.ts';
import { appendUnit, formatInterval } from '../../src/schema/format.ts';
import type { EffectScale } from '../../src/schema/scale.ts';
import { html } from '../dom.ts';
import { addPlusSign } from '../text/names.ts';

/** An effect as a view's main figure. One that is unclear, or should not be acted on, has no emphasis. */
export function renderBigNumber(
  label: string,
  effect: Interval,
  scale: EffectScale,
  isEmphasized = true,
): HTMLElement {
  const { estimate, lower, upper } = formatInterval(effect, scale);

  return html(
    'p',
    { class: isEmphasized ? 'big-number' : 'big-number subdued' },
    html('span', { class: 'eyebrow' }, label),
    ' ',
    html('strong', {}, appendUnit(addPlusSign(estimate), scale.symbol)),
    ' ',
    html('span', {}, `95% interval ${lower} to ${upper}`),
  );
}
