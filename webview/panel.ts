import type { WebviewApi } from 'vscode-webview';
import type {
  HostMessage,
  PanelAction,
  PanelMessage,
  PanelStatus,
  StatusMessage,
} from '../src/schema/panel-messages.ts';
import type { Result } from '../src/schema/result.ts';
import { redrawDialogCharts } from './charts/frame.ts';
import { setChildren, html } from './dom.ts';
import { renderDropdown, renderField } from './components/controls.ts';
import { openDialog } from './components/dialog.ts';
import { renderMethods } from './components/methods.ts';
import { createTabs } from './components/toolkit.ts';
import type { ViewContext, ViewState } from './view-context.ts';
import { renderActions, renderHeading, createStatusArea } from './header.ts';
import { onThemeChange } from './theme.ts';
import { VIEWS, type View } from './views/index.ts';
import { formatContrast } from '../src/schema/wording.ts';

const REPORTED_KEYS = ['better', 'cost', 'budget', 'profile', 'scoreModel'] as const;

/** The panel in the editor: an empty page that posts `ready`, and renders the messages that it receives. */
export function startPanel(app: HTMLElement, editor: WebviewApi<ViewState>): void {
  const state = editor.getState() ?? {};
  let result: Result | undefined;
  let status: PanelStatus | undefined;
  let runLabel: string | undefined;
  let drawnInputs: string | undefined;

  const postMessage = (message: PanelMessage): void => editor.postMessage(message);
  const runAction = (action: PanelAction): void => postMessage({ type: 'action', action });
  const postDecisionInputs = ({ better, cost, budget, profile, scoreModel }: ViewState): void =>
    postMessage({ type: 'decision-inputs', inputs: { better, cost, budget, profile, scoreModel } });
  const updateState = (change: ViewState): void => {
    editor.setState(Object.assign(state, change));
    if (REPORTED_KEYS.some((key) => key in change)) postDecisionInputs(state);
  };

  const title = html('div', { class: 'title' });
  const buttons = html('div', { class: 'buttons' });
  const contrastSwitch = html('div', { class: 'contrast' });
  const progress = createStatusArea(runAction);
  const tabBar = createTabs(VIEWS, state.tab ?? 'summary', (tab) => {
    if (tab === (state.tab ?? 'summary')) return;
    updateState({ tab, scroll: 0 });
    // The toolkit unhides the new view after this event, and charts must be able to measure it.
    queueMicrotask(drawView);
  });
  const main = html('main', { hidden: true }, tabBar.element);

  function createContext(result: Result): ViewContext {
    const contrastIndex = Math.min(state.contrast ?? 0, result.contrasts.length - 1);
    return {
      result,
      contrast: result.contrasts[contrastIndex],
      contrastIndex,
      medium: 'panel',
      isRunning: status?.kind === 'running',
      state,
      updateState,
      saveFile: (file) => postMessage({ type: 'export', ...file }),
      runAction: status?.kind === 'done' ? runAction : undefined,
      openTab: (tab) => tabBar.select(tab),
    };
  }

  const getActiveView = (): View => VIEWS.find(({ id }) => id === state.tab) ?? VIEWS[0];
  const serializeInputs = (result: Result): string | undefined =>
    JSON.stringify(getActiveView().getInputs?.(createContext(result)));

  function drawView(): void {
    if (!result?.contrasts.length) return;
    const { id, title, render: draw } = getActiveView();
    const { scroll = 0 } = state;
    main.hidden = false;
    for (const [tab, container] of tabBar.views) {
      container.hidden = tab !== id;
      setChildren(
        container,
        tab === id && [html('h2', { class: 'unseen' }, title), draw(createContext(result))],
      );
    }
    drawnInputs = serializeInputs(result);
    scrollTo(0, scroll);
    // The tree has its height only once it has measured its width.
    if (scrollY < scroll)
      requestAnimationFrame(() => requestAnimationFrame(() => scrollTo(0, scroll)));
  }

  /** Redraws the active view only if its inputs changed, which preserves its focus and zoom. */
  function updateView(): void {
    if (result && (drawnInputs === undefined || drawnInputs !== serializeInputs(result)))
      drawView();
  }

  function showResult(next: Result): void {
    result = next;
    setChildren(title, renderHeading(next, runLabel));
    const selectContrast = (contrast: number): void => {
      updateState({ contrast, collapsed: undefined, pinned: undefined });
      drawView();
    };
    const names = next.contrasts.map(formatContrast);
    setChildren(
      contrastSwitch,
      names.length > 1 &&
        renderField(
          'Contrast',
          renderDropdown(names, createContext(next).contrastIndex, selectContrast),
        ),
    );
    updateView();
  }

  function showStatus({ status: next, title: name, label, isRun }: StatusMessage): void {
    const previous = status?.kind;
    status = next;
    app.dataset.status = next.kind;
    runLabel = label;
    setChildren(title, result ? renderHeading(result, label) : html('h1', {}, name));
    setChildren(buttons, renderActions(next, runAction, isRun));
    progress.show(next);
    if (next.kind !== previous) updateView();
  }

  setChildren(
    app,
    html(
      'header',
      {},
      html('div', { class: 'masthead' }, title, buttons),
      progress.element,
      contrastSwitch,
    ),
    main,
  );
  addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
    if (data.type === 'result') showResult(data.result);
    else if (data.type === 'methods')
      openDialog('Methods', [html('h2', {}, 'Methods'), renderMethods(data.methods)]);
    else if (data.type === 'status') showStatus(data);
  });
  addEventListener('scroll', () => updateState({ scroll: scrollY }), { passive: true });
  onThemeChange(() => {
    drawView();
    redrawDialogCharts();
  });
  postMessage({ type: 'ready' });
  if (REPORTED_KEYS.some((key) => state[key] !== undefined)) postDecisionInputs(state);
}
