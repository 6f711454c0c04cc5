import { join } from 'node:path';
import { Piscina } from 'piscina';
import { runInline, type TaskRunner } from '../engine/context.ts';
import { type Failure, fromFailure } from '../schema/errors.ts';

export interface TaskRequest {
  name: string;
  input: unknown;
}

/** A failure is returned as data, since structured cloning drops an error's class and fields. */
export type TaskReply = { output: unknown } | { failure: Failure };

export interface Pool {
  run: TaskRunner;
  /** Starts `threadCount` threads ahead of the first task. Has no effect once any thread has started. */
  warm(threadCount: number): void;
  /** Terminates the threads, and rejects the unfinished tasks. */
  close(): void;
}

/**
 * Runs tasks in order of arrival on at most `maxThreads` worker threads, each started on demand.
 * A thread that crashes rejects its own task and is replaced. One that crashes before its ready message
 * arrives is not replaced, and the pool rejects every task once no thread is left.
 *
 * @param filename A module whose default export maps a `TaskRequest` to a `TaskReply`.
 */
export function createPool(
  maxThreads: number,
  filename = join(import.meta.dirname, 'thread.js'),
): Pool {
  if (maxThreads <= 1) return { run: runInline, warm() {}, close() {} };
  let piscina: Piscina<TaskRequest, TaskReply> | undefined;
  let closeReason: Error | undefined;

  function close(reason = new Error('The worker pool is closed.')): void {
    closeReason ??= reason;
    void piscina?.destroy();
  }

  // Piscina replaces crashed threads only up to `minThreads`, which must therefore be positive.
  function startThreads(minThreads: number): Piscina<TaskRequest, TaskReply> {
    return new Piscina<TaskRequest, TaskReply>({
      filename,
      minThreads: Math.min(minThreads, maxThreads),
      maxThreads,
      idleTimeout: Infinity,
      stricterFIFO: true,
      recordTiming: false,
    }).on('error', close);
  }

  const run: TaskRunner = async (task, input) => {
    if (closeReason) throw closeReason;
    piscina ??= startThreads(1);
    const reply = await piscina.run({ name: task.name, input }).catch((error: Error) => {
      // After a thread has failed on start-up, Piscina replaces none, and the queue would stall.
      if (piscina?.threads.length === 0) close(error);
      throw closeReason ?? error;
    });
    if ('failure' in reply) throw fromFailure(reply.failure);
    return reply.output as never;
  };

  function warm(threadCount: number): void {
    if (threadCount > 0) piscina ??= startThreads(threadCount);
  }

  return { run, warm, close };
}
