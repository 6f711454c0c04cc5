import { spawnSync } from 'node:child_process';
import { openSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { toCommandLine } from '../../src/schema/command-line.ts';
import { requestSchema } from '../../src/schema/request.ts';
import {
  mapColumn,
  temporaryDirectory,
  writeSource,
  generateStudyRows,
  toText,
} from '../io/tables.ts';

const cli = resolve(process.env.CETERIS_CLI ?? 'dist/cli.js');
const options = { cwd: temporaryDirectory, encoding: 'utf8' };
const ceteris = (...args) => spawnSync(process.execPath, [cli, ...args], options);
const quickly = ['--all-covariates', '--estimator', 'bicause-tree', '--fit-only'];
const ESTIMATE = ['estimate', 'data.csv', '--treatment', 'drug', '--outcome', 'score', ...quickly];
const clean = toText(generateStudyRows());
const withCells = (name, change) => toText(mapColumn(name, change));
const inRow5 = (name, text) => withCells(name, (cell, row) => (row === 3 ? text : cell));

function expectRefusal({ status, stdout, stderr }, message) {
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
}

test.each([
  ['an empty file', '', /"data.csv" is empty\. Choose/],
  ['a header alone', 'age,city,drug,score\n', /"data.csv" has a header but no rows/],
  ['a binary file', gzipSync(clean), /"data.csv" is a binary file.*Save it as CSV/],
  ['an unclosed quote', inRow5('city', '"Leeds'), /"data.csv" has a quote.*row 5.*Close it/],
  ['a surplus cell', inRow5('city', 'a;b').replace(';', ','), /5 cells in row 5.*quotes/],
  ['an infinite value', inRow5('age', '-Inf'), /"data.csv", row 5, column "age".*Correct it/],
  ['one arm', withCells('drug', () => 1), /"drug" has only one arm/],
  ['a constant outcome', withCells('score', () => 3), /"score" is constant.*Choose/],
  [
    'a treatment of many levels',
    withCells('drug', (_, row) => `kind ${row % 40}`),
    /"drug" has more than 20/,
  ],
  ['a misspelt column', clean.replace('drug', 'durg'), /"drug" \(did you mean "durg"\?\)/],
])('%s', (_, content, message) => {
  writeSource(content);
  expectRefusal(ceteris(...ESTIMATE), message);
});

test('an absent file', () => {
  expectRefusal(ceteris(...ESTIMATE.with(1, 'absent.csv')), /"absent.csv": no such file/);
});

test.each([
  ['{"formatVersion":1,"rows', /"a.json" is damaged.*Restore/],
  ['{"formatVersion":99}', /"a.json" comes from a newer version/],
])('the result file %s', (content, message) => {
  writeSource(content, 'a.json');
  expectRefusal(ceteris('predict', 'a.json', 'data.csv'), message);
});

test.skipIf(process.platform === 'win32')(
  'a write that the system cuts short loses nothing',
  () => {
    writeSource(clean);
    const { path } = writeSource('{"formatVersion":1}', 'kept.ceteris.json');
    const before = readdirSync(temporaryDirectory);
    const args = [process.execPath, cli, ...ESTIMATE, '--out', path];
    const run = spawnSync('sh', ['-c', 'ulimit -f 1; exec "$@"', 'sh', ...args], options);
    expect(run.stderr).toContain('Fitting');
    expect(run.status).not.toBe(0);
    expect([readFileSync(path, 'utf8'), readdirSync(temporaryDirectory)]).toEqual([
      '{"formatVersion":1}',
      before,
    ]);
  },
);

test.skipIf(process.platform === 'win32')('a short write to standard output is a failure', () => {
  writeSource(clean);
  ceteris(...ESTIMATE, '--out', 'short.json');
  const args = [process.execPath, cli, 'predict', 'short.json', 'data.csv'];
  const run = spawnSync('sh', ['-c', 'ulimit -f 4; exec "$@" > cut.csv', 'sh', ...args], options);
  expect(run).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Cannot write the output'),
  });
});

test('--out overwrites no table, and is refused before the fit', () => {
  writeSource(clean);
  const { path } = writeSource(clean, 'copy.csv');
  ceteris(...ESTIMATE, '--out', 'own.json');
  for (const args of [
    [...ESTIMATE, '--out', 'copy.csv'],
    ['report', 'own.json', '--out', 'copy.csv'],
    ['rerun', 'own.json', '--data', 'copy.csv', '--out', 'data.csv'],
  ]) {
    const run = ceteris(...args);
    expectRefusal(run, /^error: .* exists and is not a Ceteris/);
  }
  for (const table of [path, join(temporaryDirectory, 'data.csv')])
    expect(readFileSync(table, 'utf8')).toBe(clean);
});

test('a report holds no control or bidirectional character', () => {
  writeSource(clean.replace('age', 'a\u202Eg\u0007e'));
  ceteris(...ESTIMATE, '--out', 'bidi.json');
  ceteris('report', 'bidi.json', '--out', 'bidi.html');
  const [content] = /id="result">.*/.exec(
    readFileSync(join(temporaryDirectory, 'bidi.html'), 'utf8'),
  );
  expect(content).toContain('a\uFFFDg\uFFFDe');
  expect(content).not.toMatch(/\u202E|\\u0007/);
});

test.skipIf(process.platform === 'win32')(
  'a copied command escapes them, and passes the same name',
  () => {
    const treatment = "d\u202Eru'g\u001b\\";
    const command = toCommandLine(
      requestSchema.parse({ treatment, outcome: 'y', covariates: [] }),
      'a',
      'posix',
    );
    expect(command).toMatch(/^[ -~]+$/);
    const { stdout } = spawnSync(
      'bash',
      ['-c', `ceteris() { printf %s "$4"; }; ${command}`],
      options,
    );
    expect(stdout).toBe(treatment);
  },
);

test.runIf(process.platform === 'linux')('a full disk behind standard output is reported', () => {
  writeSource(clean);
  const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
  const run = spawnSync(process.execPath, [cli, ...ESTIMATE], { ...options, stdio });
  expect(run).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Cannot write the output'),
  });
});

test('__proto__ and constructor are names and levels like any other', () => {
  const rows = mapColumn('city', (city) => (city === 'Leeds' ? '__proto__' : city));
  const whole = ['estimate', 'data.csv', '--treatment', 'drug', '--outcome', 'score'];
  const cates = [rows[0], ['__proto__', 'constructor', 'drug', 'score']].map((header) => {
    writeSource(toText(rows.with(0, header)));
    const run = ceteris(
      ...whole,
      '--all-covariates',
      '--estimator',
      'icnn',
      '--json',
      '--out',
      'p.json',
    );
    expect(JSON.parse(run.stdout).covariates).toEqual(header.slice(0, 2));
    const [names, ...scored] = ceteris(
      'predict',
      join(temporaryDirectory, 'p.json'),
      'data.csv',
    ).stdout.split('\n');
    expect(names).toContain(`${header.join()},cate,`);
    return scored.map((line) => line.split(',')[4]);
  });
  expect(cates[1]).toEqual(cates[0]);
});
