import * as vscode from 'vscode';
import type { AnalysisDocument } from '../analyses/document.ts';
import { exists, getFileName, createSource } from '../datasets.ts';
import { jobs } from '../jobs.ts';
import { isCancellation, log } from '../notify.ts';

/** Writing a file and typing both come as bursts of events. */
const DEBOUNCE_MS = 300;

/** Calls `onChange` once a file, or the text in its editor, has changed. */
export function watchFile(uri: vscode.Uri, onChange: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const handleChange = (changedUri: vscode.Uri): void => {
    if (changedUri.toString() !== uri.toString()) return;
    clearTimeout(timer);
    timer = setTimeout(onChange, DEBOUNCE_MS);
  };
  const subscriptions = [
    new vscode.Disposable(() => clearTimeout(timer)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => handleChange(document.uri)),
    vscode.workspace.onDidCloseTextDocument((document) => handleChange(document.uri)),
  ];
  if (uri.scheme === 'file') {
    // The name is no safe glob, so each of its special characters stands as "any character".
    const glob = getFileName(uri).replace(/[[\]{}*!]/g, '?');
    const pattern = new vscode.RelativePattern(vscode.Uri.joinPath(uri, '..'), glob);
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
      event(handleChange);
    subscriptions.push(watcher);
  }
  return vscode.Disposable.from(...subscriptions);
}

/** Keeps the dataset status of a finished analysis current: unchanged, changed or missing. */
export function watchDataset(document: AnalysisDocument): vscode.Disposable {
  let watcher: vscode.Disposable | undefined;
  let watchedResult: AnalysisDocument['result'];
  let comparisonController = new AbortController();

  async function compareHash(dataset: vscode.Uri, sha256: string): Promise<void> {
    comparisonController.abort();
    const { signal } = (comparisonController = new AbortController());
    let state: 'unchanged' | 'changed' | 'missing' = 'missing';
    try {
      if (await exists(dataset)) {
        state = 'changed';
        const hash = await jobs.run({ name: 'hash', input: createSource(dataset) }, { signal });
        if (hash === sha256) state = 'unchanged';
      }
    } catch (error) {
      if (isCancellation(error)) return;
      log.warn(`Could not compare ${getFileName(dataset)} with its analysis: ${String(error)}`);
    }
    const { status } = document;
    if (!signal.aborted && status.kind === 'done' && status.dataset !== state)
      document.update({ status: { ...status, dataset: state } });
  }

  function stopWatching(): void {
    comparisonController.abort();
    watcher?.dispose();
  }

  function updateWatcher(): void {
    const { plan, status } = document;
    const result = status.kind === 'done' ? document.result : undefined;
    if (result === watchedResult) return;
    watchedResult = result;
    stopWatching();
    if (!result || !plan) return;
    const startComparison = (): void => void compareHash(plan.dataset, result.dataset.sha256);
    watcher = watchFile(plan.dataset, startComparison);
    startComparison();
  }

  updateWatcher();
  return vscode.Disposable.from(document.onDidChange(updateWatcher), { dispose: stopWatching });
}
