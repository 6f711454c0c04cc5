// A child process that runs one job. The job runs on a worker thread and the main thread only relays
// messages: a blocked main thread would never handle the `disconnect` event of a dead parent.
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { toFailure } from '../schema/errors.ts';
import type { ChildMessage, ParentMessage } from './protocol.ts';

function relayMessages(): void {
  // Unlike process.exit, a signal does not wait for threads that are inside native code.
  const killSelf = (): void => void process.kill(process.pid, 'SIGKILL');
  const send = (message: ChildMessage): void =>
    void process.send?.(message, undefined, undefined, (error) => error && killSelf());
  process.on('disconnect', killSelf);

  const worker = new Worker(import.meta.filename);
  worker.on('message', send);
  worker.on('error', (error) => send({ type: 'failed', failure: toFailure(error) }));
  worker.on('exit', (code) => process.exit(code));
  process.on('message', (message: ParentMessage) => worker.postMessage(message));
  send({ type: 'ready' });
}

if (isMainThread) relayMessages();
else void import('./serve.ts').then(({ serveJob }) => serveJob(parentPort!));
