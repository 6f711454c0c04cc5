import { expect, test } from 'vitest';
import { bayesianGam } from '../../src/engine/effects/estimators/bayesian-gam/index.ts';
import { fitPrognosticScores } from '../../src/engine/effects/prognostic-scores.ts';
import { createScoreProblem } from '../../src/engine/effects/score-response.ts';
import { runInline } from '../../src/engine/context.ts';
import { tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { learnCovariates } from '../../src/engine/study/covariates.ts';

async function fitScores(seed) {
  const random = new Random(seed);
  const rowCount = 1500;
  const [u, v] = [0, 1].map(() => tabulate(rowCount, () => 2 * random.uniform() - 1));
  const columns = Object.entries({ u, v }).map(([name, values]) => ({ name, values }));
  const x = learnCovariates(
    columns.map((column) => ({ ...column, kind: 'numeric' })),
    () => {},
  );
  const effects = u.map((value) => 10 + 3 * value * value);
  const problem = createScoreProblem(
    {
      x,
      moderators: [0, 1],
      scores: effects.map((effect) => effect + random.normal()),
      baselineScores: v.map((value) => 50 + 4 * value + random.normal()),
    },
    { seed: 1, settings: {}, run: runInline, progress() {}, warn() {} },
  );

  const fit = await bayesianGam.fit(problem.response, problem.context);
  const { estimate, lower, upper } = bayesianGam
    .load(fit.parameters, x.features, { name: 'difference', factor: 1 })
    .intervals(x, 0);
  return {
    squaredError: mean(estimate.map((value, row) => (value - effects[row]) ** 2)),
    coverage: mean(effects.map((effect, row) => +(lower[row] < effect && effect < upper[row]))),
    problem,
  };
}

test('an estimator recovers the conditional mean of the scores, with calibrated intervals', async () => {
  const fits = await Promise.all(Array.from({ length: 12 }, (_, seed) => fitScores(seed)));
  expect(Math.sqrt(mean(fits.map(({ squaredError }) => squaredError)))).toBeLessThan(0.08);
  expect(mean(fits.map(({ coverage }) => coverage))).toBeGreaterThan(0.9);
});

test('the prognostic score functions describe the baseline scores', async () => {
  const { average, terms } = await fitPrognosticScores(bayesianGam, (await fitScores(1)).problem);
  expect(average.estimate).toBeCloseTo(50, 0);
  expect(terms[0].feature).toBe('v');
  expect(terms[0].importance).toBeCloseTo(4 / Math.sqrt(3), 0);
});
