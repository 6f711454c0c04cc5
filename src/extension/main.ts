import * as vscode from 'vscode';
import { createActions } from './actions.ts';
import { Analyses } from './analyses/analyses.ts';
import { VIEW_TYPE } from './analyses/document.ts';
import { Runs } from './analyses/runs.ts';
import { registerAnalysesView } from './analyses/view.ts';
import { registerCommands } from './commands.ts';
import { ResultEditor } from './editor/provider.ts';
import { waitForWrites } from './exports.ts';
import { jobs } from './jobs.ts';
import { ChoiceStore } from './questions/choice-store.ts';

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri } = context;
  const choiceStore = new ChoiceStore(context.workspaceState);
  const analyses = new Analyses(context);
  const runs = new Runs(analyses, choiceStore);
  const actions = createActions(analyses, runs, choiceStore);
  const editor = new ResultEditor(vscode.Uri.joinPath(extensionUri, 'dist'), analyses, actions);
  context.subscriptions.push(
    vscode.window.registerCustomEditorProvider(VIEW_TYPE, editor, {
      webviewOptions: { enableFindWidget: true },
    }),
    registerAnalysesView(analyses),
    ...registerCommands({ extensionUri, analyses, runs, choiceStore, actions }),
  );
}

export async function deactivate(): Promise<void> {
  jobs.dispose();
  await waitForWrites();
}
