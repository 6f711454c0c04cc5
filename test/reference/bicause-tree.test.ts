import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createFitContext } from '../../bench/accuracy.ts';
import { getPublicDataPath, loadPublicStudy } from '../../bench/public-data.ts';
import { fitPartition } from '../../src/engine/partition/partition.ts';

const names = ['actg175', 'lalonde_cps', 'natural_experiment', 'nhefs', 'positivity', 'twins'];

describe.each(names)("causallib's tree on %s", (name) => {
  const reference = JSON.parse(
    readFileSync(getPublicDataPath(`../reference/tree_${name}.json`), 'utf8'),
  );
  const { treatment, outcome, covariates } = reference;
  const loading = loadPublicStudy(basename(reference.data), { treatment, outcome, covariates });
  const fit = async (settings = {}) => {
    const study = await loading;
    return (await fitPartition(study, 0, createFitContext(study, settings))).tree;
  };

  test('has the same nodes, counts and statistics', async () => {
    const { nodes } = await fit();
    // Thresholds are shortened within the gap between observed values, so the counts identify them.
    const shape = ({ path, n, treated, feature }) => [path, n, treated, feature];
    expect(nodes.map(shape)).toEqual(reference.nodes.map(shape));
    reference.nodes.forEach((expected, index) => {
      const node = nodes[index];
      if (expected.maxAsmd === null) expect(node.maxAsmd).toBeUndefined();
      else expect(node.maxAsmd).toBeCloseTo(expected.maxAsmd, 9);
      if (!(expected.pValue > 0)) return;
      expect(node.pValue / expected.pValue).toBeCloseTo(1, 6);
      expect(node.correctedPValue / expected.correctedPValue).toBeCloseTo(1, 6);
    });
  });

  test.each(['crump', 'symmetric'])('has the same %s exclusions and ATE', async (method) => {
    const { nodes, excludedRows, ate } = await fit({ 'tree.positivity': method });
    const expected = reference.positivity[method];
    const excluded = nodes.filter((node) => node.excluded).map(({ path }) => path);
    expect(excluded).toEqual(expected.excludedLeaves);
    expect(excludedRows).toBe(expected.excludedRows);
    expect(ate / expected.ate).toBeCloseTo(1, 9);
  });
});
