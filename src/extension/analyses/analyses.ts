import { posix } from 'node:path';
import * as vscode from 'vscode';
import { InputError } from '../../schema/errors.ts';
import { formatEffect } from '../../schema/format.ts';
import type { Request } from '../../schema/request.ts';
import type { Result } from '../../schema/result.ts';
import { describeHeadline } from '../../schema/wording.ts';
import { getFileName } from '../datasets.ts';
import { jobs } from '../jobs.ts';
import { AnalysisDocument, getRunId } from './document.ts';
import { type Entry, getHistoryDirectory, getStartTime, History } from './history.ts';
import { createLabels } from './labels.ts';

/** `unstored`: finished, but storage refused it, so it lives only as long as this window. */
export type ListedAnalysis = Entry & { state: 'running' | 'stored' | 'unstored'; label?: string };

/** The text beside an analysis's name, or beside its title if it has no name. */
export function describeAnalysis({
  name,
  title,
  label,
  description,
  state,
}: ListedAnalysis): string {
  return [state === 'unstored' && 'not kept', name ? title : label, description]
    .filter(Boolean)
    .join(' · ');
}

interface StoredPlan {
  dataset: string;
  request: Request;
}

function createEntry(id: string, document: AnalysisDocument): Entry {
  const { plan, result, status } = document;
  const contrasts = status.kind === 'done' && result ? result.contrasts : [];
  const dataset = plan ? getFileName(plan.dataset) : '';
  const effects = contrasts.flatMap(({ effect }) =>
    effect ? [formatEffect(effect, result!.scale)] : [],
  );
  return {
    id,
    fileName: getFileName(document.uri),
    title: document.title,
    description: [...effects, dataset].join(' · '),
    tooltip: [
      ...contrasts.map((contrast) => describeHeadline(result!, contrast)),
      `${dataset}, estimator ${plan?.request.estimator}, ${getStartTime(id).toLocaleString()}`,
    ].join('\n'),
    name: document.name,
    inputs: plan && {
      request: plan.request,
      directory: posix.dirname(vscode.workspace.asRelativePath(plan.dataset)),
      ...(contrasts.length > 0 && { sha256: result!.dataset.sha256, rowCount: result!.rows.read }),
    },
  };
}

/** Every analysis of the workspace: those in storage, and those that only this window holds. */
export class Analyses {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  private readonly unstoredDocuments = new Map<string, AnalysisDocument>();
  private readonly attachedDocuments = new Map<string, AnalysisDocument>();
  private lastListing = Promise.resolve<ListedAnalysis[]>([]);
  private readonly history: History;
  private readonly state: vscode.Memento;

  constructor({ storageUri, globalStorageUri, workspaceState }: vscode.ExtensionContext) {
    // A window without a folder has no storage of its own.
    const storage = storageUri ?? globalStorageUri;
    this.history = new History(getHistoryDirectory(storage.fsPath));
    this.state = workspaceState;
  }

  /** Newest first. */
  async list(): Promise<ListedAnalysis[]> {
    const unstored = [...this.unstoredDocuments].map(([id, document]): ListedAnalysis => ({
      ...createEntry(id, document),
      state: document.status.kind === 'done' ? 'unstored' : 'running',
    }));
    const stored = (await this.history.list())
      .filter(({ id }) => !unstored.some((entry) => entry.id === id))
      .map((entry): ListedAnalysis => ({ ...entry, state: 'stored' }));
    const analyses = [...unstored, ...stored].sort((a, b) => b.id.localeCompare(a.id));
    const labels = createLabels(analyses);
    return analyses.map((analysis) => ({ ...analysis, label: labels.get(analysis.id) }));
  }

  /** Never rejects: a result that cannot be read opens as a failure that says why. */
  async open(uri: vscode.Uri): Promise<AnalysisDocument> {
    const openDocument =
      this.unstoredDocuments.get(getRunId(uri) ?? '') ?? this.attachedDocuments.get(uri.toString());
    if (openDocument) return openDocument;
    const document = new AnalysisDocument(uri);
    await Promise.all([this.reload(document), this.updateLabels([document])]);
    return document;
  }

  async reload(document: AnalysisDocument): Promise<void> {
    const stored = this.state.get<StoredPlan>(document.uri.toString());
    const plan = stored && { request: stored.request, dataset: vscode.Uri.parse(stored.dataset) };
    try {
      document.finish(await this.readResult(document.uri));
    } catch (error) {
      document.update({ plan });
      document.fail(error);
    }
  }

  /** Lists a run that has started, and persists its plan, so that it can be run again after a reload. */
  track(document: AnalysisDocument): void {
    const { uri, plan } = document;
    const stored = plan && { request: plan.request, dataset: plan.dataset.toString() };
    this.unstoredDocuments.set(getRunId(uri)!, document);
    void this.state.update(uri.toString(), stored satisfies StoredPlan | undefined);
    this.publishChange();
  }

  release(uri: vscode.Uri): void {
    this.unstoredDocuments.delete(getRunId(uri)!);
    this.dropUnusedPlan(uri);
    this.publishChange();
  }

  /** Moves a finished run to storage. If that fails, the run stays in memory. */
  async store(document: AnalysisDocument, result: Result): Promise<void> {
    const id = getRunId(document.uri)!;
    try {
      await this.history.store(createEntry(id, document), result);
      this.unstoredDocuments.delete(id);
      void this.state.update(document.uri.toString(), undefined);
    } finally {
      this.publishChange();
    }
  }

  /** Opens an analysis for an editor, so that commands act on the same document that it shows. */
  async attach(uri: vscode.Uri): Promise<AnalysisDocument> {
    const document = await this.open(uri);
    this.attachedDocuments.set(uri.toString(), document);
    return document;
  }

  detach({ uri }: AnalysisDocument): void {
    this.attachedDocuments.delete(uri.toString());
    this.dropUnusedPlan(uri);
  }

  async rename(document: AnalysisDocument, name: string | undefined): Promise<void> {
    const id = getRunId(document.uri)!;
    if (this.history.has(id)) await this.history.rename(id, name);
    document.update({ name, label: name });
    this.publishChange();
  }

  /** Returns a function that undoes the deletion, if there was a result to delete. */
  async delete(document: AnalysisDocument): Promise<(() => Promise<void>) | undefined> {
    const id = getRunId(document.uri)!;
    const restoreFiles = this.history.has(id) ? await this.history.delete(id) : undefined;
    const wasUnstored = this.unstoredDocuments.has(id);
    this.release(document.uri);
    if (wasUnstored) return async () => this.track(document);
    return restoreFiles && (() => restoreFiles().then(() => this.publishChange()));
  }

  /** A run's label depends on the other runs, so any change may alter that of every open document. */
  private publishChange(): void {
    this.changeEmitter.fire();
    void this.updateLabels([
      ...this.unstoredDocuments.values(),
      ...this.attachedDocuments.values(),
    ]);
  }

  private async updateLabels(documents: AnalysisDocument[]): Promise<void> {
    // Listings run in order, so that an earlier one cannot overwrite the labels of a later one.
    this.lastListing = this.lastListing.then(() => this.list());
    const listed = new Map((await this.lastListing).map((analysis) => [analysis.id, analysis]));
    for (const document of documents) {
      const id = getRunId(document.uri) ?? '';
      const { name, label } = listed.get(id) ?? document;
      if (name !== document.name || label !== document.label) document.update({ name, label });
    }
  }

  /** A run that has ended needs no plan once no editor is left to rerun it from. */
  private dropUnusedPlan(uri: vscode.Uri): void {
    const id = getRunId(uri);
    if (id && !this.unstoredDocuments.has(id) && !this.attachedDocuments.has(uri.toString()))
      void this.state.update(uri.toString(), undefined);
  }

  /** In a child process: migrating an old result needs the engine, which the extension does not bundle. */
  private async readResult(uri: vscode.Uri): Promise<Result> {
    if (uri.scheme === 'file') return jobs.run({ name: 'readResult', input: { path: uri.fsPath } });
    const id = getRunId(uri);
    if (!id) {
      const bytes = await vscode.workspace.fs.readFile(uri);
      return jobs.run({
        name: 'readResult',
        input: { path: uri.fsPath, text: new TextDecoder().decode(bytes) },
      });
    }
    if (this.history.has(id))
      return jobs.run({ name: 'readResult', input: { path: this.history.getResultPath(id) } });
    throw new InputError(
      'no-result',
      this.state.get(uri.toString())
        ? 'The window was closed or reloaded before this analysis had a result to keep. Run it again.'
        : 'This analysis has been deleted.',
    );
  }
}
