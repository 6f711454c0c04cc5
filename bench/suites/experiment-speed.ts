import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { Random } from '../../src/engine/numeric/random.ts';
import { getTemporaryPath } from '../files.ts';
import type { Suite } from '../suite.ts';
import { formatCost, measureCli, measureProcess } from '../timing.ts';

const ROW_COUNT = 1_000_000;
const OUTCOMES: Record<string, (random: Random) => string | number> = {
  'yes/no': (random) => Number(random.uniform() < 0.1),
  continuous: (random) => (50 + 10 * random.normal()).toFixed(2),
};

export const suite: Suite = async function* () {
  // Bundled like the command line, so that neither process spends time on stripping types.
  const reader = getTemporaryPath('read-file.mjs');
  buildSync({
    entryPoints: [join(import.meta.dirname, '..', 'read-file.ts')],
    outfile: reader,
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: "import { createRequire as getRequire } from 'node:module'; const require = getRequire(import.meta.url);",
    },
  });
  for (const [name, drawOutcome] of Object.entries(OUTCOMES)) {
    const random = new Random(1);
    const lines = Array.from(
      { length: ROW_COUNT },
      () => `${random.uniform() < 0.5 ? 'control' : 'variant'},${drawOutcome(random)}\n`,
    );
    const path = getTemporaryPath('experiment.csv');
    writeFileSync(path, `arm,y\n${lines.join('')}`);
    const flags = '--treatment arm --outcome y --randomised --no-covariates'.split(' ');
    const whole = measureCli('estimate', path, ...flags);
    const reading = measureProcess(process.execPath, [reader, path]);
    yield {
      label: `1,000,000 × 2, ${name}, whole process`,
      measured: `${formatCost(whole)} (${(whole.seconds / reading.seconds).toFixed(2)}× the read)`,
      reference: `a process that only reads it: ${formatCost(reading)}`,
    };
  }
};
