// The page of a paper's tables, for one analysis or for several side by side.
import * as vscode from 'vscode';
import { InputError } from '../schema/errors.ts';
import type { TablesMessage } from '../schema/panel-messages.ts';
import { TABLES } from '../schema/tables/registry.ts';
import { createSideBySideTable, type NamedAnalysis } from '../schema/tables/side-by-side.ts';
import { type Analyses, describeAnalysis, type ListedAnalysis } from './analyses/analyses.ts';
import {
  type AnalysisDocument,
  createRunUri,
  getRunId,
  RESULT_SUFFIX,
} from './analyses/document.ts';
import { getFileName } from './datasets.ts';
import { renderPage } from './editor/page.ts';
import { requireResult } from './exports.ts';
import { escapeMarkup } from './plain-text.ts';

/** A run's name in Causal Analyses, or a file's name. */
function getAnalysisName({ uri, title }: AnalysisDocument, listed: ListedAnalysis[]): string {
  const id = getRunId(uri);
  if (id === undefined) return getFileName(uri).replace(RESULT_SUFFIX, '');
  const { name, label } = listed.find((analysis) => analysis.id === id) ?? {};
  return name ?? (label ? `${title} (${label})` : title);
}

/** Asks which finished analyses to show. The one in the active editor, `active`, is preselected. */
export async function chooseAnalyses(
  analyses: Analyses,
  active?: vscode.Uri,
): Promise<vscode.Uri[]> {
  const listed = (await analyses.list()).filter(({ state }) => state !== 'running');
  const items = listed.map((analysis) => ({
    label: escapeMarkup(analysis.name ?? analysis.title),
    description: escapeMarkup(describeAnalysis(analysis)),
    uri: createRunUri(analysis.id, analysis.fileName),
    picked: active !== undefined && analysis.id === getRunId(active),
  }));
  if (active && getRunId(active) === undefined)
    items.unshift({
      label: escapeMarkup(getFileName(active)),
      description: '',
      uri: active,
      picked: true,
    });
  if (items.length === 0)
    throw new InputError('no-analysis', 'There is no finished analysis to make tables from.');
  const options = { placeHolder: 'Which analyses stand side by side?', matchOnDescription: true };
  const picked =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { ...options, canPickMany: true })
      : items;
  if (!picked?.length) throw new vscode.CancellationError();
  return picked.map(({ uri }) => uri);
}

function createTablesMessage(analyses: NamedAnalysis[]): TablesMessage {
  const message: TablesMessage = {
    type: 'tables',
    names: analyses.map(({ name }) => name),
    tables: [],
    omissions: [],
  };
  for (const definition of Object.values(TABLES)) {
    try {
      message.tables.push(createSideBySideTable(definition, analyses));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      message.omissions.push(error.message);
    }
  }
  return message;
}

export async function showTables(analyses: Analyses, documents: AnalysisDocument[]): Promise<void> {
  const listed = await analyses.list();
  const message = createTablesMessage(
    documents.map((document) => ({
      name: getAnalysisName(document, listed),
      analysis: requireResult(document),
    })),
  );
  const bundleDirectory = vscode.Uri.file(import.meta.dirname);
  const panel = vscode.window.createWebviewPanel(
    'ceteris.tables',
    documents.length > 1 ? `Tables of ${documents.length} Analyses` : 'Tables',
    vscode.ViewColumn.Active,
    { enableScripts: true, enableFindWidget: true, localResourceRoots: [bundleDirectory] },
  );
  // The page's only message is `ready`, which it posts whenever it becomes visible.
  const subscription = panel.webview.onDidReceiveMessage(() => panel.webview.postMessage(message));
  panel.onDidDispose(() => void subscription.dispose());
  panel.webview.html = renderPage(panel.webview, bundleDirectory, 'tables');
}
