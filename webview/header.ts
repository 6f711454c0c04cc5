import type { PanelAction, PanelStatus } from '../src/schema/panel-messages.ts';
import type { Result } from '../src/schema/result.ts';
import { formatCount } from '../src/schema/format.ts';
import { coversMissingOutcomes } from '../src/schema/wording.ts';
import { setChildren, html, type Child } from './dom.ts';
import { renderNotice } from './components/blocks.ts';
import { type MenuItem, renderMenu } from './components/menu.ts';
import { renderButton } from './components/toolkit.ts';

type ActionHandler = (action: PanelAction) => void;

const MENU_ACTIONS: [PanelAction, string][] = [
  ['change', 'Change…'],
  ['rerun', 'Rerun'],
  ['tables', 'Tables for a paper'],
  ['methods', 'Methods and references'],
  ['score', 'Score a dataset…'],
  ['rows', 'Export rows and weights…'],
  ['copy-command', 'Copy as command'],
];

const RUN_ACTIONS: [PanelAction, string][] = [
  ['rename', 'Rename…'],
  ['delete', 'Delete'],
];

export function renderHeading(result: Result, label?: string): Child {
  const { request, dataset, rows, features } = result;
  const rowNoun = coversMissingOutcomes(result) ? 'rows with an outcome' : 'rows';
  const covariates = `${formatCount(features.length)} covariate${features.length === 1 ? '' : 's'}`;
  return [
    html(
      'h1',
      {},
      'Effect of ',
      html('b', {}, request.treatment),
      ' on ',
      html('b', {}, request.outcome),
    ),
    html(
      'p',
      { class: 'aside' },
      `${dataset.name} · ${formatCount(rows.used)} ${rowNoun} · ${covariates}`,
      label && ` · ${label}`,
    ),
  ];
}

export function renderActions(status: PanelStatus, runAction: ActionHandler, isRun = false): Child {
  if (status.kind !== 'done') return undefined;
  const items = [...MENU_ACTIONS, ...(isRun ? RUN_ACTIONS : [])].map(
    ([action, label]): MenuItem => [label, () => runAction(action)],
  );
  return [
    !status.saved && renderButton('Save…', () => runAction('save'), 'primary'),
    renderButton('Report…', () => runAction('report')),
    renderMenu('···', 'More actions', items, 'tool more'),
  ];
}

function renderError(status: PanelStatus, runAction: ActionHandler): Child {
  const hasRemedy =
    status.kind === 'failed' && status.diagnostics?.some(({ remedies }) => remedies.length > 0);
  const retry = html(
    'div',
    { class: 'buttons' },
    hasRemedy
      ? renderButton('Resolve…', () => runAction('resolve'), 'primary')
      : renderButton('Rerun', () => runAction('rerun'), 'primary'),
    renderButton('Change…', () => runAction('change')),
  );
  const renderMessage = (title: string, text: string): HTMLElement =>
    html('p', {}, html('strong', {}, title), ' ', text);
  if (status.kind === 'failed')
    return renderNotice(
      'fail',
      renderMessage('There is no result.', status.message),
      !status.isFinal && retry,
    );
  if (status.kind === 'cancelled')
    return renderNotice(
      'info',
      renderMessage('The run was cancelled.', 'Only the stages that had finished are shown.'),
      retry,
    );
  if (status.kind !== 'done' || status.dataset === 'unchanged') return undefined;
  return status.dataset === 'changed'
    ? renderNotice(
        'caution',
        renderMessage(
          'The dataset has changed',
          'since this analysis. These results describe the earlier data.',
        ),
        retry,
      )
    : renderNotice(
        'info',
        renderMessage(
          'The dataset was not found.',
          'The results are complete, but a rerun needs the file.',
        ),
        retry,
      );
}

/** The progress bar during a run, and any error after it. Progress updates preserve the button's focus. */
export function createStatusArea(runAction: ActionHandler): {
  element: HTMLElement;
  show(status: PanelStatus): void;
} {
  const stage = html('span', { role: 'status' });
  const bar = html('progress', { max: 1, 'aria-label': 'Progress of the analysis' });
  const running = html(
    'div',
    { class: 'running' },
    html('div', {}, stage, bar),
    renderButton('Cancel', () => runAction('cancel')),
  );
  const element = html('div');
  // The second click of a double click would land on whichever button has replaced the first.
  element.addEventListener('click', (event) => event.detail > 1 && event.stopPropagation(), true);
  return {
    element,
    show(status) {
      if (status.kind !== 'running') {
        const message = renderError(status, runAction);
        setChildren(element, message && html('div', { class: 'banner', role: 'alert' }, message));
        return;
      }
      if (stage.textContent !== status.progress.stage) stage.textContent = status.progress.stage;
      bar.value = status.progress.fraction;
      if (!running.isConnected) setChildren(element, running);
    },
  };
}
