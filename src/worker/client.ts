import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';
import { dirname } from 'node:path';
import type { Warning } from '../schema/diagnostic.ts';
import { fromFailure } from '../schema/errors.ts';
import type { ChildMessage, Job, JobEvent, JobName, Jobs, ParentMessage } from './protocol.ts';

export interface JobOptions {
  /** Kills the child at once; the job then rejects with an `AbortError`. */
  signal?: AbortSignal;
  /** Added to the child's environment. */
  env?: NodeJS.ProcessEnv;
}

function createCrashError({ signalCode, exitCode }: ChildProcess): Error {
  const cause =
    signalCode === 'SIGKILL'
      ? 'was killed, as happens when the machine runs out of memory'
      : `stopped unexpectedly (${signalCode ?? `exit status ${exitCode}`})`;
  return new Error(`The analysis process ${cause}. Earlier results are unharmed: try again.`);
}

/** Runs each job in a child process of its own, which never outlives the job. */
export class JobClient {
  private readonly disposeController = new AbortController();
  private readonly script: string;
  private readonly log: (line: string) => void;

  /** @param script The bundle of `child.ts`. */
  constructor(script: string, log: (line: string) => void) {
    this.script = script;
    this.log = log;
  }

  async run<Name extends JobName>(
    job: Job<Name>,
    options: JobOptions = {},
    onEvent?: (event: JobEvent) => void,
  ): Promise<Jobs[Name]['output']> {
    const events = this.exchangeMessages(job, options);
    try {
      for (;;) {
        const step = await events.next();
        if (step.done) return step.value as Jobs[Name]['output'];
        onEvent?.(step.value);
      }
    } finally {
      await events.return(undefined);
    }
  }

  /** Streams the job's output, with backpressure. */
  async *stream(
    job: Job<'score' | 'rows'>,
    options: JobOptions = {},
    onWarning?: (warning: Warning) => void,
  ): AsyncIterable<string> {
    for await (const event of this.exchangeMessages(job, options)) {
      if (event.type === 'chunk') yield event.text;
      if (event.type === 'warning') onWarning?.(event.warning);
    }
  }

  dispose(): void {
    this.disposeController.abort();
  }

  private async *exchangeMessages(
    job: Job,
    options: JobOptions,
  ): AsyncGenerator<JobEvent, unknown> {
    const signal = AbortSignal.any([
      this.disposeController.signal,
      options.signal ?? this.disposeController.signal,
    ]);
    signal.throwIfAborted();
    const child = this.spawn(job.name, signal, options.env);
    // A failed send means that the child has died, which its `close` event reports.
    const send = (message: ParentMessage): void => void child.send(message, () => {});
    try {
      const messages = on(child, 'message', { signal, close: ['close'] });
      for await (const [message] of messages as AsyncIterable<[ChildMessage]>) {
        signal.throwIfAborted();
        if (message.type === 'done') return message.output;
        if (message.type === 'failed') throw fromFailure(message.failure);
        if (message.type === 'ready') send({ type: 'start', job });
        else yield message;
        if (message.type === 'chunk') send({ type: 'continue' });
      }
      signal.throwIfAborted();
      throw createCrashError(child);
    } finally {
      child.kill('SIGKILL');
    }
  }

  private spawn(name: JobName, signal: AbortSignal, env?: NodeJS.ProcessEnv): ChildProcess {
    const child = fork(this.script, [name], {
      cwd: dirname(this.script),
      env: { ...process.env, ...env },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      signal,
      killSignal: 'SIGKILL',
    });
    const startTime = performance.now();
    const log = (text: string): void => this.log(`${name} (process ${child.pid}): ${text}`);
    for (const output of [child.stdout, child.stderr]) {
      output?.setEncoding('utf8').on('data', (text: string) => log(text.trimEnd()));
    }
    child.on('spawn', () => log(`started by ${process.pid}`));
    child.on('error', (error) => log(error.message));
    child.on('exit', () => log(`ended after ${Math.round(performance.now() - startTime)} ms`));
    return child;
  }
}
