// The handler of the pool's threads: runs one named task.
import type { Task } from '../engine/context.ts';
import { estimators } from '../engine/effects/registry.ts';
import { inferenceTasks } from '../engine/inference/tasks.ts';
import { createValidationTask } from '../engine/effects/selection/validation-fit.ts';
import { toFailure } from '../schema/errors.ts';
import type { TaskReply, TaskRequest } from './pool.ts';

const tasks = new Map<string, Task<never, unknown>>(
  [
    ...inferenceTasks,
    ...estimators.flatMap((estimator) => [createValidationTask(estimator), ...estimator.tasks]),
  ].map((task) => [task.name, task]),
);

export default async function runTask({ name, input }: TaskRequest): Promise<TaskReply> {
  try {
    const task = tasks.get(name);
    if (!task) throw new Error(`The task "${name}" is not registered.`);
    return { output: await task.run(input as never) };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}
