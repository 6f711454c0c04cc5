import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../io/tables.ts';

const cli = resolve(process.env.CETERIS_CLI ?? 'dist/cli.js');
const runCli = (...args) => spawnSync(process.execPath, [cli, ...args], { encoding: 'utf8' });
const OLD_RESULT = 'test/fixtures/v1/auto.ceteris.json';
const THREE_ARMS = 'test/fixtures/v2/three-arms.ceteris.json';
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

test('results of both formats stand side by side, with their own numbers', () => {
  const { status, stdout } = runCli('table', OLD_RESULT, THREE_ARMS, '--format', 'csv');
  expect(status).toBe(0);
  const [header, ...records] = Papa.parse(stdout).data;
  const effects = [OLD_RESULT, THREE_ARMS]
    .map(readJson)
    .flatMap(({ contrasts, outcome }) =>
      contrasts
        .flatMap(({ effect }) => [effect.estimate, effect.lower, effect.upper])
        .map((value) => (outcome.binary ? 100 : 1) * value),
    );
  expect(records.map((record) => record.slice(-9).map(Number))).toContainEqual(effects);
  expect(header.slice(-9).map((title) => title.split(':')[0])).toEqual([
    ...Array(3).fill('auto'),
    ...Array(6).fill('three-arms'),
  ]);
});

test('--label names the columns, once for each result', () => {
  const args = ['table', OLD_RESULT, THREE_ARMS, '--format', 'latex', '--label', 'R&D 5%'];
  expect(runCli(...args, '--label', 'b').stdout).toContain('R\\&D 5\\%');
  expect(runCli(...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('expected 2, got 1'),
  });
});

test('a table that one result lacks is refused, with the name of that result', () => {
  const path = join(temporaryDirectory, 'unfinished.ceteris.json');
  const result = readJson(THREE_ARMS);
  for (const contrast of result.contrasts) delete contrast.effect;
  writeFileSync(path, JSON.stringify(result));
  const { status, stdout, stderr } = runCli('table', OLD_RESULT, path);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain('is not part of unfinished. ');
});

test('methods prints the paragraph with its references, or one BibTeX entry for each', () => {
  const [paragraph, ...references] = runCli('methods', OLD_RESULT).stdout.split('\n\n');
  expect(paragraph).toContain('(Chernozhukov et al. 2018)');
  const { stdout } = runCli('methods', OLD_RESULT, '--format', 'bibtex');
  expect(stdout.match(/^@/gm)).toHaveLength(references.length);
});
