import { expect, test } from 'vitest';
import { getPublicDataPath } from '../../bench/public-data.ts';
import { runEstimate } from '../../src/jobs/estimate.ts';
import { requestSchema } from '../../src/schema/request.ts';

/** Estimates and standard errors, from bench/peers/grf-subgroups.R. */
const GRF = {
  'sex 0': [3.566, 0.6725],
  'sex 1': [3.344, 0.6817],
  'race 0': [3.374, 0.5236],
  'race 1': [3.968, 1.147],
  'age < 40': [2.786, 0.7042],
  'age 40 to < 55': [4.549, 0.8062],
  'age ≥ 55': [2.637, 1.077],
  sex: [0.2538, 1.168],
  race: [0.7977, 1.361],
  age: [-0.02445, 0.09333],
  education: [0.4359, 0.4006],
  smokeintensity: [0.03771, 0.04782],
  smokeyrs: [0.04483, 0.09897],
  exercise: [0.7552, 0.6534],
  active: [-0.2539, 0.8204],
  wt71: [0.02051, 0.04386],
};

test("on nhefs.csv, subgroups and the projection are within one standard error of grf's", async () => {
  const request = requestSchema.parse({
    treatment: 'qsmk',
    outcome: 'wt82_71',
    covariates: Object.keys(GRF).filter((name) => !name.includes(' ')),
    by: ['sex', 'race', 'age:40:55'],
    estimator: 'bicause-tree',
  });
  const source = { name: 'nhefs.csv', path: getPublicDataPath('nhefs.csv') };
  const [{ subgroups, projection }] = (await runEstimate(source, request, { threads: 1 }))
    .contrasts;
  const estimates = new Map([
    ...subgroups.map(({ column, level, estimate }) => [`${column} ${level}`, estimate]),
    ...projection.terms.map(({ column, estimate }) => [column, estimate]),
  ]);
  for (const [name, [expected, standardError]] of Object.entries(GRF))
    expect(Math.abs(estimates.get(name) - expected), name).toBeLessThan(standardError);
});
