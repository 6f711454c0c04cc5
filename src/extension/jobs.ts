import { isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import type { DatasetSource } from '../io/dataset.ts';
import { InputError } from '../schema/errors.ts';
import type { Request } from '../schema/request.ts';
import type { Result } from '../schema/result.ts';
import { JobClient } from '../worker/client.ts';
import type { JobEvent } from '../worker/protocol.ts';
import { log } from './notify.ts';

export const jobs = new JobClient(join(import.meta.dirname, 'child.js'), (line) => log.info(line));

/** The directory of tfjs-node, if the user's own settings ask for it and the workspace is trusted. */
function getNativeBackendDirectory(
  configuration: vscode.WorkspaceConfiguration,
): string | undefined {
  if (!vscode.workspace.isTrusted || configuration.get('backend') !== 'node') return undefined;
  const directory = configuration.get('tfjsNodePath', '');
  if (isAbsolute(directory)) return directory;
  throw new InputError(
    'no-tfjs-node',
    'The setting ceteris.backend is "node", so ceteris.tfjsNodePath must be the absolute path of an installed @tensorflow/tfjs-node. Set it, or go back to "wasm".',
  );
}

/** Analyses a dataset in a child process. The back end in a saved request is ignored. */
export function runEstimateJob(
  source: DatasetSource,
  request: Request,
  signal: AbortSignal,
  onEvent: (event: JobEvent) => void,
): Promise<Result> {
  const configuration = vscode.workspace.getConfiguration('ceteris');
  const directory = getNativeBackendDirectory(configuration);
  const { backend: _saved, ...settings } = request.settings;
  if (directory) settings.backend = 'node';
  const threads = Math.trunc(configuration.get('threads', 0));
  return jobs.run(
    { name: 'estimate', input: { source, request: { ...request, settings }, threads } },
    { signal, env: { CETERIS_TFJS_NODE: directory } },
    onEvent,
  );
}
