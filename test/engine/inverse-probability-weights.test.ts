import { describe, expect, test } from 'vitest';
import { Random } from '../../src/engine/numeric/random.ts';
import { createScorer } from '../../src/engine/scoring.ts';
import { readDataset } from '../../src/io/dataset.ts';
import { runEstimate } from '../../src/jobs/estimate.ts';
import { requestSchema } from '../../src/schema/request.ts';

/** Analyses rows of a sex, a severity, and what `draw` makes of them; then scores one row of each sex. */
async function analyse(draw, options) {
  const random = new Random(1);
  const rows = Array.from({ length: 3000 }, () => {
    const [sex, severe, x] = [random.integer(2), random.integer(2), random.normal()];
    const { chance, effect, noise = 1 } = draw(sex, severe);
    const a = Number(random.uniform() < chance);
    return [sex, severe, x, chance, a, x + 3 * severe + a * effect + noise * random.normal()];
  });
  const request = requestSchema.parse({
    treatment: 'a',
    outcome: 'y',
    covariates: ['sex', 'severe', 'x'],
    ...options,
  });
  const text = `sex,severe,x,p,a,y\n${rows.join('\n')}`;
  const result = await runEstimate({ name: 'study.csv', text }, request, { threads: 1 });
  const { table } = await readDataset({ name: 'new.csv', text: 'sex,severe,x\n0,0,0\n1,0,0' });
  const [{ effects, supported }] = createScorer(result).score(table).contrasts;
  return { ...result.contrasts[0], estimates: [...effects.estimate], supported: [...supported] };
}

const expectNear = (values, truth) =>
  values.forEach((value) => expect(Math.abs(value - truth)).toBeLessThan(0.45));

/** Both sexes gain 2 on average, but each has its best overlap at another severity. */
const crossed = (sex, severe) => ({ chance: sex === severe ? 0.5 : 0.1, effect: 4 * severe });

describe.each(['icnn', 'bcf', 'causal-forest'])('%s', (estimator) => {
  const alone = {
    estimator,
    fitOnly: true,
    settings: estimator === 'causal-forest' ? { 'forest.trees': '200' } : {},
  };

  test('averages evenly over covariates that are not moderators, whatever their overlap or noise', async () => {
    const draw = (sex, severe) => ({ ...crossed(sex, severe), noise: 0.3 + severe });
    const { estimates, effect } = await analyse(draw, { ...alone, moderators: ['sex'] });
    expectNear([...estimates, effect.estimate], 2);
  });

  test('follows a known propensity whose strata are not among the covariates', async () => {
    const draw = (_, severe) => ({ chance: severe ? 0.8 : 0.2, effect: 1 });
    const { estimates, effect } = await analyse(draw, {
      ...alone,
      covariates: ['sex', 'x'],
      propensity: 'p',
      estimand: 'att',
    });
    expectNear([...estimates, effect.estimate], 1);
  });
});

test('the default analysis makes no moderator out of differences in overlap', async () => {
  const { estimates, checks } = await analyse(crossed, { moderators: ['sex'] });
  expectNear(estimates, 2);
  expect(checks.heterogeneity.detected).toBe(false);
});

test('a fit without the checks still marks rows where one arm was never seen', async () => {
  const draw = (sex) => ({ chance: sex ? 1 : 0.5, effect: 1 });
  const { supported, tree } = await analyse(draw, {
    estimator: 'icnn',
    fitOnly: true,
    allow: ['one-arm-covariate'],
  });
  expect(supported).toEqual([1, 0]);
  expect(tree).toBeUndefined();
});

test('the tree refuses to be limited to some moderators', async () => {
  await expect(
    analyse(crossed, { estimator: 'bicause-tree', moderators: ['sex'] }),
  ).rejects.toThrow(/cannot be limited/);
});
