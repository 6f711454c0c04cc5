// The thread of pool.test.ts: each task name selects a behaviour.
import { threadId } from 'node:worker_threads';
import { InputError, toFailure } from '../../src/schema/errors.ts';

const handlers = {
  getThreadId: () => ({ output: threadId }),
  increment: (counter) => ({ output: Atomics.add(counter, 0, 1) }),
  fail: () => ({ failure: toFailure(new InputError('backend-missing', 'No back end.')) }),
  exit: () => process.exit(3),
  throwUncaught: () =>
    new Promise(() =>
      // An error that overtakes the thread's ready message counts as a failure on start-up.
      setTimeout(() => {
        throw new Error('Uncaught in the thread.');
      }, 500),
    ),
  hang: () => new Promise(() => {}),
};

export default ({ name, input }) => handlers[name](input);
