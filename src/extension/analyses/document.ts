import { posix } from 'node:path';
import * as vscode from 'vscode';
import { InputError } from '../../schema/errors.ts';
import type { PanelStatus } from '../../schema/panel-messages.ts';
import type { DecisionInputs } from '../../schema/report.ts';
import type { Request } from '../../schema/request.ts';
import type { Result } from '../../schema/result.ts';
import { resolveDatasetUri, getFileName } from '../datasets.ts';
import { toFileStem, toFileSuffix } from '../plain-text.ts';

export const VIEW_TYPE = 'ceteris.result';
export const RESULT_SUFFIX = '.ceteris.json';
const RUN_SCHEME = 'ceteris';

/** What to analyse, and how. */
export interface Plan {
  dataset: vscode.Uri;
  request: Request;
}

/** The URI of a run, which is the same while it runs and once it is stored. */
export function createRunUri(id: string, fileName: string): vscode.Uri {
  return vscode.Uri.from({ scheme: RUN_SCHEME, path: `/${id}/${fileName}` });
}

export function getRunId(uri: vscode.Uri): string | undefined {
  return uri.scheme === RUN_SCHEME ? uri.path.split('/')[1] : undefined;
}

/** "nhefs-qsmk-wt82_71". */
export function getFileStem({ dataset, request }: Plan): string {
  return toFileStem(posix.parse(dataset.path).name, request.treatment, request.outcome);
}

/** One analysis as the editor shows it: a run in any state, or a result file. */
export class AnalysisDocument implements vscode.CustomDocument {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  plan?: Plan;
  /** Partial unless the status is `done`. */
  result?: Result;
  status: PanelStatus = { kind: 'cancelled' };
  /** What the user last entered on the panel's Decide tab. */
  decisionInputs: DecisionInputs = {};
  /** The name that the user gave a run. */
  name?: string;
  /** The name, or else how the run differs from others of the same title. */
  label?: string;
  readonly uri: vscode.Uri;

  constructor(uri: vscode.Uri) {
    this.uri = uri;
  }

  get title(): string {
    if (!this.plan) return getFileName(this.uri);
    return `${this.plan.request.treatment} → ${this.plan.request.outcome}`;
  }

  get fullTitle(): string {
    return this.label ? `${this.title} (${this.label})` : this.title;
  }

  /** The suggested name of an exported file, without its extension. */
  get fileStem(): string {
    const fileName = getFileName(this.uri);
    if (!getRunId(this.uri) && fileName.endsWith(RESULT_SUFFIX))
      return fileName.slice(0, -RESULT_SUFFIX.length);
    return [getFileStem(this.plan!), toFileSuffix(this.label ?? '')].filter(Boolean).join('-');
  }

  update(
    change: Partial<Pick<AnalysisDocument, 'plan' | 'result' | 'status' | 'name' | 'label'>>,
  ): void {
    Object.assign(this, change);
    this.changeEmitter.fire();
  }

  /** Shows a finished result. */
  finish(result: Result, dataset = resolveDatasetUri(result)): void {
    const saved = getRunId(this.uri) === undefined;
    this.update({
      plan: { dataset, request: result.request },
      result,
      status: { kind: 'done', dataset: 'unchanged', saved },
    });
  }

  fail(error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    const diagnostics = error instanceof InputError ? error.diagnostics : [];
    const isFinal = this.plan === undefined;
    this.update({ result: undefined, status: { kind: 'failed', message, diagnostics, isFinal } });
  }

  /** A run continues after its editor has closed, and each editor releases its own listeners. */
  dispose(): void {}
}
