import { fitPartition } from '../../src/engine/partition/partition.ts';
import { mean, quantile } from '../../src/engine/numeric/statistics.ts';
import { prepareStudy } from '../../src/engine/designs/adjusted/prepare-study.ts';
import type { ArmResponse } from '../../src/engine/data/response.ts';
import type { NumericColumn } from '../../src/engine/data/table.ts';
import { readDataset } from '../../src/io/dataset.ts';
import { requestSchema } from '../../src/schema/request.ts';
import { createFitContext } from '../accuracy.ts';
import { type Simulation, simulate } from '../../simulation/process.ts';
import { strataDesign } from '../../simulation/strata.ts';
import { getPublicDataPath } from '../public-data.ts';
import type { Suite } from '../suite.ts';

async function loadWithPotentialOutcomes(file: string, treatment: string, outcome: string) {
  const { table } = await readDataset({ name: file, path: getPublicDataPath(file) }, {});
  const covariates = table.columns
    .map(({ name }) => name)
    .filter((name) => ![treatment, outcome, 'y0', 'y1', 'ite'].includes(name));
  const [y0, y1] = ['y0', 'y1'].map(
    (columnName) => (table.columns.find(({ name }) => name === columnName) as NumericColumn).values,
  );
  const { study } = prepareStudy(table, requestSchema.parse({ treatment, outcome, covariates }));
  return { study, truth: y1.map((value, row) => value - y0[row]) };
}

/**
 * The effects by which the natural experiment was drawn. The file's own y1 disagrees with them: in
 * the stratum S = 0, C < 55 it has mean 0.14 among the treated (by design 0.15), but 0.10
 * among the controls, which moves the file's average effect by −0.009.
 */
function attachDesignEffects(study: ArmResponse): Simulation {
  const [sex, age] = study.x.columns;
  const getEffect = (row: number) =>
    sex[row] === 1 ? (age[row] >= 55 ? -0.1 : -0.2) : age[row] >= 55 ? -0.4 : -0.15;
  return { study, truth: sex.map((_, row) => getEffect(row)) };
}

/** The authors' protocol: stratified half splits, scored on the held-out rows that the tree keeps. */
async function measureMedianError(
  { study, truth }: Simulation,
  leafModel: string,
  splitCount: number,
) {
  const settings = { 'tree.holdout': '0.5', 'tree.leafModel': leafModel };
  const errors = new Float64Array(splitCount);
  for (let seed = 0; seed < splitCount; seed++) {
    const context = createFitContext(study, settings, seed);
    const { tree, leafOfRow, heldOut } = await fitPartition(study, 0, context);
    const isScored = heldOut!.map((held, row) => (tree.nodes[leafOfRow[row]].excluded ? 0 : held));
    errors[seed] = Math.abs(tree.ate! - mean(truth, isScored));
  }
  return quantile(errors.sort(), 0.5);
}

async function measureCoverage(leafModel: string, draws: number) {
  let coveredCount = 0;
  for (let seed = 0; seed < draws; seed++) {
    const { study, truth } = simulate(strataDesign, 2000, seed);
    const context = createFitContext(study, { 'tree.leafModel': leafModel });
    const { tree, leafOfRow } = await fitPartition(study, 0, context);
    const isIncluded = leafOfRow.map((leaf) => Number(!tree.nodes[leaf].excluded));
    const effect = mean(truth, isIncluded);
    coveredCount += Number(tree.effect!.lower <= effect && effect <= tree.effect!.upper);
  }
  return coveredCount / draws;
}

export const suite: Suite = async function* ({ draws }) {
  const twins = await loadWithPotentialOutcomes('twins.csv', 't', 'y');
  const natural = await loadWithPotentialOutcomes('natural_experiment.csv', 'T', 'D');
  const positivity = await loadWithPotentialOutcomes('positivity.csv', 'T', 'D');
  const cases: [string, Simulation, string][] = [
    ['twins', twins, 'marginal'],
    ['twins', twins, 'ipw'],
    ['twins', twins, 'regression'],
    ["natural experiment, against the file's y1 − y0", natural, 'marginal'],
    [
      "natural experiment, against its design's effects",
      attachDesignEffects(natural.study),
      'marginal',
    ],
    ['positivity', positivity, 'marginal'],
  ];
  for (const [name, simulation, leafModel] of cases) {
    const error = await measureMedianError(simulation, leafModel, draws(50));
    yield {
      label: `Median absolute ATE error, ${leafModel} leaves: ${name}`,
      measured: error.toFixed(4),
    };
  }
  for (const leafModel of ['marginal', 'ipw', 'regression']) {
    yield {
      label: `Coverage of the ATE's interval, ${leafModel} leaves: strata that decide the treatment`,
      measured: `${(100 * (await measureCoverage(leafModel, draws(200)))).toFixed(1)}%`,
    };
  }
};
