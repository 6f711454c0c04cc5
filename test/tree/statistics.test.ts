import { describe, expect, test } from 'vitest';
import { computeAssociationLogP } from '../../src/engine/partition/association.ts';
import { computePositivityBounds } from '../../src/engine/partition/positivity.ts';
import { correctPValues } from '../../src/engine/partition/prune.ts';
import { treeSettings } from '../../src/engine/partition/settings.ts';

/** Treated and controls on the left, then on the right. */
const logP = (a, b, c, d) =>
  computeAssociationLogP({ rows: a + b + c + d, treated: a + c, left: a + b, treatedLeft: a });

describe('the test of a split', () => {
  // From R's fisher.test, and its chisq.test for the last two.
  test.each([
    [[3, 1, 1, 3], 0.485714286],
    [[1, 9, 11, 3], 0.00275945619],
    [[0, 473, 12, 318], 2.05855283e-5],
    [[5, 5, 5, 5], 1],
    [[19, 4000, 700, 9000], 9.06772439e-82],
    [[20, 30, 45, 25], 0.0144249785],
    [[260, 901, 143, 262], 4.35525485e-7],
  ])('%j has p = %d', (cells, p) => {
    expect(Math.exp(logP(...cells)) / p).toBeCloseTo(1, 6);
  });

  test('ranks tables whose p underflows', () => {
    const exact = [logP(500_000, 10, 10, 500_000), logP(500_000, 19, 10, 500_000)];
    const approximate = [logP(400_000, 1000, 1000, 400_000), logP(400_000, 2000, 1000, 400_000)];
    expect(exact[0]).toBeLessThan(exact[1]);
    expect(approximate[0]).toBeLessThan(logP(400_000, 90_000, 90_000, 400_000));
    for (const value of [...exact, ...approximate]) expect(Number.isFinite(value)).toBe(true);
  });
});

// From R's p.adjust.
test.each([
  ['holm', [0.09, 0.04, 0.09, 0.5]],
  ['bonferroni', [0.16, 0.04, 0.12, 1]],
  ['benjamini-hochberg', [0.16 / 3, 0.04, 0.16 / 3, 0.5]],
  ['none', [0.04, 0.01, 0.03, 0.5]],
])('%s corrects p-values', (method, expected) => {
  expect(correctPValues([0.04, 0.01, 0.03, 0.5], method)).toEqual(
    expected.map((p) => expect.closeTo(p, 12)),
  );
});

describe('positivity', () => {
  const root = { n: 1000, treated: 200 };

  test("Crump's cutoff for one prevalence p solves α(1 − α) = p(1 − p) / 2", () => {
    const { lower, upper } = computePositivityBounds(root, [root], treeSettings.parse({}));
    expect(lower * upper).toBeCloseTo(0.08, 4);
  });

  test('the symmetric bounds are a ninth of the overall odds, and nine times them', () => {
    const settings = treeSettings.parse({ 'tree.positivity': 'symmetric' });
    const { lower, upper } = computePositivityBounds(root, [root], settings);
    expect(lower / (1 - lower)).toBeCloseTo(0.25 / 9, 12);
    expect(upper / (1 - upper)).toBeCloseTo(0.25 * 9, 12);
  });
});
