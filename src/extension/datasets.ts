import { statSync } from 'node:fs';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { DatasetSource } from '../io/dataset.ts';
import { DATASET_GLOB, DATASET_PATTERN, listDialogFilters } from '../io/formats/file-patterns.ts';
import { InputError } from '../schema/errors.ts';
import type { Result } from '../schema/result.ts';
import { escapeMarkup } from './plain-text.ts';

const MAX_LISTED_FILES = 2000;
const SNIFFED_LINE_COUNT = 50;

export function getFileName(uri: vscode.Uri): string {
  return posix.basename(uri.path);
}

/** The file of a tab. Unlike a text editor, a tab also exists for a binary or very large file. */
export function getTabUri({ input }: vscode.Tab): vscode.Uri | undefined {
  const hasUri = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return hasUri ? input.uri : undefined;
}

export function findTabs(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter((tab) => getTabUri(tab)?.toString() === uri.toString());
}

export function getActiveUri(): vscode.Uri | undefined {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  return tab && getTabUri(tab);
}

/** Where the dataset of a result was when it was analysed. */
export function resolveDatasetUri({ dataset: { name, path } }: Result): vscode.Uri {
  return path ? vscode.Uri.file(path) : vscode.Uri.from({ scheme: 'untitled', path: name });
}

/** The editor's document, if it holds text that no file does. */
export function findUnsavedDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    (document) =>
      document.uri.toString() === uri.toString() && (document.isDirty || uri.scheme !== 'file'),
  );
}

/** Changes whenever the dataset's content does. */
export function getDatasetVersion(uri: vscode.Uri): string {
  const unsavedDocument = findUnsavedDocument(uri);
  if (unsavedDocument) return `edit ${unsavedDocument.version}`;
  try {
    return `time ${statSync(uri.fsPath).mtimeMs}`;
  } catch {
    return 'unreadable';
  }
}

/** Whether there is such a file, or such an unsaved editor. */
export async function exists(uri: vscode.Uri): Promise<boolean> {
  if (findUnsavedDocument(uri)) return true;
  return vscode.workspace.fs.stat(uri).then(
    ({ type }) => (type & vscode.FileType.File) !== 0,
    () => false,
  );
}

/** The dataset as the user sees it, unsaved edits included. */
export function createSource(uri: vscode.Uri): DatasetSource {
  const name = getFileName(uri);
  const path = uri.scheme === 'file' ? uri.fsPath : undefined;
  const text = findUnsavedDocument(uri)?.getText();
  if (text !== undefined) return { name, path, text };
  // VS Code does not share an editor of over 50 MB with extensions, nor does a custom editor share its edits.
  if (path && !findTabs(uri).some((tab) => tab.isDirty)) return { name, path };
  throw new InputError(
    'unsaved-dataset',
    `Ceteris cannot read ${name} from its editor. Save it to a file, then try again.`,
  );
}

/** An untitled editor is one if it has a delimited line with another below it. */
function isDataset(uri: vscode.Uri): boolean {
  if (uri.scheme !== 'untitled') return DATASET_PATTERN.test(uri.path);
  const start = findUnsavedDocument(uri)?.getText(new vscode.Range(0, 0, SNIFFED_LINE_COUNT, 0));
  // The text of an editor of over 50 MB is not shared.
  return (
    start === undefined ||
    start
      .trim()
      .split('\n')
      .slice(0, -1)
      .some((line) => /[,;|\t]/.test(line))
  );
}

export function getActiveDataset(): vscode.Uri | undefined {
  const uri = getActiveUri();
  return uri && isDataset(uri) ? uri : undefined;
}

export async function browseForDataset(title: string): Promise<vscode.Uri> {
  const filters = listDialogFilters();
  const [uri] = (await vscode.window.showOpenDialog({ title: escapeMarkup(title), filters })) ?? [];
  if (!uri) throw new vscode.CancellationError();
  return uri;
}

interface DatasetItem extends vscode.QuickPickItem {
  uri?: vscode.Uri;
}

async function listDatasetItems(preferredUris: vscode.Uri[]): Promise<DatasetItem[]> {
  const openUris = vscode.workspace.textDocuments.map(({ uri }) => uri);
  const workspaceUris = await vscode.workspace.findFiles(
    DATASET_GLOB,
    '**/{node_modules,.*}/**',
    MAX_LISTED_FILES,
  );
  const uris = [
    ...preferredUris,
    ...openUris.filter((uri) => isDataset(uri) && findTabs(uri).length > 0),
    ...workspaceUris.sort((a, b) => a.path.localeCompare(b.path)),
  ];
  const items = [...new Map(uris.map((uri) => [uri.toString(), uri])).values()].map((uri) => {
    const directory = posix.dirname(vscode.workspace.asRelativePath(uri));
    return {
      label: escapeMarkup(getFileName(uri)),
      description: directory === '.' ? '' : escapeMarkup(directory),
      uri,
    };
  });
  return [...items, { label: '$(folder-opened) Browse…', alwaysShow: true }];
}

/** Offers `first`, then the open datasets, then those of the workspace. */
export async function chooseDataset(
  title: string,
  preferredUris: vscode.Uri[] = [],
): Promise<vscode.Uri> {
  const item = await vscode.window.showQuickPick(listDatasetItems(preferredUris), {
    title,
    placeHolder: 'Which dataset?',
    matchOnDescription: true,
  });
  if (!item) throw new vscode.CancellationError();
  return item.uri ?? browseForDataset(title);
}
