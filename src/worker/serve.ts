import { once } from 'node:events';
import type { MessagePort } from 'node:worker_threads';
import { hashDataset, previewDataset, profileDataset } from '../io/dataset.ts';
import type { Warning } from '../schema/diagnostic.ts';
import { toFailure } from '../schema/errors.ts';
import type { ChildMessage, Job, JobName, Jobs, ParentMessage } from './protocol.ts';

type Handlers = {
  [Name in JobName]: (input: Jobs[Name]['input']) => Promise<Jobs[Name]['output']>;
};

/** Runs the job that arrives on `port`. The engine loads only for jobs that need it. */
export function serveJob(port: MessagePort): void {
  const send = (message: ChildMessage): void => port.postMessage(message);

  async function sendChunks(chunks: Iterable<string> | AsyncIterable<string>): Promise<void> {
    for await (const text of chunks) {
      send({ type: 'chunk', text });
      await once(port, 'message');
    }
  }

  const handlers: Handlers = {
    preview: previewDataset,
    profile: profileDataset,
    hash: hashDataset,
    async readResult({ path, text }) {
      const { parseResult, readResult } = await import('../io/result-file.ts');
      return text === undefined ? readResult(path) : parseResult(text, path);
    },
    async estimators({ request, outcomeKind }) {
      const { describeEstimators } = await import('../jobs/model-options.ts');
      return describeEstimators(request, outcomeKind);
    },
    async validateSettings({ request }) {
      const { findSettingsError } = await import('../jobs/model-options.ts');
      return findSettingsError(request);
    },
    async hasDesign({ request }) {
      const { hasDesign } = await import('../jobs/model-options.ts');
      return hasDesign(request);
    },
    async followUp({ source, request }) {
      const { readFollowUpSuggestions } = await import('../jobs/follow-up.ts');
      return readFollowUpSuggestions(source, request);
    },
    async estimate({ source, request, threads }) {
      const { runEstimate } = await import('../jobs/estimate.ts');
      return runEstimate(source, request, {
        threads,
        onProgress: (progress) => send({ type: 'progress', progress }),
        onUpdate: (result) => send({ type: 'update', result }),
      });
    },
    async score({ source, result }) {
      const { scoreDataset } = await import('../jobs/score.ts');
      const warn = (warning: Warning): void => send({ type: 'warning', warning });
      await sendChunks(scoreDataset(result, source, warn, { withUnit: true }));
    },
    async rows({ source, request }) {
      const { runEstimate } = await import('../jobs/estimate.ts');
      let rowChunks: Iterable<string> = [];
      await runEstimate(
        source,
        { ...request, robustness: undefined },
        { onRows: (chunks) => (rowChunks = chunks) },
      );
      await sendChunks(rowChunks);
    },
    async methods(result) {
      const { describeMethods } = await import('../engine/methods/paragraph.ts');
      return describeMethods(result);
    },
    async report({ result, inputs }) {
      const { renderReport } = await import('../jobs/report.ts');
      return renderReport(result, inputs);
    },
  };

  async function runJob<Name extends JobName>({ name, input }: Job<Name>): Promise<void> {
    try {
      send({ type: 'done', output: await handlers[name](input) });
    } catch (error) {
      send({ type: 'failed', failure: toFailure(error) });
    }
  }

  port.on('message', (message: ParentMessage) => {
    if (message.type === 'start') void runJob(message.job);
  });
}
