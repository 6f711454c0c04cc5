import * as vscode from 'vscode';
import type { DatasetSource } from '../io/dataset.ts';
import { toCommandLine } from '../schema/command-line.ts';
import { InputError } from '../schema/errors.ts';
import type { Result } from '../schema/result.ts';
import type { Plan } from './analyses/document.ts';
import { findUnsavedDocument, getFileName } from './datasets.ts';
import { jobs } from './jobs.ts';
import { escapeMarkup } from './plain-text.ts';

const CONFIRMATION_MS = 4000;
const SAVE_AND_COPY = 'Save and Copy';
const COPY_ANYWAY = 'Copy Anyway';

/** A command reads the file on disk. If that is not what `result` came from, asks what to do. */
async function confirmFileContent(dataset: vscode.Uri, result: Result | undefined): Promise<void> {
  const file = { name: getFileName(dataset), path: dataset.fsPath };
  const unsavedDocument = findUnsavedDocument(dataset);
  // A run without a result has no hash, and would read the editor's text.
  const isAnalysedContent = async (source: DatasetSource): Promise<boolean> =>
    result
      ? (await jobs.run({ name: 'hash', input: source })) === result.dataset.sha256
      : source.text === unsavedDocument?.getText();
  if (await isAnalysedContent(file)) return;
  const canSave =
    unsavedDocument && (await isAnalysedContent({ ...file, text: unsavedDocument.getText() }));
  const choice = await vscode.window.showWarningMessage(
    escapeMarkup(
      canSave
        ? `This analysis includes unsaved changes to ${file.name}.`
        : `${file.name} is not the data that this analysis read.`,
    ),
    {
      modal: true,
      detail: 'The command reads the file as it is saved, so its answer would differ.',
    },
    ...(canSave ? [SAVE_AND_COPY] : []),
    COPY_ANYWAY,
  );
  const isAccepted =
    choice === SAVE_AND_COPY ? await unsavedDocument!.save() : choice === COPY_ANYWAY;
  if (!isAccepted) throw new vscode.CancellationError();
}

/** Copies the `ceteris estimate` call for `plan`, whose dataset must exist. */
export async function copyCommand({ dataset, request }: Plan, result?: Result): Promise<void> {
  if (dataset.scheme !== 'file')
    throw new InputError(
      'unsaved-dataset',
      `A command needs a file. Save ${getFileName(dataset)}, then copy the command again.`,
    );
  await confirmFileContent(dataset, result);
  // A new terminal starts in the workspace's root, if there is just one.
  const hasSingleRoot = vscode.workspace.workspaceFolders?.length === 1;
  const path = hasSingleRoot ? vscode.workspace.asRelativePath(dataset, false) : dataset.fsPath;
  const shell = /(pwsh|powershell|cmd)(\.exe)?$/i.test(vscode.env.shell) ? 'powershell' : 'posix';
  await vscode.env.clipboard.writeText(toCommandLine(request, path, shell));
  vscode.window.setStatusBarMessage('$(check) Copied the command', CONFIRMATION_MS);
}
