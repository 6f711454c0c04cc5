import type { Progress } from '../schema/common.ts';
import type { Warning } from '../schema/diagnostic.ts';
import type { Request } from '../schema/request.ts';
import type { Context, TaskRunner } from './context.ts';

export const ROBUSTNESS_STAGE = 'Refitting under other choices';
/** The share of a run with `robustness` that the main analysis takes. */
const MAIN_ANALYSIS_SHARE = 0.5;

/** Hands each stage of a run its context, and turns the stages' own progress into the whole run's. */
export class Stages {
  private current = { stage: '', from: 0, to: 0 };
  private reported = 0;
  private readonly raised = new Map<string, Warning>();
  private readonly mainShare: number;
  readonly context: Context;
  private readonly onProgress?: (progress: Progress) => void;

  constructor(
    { seed, settings, robustness }: Request,
    run: TaskRunner,
    onProgress?: (progress: Progress) => void,
  ) {
    this.onProgress = onProgress;
    this.mainShare = robustness ? MAIN_ANALYSIS_SHARE : 1;
    this.context = {
      seed,
      settings,
      run,
      progress: (fraction) => this.report(fraction),
      warn: (warning) => this.raised.set(warning.message, warning),
    };
  }

  /** Starts a stage that ends when the share `until` of the main analysis is done. */
  begin(stage: string, until: number): void {
    this.current = { stage, from: this.current.to, to: until * this.mainShare };
    this.report(0);
  }

  /** Starts the stage that follows the main analysis. */
  beginRobustness(): void {
    this.begin(ROBUSTNESS_STAGE, 1 / this.mainShare);
  }

  /** Each warning once, in an order that does not depend on which task ended first. */
  listWarnings(): Warning[] {
    return [...this.raised.keys()].sort().flatMap((message) => this.raised.get(message) ?? []);
  }

  private report(fraction: number): void {
    const { stage, from, to } = this.current;
    this.reported = Math.max(this.reported, from + fraction * (to - from));
    this.onProgress?.({ stage, fraction: this.reported });
  }
}
