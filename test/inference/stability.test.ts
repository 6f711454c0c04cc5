import { expect, test } from 'vitest';
import { measureSeedSpread } from '../../bench/headline.ts';
import { answerDraw } from '../../bench/table-rates.ts';
import { guideline, linear } from '../../simulation/confounding.ts';
import { kangSchafer, wavyGrid, wavyProduct } from '../../simulation/misspecification.ts';
import { simulate } from '../../simulation/process.ts';
import { toDense } from '../../src/engine/data/encoding/dense.ts';
import { fitLinear, predictLinear } from '../../src/engine/learners/linear/index.ts';
import { predictLeaveOneOut } from '../../src/engine/learners/linear/leave-one-out.ts';
import { indicesWhere } from '../../src/engine/numeric/arrays.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';

// Without surfaces the biases are about −0.7, 0.3 and 0.35.
test.each([
  { design: kangSchafer, maxBias: 0.4 },
  { design: wavyProduct, maxBias: 0.15 },
  { design: wavyGrid, maxBias: 0.15 },
])('little bias is left on $design.name', async ({ design, maxBias }) => {
  const answers = await Promise.all([1, 2, 3].map((seed) => answerDraw(design, seed)));
  const bias = mean(answers.map(({ effect }) => effect.estimate)) - design.effect;
  expect(Math.abs(bias)).toBeLessThan(maxBias);
});

test('the seed moves the headline by less than a tenth of its standard error', async () => {
  expect(await measureSeedSpread(simulate(guideline, 1000, 1).study, 5)).toBeLessThan(0.1);
});

test('a leave-one-out score is that of a refit without the row, in either arm', () => {
  const { x, arm, outcome } = simulate(linear, 80, 1).study;
  const dense = toDense(x);
  const rows = indicesWhere(80, () => true);
  const problem = { loss: 'squared', target: outcome, rows };
  const options = { groups: { of: arm, count: 2 } };
  const scores = predictLeaveOneOut(dense, problem, options);
  const wholeFit = fitLinear(dense, problem, options);
  const refits = Array.from(rows, (row) =>
    fitLinear(dense, { ...problem, rows: rows.filter((other) => other !== row) }, options),
  );
  for (const group of [0, 1]) {
    const getMedianError = (predicted) =>
      refits
        .map((model, row) =>
          Math.abs(predictLinear(model, dense, Int32Array.of(row), group)[0] - predicted[row]),
        )
        .sort((a, b) => a - b)[40];
    // A refit also tunes its penalties again, so the two agree closely and not exactly.
    expect(getMedianError(scores[group])).toBeLessThan(
      getMedianError(predictLinear(wholeFit, dense, rows, group)) / 4,
    );
  }
});
