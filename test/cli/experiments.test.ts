import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';

const cli = resolve(process.env.CETERIS_CLI ?? 'dist/cli.js');
const runCli = (...args) => spawnSync(process.execPath, [cli, ...args], { encoding: 'utf8' });

const [dataPath, resultPath] = ['abn.csv', 'abn.ceteris.json'].map(getTemporaryPath);
const lines = Object.entries({ control: 40, b: 44, c: 100 }).flatMap(([arm, eventCount]) =>
  Array.from({ length: 400 }, (_, row) => `${arm},${Number(row < eventCount)}`),
);
writeFileSync(dataPath, ['arm,bought', ...lines].join('\n'));
const command = ['estimate', dataPath, '--treatment', 'arm', '--outcome', 'bought'];

test('a table of two columns is analysed, advised on and scored', () => {
  const flags = '--no-covariates --randomised --better higher --budget 0.2 --json'.split(' ');
  const { effects, comparisons, decisions } = JSON.parse(
    runCli(...command, ...flags, '--out', resultPath).stdout,
  );
  expect(effects[1].ratio.estimate).toBeCloseTo(2.5, 9);
  expect(comparisons.pairs.map(({ adjustedPValue }) => adjustedPValue < 0.05)).toEqual([
    false,
    true,
    true,
  ]);
  expect(decisions).toMatchObject([{ title: 'Give c to a random 20% of the rows.' }]);

  const { data } = Papa.parse(runCli('predict', resultPath, dataPath).stdout, { header: true });
  expect(Number(data[0].cate_c)).toBeCloseTo(0.15, 9);
});

test.each([
  [['--all-covariates'], '--no-covariates'],
  [['--no-covariates', '--covariates', 'arm'], 'cannot be used with'],
  [['--no-covariates', '--budget', '20'], 'such as 20% or 0.2'],
])('%j is refused', (flags, expected) => {
  const { status, stderr } = runCli(...command, ...flags);
  expect([status, stderr]).toEqual([2, expect.stringContaining(expected)]);
});
