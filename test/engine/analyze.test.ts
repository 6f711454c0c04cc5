import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createScorer, explainProfile } from '../../src/engine/scoring.ts';
import { readDataset } from '../../src/io/dataset.ts';
import { runEstimate } from '../../src/jobs/estimate.ts';
import { requestSchema } from '../../src/schema/request.ts';
import { resultFileSchema } from '../../src/schema/result.ts';

const source = {
  name: 'blood-pressure.csv',
  text: readFileSync('examples/blood-pressure.csv', 'utf8'),
};
const covariates = 'age,sex,region,bmi,smoking,exercise_hours,diabetes,kidney_disease,baseline_sbp';
const request = requestSchema.parse({
  treatment: 'new_drug',
  outcome: 'sbp_change',
  covariates: covariates.split(','),
});

describe('the default analysis of the simulated study', () => {
  const updates = [];
  const fractions = [];
  let result;
  beforeAll(async () => {
    const hooks = {
      onUpdate: (update) => updates.push(update),
      onProgress: ({ fraction }) => fractions.push(fraction),
    };
    result = resultFileSchema.parse(
      JSON.parse(JSON.stringify(await runEstimate(source, request, { threads: 1, ...hooks }))),
    );
  });

  test('finds what examples/README.md says is true', () => {
    const [{ effect, naive, scores, checks }] = result.contrasts;
    expect(effect.estimate).toBeCloseTo(-5.3, 0);
    expect(naive.upper).toBeLessThan(effect.lower);
    expect(effect.estimand).toBe('ate-comparable');
    expect(effect.excludedRules[0].rule).toBe('kidney_disease = yes');
    expect(checks.heterogeneity.detected).toBe(true);
    const moderators = scores.moderating.terms
      .filter(({ flat }) => !flat)
      .map(({ feature }) => feature);
    expect(moderators.toSorted()).toEqual(['age', 'baseline_sbp', 'smoking']);
  });

  test('publishes the tree before the headline, and the headline before the model', () => {
    const first = (has) => updates.findIndex(({ contrasts }) => has in contrasts[0]);
    expect([first('naive'), first('tree'), first('effect'), first('scores')]).toEqual([
      0, 1, 2, -1,
    ]);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  });

  test('what-if gives the numbers of predict, in parts that add up', async () => {
    const profile = {
      age: 70,
      sex: 'male',
      region: 'East',
      bmi: undefined,
      smoking: 'current',
      exercise_hours: 2,
      diabetes: 'no',
      kidney_disease: 'no',
      baseline_sbp: 170,
    };
    const row = Object.values(profile).join(',');
    const text = `${covariates}\n${row}\n${row.replace('no,170', 'yes,170')}\n`;
    const [{ effects, supported }] = createScorer(result).score(
      (await readDataset({ name: 'new.csv', text }, {})).table,
    ).contrasts;
    const { effect, average, contributions, unexplained } = explainProfile(
      result,
      0,
      new Map(Object.entries(profile)),
    );
    expect(effect).toEqual({
      estimate: effects.estimate[0],
      lower: effects.lower[0],
      upper: effects.upper[0],
    });
    expect(
      contributions.reduce((sum, { value }) => sum + value, average + unexplained),
    ).toBeCloseTo(effect.estimate, 10);
    expect(Math.abs(unexplained)).toBeLessThan(0.7);
    expect([...supported]).toEqual([1, 0]);
  });
});

test.each([
  [{ estimator: 'forest' }, /no estimator "forest"/],
  [{ settings: { compair: 'true' } }, /Did you mean compare/],
  [{ settings: { compare: 'perhaps' } }, /compare cannot be "perhaps"/],
])('%j is refused before the data are read', async (choice, message) => {
  await expect(
    runEstimate({ name: 'empty.csv', text: '' }, { ...request, ...choice }),
  ).rejects.toThrow(message);
});
