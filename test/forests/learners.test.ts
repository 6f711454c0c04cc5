import { inverse, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { linear } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { learnCuts, toBins } from '../../src/engine/data/encoding/bins.ts';
import { learnFineCuts, toAxes } from '../../src/engine/learners/bart/axes.ts';
import { createUnweightedModel, sampleModel } from '../../src/engine/learners/bart/model.ts';
import { Regression } from '../../src/engine/learners/bart/regression.ts';
import { batchTask } from '../../src/engine/learners/forest/batch.ts';
import { predictSlopes } from '../../src/engine/learners/forest/predict.ts';
import { indicesWhere, tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, variance } from '../../src/engine/numeric/statistics.ts';

test('adding and removing terms leaves the posterior of a ridge regression', () => {
  const random = new Random(1);
  const response = tabulate(40, () => random.normal());
  const regression = new Regression([0, 15, 40], response);
  regression.precision[1] = 3;
  for (let k = 0; k < 9; k++) {
    const values = Float32Array.from(response, () => Math.max(random.normal(), 0));
    const loading = [
      [1, 1],
      [0, 1],
      [-0.3, 0.7],
    ][k % 3];
    regression.add({ branch: [], coding: 0, values, loading, priorVariance: 1 + k });
    if (k === 4 || k === 7) regression.remove(k - 3);
  }
  const { terms } = regression;
  const root = (row: number) => (row < 15 ? 1 : Math.sqrt(3));
  const design = new Matrix(
    [...response].map((_, row) =>
      terms.map(({ values, loading }) => root(row) * values[row] * loading[Number(row >= 15)]),
    ),
  );
  const covariance = inverse(
    design
      .transpose()
      .mmul(design)
      .add(Matrix.diag(terms.map((term) => 1 / term.priorVariance))),
  );
  const expected = covariance
    .mmul(design.transpose())
    .mmul(Matrix.columnVector(response.map((value, row) => root(row) * value)));
  const check = () =>
    terms.forEach((_, k) => {
      expect(regression.mean[k]).toBeCloseTo(expected.get(k, 0), 9);
      expect(regression.variance(k)).toBeCloseTo(covariance.get(k, k), 9);
    });
  check();
  regression.refactorize(random);
  check();
});

test('a sample of rows keeps a small group whole', () => {
  const { x } = simulate(linear, 1000, 1).study;
  const model = {
    ...createUnweightedModel(
      toAxes(x, learnFineCuts(x)),
      tabulate(1000, (row) => row),
      1,
    ),
    groupEdges: [0, 950, 1000],
  };
  const sample = sampleModel(model, 200, new Random(1));
  expect(sample.groupEdges).toEqual([0, 150, 200]);
  expect(sample.target.slice(150)).toEqual(model.target.slice(950));
  expect(sample.axes[0].bins[7]).toBe(model.axes[0].bins[sample.target[7]]);
});

test('little bags give the variance that fresh noise gives', () => {
  const rowCount = 300;
  const { x } = simulate(linear, rowCount, 2).study;
  const { columns } = toBins(x, learnCuts(x, 16));
  const fits = Array.from({ length: 40 }, (_, seed) => {
    const random = new Random(seed, 'noise');
    const moment = tabulate(rowCount, () => random.normal());
    const { trees } = batchTask.run({
      problem: {
        columns,
        moment,
        information: tabulate(rowCount, () => 1),
        leafInformation: 5,
        tries: 6,
      },
      clusters: indicesWhere(rowCount, () => true),
      clusterCount: rowCount,
      bagCount: 50,
      maxRows: rowCount,
      probes: new Int32Array(0),
      seed,
    }) as Awaited<ReturnType<typeof batchTask.run>>;
    return predictSlopes([trees], columns, rowCount);
  });
  const actual = mean(tabulate(rowCount, (row) => variance(fits.map((fit) => fit.slope[row]))));
  const claimed = mean(fits.map((fit) => mean(fit.variance)));
  expect(claimed / actual).toBeGreaterThan(0.7);
  expect(claimed / actual).toBeLessThan(1.5);
});
