import * as vscode from 'vscode';
import type { Diagnostic } from '../../schema/diagnostic.ts';
import type { Result } from '../../schema/result.ts';
import { createSource, findTabs, getDatasetVersion } from '../datasets.ts';
import { showAnalysis } from '../editor/show.ts';
import { saveResult } from '../exports.ts';
import { runEstimateJob } from '../jobs.ts';
import {
  runAndReportErrors,
  isCancellation,
  log,
  logFailure,
  notify,
  notifyFailure,
  withProgress,
} from '../notify.ts';
import type { ChoiceStore } from '../questions/choice-store.ts';
import { askRemedies } from '../questions/remedies.ts';
import type { Analyses } from './analyses.ts';
import {
  AnalysisDocument,
  type Plan,
  RESULT_SUFFIX,
  getRunId,
  createRunUri,
  getFileStem,
} from './document.ts';
import { createId } from './history.ts';

function listAnswerableDiagnostics({ status }: AnalysisDocument): Diagnostic[] {
  const diagnostics = status.kind === 'failed' ? status.diagnostics : undefined;
  return diagnostics?.filter(({ remedies }) => remedies.length > 0) ?? [];
}

/** An override is never offered unasked as the first answer: Enter would accept it. */
function hasLikelyRemedies(diagnostics: Diagnostic[]): boolean {
  return (
    diagnostics.length > 0 && diagnostics.every(({ remedies }) => !remedies[0].patch.set?.allow)
  );
}

/** Equal for two runs that would give the same result. */
function getRunKey({ dataset, request }: Plan): string {
  return JSON.stringify([dataset.toString(), getDatasetVersion(dataset), request]);
}

/** Starts analyses, and stores each result even if its editor has closed. */
export class Runs {
  private readonly cancellations = new Map<string, AbortController>();
  /** The runs in progress, by `getRunKey`. */
  private readonly activeRuns = new Map<string, AnalysisDocument>();
  private readonly analyses: Analyses;
  private readonly choiceStore: ChoiceStore;

  constructor(analyses: Analyses, choiceStore: ChoiceStore) {
    this.analyses = analyses;
    this.choiceStore = choiceStore;
  }

  /**
   * If the same run is in progress, as after a double click, shows that one instead.
   * @param origin The analysis that this one repeats. If that ended without a result, its editor is reused.
   */
  async start(plan: Plan, origin?: AnalysisDocument): Promise<void> {
    const key = getRunKey(plan);
    const duplicate = this.activeRuns.get(key);
    if (duplicate) return showAnalysis(duplicate.uri);
    const document = this.selectDocument(plan, origin);
    this.activeRuns.set(key, document);
    const progress = { stage: 'Starting', fraction: 0 };
    document.update({ plan, result: undefined, status: { kind: 'running', progress } });
    this.analyses.track(document);
    const editorOpened = runAndReportErrors(() => showAnalysis(document.uri));
    try {
      const result = await this.computeResult(document, plan).finally(() =>
        this.activeRuns.delete(key),
      );
      document.finish(result, plan.dataset);
      await Promise.all([this.storeResult(document, result), editorOpened]);
      if (findTabs(document.uri).length === 0)
        notify('Information', `The analysis ${document.fullTitle} has finished.`, {
          Open: () => showAnalysis(document.uri),
        });
    } catch (error) {
      if (isCancellation(error)) document.update({ status: { kind: 'cancelled' } });
      else document.fail(error);
      const needsRemedy = hasLikelyRemedies(listAnswerableDiagnostics(document));
      await editorOpened;
      // A notification cannot be withdrawn after a later success, so a visible panel reports alone.
      if (findTabs(document.uri).some(({ isActive }) => isActive)) logFailure(error);
      else if (!needsRemedy) notifyFailure(error, `The analysis ${document.fullTitle} failed. `);
      if (document.status.kind !== 'running') this.analyses.release(document.uri);
      // If the question is dismissed, the panel keeps the message and a button that asks again.
      if (needsRemedy) await runAndReportErrors(() => this.resolveDiagnostics(document));
    }
  }

  /** Runs a blocked analysis again with the remedies that the user picks. */
  async resolveDiagnostics(document: AnalysisDocument): Promise<void> {
    const diagnostics = listAnswerableDiagnostics(document);
    if (!document.plan || diagnostics.length === 0) return;
    const plan = {
      ...document.plan,
      request: await askRemedies(document.plan.request, diagnostics),
    };
    this.choiceStore.saveRequest(plan.dataset, plan.request);
    await this.start(plan, document);
  }

  cancel(uri: vscode.Uri): void {
    this.cancellations.get(uri.toString())?.abort();
  }

  private selectDocument(plan: Plan, origin?: AnalysisDocument): AnalysisDocument {
    const fileName = (getFileStem(plan) || 'analysis') + RESULT_SUFFIX;
    const hasNoResult = origin?.status.kind === 'failed' || origin?.status.kind === 'cancelled';
    const isReusable =
      hasNoResult && getRunId(origin.uri) && origin.uri.path.endsWith(`/${fileName}`);
    return isReusable ? origin : new AnalysisDocument(createRunUri(createId(), fileName));
  }

  private async computeResult(
    document: AnalysisDocument,
    { dataset, request }: Plan,
  ): Promise<Result> {
    const cancellation = new AbortController();
    this.cancellations.set(document.uri.toString(), cancellation);
    try {
      return await withProgress(
        vscode.ProgressLocation.Window,
        document.fullTitle,
        (signal, report) =>
          runEstimateJob(
            createSource(dataset),
            request,
            AbortSignal.any([signal, cancellation.signal]),
            (event) => {
              if (event.type === 'update') document.update({ result: event.result });
              if (event.type !== 'progress') return;
              report(event.progress.stage);
              document.update({ status: { kind: 'running', progress: event.progress } });
            },
          ),
      );
    } finally {
      this.cancellations.delete(document.uri.toString());
    }
  }

  private async storeResult(document: AnalysisDocument, result: Result): Promise<void> {
    try {
      await this.analyses.store(document, result);
    } catch (error) {
      log.error(error as Error);
      notify(
        'Warning',
        `The analysis ${document.fullTitle} has finished, but could not be kept: it will be lost when this window closes. ${(error as Error).message}`,
        {
          'Save Elsewhere…': () => saveResult(document),
          'Try Again': () => this.storeResult(document, result),
        },
      );
    }
  }
}
