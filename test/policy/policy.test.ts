import { describe, expect, test } from 'vitest';
import { rareOutcome } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { fitHeadline } from '../../bench/headline.ts';
import { createPolicyProblem } from '../../simulation/effect-problem.ts';
import { policyDesigns } from '../../simulation/policies.ts';
import { indicesWhere, tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { applyRule } from '../../src/engine/effects/policy/decisions.ts';
import { learnPolicy } from '../../src/engine/effects/policy/learn.ts';
import { createSearchColumn } from '../../src/engine/effects/policy/candidate-splits.ts';
import { recommendTreatment } from '../../src/engine/effects/policy/recommend.ts';
import { searchTrees } from '../../src/engine/effects/policy/search.ts';
import { policySchema } from '../../src/schema/policy.ts';

const [corner] = policyDesigns;
const few = { ...corner, covariates: (random) => corner.covariates(random).slice(0, 5) };
const free = { higherIsBetter: true, cost: 0 };

/** A policy learned from scores that are the true effects plus noise. */
function learn(design, { rows = 3000, seed = 1, noise = 1.5, unit = 1, ...changes } = {}) {
  const { study, truth } = simulate(design, rows, seed);
  const random = new Random(seed, 'scores');
  const spread = design.noise ? noise : 0.6;
  const scores = truth.map((effect) => unit * (effect + spread * random.normal()));
  return learnPolicy(
    createPolicyProblem({ ...study, ...changes }, scores, new Uint8Array(rows).fill(1)),
    seed,
  );
}

test('the search finds the best of all trees of depth 2', () => {
  const covariates = (random) => [random.integer(4), random.integer(3), random.integer(4) || NaN];
  const design = { ...corner, covariates, levels: { 1: 3 }, propensity: () => 0.5 };
  const { x } = simulate(design, 80, 1).study;
  const rows = indicesWhere(80, () => true);
  const random = new Random(1);
  const scores = tabulate(80, () => random.normal());
  const columns = [0, 1, 2].map((feature) => createSearchColumn(x, feature, rows, 'fine'));
  const questions = columns.flatMap((column) => column.candidates);
  const thresholds = Float64Array.of(-0.2, 0, 0.3);
  const found = searchTrees(columns, { scores, weights: scores.map(() => 1) }, thresholds, 0.5);

  thresholds.forEach((threshold, k) => {
    const worth = (splits, leaf) => {
      const treats = applyRule({ splits, treatedLeaves: [leaf] }, x);
      return Math.max(
        0,
        scores.reduce((sum, score, i) => sum + treats[i] * (score - threshold), 0),
      );
    };
    const bestSide = (root, path) =>
      Math.max(
        ...questions.map(({ split }) => {
          const splits = [
            { path: '', ...root.split },
            { path, ...split },
          ];
          return worth(splits, `${path}L`) + worth(splits, `${path}R`);
        }),
      );
    const best = Math.max(...questions.map((root) => bestSide(root, 'L') + bestSide(root, 'R')));
    const values = found[k].map(({ splits, leaves }) =>
      leaves.reduce((sum, { path }) => sum + worth(splits, path), 0),
    );
    expect(Math.max(...values)).toBeCloseTo(best, 9);
  });
});

test.each(policyDesigns)("gains 90% of the best rule's gain: $name", (design) => {
  const { study, truth } = simulate(design, 5000, 0);
  const gains = truth.map((effect) => (design.higherIsBetter ? effect : -effect) - design.cost);
  const plain = Math.max(0, mean(gains));
  const policy = policySchema.parse(JSON.parse(JSON.stringify(learn(design))));
  const { rule, choice, versusNobody } = recommendTreatment(policy, design);
  const treats = applyRule(rule, study.x);
  const value = mean(gains.map((gain, row) => gain * treats[row]));
  const best = mean(gains.map((gain) => Math.max(0, gain)));
  expect(choice).toBe('rule');
  expect((value - plain) / (best - plain)).toBeGreaterThan(0.9);
  expect(Math.abs(versusNobody.estimate - value)).toBeLessThan(
    versusNobody.upper - versusNobody.lower,
  );
});

describe('a recommendation', () => {
  test('treats fewer as the cost rises, and the others when lower is better', () => {
    const policy = learn({ ...few, effect: (x) => 3 * x[2] }, { rows: 6000, noise: 1 });
    for (const cost of [0, 0.77, 1.9]) {
      for (const higherIsBetter of [true, false]) {
        const { shareTreated, rule } = recommendTreatment(policy, { higherIsBetter, cost });
        expect(Math.abs(shareTreated - (3 - cost) / 6)).toBeLessThan(0.06);
        expect(rule.words).toMatch(higherIsBetter ? /x3 >/ : /x3 ≤/);
      }
    }
    expect(recommendTreatment(policy, { ...free, cost: 50 })).toMatchObject({
      choice: 'nobody',
      shareTreated: 0,
    });
  });

  test('prefers one split where more add nothing', () => {
    const policy = learn({ ...few, effect: (x) => (x[2] > 0 ? 1 : -1) });
    expect(recommendTreatment(policy, free).rule.words).toMatch(/^x3 > \S+$/);
  });

  test('selects no subgroup when the effect is constant', () => {
    const choices = Array.from({ length: 20 }, (_, seed) => {
      const policy = learn({ ...few, effect: () => 1 }, { rows: 600, seed });
      return [0, 1, 2].map((cost) => recommendTreatment(policy, { ...free, cost }).choice).join();
    });
    expect(choices.filter((c) => c === 'everybody,unclear,nobody').length).toBeGreaterThanOrEqual(
      17,
    );
  });

  test('splits only on the moderators', () => {
    const splits = learn(few, { moderators: [1, 4] }).rules.flatMap((rule) => rule.splits);
    expect(splits.length).toBeGreaterThan(0);
    for (const { feature } of splits) expect(['x2', 'x5']).toContain(feature);
  });

  test("changes with the outcome's units only by those units", () => {
    const [plain, scaled] = [1, 1e9].map((unit) =>
      recommendTreatment(learn(few, { unit }), { ...free, cost: 0.4 * unit }),
    );
    expect(scaled.rule.words).toBe(plain.rule.words);
    expect(scaled.versusEverybody.lower / 1e9).toBeCloseTo(plain.versusEverybody.lower, 9);
  });

  test('holds whole clusters out', () => {
    const clusters = Int32Array.from({ length: 3000 }, (_, row) => Math.floor(row / 150));
    const policy = learn(few, { clusters });
    expect(policy.heldOutRows % 150).toBe(0);
    expect(recommendTreatment(policy, free).rule.versusNobody.freedom).toBeLessThan(7);
  });

  test('is not made from too few rows', () => {
    expect(learn(few, { rows: 20 })).toBeUndefined();
  });
});

test('a small arm that has no events by chance is no reason to treat everybody', async () => {
  const { study } = simulate(
    { ...rareOutcome, propensity: () => 0.03, baseline: () => 0.05, effect: () => -0.05 },
    1000,
    1,
  );
  const { scores, comparable } = await fitHeadline(study);
  const policy = learnPolicy(createPolicyProblem(study, scores, comparable), 1)!;
  expect(recommendTreatment(policy, { higherIsBetter: false, cost: 0 }).choice).toBe('unclear');
});
