import * as vscode from 'vscode';
import { VIEW_TYPE } from '../analyses/document.ts';
import { findTabs } from '../datasets.ts';

export function isAnalysisTab({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputCustom && input.viewType === VIEW_TYPE;
}

/** Opens an analysis beside the editor, in the group that already holds analyses if there is one. */
export async function showAnalysis(uri: vscode.Uri): Promise<void> {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const group =
    findTabs(uri).find(isAnalysisTab)?.group ??
    [activeTabGroup, ...all].find(({ tabs }) => tabs.some(isAnalysisTab));
  const fallbackColumn = activeTabGroup.activeTab
    ? vscode.ViewColumn.Beside
    : vscode.ViewColumn.Active;
  await vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE, {
    viewColumn: group?.viewColumn ?? fallbackColumn,
    preview: false,
  });
}
