import { formatCount } from '../../../../schema/format.ts';
import { boundInterval } from '../../../inference/mean-interval.ts';
import { buildDesign, evaluate } from '../../../learners/additive/design.ts';
import { tabulate } from '../../../numeric/arrays.ts';
import { clamp } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import type { Estimator, FitContext } from '../../estimator.ts';
import { ARM_RESPONSE_SCOPE } from '../../estimator.ts';
import { computeOverlapWeights, MAX_REMAINDER_ROWS } from './baseline-remainder.ts';
import { averageEffect, getLink, toInterval } from './fitted.ts';
import { toEventResponse } from './hazard-loss.ts';
import { type AdditiveModel, additiveModelSchema, loadModel, saveModel } from './model.ts';
import type { Adjustment } from './regression.ts';
import type { AdditiveOptions } from './settings.ts';
import type { FinalFitInput } from './final-fit.ts';
import type { Description } from './scores.ts';
import type { Task } from '../../../context.ts';
import { type Pilot, type PilotOptions, pilotTask } from './pilot.ts';

/** Multiplies in overlap weights, under which a misspecified baseline does not bias the effect. */
async function applyOverlapWeights(
  study: ArmResponse,
  pilot: Adjustment,
  context: FitContext,
): Promise<Adjustment> {
  const balancing = computeOverlapWeights(study, await context.propensities());
  const weights = tabulate(balancing.length, (row) => balancing[row] * (pilot.weights?.[row] ?? 1));
  return { ...pilot, weights, needsSandwich: true };
}

function warnOfApproximations(
  { x }: ArmResponse,
  { state, adjustment }: Pilot,
  context: FitContext,
): void {
  if (state.excludedCount > 0) {
    context.warn({
      code: 'screened-covariates',
      message: `The score functions cover ${formatCount(x.features.length - state.excludedCount)} of the ${formatCount(x.features.length)} covariates: those most strongly linked with the outcome or the effect.`,
    });
  }
  if (adjustment.offset && x.rowCount > MAX_REMAINDER_ROWS) {
    context.warn({
      code: 'sampled-rows',
      severity: 'note',
      message: `The part of the baseline that score functions cannot hold was learned from samples of at most ${formatCount(MAX_REMAINDER_ROWS)} rows. The score functions use every row.`,
    });
  }
}

/** The pilot fits' choices, with the weights that the final fit uses. */
async function fitPilot(
  study: ArmResponse,
  options: PilotOptions,
  context: FitContext,
): Promise<Pilot> {
  const pilot = await context.run(pilotTask, { study, options });
  if (context.effort === 'full') warnOfApproximations(study, pilot, context);
  if (!pilot.hasRemainder) return pilot;
  return { ...pilot, adjustment: await applyOverlapWeights(study, pilot.adjustment, context) };
}

/** By study, then by options. Additive estimators that are fitted to the same rows share their pilot fits. */
const pilotCache = new WeakMap<ArmResponse, Map<string, Promise<Pilot>>>();

function getPilot(
  study: ArmResponse,
  { seed, namedPairs, maxScreenedPairs }: PilotOptions,
  context: FitContext,
): Promise<Pilot> {
  const options = { seed, namedPairs, maxScreenedPairs };
  const key = JSON.stringify([options, context.effort]);
  const pilots = pilotCache.get(study) ?? new Map<string, Promise<Pilot>>();
  pilotCache.set(study, pilots);
  if (!pilots.has(key)) pilots.set(key, fitPilot(study, options, context));
  return pilots.get(key)!;
}

interface AdditiveDefinition<Options extends AdditiveOptions> extends Pick<
  Estimator,
  'name' | 'label' | 'description' | 'method' | 'settings'
> {
  readOptions: (study: ArmResponse, context: FitContext) => Options;
  fitTask: Task<FinalFitInput<Options>, Description>;
}

/** An estimator whose baseline and effect are sums of functions of one or two covariates. */
export function createAdditiveEstimator<Options extends AdditiveOptions>({
  readOptions,
  fitTask,
  ...identity
}: AdditiveDefinition<Options>): Estimator<AdditiveModel> {
  return {
    ...identity,
    scope: ARM_RESPONSE_SCOPE,
    parameters: additiveModelSchema,
    tasks: [pilotTask, fitTask],
    load: loadModel,

    async fit(response, context) {
      const study = toEventResponse(response);
      const options = readOptions(study, context);
      const { state, adjustment } = await getPilot(study, options, context);
      context.progress(0.4);
      const input = { study, options, state, adjustment };
      const { fitted, scores, influence } = await context.run(fitTask, input);
      context.progress(1);
      const parameters = saveModel(fitted);
      return {
        parameters,
        influence,
        scores: scores.map((blocks) => ({
          model: identity.name,
          label: identity.label,
          ...blocks,
        })),
        average(contrast, target) {
          const design = buildDesign(parameters.terms, study.x);
          return boundInterval(
            toInterval(averageEffect(design, fitted, contrast, target)),
            getOutcomeKind(study).scale,
          );
        },
        baseline(x) {
          const values = evaluate(buildDesign(parameters.terms, x), fitted.baseline.mean);
          const link = getLink(fitted, 0);
          if (link) return values.map((value) => link.getMean(value));
          const { bound } = getOutcomeKind(study).scale;
          return bound === undefined ? values : values.map((value) => clamp(value, 0, bound));
        },
      };
    },
  };
}
