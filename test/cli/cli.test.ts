import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { Random } from '../../src/engine/numeric/random.ts';
import { toCommandLine } from '../../src/schema/command-line.ts';
import { requestSchema } from '../../src/schema/request.ts';

const cli = resolve(process.env.CETERIS_CLI ?? 'dist/cli.js');
const cwd = mkdtempSync(join(tmpdir(), 'ceteris cli é'));
const ceteris = (...args) =>
  spawnSync(process.execPath, [cli, ...args], { cwd, encoding: 'utf8', maxBuffer: Infinity });
const read = (name) => readFileSync(join(cwd, name), 'utf8');
afterAll(() => rmSync(cwd, { recursive: true }));

/** The first column confounds an effect of 2, which grows by `slope` with the second. */
function writeData(name, { header = ['old', 'dose', 'noise'], rows = 600, slope = 0 } = {}) {
  const random = new Random(1);
  const data = Array.from({ length: rows }, () => {
    const [old, dose, noise] = [random.integer(2), random.normal(), random.normal()];
    const drug = Number(random.uniform() < 0.3 + 0.4 * old);
    const score = 3 * old + drug * (2 + slope * dose) + random.normal();
    return [old, dose.toFixed(2), noise.toFixed(2), drug, score.toFixed(2)];
  });
  writeFileSync(join(cwd, name), Papa.unparse([[...header, 'drug', 'score'], ...data]));
}

const roles = ['--treatment', 'drug', '--outcome', 'score'];
const quickly = ['--estimator', 'bicause-tree', '--fit-only'];
const estimate = (data, ...args) => ceteris('estimate', data, ...roles, ...args);
const quick = (data, ...args) => estimate(data, '--all-covariates', ...quickly, ...args);

describe('a whole analysis', () => {
  let run;
  beforeAll(() => {
    writeData('varies.csv', { slope: 1.5 });
    run = estimate('varies.csv', '--all-covariates', '--json', '--out', 'varies.ceteris.json');
  });

  test('prints its findings as JSON, and its progress apart', () => {
    const json = JSON.parse(run.stdout);
    expect(json).toMatchObject({
      rows: { read: 600, used: 600 },
      covariates: ['old', 'dose', 'noise'],
      effects: [{ treated: '1', control: '0', estimand: 'ate' }],
      heterogeneity: { detected: true },
      tree: { excludedRows: 0 },
    });
    expect(Math.abs(json.effects[0].estimate - 2)).toBeLessThan(0.3);
    expect(json.moderators[0].name).toBe('dose');
    expect(json.tree.nodes[0]).toMatchObject({ path: '', n: 600, feature: 'old', threshold: 0 });
    expect(json.contrasts[0].checks.overlap.verdict.status).toBe('pass');
    expect(run.stdout).not.toContain('"parameters"');
    expect(run.stderr).toContain('Reading the data');
  });

  test('is reproduced exactly, on any number of threads', () => {
    const summary = ceteris(
      'rerun',
      'varies.ceteris.json',
      '--threads',
      '1',
      '--out',
      'again.json',
    );
    expect(JSON.parse(read('again.json'))).toEqual(JSON.parse(read('varies.ceteris.json')));
    for (const finding of [
      /raises score by/,
      /Naive/,
      /mostly with dose/,
      /Overlap:/,
      /unmeasured/,
    ])
      expect(summary.stdout).toMatch(finding);
  });

  test('scores rows', () => {
    const { stdout } = ceteris('predict', 'varies.ceteris.json', 'varies.csv', '--tree');
    const { data, meta } = Papa.parse(stdout.trim(), { header: true, dynamicTyping: true });
    expect(meta.fields.slice(5, 10).join()).toBe('cate,cate_lower,cate_upper,leaf,supported');
    const near = data.filter(({ cate, dose }) => Math.abs(cate - 2 - 1.5 * dose) < 0.6);
    expect(near.length).toBeGreaterThan(540);
    for (const row of data) expect(row.tree_propensity > 0.5).toBe(row.old === 1);
  });

  test('becomes a report, which never lands on the result or the data', () => {
    expect(ceteris('report', 'varies.ceteris.json', '--out', 'report.html').status).toBe(0);
    expect(read('report.html')).toMatch(/^<!doctype html>/);
    for (const out of ['varies.ceteris.json', 'varies.csv'])
      expect(ceteris('report', 'varies.ceteris.json', '--out', out).status).toBe(2);
  });

  test('names no moderator without evidence', () => {
    writeData('constant.csv');
    const { stdout } = estimate('constant.csv', '--all-covariates', '--estimator', 'icnn');
    expect(stdout).toContain('No difference in the effect between rows was detected');
    expect(stdout).not.toMatch(/moves the effect|by predicted effect/);
  });
});

describe('a wrong call', () => {
  beforeAll(() => writeData('data.csv'));

  test.each([
    [[], /--covariates/],
    [['--covariates', 'olde'], /did you mean "old"/],
    [['--covariates', 'old', '--all-covariates'], /cannot be used with/],
    [['--all-covariates', '--estimator', 'forest'], /forest/],
    [['--all-covariates', '--seed', '1.5'], /whole number/],
    [['--all-covariates', '--set', 'tree.maxDepth'], /KEY=VALUE/],
    [['--all-covariates', '--set', 'tree.alpha=2'], /tree\.alpha/],
    [['--all-covariates', '--out', ''], /name a file/],
    [['--all-covariates', '--out', './data.csv'], /data\.csv/],
    [['--all-covariates', '--out', 'absent/a.ceteris.json'], /absent/],
  ])('%j is refused before any work', (args, cause) => {
    const { status, stdout, stderr } = estimate('data.csv', ...args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toMatch(/^\s+at |Fitting/m);
  });

  test('rerun names a changed or missing dataset', () => {
    writeData('moving.csv');
    const first = quick('moving.csv', '--json', '--out', 'moving.ceteris.json');
    const rerun = (...args) => ceteris('rerun', 'moving.ceteris.json', '--json', ...args);
    renameSync(join(cwd, 'moving.csv'), join(cwd, 'moved.csv'));
    expect(rerun()).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/no longer.*moving\.csv/),
    });
    expect(rerun('--data', 'moved.csv').stdout).toBe(first.stdout);
    writeData('moving.csv', { rows: 500 });
    expect(rerun()).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/moving\.csv has changed/),
    });
  });
});

describe("the user's text", () => {
  const header = ['o\u001b[2Jld\u009b', 'dose, mg', "it's $HOME"];
  beforeAll(() => writeData('odd.csv', { header }));

  test('never reaches the terminal as a control code, and writes no file', () => {
    const before = readdirSync(cwd);
    for (const { status, stdout, stderr } of [quick('odd.csv'), quick('odd.csv', '--json')]) {
      expect(status).toBe(0);
      expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    }
    expect(readdirSync(cwd)).toEqual(before);
  });

  test.each(["dose, mg,it's $HOME", `"dose, mg",it's $HOME`])('%s names two columns', (list) => {
    const { stdout } = estimate('odd.csv', '--covariates', list, ...quickly, '--json');
    expect(JSON.parse(stdout).covariates).toEqual(header.slice(1));
  });

  test.skipIf(process.platform === 'win32')('survives "Copy as command" and a shell', () => {
    const request = requestSchema.parse({
      treatment: 'drug',
      outcome: 'score',
      covariates: header.slice(1),
      moderators: [header[1]],
      estimand: 'att',
      estimator: 'icnn',
      seed: -3,
      settings: { 'tree.leafModel': 'ipw' },
      fitOnly: true,
    });
    const script = `ceteris() { "$NODE" "$CLI" "$@"; }; ${toCommandLine(request, 'odd.csv', 'posix')} --json`;
    const env = { ...process.env, NODE: process.execPath, CLI: cli };
    const { stdout } = spawnSync('sh', ['-c', script], { cwd, env, encoding: 'utf8' });
    expect(JSON.parse(stdout).request).toEqual(request);
  });

  test('is quoted for PowerShell', () => {
    const request = requestSchema.parse({
      treatment: 'it’s',
      outcome: '$y',
      covariates: ['a', 'b'],
      control: '007',
    });
    expect(toCommandLine(request, "C:\\Bob's data.csv", 'powershell')).toBe(
      "ceteris estimate 'C:\\Bob''s data.csv' --treatment 'it’’s' --outcome '$y' --covariates 'a,b' --control '007'",
    );
  });
});

test('a closed pipe is no error, and the result is still saved', async () => {
  writeData('piped.csv');
  const args = ['estimate', 'piped.csv', ...roles, '--all-covariates', ...quickly];
  const child = spawn(process.execPath, [cli, ...args, '--out', 'piped.ceteris.json'], { cwd });
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(JSON.parse(read('piped.ceteris.json')).rows.used).toBe(600);
});

test('it describes itself', () => {
  expect(ceteris('--version')).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
  expect(ceteris('estimate', '--help').stdout).toMatch(/causal-forest[^]*Examples/);
  expect(ceteris('settings').stdout).toContain('tree.maxDepth=10');
  expect(ceteris().status).toBe(2);
});
