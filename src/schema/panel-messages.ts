import type { Progress } from './common.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { DecisionInputs, Methods } from './report.ts';
import type { Result } from './result.ts';
import type { ResultTable } from './tables/model.ts';

export type PanelStatus =
  | { kind: 'running'; progress: Progress }
  | { kind: 'done'; dataset: 'unchanged' | 'changed' | 'missing'; saved: boolean }
  | { kind: 'cancelled' }
  /** `diagnostics` block the analysis until one of their remedies is applied. `isFinal`: there is no request to run again. */
  | { kind: 'failed'; message: string; diagnostics?: Diagnostic[]; isFinal?: boolean };

export interface StatusMessage {
  type: 'status';
  title: string;
  /** The run's name, or how it differs from others of the same title. */
  label?: string;
  /** A kept run can be renamed and deleted, whereas a result file cannot. */
  isRun?: boolean;
  status: PanelStatus;
}

/** From the extension host to the panel. A running analysis sends its result again after each stage. */
export type HostMessage =
  | StatusMessage
  | { type: 'result'; result: Result }
  /** The reply to the action `methods`. */
  | { type: 'methods'; methods: Methods };

/** From the extension host to the page of tables. */
export interface TablesMessage {
  type: 'tables';
  /** Of the analyses. */
  names: string[];
  tables: ResultTable[];
  /** For each table that an analysis lacks, how to get it. */
  omissions: string[];
}

export type PanelAction =
  | 'cancel'
  | 'save'
  | 'rerun'
  | 'change'
  | 'copy-command'
  | 'report'
  | 'tables'
  | 'methods'
  | 'score'
  | 'rows'
  | 'rename'
  | 'delete'
  | 'compare'
  | 'robustness'
  | 'resolve';

/** From the panel to the extension host. */
export type PanelMessage =
  | { type: 'ready' }
  /** Sent whenever they change, so that a report shows what the panel does. */
  | { type: 'decision-inputs'; inputs: DecisionInputs }
  | { type: 'action'; action: PanelAction }
  | { type: 'export'; fileName: string; encoding: 'utf8' | 'base64'; content: string };
