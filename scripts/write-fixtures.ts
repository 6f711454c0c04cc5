// Writes small results in the current format, with their predictions, for every later release to open.
// Usage: node scripts/write-fixtures.ts [NAME...]
import { mkdir, writeFile } from 'node:fs/promises';
import { estimators } from '../src/engine/effects/registry.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { readResult, writeResult } from '../src/io/result-file.ts';
import { runEstimate } from '../src/jobs/estimate.ts';
import { scoreDataset } from '../src/jobs/score.ts';
import { type RequestInput, requestSchema } from '../src/schema/request.ts';
import { FORMAT_VERSION } from '../src/schema/result.ts';
import { toCsv } from '../src/schema/spreadsheet.ts';

const OUTPUT_DIRECTORY = `test/fixtures/v${FORMAT_VERSION}`;
const SMALL_NETWORK = { 'net.layers': '6,6', ensemble: '2' };
const SMALL: Record<string, Record<string, string>> = {
  'causal-forest': { 'forest.trees': '100', 'forest.leafSize': '10' },
  tcnn: { 'mu.layers': '6', 'tau.layers': '6', ensemble: '2' },
  's-nn': SMALL_NETWORK,
  't-nn': SMALL_NETWORK,
  'r-nn': SMALL_NETWORK,
};

/** Familiar rows, then a gap, an unseen level and a value out of range. */
const NEW_ROWS = toCsv([
  ['age', 'site'],
  [25, 'north'],
  [48, 'south'],
  [71, 'west'],
  ['', 'north'],
  [50, 'east'],
  [130, 'south'],
]);

function simulateCsv(): string {
  const random = new Random(1);
  const rows = Array.from({ length: 300 }, (_, row) => {
    const [age, site] = [20 + random.integer(60), random.integer(3)];
    const drug = Number(random.uniform() < 0.15 + age / 140);
    const score = age / 20 + site + (drug * (age - 30)) / 10 + random.normal();
    const arm = drug ? ['low', 'high'][random.integer(2)] : 'placebo';
    const cells = [row % 15 ? age : '', ['north', 'south', 'west'][site], drug, score.toFixed(2)];
    return [...cells, arm, score > 4 ? 'yes' : 'no'];
  });
  return toCsv([['age', 'site', 'drug', 'score', 'arm', 'cured'], ...rows]);
}

const requests: [string, Partial<RequestInput>][] = [
  ...estimators.map(({ name }): [string, Partial<RequestInput>] => [
    name,
    { estimator: name, fitOnly: name !== 'auto', settings: SMALL[name] },
  ]),
  ['three-arms', { treatment: 'arm', outcome: 'cured', estimator: 'icnn', fitOnly: true }],
];

async function main(names: string[]): Promise<void> {
  await mkdir(OUTPUT_DIRECTORY, { recursive: true });
  const source = { name: 'simulated.csv', text: simulateCsv() };
  const roles = { treatment: 'drug', outcome: 'score', covariates: ['age', 'site'] };
  for (const [name, options] of requests) {
    if (names.length > 0 && !names.includes(name)) continue;
    const path = `${OUTPUT_DIRECTORY}/${name}.ceteris.json`;
    const request = requestSchema.parse({ ...roles, ...options });
    await writeResult(path, await runEstimate(source, request, { threads: 1 }));
    const scored = scoreDataset(await readResult(path), { name: 'new.csv', text: NEW_ROWS });
    await writeFile(`${OUTPUT_DIRECTORY}/${name}.csv`, scored);
  }
}

void main(process.argv.slice(2));
