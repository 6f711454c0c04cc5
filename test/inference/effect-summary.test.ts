import { expect, test } from 'vitest';
import { computeNumberNeeded, summarizeScores } from '../../src/engine/inference/effect-summary.ts';

const DIFFERENCE = { name: 'difference', factor: 1 };
const RISK = { name: 'risk-difference', factor: 100, bound: 1 };

/** The inverse propensity scores of a 2 × 2 table with `rowCount` rows in each arm. */
function createTableScores(eventCounts, rowCount) {
  const [control, treated] = eventCounts.map((eventCount, arm) => {
    const risk = eventCount / rowCount;
    return new Float64Array(2 * rowCount).map((_, row) =>
      row % 2 === arm ? risk + 2 * (Number(row >> 1 < eventCount) - risk) : risk,
    );
  });
  return { control, treated };
}

test('the ratios of a 2 × 2 table have the intervals of Katz and Woolf', () => {
  const { means, ratio, oddsRatio, numberNeededToTreat, standardError } = summarizeScores(
    createTableScores([1000, 1500], 5000),
    { scale: RISK },
  );
  expect(means.control.estimate).toBeCloseTo(0.2, 12);
  expect(standardError).toBeCloseTo(Math.sqrt((0.16 + 0.21) / 5000), 5);
  expect(ratio.upper).toBeCloseTo(1.5 * Math.exp(1.96 * Math.sqrt(0.8 / 1000 + 0.7 / 1500)), 3);
  const woolf = Math.sqrt(1 / 1000 + 1 / 4000 + 1 / 1500 + 1 / 3500);
  expect(oddsRatio.lower).toBeCloseTo((12 / 7) * Math.exp(-1.96 * woolf), 3);
  expect(numberNeededToTreat.estimate).toBeCloseTo(10, 9);
});

test('a mean that is not clearly positive gives no ratio', () => {
  const summary = summarizeScores(createTableScores([1, 20], 100), { scale: RISK });
  expect(summary.ratio).toBeUndefined();
  expect(summary.means.control.lower).toBe(0);
});

test('repeating each row within a cluster leaves the standard error unchanged', () => {
  const scores = Float64Array.of(1, 4, 2, 8, 5, 7);
  const repeated = summarizeScores(Float64Array.of(...scores, ...scores, 99), {
    scale: DIFFERENCE,
    clusters: Int32Array.of(...scores.keys(), ...scores.keys(), 0),
    weights: [...Array(12).fill(1), 0],
  });
  // R: t.test(c(1, 4, 2, 8, 5, 7))
  expect(repeated.standardError).toBeCloseTo(1.118034, 6);
  expect(repeated.pValue).toBeCloseTo(0.01007, 4);
});

test('the number needed to treat has no upper limit where the interval includes zero', () => {
  expect(computeNumberNeeded({ estimate: -0.1, lower: -0.25, upper: -0.05 })).toEqual({
    estimate: 10,
    lower: 4,
    upper: 20,
  });
  expect(computeNumberNeeded({ estimate: 0.1, lower: -0.05, upper: 0.25 }).upper).toBeNull();
});
