import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import * as z from 'zod';
import { formatCount } from '../../../../schema/format.ts';
import { toDense } from '../../../data/encoding/dense.ts';
import { assignFolds, getFoldStructure } from '../../../inference/folds.ts';
import { getBlockOptions, networkSettings } from '../../../learners/networks/settings.ts';
import { gather, tabulate } from '../../../numeric/arrays.ts';
import { deriveSeed, Random } from '../../../numeric/random.ts';
import { mean, variance } from '../../../numeric/statistics.ts';
import { parseSettings } from '../../../settings.ts';
import { selectRows, type ArmResponse } from '../../../data/response.ts';
import { LOSSES } from '../../../learners/loss.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import type { Estimator, FitContext } from '../../estimator.ts';
import { ARM_RESPONSE_SCOPE } from '../../estimator.ts';
import { groupRowsByArm } from './batches.ts';
import { estimateBetweenFactor } from './calibrate.ts';
import { Ensemble, ensembleSchema, type SavedEnsemble } from './ensemble.ts';
import { fitMemberTask } from './fit-member.ts';
import type { Layout, Plan } from './plan.ts';

export interface DenseDesign extends Pick<Estimator, 'name' | 'label' | 'description' | 'method'> {
  blockSettings: z.ZodRawShape;
  plan: (layout: Layout) => Omit<Plan, 'armCount'>;
}

const ensembleSettings = {
  ...networkSettings,
  ensemble: z.coerce
    .number()
    .int()
    .min(1)
    .max(32)
    .default(4)
    .describe('How many networks are trained and averaged.'),
  sparsity: z.coerce
    .number()
    .min(0)
    .max(100)
    .default(1)
    .describe('Strength of the automatic penalty that switches idle covariates off; 0 removes it.'),
};

const DRAWS_PER_MEMBER = 32;
/** Each member holds out a fold of its own. */
const MIN_FOLDS = 7;
const MAX_HELD_OUT_ROWS = 2000;
const MAX_ROWS = 50_000;
const MAX_CELLS = 4_000_000;

/** At most `count` rows. Small arms are kept whole, which leaves E[Y | x, arm] as it was. */
function sampleRows(study: ArmResponse, count: number, seed: number): Int32Array {
  const arms = groupRowsByArm(study.arm, study.armCount).sort((a, b) => a.length - b.length);
  let remainingRows = count;
  const kept = arms.flatMap((rows, index) => {
    const sampledIndices = new Random(seed, 'network-rows', index).sample(
      rows.length,
      Math.floor(remainingRows / (arms.length - index)),
    );
    remainingRows -= sampledIndices.length;
    return [...gather(rows, sampledIndices)];
  });
  return Int32Array.from(kept).sort();
}

function subsampleStudy(study: ArmResponse, width: number, context: FitContext): ArmResponse {
  const count = Math.floor(Math.min(MAX_ROWS, MAX_CELLS / width));
  if (study.x.rowCount <= count) return study;
  context.warn({
    code: 'sampled-rows',
    severity: 'note',
    message: `The networks were trained on a sample of ${formatCount(count)} rows.`,
  });
  return selectRows(study, sampleRows(study, count, context.seed));
}

/** Student's 97.5% point for each contrast, by the number of rows or clusters in its smaller arm. */
function computeCriticalValues({ arm, armCount, clusters }: ArmResponse): number[] {
  const [control, ...treated] = groupRowsByArm(arm, armCount).map((rows) =>
    clusters ? new Set(gather(clusters, rows)).size : rows.length,
  );
  return treated.map((units) => tQuantile(0.975, Math.max(Math.min(units, control) - 1, 1)));
}

/** An estimator made of fully connected blocks that are trained on one loss. */
export function createDenseEstimator({
  blockSettings,
  plan: layOut,
  ...identity
}: DenseDesign): Estimator<SavedEnsemble> {
  const schema = z.object({ ...blockSettings, ...ensembleSettings });
  return {
    ...identity,
    scope: ARM_RESPONSE_SCOPE,
    settings: schema,
    parameters: ensembleSchema,
    tasks: [fitMemberTask],
    load: (parameters, _, scale) => new Ensemble(parameters, scale),

    async fit(fullStudy, context) {
      const settings = parseSettings(schema, context.settings);
      const { featureIndices: featureOf } = toDense({ ...fullStudy.x, rowCount: 0 });
      const study = subsampleStudy(fullStudy, featureOf.length, context);
      const { armCount, arm, weights, clusters } = study;
      const { loss, scale: effectScale } = getOutcomeKind(study);
      const { hasUnitDispersion } = LOSSES[loss];
      const columns = [...featureOf.keys()];
      const plan = {
        armCount,
        ...layOut({
          arms: [...Array(armCount).keys()],
          columns,
          moderators: columns.filter((column) => study.moderators.includes(featureOf[column])),
          options: (name) => getBlockOptions(settings, name),
        }),
      };
      const center = hasUnitDispersion ? 0 : mean(study.outcome, weights);
      const scale = hasUnitDispersion ? 1 : Math.sqrt(variance(study.outcome, weights)) || 1;
      const outcome = tabulate(arm.length, (row) => (study.outcome[row] - center) / scale);
      const data = { x: toDense(study.x), arm, outcome, loss, weights, clusters };

      const bayesian = settings.uncertainty === 'bayesian';
      const full = context.effort === 'full';
      const memberCount = bayesian && full ? settings.ensemble : 1;
      const foldCount = Math.max(MIN_FOLDS, Math.round(arm.length / MAX_HELD_OUT_ROWS));
      const fold = assignFolds(getFoldStructure(study), foldCount, context.seed);
      let finishedCount = 0;
      const fits = await Promise.all(
        Array.from({ length: memberCount }, async (_, index) => {
          const heldOut = fold.map((own) => Number(own === index % foldCount));
          const fit = await context.run(fitMemberTask, {
            plan,
            data,
            heldOut,
            sparsity: settings.sparsity,
            effort: context.effort,
            backend: settings.backend,
            seed: deriveSeed(context.seed, 'network', index),
            drawCount: bayesian ? (full ? DRAWS_PER_MEMBER : 0) : undefined,
          });
          context.progress(++finishedCount / memberCount);
          return { ...fit, heldOut };
        }),
      );
      const parameters = {
        plan,
        loss,
        center,
        scale,
        criticalValues: computeCriticalValues(study),
        spreadFactor: 1,
        betweenFactor: estimateBetweenFactor(data, fits),
        members: fits.map(({ member }) => member),
      };
      const ensemble = new Ensemble(parameters, effectScale);
      return {
        parameters,
        average: (contrast, target) => ensemble.average(fullStudy.x, contrast, target),
        baseline: (x) => ensemble.baseline(x),
      };
    },
  };
}
