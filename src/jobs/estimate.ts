import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { type AnalysisHooks, analyze } from '../engine/analyze.ts';
import { findEstimator } from '../engine/effects/registry.ts';
import { validateSettings } from '../engine/setting-list.ts';
import { type DatasetSource, readRequested } from '../io/dataset.ts';
import type { Progress } from '../schema/common.ts';
import type { Request } from '../schema/request.ts';
import { type Analysis, FORMAT_VERSION, type Result } from '../schema/result.ts';
import { createPool } from '../worker/pool.ts';
import { RELEASE } from './release.ts';

/** No stage has enough independent tasks to gain from more. */
const MAX_THREADS = 8;

export interface EstimateOptions {
  threads?: number;
  onProgress?: (progress: Progress) => void;
  /** Receives the result so far, after each stage. */
  onUpdate?: (result: Result) => void;
  onRows?: AnalysisHooks['onRows'];
}

/** Reads a dataset and analyses it: the one job behind both the extension and the command line. */
export async function runEstimate(
  source: DatasetSource,
  request: Request,
  { threads, onProgress, onUpdate, onRows }: EstimateOptions = {},
): Promise<Result> {
  validateSettings(request);
  onProgress?.({ stage: 'Reading the data', fraction: 0 });
  const pool = createPool(threads || Math.min(availableParallelism(), MAX_THREADS));
  try {
    if (request.covariates.length > 0)
      pool.warm(request.fitOnly ? Math.sign(findEstimator(request.estimator).tasks.length) : 2);
    const { table, sha256 } = await readRequested(source, request);
    const dataset = { name: source.name, path: source.path && resolve(source.path), sha256 };
    const toResult = (analysis: Analysis): Result => ({
      formatVersion: FORMAT_VERSION,
      version: RELEASE,
      dataset,
      ...analysis,
    });
    const hooks = {
      run: pool.run,
      onRows,
      onProgress,
      onUpdate: (partial: Analysis) => onUpdate?.(toResult(partial)),
    };
    return toResult(await analyze(table, request, hooks));
  } finally {
    pool.close();
  }
}
