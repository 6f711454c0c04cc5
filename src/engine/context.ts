import type { Warning } from '../schema/diagnostic.ts';
import type { Settings } from '../schema/request.ts';

/**
 * A piece of work that may run on another thread. Its input and output are structured-cloned, so they
 * hold no functions, and large arrays belong in shared memory. It takes its seed in its input.
 */
export interface Task<Input, Output> {
  name: string;
  run(input: Input): Output | Promise<Output>;
}

export type TaskRunner = <Input, Output>(
  task: Task<Input, Output>,
  input: Input,
) => Promise<Output>;

/** Runs each task on the calling thread. */
export const runInline: TaskRunner = async (task, input) => task.run(input);

/** What a stage of the analysis is given besides its data. It never learns the number of threads. */
export interface Context {
  seed: number;
  settings: Settings;
  run: TaskRunner;
  /** The nuisance models have no splines, surfaces or trees. */
  hasLinearNuisances?: boolean;
  /**
   * The nuisance models predict from one split into folds. Leave-one-out predictions and averages over splits
   * cannot be regressors: less a function of the covariates, they are the row's own target.
   */
  usesSingleSplit?: boolean;
  /** Reports the share of this stage that is done. */
  progress(fraction: number): void;
  warn(warning: Warning): void;
}

/** Contexts for `count` parts of one stage, which may run at once. Each part is an equal share of its progress. */
export function splitProgress<C extends Context>(context: C, count: number): C[] {
  const done = Array.from({ length: count }, () => 0);
  return done.map((_, part) => ({
    ...context,
    progress(fraction: number) {
      done[part] = fraction;
      context.progress(done.reduce((sum, value) => sum + value) / count);
    },
  }));
}
