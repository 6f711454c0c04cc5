import { describe, expect, test } from 'vitest';
import { createFitContext } from '../../bench/accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { strataDesign } from '../../simulation/strata.ts';
import { learnNumericFeature } from '../../src/engine/data/encoding/numeric-feature.ts';
import { bicauseTree } from '../../src/engine/effects/estimators/bicause-tree.ts';
import { fitPartition } from '../../src/engine/partition/partition.ts';
import { tabulate } from '../../src/engine/numeric/arrays.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, sigmoid } from '../../src/engine/numeric/statistics.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';
import { treeSchema } from '../../src/schema/tree.ts';

const partitionOf = (study, settings = {}) =>
  fitPartition(study, 0, createFitContext(study, settings));
const treeOf = async (study, settings = {}) => (await partitionOf(study, settings)).tree;
const leavesOf = ({ nodes }) => nodes.filter(({ feature }) => feature === undefined);
const withColumns = (study, columns) => {
  const features = columns.map((column, j) => learnNumericFeature(`x${j + 1}`, column));
  return { ...study, x: { ...study.x, features, columns } };
};

const { study, truth } = simulate(strataDesign, 6000, 1);
const smooth = {
  name: 'smooth',
  covariates: (random) => [random.normal(), random.normal(), random.integer(2)],
  propensity: (x) => sigmoid(x[0] - 0.5 * x[1] + x[2] - 0.5),
  baseline: (x) => 2 * x[0] - x[1],
  effect: () => 1,
  noise: () => 1,
};

describe('the partition', () => {
  test('finds the strata, and excludes the one where nobody is treated', async () => {
    const { tree, leafOfRow } = await partitionOf(study);
    expect(leavesOf(tree).map(({ rule, excluded }) => [rule, excluded])).toEqual([
      ['x1 = 0 and x2 ≠ level 3', false],
      ['x1 = 0 and x2 = level 3', true],
      ['x1 = 1 and x2 ≠ level 3', false],
      ['x1 = 1 and x2 = level 3', false],
    ]);
    const kept = leafOfRow.map((leaf) => Number(!tree.nodes[leaf].excluded));
    expect(tree.excludedRows).toBe(kept.filter((value) => value === 0).length);
    expect(Math.abs(tree.ate - mean(truth, kept))).toBeLessThan(0.1);
    expect(treeSchema.parse(JSON.parse(JSON.stringify(tree)))).toEqual(tree);
  });

  test('is a propensity model and an outcome model', async () => {
    const leaf = leavesOf(await treeOf(study))[2];
    expect(leaf.treated / leaf.n).toBeCloseTo(0.8, 1);
    expect(Math.abs(leaf.outcomes.control - 3)).toBeLessThan(0.2);
    expect(Math.abs(leaf.outcomes.treated - 5)).toBeLessThan(0.2);
  });

  test.each([
    [{ 'tree.maxDepth': '2' }, 3],
    [{ 'tree.minAsmd': '5' }, 1],
    [{ 'tree.minArmSize': '3000' }, 1],
    [{ 'tree.minSplitSize': '5999' }, 3],
    [{ 'tree.minLeafSize': '1500' }, 3],
  ])('stops as %j asks', async (settings, nodeCount) => {
    expect((await treeOf(study, settings)).nodes).toHaveLength(nodeCount);
  });

  test('splits on gaps that decide the treatment', async () => {
    const gappy = simulate(
      {
        ...smooth,
        covariates: (random) => [random.normal(), random.normal(), random.integer(3) ? 5 : NaN],
        propensity: (x) => (Number.isNaN(x[2]) ? 0.8 : 0.3),
      },
      3000,
      1,
    );
    const rules = leavesOf(await treeOf(gappy.study)).map(({ rule }) => rule);
    expect(rules).toEqual(['x3 is recorded', 'x3 is missing']);
  });

  test('breaks ties the same way whatever the units', async () => {
    const plain = simulate(smooth, 3000, 2).study;
    const columns = [...plain.x.columns, plain.x.columns[0].map((value) => 2000 - value)];
    const shape = async (change) => {
      const { nodes } = await treeOf(
        withColumns(
          plain,
          columns.map((column) => column.map(change)),
        ),
      );
      return nodes.map(({ path, feature, n, excluded }) => [path, feature, n, excluded]);
    };
    const expected = await shape((value) => value);
    expect(expected.length).toBeGreaterThan(9);
    for (const change of [(v) => v + 1e9, (v) => v * 1e9, (v) => v * 1e-18])
      expect(await shape(change)).toEqual(expected);
  });

  test('routes the rows of every arm, and counts only its own two', async () => {
    const arm = study.arm.map((value, row) => (row % 3 === 0 ? 2 : value));
    const { tree, leafOfRow } = await partitionOf({ ...study, arm, armCount: 3 });
    expect(tree.nodes[0].n).toBe(4000);
    expect(leafOfRow).toEqual((await partitionOf(study)).leafOfRow);
  });

  test('an honest fit takes no effect from the rows that grew it', async () => {
    const honest = { 'tree.holdout': '0.3' };
    const { tree, heldOut } = await partitionOf(study, honest);
    expect(tree.heldOutRows).toBe(1800);
    const outcome = study.outcome.map((value, row) => (heldOut[row] ? value : 99));
    expect((await treeOf({ ...study, outcome }, honest)).ate).toBe(tree.ate);
  });
});

describe('effects', () => {
  test.each(['ipw', 'regression'])('%s leaves remove the bias left in a leaf', async (model) => {
    const confounded = simulate(smooth, 8000, 1).study;
    const shallow = { 'tree.maxDepth': '2' };
    expect((await treeOf(confounded, shallow)).ate).toBeGreaterThan(1.5);
    const { ate } = await treeOf(confounded, { ...shallow, 'tree.leafModel': model });
    expect(Math.abs(ate - 1)).toBeLessThan(0.12);
  });

  test('follow the sampling weights', async () => {
    const weights = study.x.columns[0].map((value) => (value === 1 ? 1.98 : 0.02));
    expect(Math.abs((await treeOf({ ...study, weights })).ate - 2)).toBeLessThan(0.12);
  });

  test('allow for clusters, in the splits and in the interval', async () => {
    const [clusterCount, size, draws] = [40, 25, 100];
    const rowCount = clusterCount * size;
    const clusters = Int32Array.from({ length: rowCount }, (_, row) => row % clusterCount);
    let [split, covered] = [0, 0];
    for (let seed = 0; seed < draws; seed++) {
      const random = new Random(seed);
      const byCluster = (value) => {
        const values = tabulate(clusterCount, value);
        return tabulate(rowCount, (row) => values[clusters[row]]);
      };
      const arm = Uint8Array.from(byCluster((cluster) => cluster % 2));
      const outcome = byCluster(() => random.normal()).map(
        (v, row) => v + arm[row] + random.normal(),
      );
      const trial = {
        x: { rowCount },
        arm,
        armCount: 2,
        outcome,
        outcomeKind: 'continuous',
        clusters,
      };
      const tree = await treeOf(withColumns(trial, [byCluster(() => random.normal())]));
      split += Number(tree.nodes.length > 1);
      covered += Number(tree.effect?.lower < 1 && 1 < tree.effect?.upper);
    }
    expect(split).toBeLessThan(25);
    expect(covered).toBeGreaterThanOrEqual(88);
  });
});

describe('the estimator', () => {
  test("predicts each leaf's effect, and is unsure where the arms cannot be compared", async () => {
    const fit = await bicauseTree.fit(study, createFitContext(study));
    const saved = bicauseTree.parameters.parse(JSON.parse(JSON.stringify(fit.parameters)));
    const { estimate, lower, upper } = bicauseTree
      .load(saved, study.x.features, getOutcomeKind(study).scale)
      .intervals(study.x, 0);
    const [stratum, level] = study.x.columns;
    truth.forEach((effect, row) => {
      if (stratum[row] === 0 && level[row] === 2)
        expect(upper[row] - lower[row]).toBeGreaterThan(5);
      else expect(Math.abs(estimate[row] - effect)).toBeLessThan(0.25);
    });
    const everybody = new Float64Array(truth.length).fill(1);
    expect(fit.average(0, everybody)).toEqual((await treeOf(study)).effect);
  });

  test('refuses when a covariate decides the treatment', async () => {
    const decided = { ...study, arm: Uint8Array.from(study.x.columns[0]) };
    expect(await treeOf(decided)).toMatchObject({ ate: null, excludedRows: 6000 });
    await expect(bicauseTree.fit(decided, createFitContext(decided))).rejects.toThrow(/No leaf/);
  });
});
