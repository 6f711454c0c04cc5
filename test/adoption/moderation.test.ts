import { expect, test } from 'vitest';
import {
  createStaggeredAdoption,
  linearTrendPanel,
  moderatedPanel,
} from '../../simulation/adoption-panels.ts';
import { getHeterogeneity } from '../../src/schema/checks.ts';
import { evaluateScore } from '../../src/schema/scores.ts';
import { rankModerators } from '../../src/schema/wording.ts';
import { analyzeRows, estimateRows, simulateRows } from './panels.ts';

const covariates = ['x1', 'x2'];

test('the score functions recover an effect that follows a baseline covariate', async () => {
  const {
    contrasts: [contrast],
  } = await analyzeRows(simulateRows(moderatedPanel), { covariates });
  expect(getHeterogeneity(contrast).detected).toBe(true);
  expect(rankModerators(contrast)).toMatchObject([
    { name: 'x1', flat: false },
    { name: 'x2', flat: true },
  ]);
  const { average, terms } = contrast.scores.moderating;
  const term = terms.find(({ feature }) => feature === 'x1');
  for (const x1 of [-1, 0, 1])
    expect(Math.abs(average.estimate + evaluateScore(term, x1) - (1 + 0.8 * x1))).toBeLessThan(0.2);
  const leaves = contrast.tree.nodes.filter(
    ({ feature, effect }) => feature === undefined && effect,
  );
  expect(leaves.length).toBeGreaterThan(1);
  const { before, after } = contrast.baseline.characteristics[0];
  expect(Math.abs(after.standardizedDifference)).toBeLessThan(before.standardizedDifference / 3);
  expect(contrast.tree.nodes[0].n).toBe(moderatedPanel.unitCount);
});

test('a covariate that only predicts early adoption of a growing effect moderates nothing', async () => {
  const design = {
    ...linearTrendPanel,
    drawAdoption: createStaggeredAdoption(({ x1 }) => x1),
    getEffect: (_, offset) => 2 * offset,
  };
  let alarmCount = 0;
  for (let seed = 1; seed <= 10; seed++)
    alarmCount += Number(
      getHeterogeneity(
        await estimateRows(simulateRows(design, seed), { covariates }, ['heterogeneity']),
      ).detected,
    );
  expect(alarmCount).toBeLessThanOrEqual(1);
});

test('the robustness analysis varies the controls', async () => {
  const rows = simulateRows({ unitCount: 100 });
  const [variant] = (await analyzeRows(rows, { robustness: true })).contrasts[0].robustness;
  expect(variant.label).toBe('Units never treated');
  expect(variant.effect.estimate).toBe(
    (await estimateRows(rows, { neverTreated: true })).effect.estimate,
  );
});

test('a subgroup’s effect is that of its own units, whatever its trend', async () => {
  const rows = simulateRows(linearTrendPanel).map((row) => ({ ...row, size: Number(row.x1 > 0) }));
  const { subgroups } = (await analyzeRows(rows, { by: ['size'] })).contrasts[0];
  expect(subgroups).toHaveLength(2);
  for (const { level, estimate, upper } of subgroups) {
    const { effect } = await estimateRows(rows.filter(({ size }) => size === Number(level)));
    expect(estimate).toBeCloseTo(effect.estimate, 8);
    expect(upper).toBeCloseTo(effect.upper, 2);
  }
});
