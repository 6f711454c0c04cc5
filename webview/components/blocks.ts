import type { Verdict } from '../../src/schema/common.ts';
import { html, type Child } from '../dom.ts';
import type { ViewContext } from '../view-context.ts';

export type Fact = [name: string, value: string];

const STATUS: Record<Verdict['status'], { sign: string; word: string }> = {
  pass: { sign: '✓', word: 'Passed' },
  info: { sign: 'i', word: 'Note' },
  caution: { sign: '!', word: 'Caution' },
  fail: { sign: '✕', word: 'Failed' },
};

export function renderSection(title: string, ...children: Child[]): HTMLElement {
  return html('section', {}, html('h3', {}, title), children);
}

/** Two columns in a wide viewport, and one in a narrow one. */
export function renderColumns(...children: Child[]): HTMLElement {
  return html('div', { class: 'columns' }, children);
}

export function renderParagraph(...children: Child[]): HTMLElement {
  return html('p', {}, children);
}

/** Help text for the controls, which is hidden in print. */
export function renderInstruction(text: string): HTMLElement {
  return html('p', { class: 'instruction' }, text);
}

export function renderAside(...children: Child[]): HTMLElement {
  return html('p', { class: 'aside' }, children);
}

export function renderStatusIcon(status: Verdict['status']): HTMLElement {
  const { sign, word } = STATUS[status];
  return html(
    'span',
    { class: `sign ${status}`, role: 'img', 'aria-label': word, title: word },
    sign,
  );
}

export function renderFinding(status: Verdict['status'], ...children: Child[]): HTMLElement {
  return html('div', { class: 'finding' }, renderStatusIcon(status), html('div', {}, children));
}

export function renderVerdict({ status, message }: Verdict): HTMLElement {
  return renderFinding(status, message);
}

/** A finding in a highlighted box. */
export function renderNotice(status: Verdict['status'], ...children: Child[]): HTMLElement {
  return html('div', { class: `notice ${status}` }, renderFinding(status, children));
}

export function renderFacts(list: Fact[]): HTMLElement {
  return html(
    'dl',
    { class: 'facts' },
    list.map(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]),
  );
}

/** A placeholder for an absent section of the result, with the reason. */
export function renderPlaceholder(
  { isRunning: running, result }: ViewContext,
  subject: string,
): HTMLElement {
  let reason = 'The run ended before this stage, or the data could not support it.';
  if (result.contrasts[0].unidentified) reason = 'The data cannot tell the effect.';
  else if (result.features.length === 0) reason = 'The analysis has no covariates.';
  else if (result.request.fitOnly)
    reason =
      'This analysis fitted one estimator alone (fit only). Run a full analysis to see more.';
  const text = running
    ? `${subject} will appear here as the run goes on.`
    : `${subject}: not part of this result. ${reason}`;
  return html('p', { class: 'absent' }, text);
}
