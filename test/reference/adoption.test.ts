// The expected values are those of R's did 2.5.1, with analytic standard errors.
import { expect, test } from 'vitest';
import { estimatePanelContrast } from '../../bench/adoption.ts';
import { getPublicDataPath } from '../../bench/public-data.ts';
import { createPanelRequest } from '../../simulation/adoption-panels.ts';
import { readDataset } from '../../src/io/dataset.ts';

/** The overall effect, those of the three cohorts, and those at offsets 0 to 3. */
async function estimateMinimumWageEffects(fields) {
  const { table } = await readDataset({ name: 'mpdta.csv', path: getPublicDataPath('mpdta.csv') });
  const request = createPanelRequest({
    treatment: 'policy',
    outcome: 'lemp',
    unit: 'countyreal',
    period: 'year',
    ...fields,
  });
  const { effect, cohorts, eventStudy } = await estimatePanelContrast(table, request);
  return [effect, ...cohorts, ...eventStudy.filter(({ offset }) => offset >= 0)];
}

test.each([
  {
    neverTreated: false,
    estimates: [-0.03976, -0.08369, -0.01828, -0.02605, -0.01892, -0.05359, -0.13627, -0.10081],
    standardErrors: [0.01205, 0.0257, 0.01592, 0.01666, 0.01204, 0.01695, 0.0354, 0.03436],
  },
  {
    neverTreated: true,
    estimates: [-0.03995, -0.07975, -0.02291, -0.02605, -0.01993, -0.05096, -0.13726, -0.10081],
    standardErrors: [0.01203, 0.02637, 0.0167, 0.01666, 0.01183, 0.01689, 0.03644, 0.03436],
  },
])(
  'the minimum wage’s effects equal did’s, with neverTreated $neverTreated',
  async ({ neverTreated, estimates, standardErrors }) => {
    const effects = await estimateMinimumWageEffects({ neverTreated });
    expect(effects.map(({ estimate }) => Number(estimate.toFixed(5)))).toEqual(estimates);
    effects.forEach(({ standardError }, index) =>
      expect(Math.abs(standardError / standardErrors[index] - 1)).toBeLessThan(0.04),
    );
  },
);

test('adjusted for population, they lie within half a standard error of did’s', async () => {
  const estimates = [-0.04135, -0.08697, -0.01632, -0.02878, -0.02014, -0.05473, -0.13819, -0.1069];
  const effects = await estimateMinimumWageEffects({ covariates: ['lpop'] });
  expect(effects).toHaveLength(estimates.length);
  effects.forEach(({ estimate, standardError }, index) =>
    expect(Math.abs(estimate - estimates[index])).toBeLessThan(standardError / 2),
  );
});
