import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { InputError } from '../../src/schema/errors.ts';
import { createPool } from '../../src/worker/pool.ts';

const THREAD_COUNT = 2;

function openPool(warmCount, script = 'pool-thread.ts') {
  const pool = createPool(THREAD_COUNT, join(import.meta.dirname, script));
  onTestFinished(() => pool.close());
  pool.warm(warmCount);
  const runTask = (name, input?) => pool.run({ name, run: () => undefined }, input);
  const runTasks = (count, name, input?) =>
    Array.from({ length: count }, () => runTask(name, input));
  return { pool, runTask, runTasks };
}

describe.each([0, THREAD_COUNT])('a pool with %i threads started in advance', (warmCount) => {
  it('reuses its threads, and shares memory with them', async () => {
    const { runTasks } = openPool(warmCount);
    const counter = new Int32Array(new SharedArrayBuffer(4));
    await Promise.all(runTasks(20, 'increment', counter));
    expect(counter[0]).toBe(20);
    const threadIds = new Set(await Promise.all(runTasks(20, 'getThreadId')));
    expect(threadIds.size).toBeLessThanOrEqual(THREAD_COUNT);
    expect(threadIds).not.toContain(0);
  });

  it('rethrows an InputError with its class and code', async () => {
    const error = await openPool(warmCount)
      .runTask('fail')
      .catch((reason) => reason);
    expect(error).toBeInstanceOf(InputError);
    expect(error.code).toBe('backend-missing');
  });

  it.each([
    ['exit', 'exited with code: 3'],
    ['throwUncaught', 'Uncaught in the thread.'],
  ])('rejects the tasks that crash by %s, and runs the later ones', async (name, message) => {
    const { runTask, runTasks } = openPool(warmCount);
    const crashes = Promise.allSettled(runTasks(THREAD_COUNT + 1, name));
    const queued = Promise.all(runTasks(4, 'getThreadId'));
    for (const crash of await crashes) {
      expect(crash).toMatchObject({ reason: { message: expect.stringContaining(message) } });
    }
    expect(await queued).toHaveLength(4);
    expect(await runTask('getThreadId')).toBeGreaterThan(0);
  });

  it('rejects every task when its threads cannot start', async () => {
    const tasks = openPool(warmCount, 'absent.js').runTasks(6, 'getThreadId');
    for (const result of await Promise.allSettled(tasks)) {
      expect(result).toMatchObject({ reason: { message: expect.stringContaining('absent.js') } });
    }
  });

  it('rejects running, queued and later tasks once it is closed', async () => {
    const { pool, runTask, runTasks } = openPool(warmCount);
    const unfinished = runTasks(THREAD_COUNT + 1, 'hang');
    pool.close();
    for (const result of await Promise.allSettled([...unfinished, runTask('getThreadId')])) {
      expect(result).toMatchObject({ reason: { message: 'The worker pool is closed.' } });
    }
  });
});
