import { expect, test } from 'vitest';
import { createFitContext, measureHeldOutAccuracy } from '../../bench/accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { productDesigns } from '../../simulation/products.ts';
import { auto } from '../../src/engine/effects/selection/auto.ts';
import { selectScores } from '../../src/engine/effects/score-models.ts';
import { blendIntervals } from '../../src/engine/effects/selection/blend.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { describeChoice } from '../../src/engine/effects/selection/compare.ts';
import { fitStackingWeights, weightedSum } from '../../src/engine/effects/selection/stacking.ts';
import { OUTCOME_KINDS } from '../../src/engine/outcomes/registry.ts';

test('stacking recovers a true blend, and never gives a negative share', () => {
  const random = new Random(1);
  const columns = [0, 1, 2].map(() => Float64Array.from({ length: 500 }, () => random.normal()));
  const weights = new Float64Array(500).fill(1);
  const shares = fitStackingWeights(columns, weightedSum(columns, [0.7, 0.3, 0]), weights);
  [0.7, 0.3, 0].forEach((share, k) => expect(shares[k]).toBeCloseTo(share, 8));
  expect(fitStackingWeights(columns, weightedSum(columns, [2, -1, 0]), weights)[0]).toBeCloseTo(
    1,
    8,
  );
});

test("members that disagree widen the blend's interval, within the limit", () => {
  const members = [0.2, 0.8].map((estimate) => ({ estimate, lower: estimate, upper: estimate }));
  const { estimate, lower, upper } = blendIntervals(
    members,
    [0.5, 0.5],
    OUTCOME_KINDS.binary.scale,
  );
  expect(estimate).toBeCloseTo(0.5);
  expect(lower).toBeCloseTo(0.5 - 1.96 * 0.3, 3);
  expect(upper).toBe(1);
});

test('an additive effect goes to the GAM alone, and the flexible estimators are never fitted in full', async () => {
  const { study } = simulate(paperDesign, 1400, 11);
  const { members } = await auto.fit(study, createFitContext(study));
  expect(
    members.filter(({ fit }) => fit).map(({ estimator, weight }) => [estimator.name, weight]),
  ).toEqual([
    ['bayesian-gam', 1],
    ['icnn', 0],
  ]);
  for (const { heldOutLoss } of members.slice(0, 2)) expect(heldOutLoss).toBeLessThan(0.5);
  expect(selectScores(members, 0, { settings: {} })).toMatchObject({
    scores: { model: 'bayesian-gam' },
    alternativeScores: { model: 'icnn' },
  });
});

test("ICNN's settings make it the additive candidate, and the source of the score functions", async () => {
  const { study } = simulate(paperDesign, 1400, 11);
  const settings = { 'tau.layers': '30' };
  const { members } = await auto.fit(study, createFitContext(study, settings));
  expect(members[0].estimator.name).toBe('icnn');
  expect(members[0].weight).toBeGreaterThan(0.5);
  expect(members[1]).toMatchObject({ estimator: { name: 'bayesian-gam' }, weight: 0 });
  expect(selectScores(members, 0, { settings }).scores.model).toBe('icnn');
});

test('a product of three covariates goes to flexible estimators', async () => {
  const { error, coverage } = await measureHeldOutAccuracy(
    auto,
    simulate(productDesigns[2], 2000, 12),
  );
  // The best sum of single score functions is off by 0.94 here.
  expect(error).toBeLessThan(0.4);
  expect(coverage).toBeGreaterThan(0.88);
});

test('with too few rows to hold out, it uses the GAM and says why', async () => {
  const { study } = simulate(paperDesign, 60, 13);
  expect(describeChoice(auto, await auto.fit(study, createFitContext(study)))).toMatch(
    /Bayesian GAM: there were too few rows/,
  );
});
