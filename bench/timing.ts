import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getTemporaryPath } from './files.ts';
import type { Figure } from './suite.ts';

export interface Cost {
  seconds: number;
  megabytes: number;
}

/** A run shorter than this is repeated, and its median taken. */
const REPEAT_THRESHOLD_SECONDS = 3;

function measureOnce(program: string, args: string[]): Cost {
  const reportPath = getTemporaryPath('memory.txt');
  const startTime = performance.now();
  // GNU time gives the peak resident memory, in kilobytes.
  const { status, stderr, error } = spawnSync(
    'time',
    ['-f', '%M', '-o', reportPath, program, ...args],
    { stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' },
  );
  const seconds = (performance.now() - startTime) / 1000;
  if (status !== 0)
    throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? stderr}`);
  return { seconds, megabytes: Number(readFileSync(reportPath, 'utf8')) / 1024 };
}

/** The wall time and peak memory of a whole process. */
export function measureProcess(program: string, args: string[]): Cost {
  const first = measureOnce(program, args);
  if (first.seconds > REPEAT_THRESHOLD_SECONDS) return first;
  return [first, measureOnce(program, args), measureOnce(program, args)].sort(
    (a, b) => a.seconds - b.seconds,
  )[1];
}

export function measureCli(...args: string[]): Cost {
  return measureProcess(process.execPath, [
    join(import.meta.dirname, '..', 'dist', 'cli.js'),
    ...args,
  ]);
}

/** `ceteris estimate` on a file from `writeStudy`. */
export function measureEstimate(file: string, ...args: string[]): Cost {
  return measureCli(
    'estimate',
    file,
    '--treatment',
    'a',
    '--outcome',
    'y',
    '--all-covariates',
    ...args,
  );
}

export function formatCost({ seconds, megabytes }: Cost): string {
  return `${seconds.toPrecision(3)} s, ${Math.round(megabytes)} MB`;
}

/** @param peer Its cost, or its quoted time in seconds. */
export function compareCosts(label: string, ownCost: Cost, peer: Cost | number): Figure {
  const [seconds, text] =
    typeof peer === 'number' ? [peer, `${peer} s (quoted)`] : [peer.seconds, formatCost(peer)];
  const ratio = seconds / ownCost.seconds;
  return {
    label,
    measured: `${formatCost(ownCost)} (${ratio.toFixed(1)}× as fast)`,
    reference: text,
  };
}
