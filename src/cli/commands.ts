import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { findEstimator } from '../engine/effects/registry.ts';
import { listSettings } from '../engine/setting-list.ts';
import { quote } from '../engine/data/names.ts';
import { type DatasetSource, hashDataset } from '../io/dataset.ts';
import { REPORT_OUTPUT, RESULT_OUTPUT, ROWS_OUTPUT } from '../io/output-kinds.ts';
import { readResult, writeResult } from '../io/result-file.ts';
import { checkDestination, writeAtomically } from '../io/write.ts';
import { runEstimate } from '../jobs/estimate.ts';
import { describeReleaseChange } from '../jobs/release.ts';
import { readProfile, renderReport, validateScoreModel } from '../jobs/report.ts';
import { describeScoredUnit, scoreDataset } from '../jobs/score.ts';
import type { Warning } from '../schema/diagnostic.ts';
import type { DecisionInputs } from '../schema/report.ts';
import { InputError } from '../schema/errors.ts';
import type { Request } from '../schema/request.ts';
import { toJsonOutput } from './json.ts';
import { formatParagraph, formatSection } from './layout.ts';
import { print, printJson, printLines, printStderr } from './output.ts';
import { withProgress } from './progress.ts';
import { type RequestFlags, toRequest } from './request-flags.ts';
import { formatSummary } from './summary.ts';

interface RunOptions extends Omit<DecisionInputs, 'profile'> {
  threads?: number;
  out?: string;
  rows?: string;
  json?: boolean;
}

function createFileSource(path: string): DatasetSource {
  return { name: basename(path), path };
}

async function runAnalysis(path: string, request: Request, options: RunOptions) {
  const { threads, out, rows, json } = options;
  if (out !== undefined) await checkDestination(out, [path], RESULT_OUTPUT);
  const protectedPaths = out === undefined ? [path] : [path, out];
  if (rows !== undefined) await checkDestination(rows, protectedPaths, ROWS_OUTPUT);
  let rowChunks: Iterable<string> = [];
  const onRows =
    rows === undefined ? undefined : (chunks: Iterable<string>) => (rowChunks = chunks);
  const result = await withProgress((onProgress) =>
    runEstimate(createFileSource(path), request, { threads, onProgress, onRows }),
  );
  // A closed pipe must not lose the file, nor a full disk the answer.
  const writes = [
    out === undefined ? undefined : writeResult(out, result),
    rows === undefined ? undefined : writeAtomically(rows, rowChunks, protectedPaths, ROWS_OUTPUT),
  ].filter((write) => write !== undefined);
  await Promise.allSettled(writes);
  try {
    await (json
      ? printJson(toJsonOutput(result, options))
      : printLines(formatSummary(result, options)));
  } finally {
    await Promise.all(writes);
  }
  for (const saved of [out, rows]) if (saved !== undefined) printStderr(`Saved ${saved}`);
}

export async function runEstimateCommand(
  path: string,
  options: RequestFlags & RunOptions,
): Promise<void> {
  await runAnalysis(path, await toRequest(createFileSource(path), options), options);
}

export async function runRerunCommand(
  resultPath: string,
  options: RunOptions & { data?: string },
): Promise<void> {
  const result = await readResult(resultPath);
  const { dataset, request } = result;
  const path = options.data ?? dataset.path;
  if (path === undefined || (options.data === undefined && !existsSync(path))) {
    const where = path === undefined ? 'was never saved to a file' : `is no longer at ${path}`;
    throw new InputError(
      'missing-dataset',
      `The dataset ${quote(dataset.name)} ${where}. Say where it is with --data FILE.`,
    );
  }
  if ((await hashDataset(createFileSource(path))) !== dataset.sha256) {
    const changed = `The dataset ${path} has changed since this result was made`;
    if (options.data === undefined) {
      throw new InputError(
        'changed-dataset',
        `${changed}, so the result cannot be reproduced. To run the same analysis on it anyway, name it with --data FILE.`,
      );
    }
    printStderr(`warning: ${changed}, so the answer may differ.`);
  }
  const releaseChange = describeReleaseChange(result);
  if (releaseChange) printStderr(`warning: ${releaseChange}`);
  await runAnalysis(path, request, options);
}

export async function runPredictCommand(
  resultPath: string,
  path: string,
  { sheet, ...options }: { tree?: boolean; withUnit?: boolean; sheet?: string },
): Promise<void> {
  const result = await readResult(resultPath);
  const warn = ({ message }: Warning) => printStderr(`warning: ${message}`);
  const source = { ...createFileSource(path), sheet };
  for await (const chunk of scoreDataset(result, source, warn, options)) await print(chunk);
  const unit = describeScoredUnit(result);
  if (unit && !options.withUnit) printStderr(`note: the unit of cate is ${unit}.`);
}

export async function runReportCommand(
  resultPath: string,
  {
    out,
    profile,
    ...preferences
  }: { out: string; profile?: string } & Omit<DecisionInputs, 'profile'>,
): Promise<void> {
  const result = await readResult(resultPath);
  validateScoreModel(result, preferences.scoreModel);
  const inputs = [resultPath, result.dataset.path, profile].filter((path) => path !== undefined);
  const values =
    profile === undefined ? undefined : await readProfile(result, createFileSource(profile));
  await writeAtomically(
    out,
    await renderReport(result, { ...preferences, profile: values }),
    inputs,
    REPORT_OUTPUT,
  );
  printStderr(`Saved ${out}`);
}

export async function runSettingsCommand(estimator: string): Promise<void> {
  const { label, description } = findEstimator(estimator);
  await printLines([
    ...formatParagraph(`${label}: ${description}`),
    ...formatSection(
      'Keys for --set, with their defaults',
      listSettings(estimator).flatMap((setting) => [
        `${setting.key}=${setting.default}`,
        ...formatParagraph(setting.description, '    '),
      ]),
    ),
  ]);
}
