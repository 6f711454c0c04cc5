import * as z from 'zod';
import { formatCount } from '../../../../schema/format.ts';
import { learnSavedCuts, toBins } from '../../../data/encoding/bins.ts';
import { selectFeatures } from '../../../data/encoding/covariates.ts';
import type { Nuisances } from '../../../inference/nuisances.ts';
import { type Batch, batchTask } from '../../../learners/forest/batch.ts';
import type { SlopeProblem } from '../../../learners/forest/grow.ts';
import { BAG_SIZE, predictSlopes } from '../../../learners/forest/predict.ts';
import { packCuts } from '../../../learners/forest/saved-cuts.ts';
import { gather, tabulate } from '../../../numeric/arrays.ts';
import { pack } from '../../../numeric/packing.ts';
import { deriveSeed, Random } from '../../../numeric/random.ts';
import { mean } from '../../../numeric/statistics.ts';
import { groupByCluster } from '../../../numeric/grouping.ts';
import { parseSettings } from '../../../settings.ts';
import { type ArmResponse } from '../../../data/response.ts';
import { limitsModerators } from '../../../data/sample.ts';
import { REFERENCES } from '../../../methods/references.ts';
import type { FitContext } from '../../estimator.ts';
import { ARM_RESPONSE_SCOPE } from '../../estimator.ts';
import { perContrast, type TwoArmFit } from '../per-contrast.ts';
import { estimateTargetedAverage } from '../targeted-average.ts';
import { calibrate } from './calibrate.ts';
import {
  type ForestParameters,
  loadForest,
  parametersSchema,
  applyCalibration,
} from './predictor.ts';

const settings = z.object({
  'forest.trees': z.coerce
    .number()
    .int()
    .min(64)
    .max(20_000)
    .default(2000)
    .describe('Trees in the causal forest.'),
  'forest.leafSize': z.coerce
    .number()
    .min(1)
    .default(5)
    .describe('About the fewest rows of the smaller arm that a leaf is grown on.'),
});

const BIN_COUNT = 64;
const BAGS_PER_BATCH = 16;
const VALIDATION_TREES = 256;
const MAX_ROWS_PER_TREE = 10_000;
/** How many rows get out-of-bag effects, and how many of those get variances, for the calibration. */
const MAX_PROBES = 20_000;
const VARIANCE_PROBES = 200;

/** Local centring (Robinson 1988): the arm and the outcome, each less its cross-fitted mean given x. */
function residualize({ arm, outcome }: ArmResponse, nuisances: Nuisances) {
  const [, propensity] = nuisances.propensity;
  const [control, treated] = nuisances.outcome;
  return {
    arm: tabulate(arm.length, (row) => arm[row] - propensity[row]),
    outcome: tabulate(
      arm.length,
      (row) => outcome[row] - control[row] - propensity[row] * (treated[row] - control[row]),
    ),
  };
}

function growBatches(
  study: ArmResponse,
  problem: SlopeProblem,
  probes: Int32Array,
  treeCount: number,
  context: FitContext,
): Promise<Batch[]> {
  if (study.x.rowCount > 2 * MAX_ROWS_PER_TREE)
    context.warn({
      code: 'sampled-rows',
      severity: 'note',
      message: `Each tree of the causal forest learned from its own sample of ${formatCount(MAX_ROWS_PER_TREE)} rows. Its average effect uses every row.`,
    });
  const { codes: clusters, count: clusterCount } = groupByCluster(study.x.rowCount, study.clusters);
  const common = { problem, probes, maxRows: MAX_ROWS_PER_TREE, clusters, clusterCount };
  const bagTotal = Math.ceil(treeCount / BAG_SIZE);
  const batchCount = Math.ceil(bagTotal / BAGS_PER_BATCH);
  let finished = 0;
  return Promise.all(
    Array.from({ length: batchCount }, async (_, index) => {
      const bagCount = Math.min(BAGS_PER_BATCH, bagTotal - index * BAGS_PER_BATCH);
      const seed = deriveSeed(context.seed, 'forest batch', index);
      const batch = await context.run(batchTask, { ...common, bagCount, seed });
      context.progress(++finished / batchCount);
      return batch;
    }),
  );
}

async function fit(study: ArmResponse, context: FitContext): Promise<TwoArmFit<ForestParameters>> {
  const { weights, moderators } = study;
  const { rowCount } = study.x;
  const chosen = parseSettings(settings, context.settings);
  const nuisances = await context.nuisances();
  const centred = residualize(study, nuisances);
  const x = selectFeatures(study.x, moderators);
  const cuts = learnSavedCuts(x, BIN_COUNT);
  const { columns } = toBins(x, cuts);
  const moment = tabulate(
    rowCount,
    (row) => (weights?.[row] ?? 1) * centred.arm[row] * centred.outcome[row],
  );
  const information = tabulate(rowCount, (row) => (weights?.[row] ?? 1) * centred.arm[row] ** 2);
  const problem: SlopeProblem = {
    columns,
    moment,
    information,
    // Weighted by itself, the mean information is about that of a row in the smaller arm.
    leafInformation: chosen['forest.leafSize'] * mean(information, information),
    tries: Math.min(Math.ceil(Math.sqrt(columns.length)) + 20, columns.length),
  };
  const probes = new Random(context.seed, 'forest probes').sample(rowCount, MAX_PROBES);
  const treeCount = context.effort === 'validation' ? VALIDATION_TREES : chosen['forest.trees'];
  const batches = await growBatches(study, problem, probes, treeCount, context);
  const trees = batches.map((batch) => batch.trees);

  // The outcome models' effects stand in for rows that have no out-of-bag effect.
  const effects = tabulate(
    rowCount,
    (row) => nuisances.outcome[1][row] - nuisances.outcome[0][row],
  );
  const rivals = gather(effects, probes);
  const outOfBag = rivals.map((rival, i) => {
    const total = (key: 'moment' | 'information') =>
      batches.reduce((sum, batch) => sum + batch.outOfBag[key][i], 0);
    return total('information') > 0 ? total('moment') / total('information') : rival;
  });
  const few = new Random(context.seed, 'forest variances').sample(rowCount, VARIANCE_PROBES);
  const fewColumns = columns.map((column) => ({ ...column, bins: gather(column.bins, few) }));
  const calibration = calibrate(
    {
      effects: outOfBag,
      // The outcome models also vary with other covariates, which is no error of the forest's.
      rivals: limitsModerators(study) ? outOfBag : rivals,
      moment: gather(moment, probes),
      information: gather(information, probes),
      clusters: study.clusters && gather(study.clusters, probes),
    },
    predictSlopes(trees, fewColumns, few.length).variance,
  );
  probes.forEach((row, i) => (effects[row] = applyCalibration(outOfBag[i], calibration)));
  const outcome = [0, 1].map((level) =>
    effects.map(
      (effect, row) =>
        study.outcome[row] - centred.outcome[row] + (level - nuisances.propensity[1][row]) * effect,
    ),
  );
  return {
    parameters: {
      moderators,
      cuts: packCuts(cuts),
      batches: trees.map((batch) => ({ ...batch, nodes: pack(batch.nodes) })),
      calibration,
    },
    average: (target) => estimateTargetedAverage(study, { ...nuisances, outcome }, target),
  };
}

export const causalForest = perContrast<ForestParameters>({
  name: 'causal-forest',
  label: 'Causal forest',
  description: 'An honest random forest with local centring, the usual benchmark.',
  method: { name: 'an honest causal forest', reference: REFERENCES.forest },
  scope: ARM_RESPONSE_SCOPE,
  settings,
  parameters: parametersSchema,
  tasks: [batchTask],
  fit,
  load: (parameters, _, scale) => loadForest(parameters, scale),
});
