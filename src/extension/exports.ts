// Everything that Ceteris writes among the user's files, each only after a save dialog.
import { homedir } from 'node:os';
import { extname, posix } from 'node:path';
import * as vscode from 'vscode';
import {
  createExportKind,
  type OutputKind,
  REPORT_OUTPUT,
  ROWS_OUTPUT,
  SCORES_OUTPUT,
} from '../io/output-kinds.ts';
import { writeResult } from '../io/write-result.ts';
import { writeAtomically } from '../io/write.ts';
import { describeReleaseChange } from '../jobs/release.ts';
import type { Warning } from '../schema/diagnostic.ts';
import { InputError } from '../schema/errors.ts';
import type { PanelMessage } from '../schema/panel-messages.ts';
import type { Methods } from '../schema/report.ts';
import type { Result } from '../schema/result.ts';
import { type AnalysisDocument, RESULT_SUFFIX } from './analyses/document.ts';
import { chooseDataset, exists, getFileName, createSource } from './datasets.ts';
import { jobs } from './jobs.ts';
import { log, notify, withProgress } from './notify.ts';
import { withSheetChoice } from './questions/remedies.ts';

const { Notification, Window } = vscode.ProgressLocation;
const MAX_SHOWN_WARNINGS = 2;
const writes = new Set<Promise<unknown>>();

/** Settles once every write has been completed or withdrawn. */
export function waitForWrites(): Promise<unknown> {
  return Promise.allSettled(writes);
}

export function requireResult({ result, status }: AnalysisDocument): Result {
  if (result && status.kind === 'done') return result;
  const message = status.kind === 'failed' ? status.message : 'This analysis has not finished.';
  throw new InputError('no-result', message);
}

function getDefaultDirectory({ uri, plan }: AnalysisDocument, dataset = plan?.dataset): vscode.Uri {
  const installation = vscode.Uri.joinPath(vscode.Uri.file(import.meta.dirname), '..').path;
  const neighbour = [uri, dataset].find(
    (file) => file?.scheme === 'file' && !file.path.startsWith(`${installation}/`),
  );
  if (neighbour) return vscode.Uri.joinPath(neighbour, '..');
  return vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
}

async function askDestination(
  title: string,
  folder: vscode.Uri,
  fileName: string,
): Promise<vscode.Uri> {
  const extension = extname(fileName).slice(1);
  const destination = await vscode.window.showSaveDialog({
    title,
    defaultUri: vscode.Uri.joinPath(folder, fileName),
    filters: { [extension.toUpperCase()]: [extension] },
  });
  if (!destination) throw new vscode.CancellationError();
  if (destination.scheme === 'file') return destination;
  throw new InputError(
    'foreign-destination',
    'Ceteris writes files on the machine that holds the workspace. Choose a folder there.',
  );
}

/** Writes atomically, and never over the analysis, its dataset, `others` or a file that is not of `kind`. */
async function write(
  { uri, plan }: AnalysisDocument,
  destination: vscode.Uri,
  content: Parameters<typeof writeAtomically>[1],
  kind: OutputKind,
  ...others: vscode.Uri[]
): Promise<void> {
  const inputs = [uri, plan?.dataset, ...others].flatMap((input) =>
    input?.scheme === 'file' ? [input.fsPath] : [],
  );
  const writing = writeAtomically(destination.fsPath, content, inputs, kind);
  writes.add(writing);
  await writing.finally(() => writes.delete(writing));
}

function openInEditor(uri: vscode.Uri): Thenable<unknown> {
  return vscode.commands.executeCommand('vscode.open', uri);
}

export async function saveResult(document: AnalysisDocument): Promise<void> {
  const result = requireResult(document);
  const fileName = document.fileStem + RESULT_SUFFIX;
  let destination = await askDestination('Save Analysis', getDefaultDirectory(document), fileName);
  if (!destination.path.endsWith(RESULT_SUFFIX)) {
    // Only this suffix opens in the panel. The dialog has not confirmed replacing a file of the new name.
    const path = destination.path.replace(/(\.ceteris|\.json)?$/, RESULT_SUFFIX);
    destination = destination.with({ path });
    if (await exists(destination))
      throw new InputError(
        'file-exists',
        `${getFileName(destination)} already exists. Choose it by its full name to replace it.`,
      );
  }
  await writeResult(destination.fsPath, result);
  if (document.status.kind === 'done')
    document.update({ status: { ...document.status, saved: true } });
}

export async function saveReport(document: AnalysisDocument): Promise<void> {
  const result = requireResult(document);
  const fileName = `${document.fileStem}.html`;
  const destination = await askDestination(
    'Export Report',
    getDefaultDirectory(document),
    fileName,
  );
  const html = await withProgress(Window, 'Writing the report', (signal) =>
    jobs.run({ name: 'report', input: { result, inputs: document.decisionInputs } }, { signal }),
  );
  await write(document, destination, html, REPORT_OUTPUT);
  // The browser of a remote window is on another machine than the file.
  const offers = { 'Open in Browser': () => vscode.env.openExternal(destination) };
  notify('Information', `Wrote ${getFileName(destination)}.`, vscode.env.remoteName ? {} : offers);
}

export function loadMethods(document: AnalysisDocument): Promise<Methods> {
  const input = requireResult(document);
  return withProgress(Window, 'Writing the methods', (signal) =>
    jobs.run({ name: 'methods', input }, { signal }),
  );
}

/** The count of unsupported rows comes first. The log has every warning. */
function notifyScored(destination: vscode.Uri, warnings: Warning[]): void {
  const confirmation = `Wrote ${getFileName(destination)}.`;
  const offers = { Open: () => openInEditor(destination) };
  if (warnings.length === 0) return notify('Information', confirmation, offers);
  const isUnsupported = ({ code }: Warning): number => Number(code === 'unsupported-rows');
  const messages = warnings
    .toSorted((a, b) => isUnsupported(b) - isUnsupported(a))
    .map(({ message }) => message);
  for (const message of messages) log.warn(message);
  const remainder = messages.length > MAX_SHOWN_WARNINGS ? ['The log has more warnings.'] : [];
  const text = [confirmation, ...messages.slice(0, MAX_SHOWN_WARNINGS), ...remainder].join(' ');
  notify('Warning', text, { ...offers, 'Show Log': () => log.show() });
}

export async function saveScores(document: AnalysisDocument): Promise<void> {
  const result = requireResult(document);
  const analysed = document.plan!.dataset;
  const title = 'Score a Dataset';
  const dataset = await chooseDataset(title, (await exists(analysed)) ? [analysed] : []);
  const fileName = `${posix.parse(dataset.path.replace(/\.gz$/i, '')).name}-scored.csv`;
  const destination = await askDestination(title, getDefaultDirectory(document, dataset), fileName);
  const warnings: Warning[] = [];
  await withSheetChoice(createSource(dataset), (source) =>
    withProgress(Notification, `Scoring ${getFileName(dataset)}`, (signal) => {
      const job = { name: 'score', input: { result, source } } as const;
      const chunks = jobs.stream(job, { signal }, (warning) => warnings.push(warning));
      return write(document, destination, chunks, SCORES_OUTPUT, dataset);
    }),
  );
  notifyScored(destination, warnings);
}

export async function saveRows(document: AnalysisDocument, dataset: vscode.Uri): Promise<void> {
  const result = requireResult(document);
  const { request, dataset: analysed } = result;
  const source = createSource(dataset);
  if ((await jobs.run({ name: 'hash', input: source })) !== analysed.sha256) {
    throw new InputError(
      'changed-dataset',
      `${getFileName(dataset)} has changed since this analysis. Rerun it, then export the rows.`,
    );
  }
  const destination = await askDestination(
    'Export Rows',
    getDefaultDirectory(document),
    `${document.fileStem}-rows.csv`,
  );
  await withProgress(Notification, 'Repeating the analysis for its rows', (signal) => {
    const chunks = jobs.stream({ name: 'rows', input: { source, request } }, { signal });
    return write(document, destination, chunks, ROWS_OUTPUT, dataset);
  });
  const message = describeReleaseChange(result);
  notifyScored(destination, message ? [{ code: 'other-release', message }] : []);
}

/** Saves a chart or its numbers, as the panel has drawn them. */
export async function saveExport(
  document: AnalysisDocument,
  { fileName, encoding, content }: Extract<PanelMessage, { type: 'export' }>,
): Promise<void> {
  const destination = await askDestination(
    'Export',
    getDefaultDirectory(document),
    posix.basename(fileName),
  );
  const bytes = Buffer.from(content, encoding);
  await write(document, destination, bytes, createExportKind(bytes));
}
