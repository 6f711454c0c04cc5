import { expect, test } from 'vitest';
import { createFitContext, measureHeldOutAccuracy, averageAccuracy } from '../../bench/accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { productDesigns } from '../../simulation/products.ts';
import { wideDesign } from '../../simulation/wide.ts';
import { gaussianProcess } from '../../src/engine/effects/estimators/gaussian-process/index.ts';
import { computeEvidenceGradient } from '../../src/engine/learners/kernel/evidence.ts';
import { Cholesky } from '../../src/engine/numeric/cholesky.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, variance } from '../../src/engine/numeric/statistics.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';

test('the gradients of the marginal likelihood match finite differences of its definition', () => {
  const random = new Random(1);
  const size = 12;
  const [values, loading, target] = [2 * size, size, size].map((length) =>
    Float64Array.from({ length }, () => random.normal()),
  );
  const evidence = ([r0, r1, d0, d1, linear, smooth, noise]) => {
    const z = (i) => [
      Math.exp(r0) * values[2 * i],
      Math.exp(r1) * values[2 * i + 1],
      d0 * values[2 * i] + d1 * values[2 * i + 1],
    ];
    const covariance = Float64Array.from({ length: size * size }, (_, at) => {
      const [i, j] = [Math.floor(at / size), at % size];
      const product = z(i).reduce((sum, value, k) => sum + value * z(j)[k], 0);
      const distance = z(i).reduce((sum, value, k) => sum + (value - z(j)[k]) ** 2, 0);
      return (
        loading[i] *
          loading[j] *
          (1 + Math.exp(linear) * product + Math.exp(smooth - distance / 2)) +
        (i === j ? Math.exp(noise) : 0)
      );
    });
    const factor = new Cholesky(covariance, size);
    return (
      -(
        factor.logDeterminant() +
        size * mean(factor.solve(target).map((value, i) => value * target[i]))
      ) / 2
    );
  };
  const at = [-0.2, 0.3, 0.4, -0.6, -1, 0.5, -0.7];
  const kernel = {
    inputs: [0, 1],
    relevance: at.slice(0, 2).map(Math.exp),
    direction: at.slice(2, 4),
    linear: Math.exp(at[4]),
    smooth: Math.exp(at[5]),
  };
  const {
    components: [own],
    noise,
  } = computeEvidenceGradient(
    [{ kernel, values, loading }],
    new Float64Array(size).fill(Math.exp(at[6])),
    target,
  );
  [...own.relevance, ...own.direction, own.linear, own.smooth, size * mean(noise)].forEach(
    (slope, k) => {
      expect(slope).toBeCloseTo(
        (evidence(at.with(k, at[k] + 1e-5)) - evidence(at.with(k, at[k] - 1e-5))) / 2e-5,
        5,
      );
    },
  );
});

test('it learns a product of covariates, with intervals that cover it', async () => {
  const { error, coverage } = await measureHeldOutAccuracy(
    gaussianProcess,
    simulate(productDesigns[0], 2000, 7),
  );
  expect(error).toBeLessThan(0.35);
  expect(coverage).toBeGreaterThan(0.88);
});

test('the effect varies with the moderators alone', async () => {
  const study = { ...simulate(productDesigns[0], 400, 8).study, moderators: [0] };
  const { parameters } = await gaussianProcess.fit(study, createFitContext(study));
  const x = { ...study.x, columns: study.x.columns.with(0, new Float64Array(400)) };
  expect(
    variance(
      gaussianProcess.load(parameters, x.features, getOutcomeKind(study).scale).effects(x, 0),
    ),
  ).toBeLessThan(1e-12);
});

test('with more covariates than rows, it screens them and its intervals keep their coverage', async () => {
  const results = [];
  for (const seed of [1, 2, 3, 4])
    results.push(
      await measureHeldOutAccuracy(gaussianProcess, simulate(wideDesign(200), 240, seed)),
    );
  expect(averageAccuracy(results).coverage).toBeGreaterThan(0.75);
});
