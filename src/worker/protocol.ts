import type { SettingDescription } from '../engine/setting-list.ts';
import type { DatasetSource } from '../io/dataset.ts';
import type { Progress } from '../schema/common.ts';
import type { Warning } from '../schema/diagnostic.ts';
import type { Failure } from '../schema/errors.ts';
import type { DatasetProfile } from '../schema/profile.ts';
import type { Request } from '../schema/request.ts';
import type { DecisionInputs, Methods } from '../schema/report.ts';
import type { OutcomeKindName, Result } from '../schema/result.ts';
import type { FollowUpSuggestions } from '../schema/survival.ts';

export interface EstimatorDescription {
  name: string;
  label: string;
  description: string;
  settings: SettingDescription[];
}

/** The jobs of a child process. None writes a file, so a killed child needs no cleanup. */
export interface Jobs {
  preview: { input: DatasetSource; output: DatasetProfile };
  profile: { input: DatasetSource; output: DatasetProfile };
  /** `text` is the content of a file that is not on this disk. */
  readResult: { input: { path: string; text?: string }; output: Result };
  hash: { input: DatasetSource; output: string };
  /** Those whose scope covers the request's design and `outcomeKind`. */
  estimators: {
    input: { request: Request; outcomeKind: OutcomeKindName };
    output: EstimatorDescription[];
  };
  /** The output is the message that refuses the request's estimator or settings. */
  validateSettings: { input: { request: Request }; output: string | undefined };
  hasDesign: { input: { request: Request }; output: boolean };
  followUp: { input: { source: DatasetSource; request: Request }; output: FollowUpSuggestions };
  estimate: { input: { source: DatasetSource; request: Request; threads: number }; output: Result };
  score: { input: { source: DatasetSource; result: Result }; output: void };
  /** Repeats the analysis, since a result holds no row's own figures. */
  rows: { input: { source: DatasetSource; request: Request }; output: void };
  methods: { input: Result; output: Methods };
  report: { input: { result: Result; inputs?: DecisionInputs }; output: string };
}

export type JobName = keyof Jobs;

export interface Job<Name extends JobName = JobName> {
  name: Name;
  input: Jobs[Name]['input'];
}

/** The events of a running job. For backpressure, it waits for `continue` after each chunk. */
export type JobEvent =
  | { type: 'progress'; progress: Progress }
  | { type: 'update'; result: Result }
  | { type: 'warning'; warning: Warning }
  | { type: 'chunk'; text: string };

export type ParentMessage = { type: 'start'; job: Job } | { type: 'continue' };

export type ChildMessage =
  | { type: 'ready' }
  | JobEvent
  | { type: 'done'; output: unknown }
  | { type: 'failed'; failure: Failure };
