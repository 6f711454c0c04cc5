import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { Random } from '../../src/engine/numeric/random.ts';
import { getTemporaryPath } from '../files.ts';
import { getPeerCommand } from '../peers/run.ts';
import type { Suite } from '../suite.ts';

const READER_SCRIPT = join(import.meta.dirname, '..', 'read-file.ts');

/** The driver prints the CPU seconds of the read, without start-up, and perhaps its peak megabytes. */
function measureRead(program: string, args: string[]): number[] {
  return execFileSync(program, args, { encoding: 'utf8' }).trim().split(' ').map(Number);
}

export const suite: Suite = async function* () {
  for (const extension of ['dta', 'sav']) {
    const path = getTemporaryPath(`million.${extension}`);
    execFileSync(...getPeerCommand('haven.R', 'write', path));
    const [seconds, megabytes] = measureRead(process.execPath, [READER_SCRIPT, path]);
    const [peerSeconds] = measureRead(...getPeerCommand('haven.R', 'read', path));
    yield {
      label: `1,000,000 × 20 from .${extension}, against haven`,
      measured: `${seconds} s, ${megabytes} MB (${(peerSeconds / seconds).toFixed(1)}× as fast)`,
      reference: `${peerSeconds} s`,
    };
  }
  const random = new Random(1);
  const filename = getTemporaryPath('wide.parquet');
  const columnData = Array.from({ length: 20 }, (_, j) => ({
    name: `x${j}`,
    data: Float64Array.from({ length: 500_000 }, () => random.normal()),
  }));
  parquetWriteFile({ filename, columnData, rowGroupSize: 500_000 });
  const [seconds, megabytes] = measureRead(process.execPath, [READER_SCRIPT, filename]);
  yield { label: '500,000 × 20 from Parquet', measured: `${seconds} s, ${megabytes} MB` };
};
