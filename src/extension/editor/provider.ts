import * as vscode from 'vscode';
import type { HostMessage, PanelMessage } from '../../schema/panel-messages.ts';
import type { Actions } from '../actions.ts';
import type { Analyses } from '../analyses/analyses.ts';
import { type AnalysisDocument, getRunId, RESULT_SUFFIX } from '../analyses/document.ts';
import { getFileName } from '../datasets.ts';
import { loadMethods, saveExport } from '../exports.ts';
import { runAndReportErrors } from '../notify.ts';
import { renderPage } from './page.ts';
import { watchDataset, watchFile } from './watch.ts';

const MAX_TAB_LABEL_LENGTH = 48;

function formatTabTitle({ uri, name, label }: AnalysisDocument): string {
  const fileName = getFileName(uri);
  if (name || !label) return name ?? fileName;
  const isLong = label.length > MAX_TAB_LABEL_LENGTH;
  const shownLabel = isLong ? `${label.slice(0, MAX_TAB_LABEL_LENGTH - 1)}…` : label;
  return `${fileName.slice(0, -RESULT_SUFFIX.length)} · ${shownLabel}`;
}

/** The editor of runs and of `*.ceteris.json` files. */
export class ResultEditor implements vscode.CustomReadonlyEditorProvider<AnalysisDocument> {
  private readonly bundleDirectory: vscode.Uri;
  private readonly analyses: Analyses;
  private readonly actions: Actions;

  constructor(bundleDirectory: vscode.Uri, analyses: Analyses, actions: Actions) {
    this.bundleDirectory = bundleDirectory;
    this.analyses = analyses;
    this.actions = actions;
  }

  openCustomDocument(uri: vscode.Uri): Promise<AnalysisDocument> {
    return this.analyses.attach(uri);
  }

  resolveCustomEditor(document: AnalysisDocument, panel: vscode.WebviewPanel): void {
    const { bundleDirectory } = this;
    const { webview } = panel;
    const postMessage = (message: HostMessage): void => void webview.postMessage(message);
    let postedResult: AnalysisDocument['result'];

    function updateTitle(): void {
      if (getRunId(document.uri)) panel.title = formatTabTitle(document);
    }

    function sendState(): void {
      const { uri, title, label, status, result } = document;
      const isRun = getRunId(uri) !== undefined;
      // The page cannot clear a result, so it is reloaded, and posts `ready` again.
      if (postedResult && !result) webview.html = renderPage(webview, bundleDirectory);
      if (result && result !== postedResult) postMessage({ type: 'result', result });
      postedResult = result;
      postMessage({ type: 'status', title, label, isRun, status });
    }

    const handleMessage = async (message: PanelMessage): Promise<void> => {
      if (message.type === 'action')
        return message.action === 'methods'
          ? postMessage({ type: 'methods', methods: await loadMethods(document) })
          : this.actions[message.action](document);
      if (message.type === 'export') return saveExport(document, message);
      document.decisionInputs = message.type === 'decision-inputs' ? message.inputs : {};
      if (message.type !== 'ready') return;
      postedResult = undefined;
      sendState();
    };

    const subscriptions = [
      document.onDidChange(updateTitle),
      document.onDidChange(sendState),
      webview.onDidReceiveMessage((message: PanelMessage) =>
        runAndReportErrors(() => handleMessage(message)),
      ),
      watchDataset(document),
    ];
    if (document.uri.scheme === 'file')
      subscriptions.push(watchFile(document.uri, () => void this.analyses.reload(document)));
    panel.onDidDispose(() => {
      vscode.Disposable.from(...subscriptions).dispose();
      this.analyses.detach(document);
    });
    updateTitle();
    webview.options = { enableScripts: true, localResourceRoots: [bundleDirectory] };
    webview.html = renderPage(webview, bundleDirectory);
  }
}
