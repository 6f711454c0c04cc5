import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Random } from '../../src/engine/numeric/random.ts';
import { toCsv } from '../../src/schema/spreadsheet.ts';

const cwd = mkdtempSync(join(tmpdir(), 'ceteris-diagnostics-'));
afterAll(() => rmSync(cwd, { recursive: true }));

function runCli(...args) {
  return spawnSync(process.execPath, [resolve('dist/cli.js'), ...args], { cwd, encoding: 'utf8' });
}

function runEstimate(...args) {
  const roles = '--treatment drug --outcome score --estimator bicause-tree --fit-only';
  return runCli('estimate', 'leaky.csv', ...roles.split(' '), ...args);
}

beforeAll(() => {
  const random = new Random(1);
  const rows = Array.from({ length: 400 }, () => {
    const [age, drug] = [20 + random.integer(50), random.integer(2)];
    const score = Number((age / 50 + 2 * drug + random.normal()).toFixed(2));
    return [age, drug, score, drug ? 'pill' : 'none', 10 * score];
  });
  writeFileSync(
    join(cwd, 'leaky.csv'),
    toCsv([['age', 'drug', 'score', 'form', 'total'], ...rows]),
  );
});

test.each([[['--all-covariates']], [['--covariates', 'age,form,total']]])(
  'every blocking diagnostic is listed at once, and its first remedy can be appended to %j',
  (covariates) => {
    const { status, stderr } = runEstimate(...covariates);
    expect(status).toBe(2);
    expect(stderr).toContain('Code: treatment-reproduced. Columns: "form"');
    expect(stderr).toContain('Code: outcome-reproduced. Columns: "total"');
    const remedies = [...stderr.matchAll(/Code: .*\n.*: (--.*)/g)].flatMap(([, flags]) =>
      flags.split(' '),
    );
    const json = JSON.parse(runEstimate(...covariates, ...remedies, '--json').stdout);
    expect(json.covariates).toEqual(['age']);
    expect(Math.abs(json.effects[0].estimate - 2)).toBeLessThan(0.3);
  },
);

test('--allow overrides one diagnostic only, and the result records it', () => {
  const allow = ['--all-covariates', '--allow', 'outcome-reproduced'];
  const { status, stderr } = runEstimate(...allow);
  expect([status, stderr.includes('outcome-reproduced')]).toEqual([2, false]);

  const { stdout } = runEstimate(...allow, '--exclude', 'form', '--out', 'allowed.ceteris.json');
  expect(stdout).toMatch(/Answer[^]*Overridden \(outcome-reproduced\)[^]*Estimates/);
  const saved = JSON.parse(readFileSync(join(cwd, 'allowed.ceteris.json'), 'utf8'));
  expect(saved.request.allow).toEqual(['outcome-reproduced']);
  expect(saved.warnings).toContainEqual(
    expect.objectContaining({ code: 'outcome-reproduced', severity: 'blocking' }),
  );
});

test('rerun warns only of a result that another release made', () => {
  runEstimate('--covariates', 'age', '--out', 'own.ceteris.json');
  expect(runCli('rerun', 'own.ceteris.json').stderr).not.toContain('warning');
  const saved = JSON.parse(readFileSync(join(cwd, 'own.ceteris.json'), 'utf8'));
  writeFileSync(join(cwd, 'old.ceteris.json'), JSON.stringify({ ...saved, version: '0.0.9' }));
  expect(runCli('rerun', 'old.ceteris.json')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/made by Ceteris 0\.0\.9.*different number/),
  });
});
