// Naming and deleting runs.
import * as vscode from 'vscode';
import { InputError } from '../../schema/errors.ts';
import { findTabs, getFileName } from '../datasets.ts';
import { showAnalysis } from '../editor/show.ts';
import { notify } from '../notify.ts';
import { escapeMarkup } from '../plain-text.ts';
import type { Analyses } from './analyses.ts';
import { type AnalysisDocument, getRunId } from './document.ts';

const MAX_NAME_LENGTH = 80;

function assertRun({ uri }: AnalysisDocument, verb: string): void {
  if (!getRunId(uri))
    throw new InputError(
      'not-a-run',
      `${getFileName(uri)} is a file, not a kept run. ${verb} it in the explorer.`,
    );
}

export async function renameAnalysis(
  analyses: Analyses,
  document: AnalysisDocument,
): Promise<void> {
  assertRun(document, 'Rename');
  const name = await vscode.window.showInputBox({
    title: escapeMarkup(`Rename ${document.fullTitle}`),
    prompt: 'The name of this run. Leave it empty to show how it differs from the others.',
    value: document.name,
    ignoreFocusOut: true,
    validateInput: (text) =>
      text.length > MAX_NAME_LENGTH ? `Use at most ${MAX_NAME_LENGTH} characters.` : undefined,
  });
  if (name !== undefined) await analyses.rename(document, name.trim() || undefined);
}

export async function deleteAnalyses(
  analyses: Analyses,
  documents: AnalysisDocument[],
): Promise<void> {
  for (const document of documents) {
    assertRun(document, 'Delete');
    if (document.status.kind === 'running')
      throw new InputError(
        'still-running',
        `The analysis ${document.fullTitle} is running. Cancel it instead.`,
      );
  }
  const titles = documents.map(({ fullTitle }) => fullTitle);
  const subject = titles.length > 1 ? `${titles.length} analyses` : `the analysis ${titles[0]}`;
  const detail = [
    ...(titles.length > 1 ? [...titles.map(escapeMarkup), ''] : []),
    'The dataset, and any copy that you saved, stay as they are.',
  ].join('\n');
  const isConfirmed = await vscode.window.showWarningMessage(
    `Delete ${escapeMarkup(subject)}?`,
    { modal: true, detail },
    'Delete',
  );
  if (!isConfirmed) return;
  const deletions: { uri: vscode.Uri; wasOpen: boolean; restore: () => Promise<void> }[] = [];
  for (const document of documents) {
    const { uri } = document;
    const tabs = findTabs(uri);
    const restore = await analyses.delete(document);
    await vscode.window.tabGroups.close(tabs);
    if (restore) deletions.push({ uri, wasOpen: tabs.length > 0, restore });
  }
  if (deletions.length === 0) return;
  notify('Information', `Deleted ${subject}.`, {
    async Undo() {
      for (const { restore } of deletions) await restore();
      for (const { uri, wasOpen } of deletions) if (wasOpen) await showAnalysis(uri);
    },
  });
}
