import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { RowEffects } from '../../src/engine/effects/estimator.ts';
import { gather, tabulate } from '../../src/engine/numeric/arrays.ts';
import { type Accuracy, type Problem, scoreEffects, splitRows } from '../accuracy.ts';
import { writeStudy } from '../files.ts';

/** The command that runs a driver in this directory, from the environment in CETERIS_PEERS or else the PATH. */
export function getPeerCommand(driver: string, ...args: string[]): [string, string[]] {
  const program = driver.endsWith('.R') ? 'Rscript' : 'python';
  const prefix = process.env.CETERIS_PEERS;
  return [
    prefix ? join(prefix, 'bin', program) : program,
    [join(import.meta.dirname, driver), ...args],
  ];
}

export function runPeer(driver: string, ...args: string[]): string {
  return execFileSync(...getPeerCommand(driver, ...args), { encoding: 'utf8', maxBuffer: 2 ** 30 });
}

/**
 * A driver takes a CSV of covariates, `a`, `y` and `train`. It fits where `train` is 1 (or on every row,
 * without that column), and prints "estimate,lower,upper" for each other row, with no header.
 */
export function measurePeerAccuracy(driver: string, problem: Problem): Accuracy {
  const { testRows } = splitRows(problem);
  const train = new Uint8Array(problem.truth.length).fill(1);
  for (const row of testRows) train[row] = 0;
  const output = runPeer(driver, writeStudy('peer.csv', problem.study, { train }));
  return scoreEffects(parsePeerEffects(output), gather(problem.truth, testRows));
}

export function parsePeerEffects(output: string): RowEffects {
  const lines = output.trim().split('\n');
  const [estimate, lower, upper] = [0, 1, 2].map((k) =>
    tabulate(lines.length, (i) => Number(lines[i].split(',')[k])),
  );
  return { estimate, lower, upper };
}
