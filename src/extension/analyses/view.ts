import * as vscode from 'vscode';
import { escapeMarkup } from '../plain-text.ts';
import { type Analyses, describeAnalysis, type ListedAnalysis } from './analyses.ts';
import { createRunUri } from './document.ts';

const ICONS = { running: 'loading~spin', stored: 'graph-line', unstored: 'warning' };

function toTreeItem(analysis: ListedAnalysis): vscode.TreeItem {
  const { id, fileName, name, title, label, tooltip, state } = analysis;
  return {
    id,
    label: escapeMarkup(name ?? title),
    description: escapeMarkup(describeAnalysis(analysis)),
    tooltip: [label ?? [], tooltip.split('\n')].flat().map(escapeMarkup).join('\n'),
    iconPath: new vscode.ThemeIcon(ICONS[state]),
    contextValue: state === 'running' ? 'running' : 'finished',
    command: { command: 'ceteris.open', title: 'Open', arguments: [createRunUri(id, fileName)] },
  };
}

/** The "Causal Analyses" view of the explorer. */
export function registerAnalysesView(analyses: Analyses): vscode.Disposable {
  const changeEmitter = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changeEmitter,
    analyses.onDidChange(() => changeEmitter.fire()),
    // Another window may share the storage.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && changeEmitter.fire()),
    vscode.window.createTreeView<ListedAnalysis>('ceteris.analyses', {
      canSelectMany: true,
      treeDataProvider: {
        onDidChangeTreeData: changeEmitter.event,
        getChildren: () => analyses.list(),
        getTreeItem: toTreeItem,
      },
    }),
  );
}
