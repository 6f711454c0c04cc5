import { expect, test } from 'vitest';
import {
  fitHeadline,
  loadLalonde,
  NHEFS_COVARIATES,
  loadNhefs,
  loadTwins,
  loadWithAllCovariates,
} from '../../bench/headline.ts';
import { leakageDetector } from '../../src/engine/diagnostics/leakage/index.ts';

test('quitting smoking adds 3.1 to 3.8 kg', async () => {
  const { effect } = await fitHeadline(await loadNhefs());
  expect(effect.estimand).toBe('ate');
  expect(Math.abs(effect.estimate - 3.45)).toBeLessThan(0.35);
});

test('the later weight is named as giving away the change in weight', async () => {
  const study = await loadNhefs([...NHEFS_COVARIATES, 'wt82']);
  const request = { treatment: 'qsmk', outcome: 'wt82_71', seed: 1 };
  expect(leakageDetector.detect({ study, request })).toMatchObject([
    { severity: 'blocking', columns: ['wt71', 'wt82'] },
  ]);
});

test("survey controls recover LaLonde's experiment for the treated, and for few others", async () => {
  const study = await loadLalonde();
  const treated = (await fitHeadline(study, { estimand: 'att' })).effect;
  expect(treated.estimand).toBe('att');
  expect(Math.abs(treated.estimate - 1794)).toBeLessThan(700);
  const { effect } = await fitHeadline(study);
  expect(effect.estimand).toBe('ate-comparable');
  expect(effect.population).toMatch(/^Most rows cannot be compared.*re7[45] >/);
});

test('many weak confounders leave little bias on the twins', async () => {
  const { effect } = await fitHeadline(await loadTwins());
  expect(Math.abs(effect.estimate + 0.069)).toBeLessThan(0.02);
});

test("both of the positivity design's violations are left out", async () => {
  const { effect } = await fitHeadline(
    await loadWithAllCovariates('positivity.csv', 'T', 'D', ['y0', 'y1', 'ite']),
  );
  expect(effect.excludedRows).toBe(6239 + 317);
});

test('ACTG-175 shows no heterogeneity', async () => {
  const headline = await fitHeadline(await loadWithAllCovariates('actg175.csv', 'treat', 'Y'));
  expect((await headline.checks()).heterogeneity.detected).toBe(false);
});
