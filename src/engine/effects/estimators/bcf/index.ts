import * as z from 'zod';
import { formatCount } from '../../../../schema/format.ts';
import type { Covariates } from '../../../data/encoding/covariates.ts';
import { type Axis, learnFineCuts, toAxes } from '../../../learners/bart/axes.ts';
import { type ChainOutput, chainTask } from '../../../learners/bart/sample.ts';
import type { Coding, Model } from '../../../learners/bart/model.ts';
import { collectPosterior, packPosterior } from '../../../learners/bart/posterior.ts';
import { predictPosteriorMean } from '../../../learners/bart/predict.ts';
import { packCuts } from '../../../learners/forest/saved-cuts.ts';
import { gather, indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import { deriveSeed } from '../../../numeric/random.ts';
import { clamp, mean, variance } from '../../../numeric/statistics.ts';
import { parseSettings } from '../../../settings.ts';
import { type ArmResponse } from '../../../data/response.ts';
import { limitsModerators } from '../../../data/sample.ts';
import { REFERENCES } from '../../../methods/references.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import type { FitContext } from '../../estimator.ts';
import { ARM_RESPONSE_SCOPE } from '../../estimator.ts';
import { perContrast, type TwoArmFit } from '../per-contrast.ts';
import { estimatePosteriorAverage } from './average.ts';
import { computeForestInfluence } from './influence.ts';
import { computeLikelihoodWeights } from './likelihood.ts';
import { type BcfParameters, parametersSchema } from './parameters.ts';
import { BcfPredictor, createNormalCdfTable } from './predictor.ts';
import { distillPropensity, appendPropensityAxis } from './propensity.ts';
import { MAX_ROWS, planStages } from './schedule.ts';

const settings = z.object({
  'bcf.chains': z.coerce.number().int().min(1).max(32).default(4).describe('Markov chains.'),
  'bcf.length': z.coerce
    .number()
    .min(0.05)
    .max(100)
    .default(1)
    .describe('The length of each chain, as a multiple of the default.'),
});

const DRAW_COUNT = 128;
/** Prior scales of a leaf, in standard deviations of the outcome. As in the paper, τ's is half of μ's. */
const BASELINE_SCALE = 0.3;
const EFFECT_SCALE = 0.15;

/** A leaf belongs to both arms alike (μ), to their difference, or to one arm alone. */
function createCodings(treatedShare: number): Coding[] {
  const scale = EFFECT_SCALE;
  return [
    { loading: [1, 1], scale: BASELINE_SCALE, restricted: false },
    { loading: [-treatedShare, 1 - treatedShare], scale, restricted: true },
    { loading: [0, 1], scale, restricted: true },
    { loading: [1, 0], scale, restricted: true },
  ];
}

/** The rows of the control, then those of the treated arm, which is the order of a `Model`. */
function sortRowsByArm({ arm }: ArmResponse): Int32Array {
  const [controls, treated] = [0, 1].map((own) =>
    indicesWhere(arm.length, (row) => arm[row] === own),
  );
  const order = new Int32Array(arm.length);
  order.set(controls);
  order.set(treated, controls.length);
  return order;
}

/** @param axes The covariates, then the propensity. */
function buildModel(
  study: ArmResponse,
  axes: Axis[],
  target: Float64Array,
  weights: Float64Array,
  probit: boolean,
): Model {
  const order = sortRowsByArm(study);
  const treatedCount = study.arm.reduce((sum, arm) => sum + arm, 0);
  return {
    axes: axes.map((axis) => ({ ...axis, bins: gather(axis.bins, order) })),
    groupEdges: [0, order.length - treatedCount, order.length],
    target: gather(target, order),
    probit,
    weights: gather(weights, order),
    codings: createCodings(treatedCount / order.length),
    restrictedColumns: study.moderators,
    fixed: [
      { branch: [], coding: 0 },
      { branch: [], coding: 1 },
      { branch: [{ column: axes.length - 1, shape: 'line', bins: [] }], coding: 0 },
    ],
  };
}

async function runChains(
  model: Model,
  learnsNoise: boolean,
  context: FitContext,
): Promise<ChainOutput[]> {
  const parsed = parseSettings(settings, context.settings);
  const isValidation = context.effort === 'validation';
  const chains = isValidation ? 2 : parsed['bcf.chains'];
  const drawCount = isValidation ? 12 : Math.ceil(DRAW_COUNT / chains);
  const stages = planStages(
    model.target.length,
    parsed['bcf.length'] * (isValidation ? 0.35 : 1),
    drawCount,
    learnsNoise,
  );
  if (model.target.length > MAX_ROWS)
    context.warn({
      code: 'sampled-rows',
      severity: 'note',
      message: `Each of the Bayesian causal forest's chains learned from its own sample of ${formatCount(MAX_ROWS)} rows.`,
    });
  const leavesOneOut = context.needsInfluence && model.target.length <= MAX_ROWS;
  let finishedCount = 0;
  const runChain = async (_: unknown, chain: number) => {
    const seed = deriveSeed(context.seed, 'bcf chain', chain);
    const output = await context.run(chainTask, { model, stages, drawCount, seed, leavesOneOut });
    context.progress(++finishedCount / chains);
    return output;
  };
  return Promise.all(Array.from({ length: chains }, runChain));
}

async function fit(study: ArmResponse, context: FitContext): Promise<TwoArmFit<BcfParameters>> {
  const { x, outcome } = study;
  const { hasEvents, scale: effectScale } = getOutcomeKind(study);
  // Under a link, a difference in probability varies with μ, and so with covariates that are not moderators.
  const probit = hasEvents && !limitsModerators(study);
  const [center, scale] = probit ? [0, 1] : [mean(outcome), Math.sqrt(variance(outcome)) || 1];
  const target = tabulate(x.rowCount, (row) => (outcome[row] - center) / scale);
  const cuts = learnFineCuts(x);
  const axes = toAxes(x, cuts);
  const propensities = await context.propensities();
  const propensity = await distillPropensity(axes, propensities[1], context);
  const weights = await computeLikelihoodWeights(study, probit, context);
  const model = buildModel(study, appendPropensityAxis(axes, propensity), target, weights, probit);
  // Weighting by the noise would tilt the effect's average over the covariates that may not moderate it.
  const chains = await runChains(model, !limitsModerators(study), context);
  const draws = chains.flatMap((chain) => chain.draws);

  const loadings = model.codings.map(({ loading }) => loading);
  const multipliers = [
    loadings.map(([untreated]) => untreated),
    loadings.map(([untreated, treated]) => treated - untreated),
  ];
  const [control, effect] = multipliers.map((ofBlock) => collectPosterior(draws, ofBlock));
  const leaveOneOut = chains.flatMap((chain) => chain.leaveOneOut ?? []);
  const inverseLink = probit ? createNormalCdfTable() : (value: number) => center + scale * value;
  const influence =
    leaveOneOut[0] && computeForestInfluence(leaveOneOut, sortRowsByArm(study), inverseLink);
  const parameters: BcfParameters = {
    cuts: packCuts(cuts),
    effect: packPosterior(effect),
    scale,
    ...(probit && {
      probit: { control: packPosterior(control), propensity: packPosterior(propensity) },
    }),
  };
  const baseline = (rows: Covariates): Float64Array => {
    const mu = predictPosteriorMean(control, appendPropensityAxis(toAxes(rows, cuts), propensity));
    const expected = mu.map(inverseLink);
    return hasEvents ? expected.map((value) => clamp(value, 0, 1)) : expected;
  };
  return {
    parameters,
    baseline,
    influence,
    average: (population) =>
      estimatePosteriorAverage(
        study,
        { predictor: new BcfPredictor(parameters, effectScale), baseline, propensities },
        population,
        context.seed,
      ),
  };
}

export const bcf = perContrast<BcfParameters>({
  name: 'bcf',
  label: 'Bayesian causal forest',
  description: 'Sums of small trees, for effects with steps and interactions.',
  method: { name: 'a Bayesian causal forest', reference: REFERENCES.bcf },
  scope: ARM_RESPONSE_SCOPE,
  settings,
  parameters: parametersSchema,
  tasks: [chainTask],
  fit,
  load: (parameters, _, scale) => new BcfPredictor(parameters, scale),
});
