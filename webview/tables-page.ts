import type { WebviewApi } from 'vscode-webview';
import type { PanelMessage, TablesMessage } from '../src/schema/panel-messages.ts';
import { renderAside } from './components/blocks.ts';
import { renderDisclosure } from './components/controls.ts';
import { renderResultTable } from './components/result-table.ts';
import { html, setChildren } from './dom.ts';

/** Every table of one analysis, or of several side by side. */
export function startTablesPage(app: HTMLElement, editor: WebviewApi<unknown>): void {
  addEventListener('message', ({ data }: MessageEvent<TablesMessage>) => {
    if (data.type !== 'tables') return;
    const { names, tables, omissions } = data;
    setChildren(
      app,
      html('header', { class: 'title' }, html('h1', {}, 'Tables'), renderAside(names.join(' · '))),
      html(
        'main',
        { class: 'tables-page' },
        tables.map(renderResultTable),
        omissions.length > 0 &&
          renderDisclosure('Other tables', () => omissions.map((text) => renderAside(text))),
      ),
    );
  });
  editor.postMessage({ type: 'ready' } satisfies PanelMessage);
}
