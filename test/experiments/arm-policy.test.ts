import { describe, expect, test } from 'vitest';
import { learnNumericFeature } from '../../src/engine/data/encoding/numeric-feature.ts';
import { listDecisions } from '../../src/engine/effects/policy/advice.ts';
import { learnArmPolicy } from '../../src/engine/effects/policy/learn-arms.ts';
import { learnPolicy } from '../../src/engine/effects/policy/learn.ts';
import { estimatePlanGain } from '../../src/engine/effects/policy/plan.ts';
import {
  recommendTreatment,
  recommendAmongArms,
} from '../../src/engine/effects/policy/recommend.ts';
import { evaluateAssignment } from '../../src/engine/effects/policy/value.ts';
import {
  estimateMeanWithInfluence,
  estimateUncertainty,
} from '../../src/engine/inference/mean-interval.ts';
import { tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';

const ROW_COUNT = 6000;

/** One problem for each effect, a function of an age that is uniform from 20 to 80. */
function createProblems(effects, noise = 2) {
  const random = new Random(1);
  const columns = [0, 1].map(() => tabulate(ROW_COUNT, () => 20 + random.integer(60)));
  const features = ['age', 'noise'].map((name, j) => learnNumericFeature(name, columns[j]));
  const group = Uint8Array.from(columns[0], () => random.integer(effects.length + 1));
  return effects.map((getEffect, contrast) => ({
    x: { rowCount: ROW_COUNT, features, columns },
    moderators: [0, 1],
    pseudoOutcome: columns[0].map((age) => getEffect(age) + noise * random.normal()),
    comparable: new Uint8Array(ROW_COUNT).fill(1),
    group,
    comparedGroups: [0, contrast + 1],
  }));
}

function getDecision(policies, inputs, { detected = true, excludedRows = 0 } = {}) {
  const contrasts = (policies.armPolicy ? ['A', 'B'] : ['A']).map((treated) => ({
    treated,
    control: 'none',
    policy: policies.policy,
    effect: { excludedRows },
    checks: { heterogeneity: { detected } },
  }));
  const analysis = { scale: { factor: 1 }, contrasts, armPolicy: policies.armPolicy };
  return listDecisions(analysis, { better: 'higher', ...inputs })[0];
}

describe('a rule among three arms', () => {
  const effects = [(age) => (age < 40 ? 3 : -1), (age) => (age >= 60 ? 2 : -1)];
  const armPolicy = learnArmPolicy(createProblems(effects), 1);

  test('gives each group its best arm, and the control to those whom none helps', () => {
    const { title, gains } = getDecision({ armPolicy }, {});
    expect(title).toBe('Give A where age ≤ 39; B where age > 59; none otherwise.');
    expect(gains[0].lower).toBeLessThan(5 / 3);
    expect(gains[0].upper).toBeGreaterThan(5 / 3);
  });

  test('drops the weaker arm as the cost rises, and reverses where lower is better', () => {
    expect(getDecision({ armPolicy }, { cost: 2.5 }).title).toBe(
      'Give A where age ≤ 39; none otherwise.',
    );
    const { versusNobody } = recommendAmongArms(armPolicy, { higherIsBetter: false, cost: 0 });
    expect(versusNobody.estimate).toBeCloseTo(1, 0.6);
  });

  test.each([0.1, 0.25, 0.5, 0.9])('keeps to a budget of %f, near the best value', (budget) => {
    const found = recommendAmongArms(armPolicy, { higherIsBetter: true, cost: 0, budget });
    const best = 3 * Math.min(budget, 1 / 3) + 2 * Math.min(Math.max(budget - 1 / 3, 0), 1 / 3);
    expect(found.shareTreated).toBeLessThanOrEqual(budget + 1e-9);
    expect(found.versusNobody.estimate).toBeGreaterThan(0.88 * best);
    expect(found.choice).toBe('rule');
  });

  test('names one arm where the effects are constant, and its ties', () => {
    const constant = { armPolicy: learnArmPolicy(createProblems([() => 1, () => 1.02]), 1) };
    const { title, detail } = getDecision(constant, { budget: 30 }, { detected: false });
    expect(title).toMatch(/^Give [AB] to a random 30% of the rows\.$/);
    expect(detail).toContain('not clearly better than');
    expect(getDecision(constant, { cost: 2 }).title).toBe('Treat nobody.');
  });
});

describe('a rule for two arms', () => {
  const policy = learnPolicy(createProblems([(age) => (age >= 65 ? 5 : 1)])[0], 1);

  test.each([
    [{ cost: 2 }, /^Treat where age > 64\.$/],
    [{ budget: 10 }, /^Treat a random (39|40|41)% of the rows where age > 64\.$/],
    [{ budget: 50 }, /^Treat where age > 64, and also a random 3\d% of the other rows\.$/],
    [{}, /^Treat everybody\.$/],
  ])('follows %o', (inputs, expected) => {
    expect(getDecision({ policy }, inputs).title).toMatch(expected);
  });

  test('spends a whole budget, and gains what the truth implies', () => {
    const found = recommendTreatment(policy, { higherIsBetter: true, cost: 0, budget: 0.5 });
    expect(found.shareTreated).toBeCloseTo(0.5, 9);
    expect(found.versusEverybody.lower).toBeLessThan(0.5);
    expect(found.versusEverybody.upper).toBeGreaterThan(0.5);
  });

  test.each([0, 2, 9])('singles nobody out without heterogeneity, at a cost of %i', (cost) => {
    const decision = getDecision({ policy }, { cost }, { detected: false });
    expect(JSON.stringify(decision)).not.toContain('age > ');
  });

  test.each([0, 2, 9])('does not speak for excluded rows, at a cost of %i', (cost) => {
    const { title } = getDecision({ policy }, { cost }, { excludedRows: 10 });
    expect(title).toMatch(/^Among comparable rows, treat /);
  });
});

test('a plan’s gain and standard error equal those computed from the rows', () => {
  const random = new Random(2);
  const weights = tabulate(300, () => 0.5 + random.uniform());
  const clusters = Int32Array.from(weights, (_, row) => row % 50);
  const parts = [1, 2].map((effect) => ({
    scores: weights.map(() => effect + random.normal()),
    weights,
    clusters,
    unitCount: 50,
  }));
  const assigned = Uint8Array.from(weights, () => random.integer(3));
  const heldOutVariances = [0, 1, 2].map((arm) =>
    evaluateAssignment(
      assigned.map(() => arm),
      parts,
    ).map(({ covariance }) => covariance[0]),
  );
  const rule = { splits: [{}], versus: evaluateAssignment(assigned, parts) };
  const gain = estimatePlanGain(
    { heldOutVariances },
    { rule, randomArm: 1, randomShare: 0.3 },
    { arm: 2, share: 0.8 },
    { higherIsBetter: false, cost: 0.4 },
  );
  const getNetGain = (arm, row) => (arm === 0 ? 0 : -parts[arm - 1].scores[row] - 0.4);
  const { estimate, influence } = estimateMeanWithInfluence(
    weights.map(
      (_, row) =>
        0.7 * getNetGain(assigned[row], row) + 0.3 * getNetGain(1, row) - 0.8 * getNetGain(2, row),
    ),
    weights,
  );
  expect(gain.estimate).toBeCloseTo(estimate, 10);
  expect(gain.uncertainty.standardError).toBeCloseTo(
    estimateUncertainty(influence, clusters).standardError,
    10,
  );
});
