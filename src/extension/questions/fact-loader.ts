import type { DatasetSource } from '../../io/dataset.ts';
import type { DatasetProfile } from '../../schema/profile.ts';
import type { Job } from '../../worker/protocol.ts';
import { jobs } from '../jobs.ts';
import type { Facts } from './question.ts';

/** Thrown by a getter of `Facts` whose job has not finished. */
class PendingFact extends Error {
  readonly completion: Promise<unknown>;

  constructor(completion: Promise<unknown>) {
    super('A job that the wizard depends on has not finished.');
    this.completion = completion;
  }
}

/** Runs the jobs behind `Facts`, so that the state machine can be synchronous. */
export class FactLoader {
  /** Resolves once `Facts.preview` describes every row. */
  private readonly profileLoaded: Promise<void>;
  private profile: DatasetProfile;
  private readonly outputs = new Map<string, unknown>();
  private readonly source: DatasetSource;
  private readonly signal: AbortSignal;

  constructor(source: DatasetSource, preview: DatasetProfile, signal: AbortSignal) {
    this.source = source;
    this.profile = preview;
    this.signal = signal;
    this.profileLoaded = preview.complete
      ? Promise.resolve()
      : jobs.run({ name: 'profile', input: source }, { signal }).then((profile) => {
          this.profile = profile;
        });
    // A failure reaches whichever question waits for the profile, and by then there may be none.
    this.profileLoaded.catch(() => {});
  }

  /** Calls `listener` when the profile of all rows replaces that of the first rows, if it has yet to. */
  onProfileUpdate(listener: () => Promise<void>): void {
    if (!this.profile.complete) this.profileLoaded.then(listener).catch(() => {});
  }

  /** Calls the pure function `compute` again until no fact that it reads is pending. */
  async evaluate<T>(compute: (facts: Facts) => T): Promise<T> {
    for (;;) {
      try {
        return compute(this.getFacts());
      } catch (error) {
        if (!(error instanceof PendingFact)) throw error;
        await error.completion;
      }
    }
  }

  private getFacts(): Facts {
    const { profile, outputs, source, signal } = this;
    return {
      preview: profile,
      getProfile: () => {
        if (profile.complete) return profile;
        throw new PendingFact(this.profileLoaded);
      },
      getJobOutput(name, input) {
        const key = JSON.stringify([name, input]);
        if (outputs.has(key)) return outputs.get(key) as never;
        const job = { name, input: { ...input, source } } as Job;
        throw new PendingFact(jobs.run(job, { signal }).then((output) => outputs.set(key, output)));
      },
    };
  }
}
