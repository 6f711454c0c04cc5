import type { Task } from '../context.ts';
import { foldTask } from './held-out.ts';
import { leaveOneOutTask } from './repeated-splits.ts';

/** Every task that inference and the checks pass to `context.run`. */
export const inferenceTasks: Task<never, unknown>[] = [foldTask, leaveOneOutTask];
