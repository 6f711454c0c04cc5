import type { Analysis } from '../../../schema/result.ts';
import type { Context } from '../../context.ts';
import type { ArmResponse } from '../../data/response.ts';
import { memoize, createNuisanceContext } from '../../inference/cross-fit.ts';
import { isSimpleSample } from '../../inference/sample-means.ts';
import { computeTargetWeights } from '../../inference/target.ts';
import { fitPartition } from '../../partition/partition.ts';
import { routeRows } from '../../rules/route.ts';
import type { Estimation } from '../design.ts';
import { estimateAverageEffect } from './average-effect.ts';
import { createEffectProblem } from './effect-problem.ts';
import type { AdjustedEstimate } from './estimate.ts';
import { describeEstimatorAverage } from './estimator-average.ts';
import {
  applyInverseProbabilityWeights,
  hasPropensityBeyondFeatures,
} from './inverse-probability-weights.ts';
import { addAttritionBounds } from './missing/bounds.ts';
import type { Missingness } from './missing/missingness.ts';
import {
  fillMissingOutcomes,
  restrictToObservedRows,
  selectObservedRows,
} from './missing/observed-rows.ts';
import { estimateWeightedDifference } from './naive.ts';
import { createUndividedPartition } from './undivided-partition.ts';
import { createRowDetails } from './row-details.ts';

export function createEstimation(
  study: ArmResponse,
  arms: Analysis['arms'],
  request: AdjustedEstimate['request'],
  stageContext: Context,
  missingness?: Missingness,
): Estimation<AdjustedEstimate> {
  const context = { ...createNuisanceContext(study, stageContext), effort: 'full' as const };
  const getReweightedProblem = memoize(() => applyInverseProbabilityWeights(study, context));
  const getResponseProblem = memoize(async () => {
    const [problem, observation] = await Promise.all([
      getReweightedProblem(),
      context.observation(),
    ]);
    return observation ? restrictToObservedRows(problem, observation) : problem;
  });
  const { estimand = 'ate' } = request;
  return {
    features: study.x.features,
    getResponseProblem,

    async fitPartitions() {
      const observation = await context.observation();
      if (isSimpleSample(study) && !observation)
        return arms.slice(1).map((_, contrast) => createUndividedPartition(study, contrast));
      const response = hasPropensityBeyondFeatures(study)
        ? (await getResponseProblem()).response
        : observation
          ? selectObservedRows(study, observation)
          : study;
      const partitions = await Promise.all(
        arms.slice(1).map((_, contrast) => fitPartition(response, contrast, context)),
      );
      if (!observation) return partitions;
      return partitions.map((partition) => ({
        ...partition,
        leafOfRow: routeRows(partition.tree, study.x),
      }));
    },

    async estimateEffects(partitions) {
      const nuisances = await context.nuisances();
      const { response, context: responseContext } = await getReweightedProblem();
      const filled = nuisances.observation ? fillMissingOutcomes(study, nuisances) : study;
      const reweighted = {
        study: { ...response, outcome: filled.outcome },
        nuisances: await responseContext.nuisances(),
      };
      const hasEqualWeights =
        (study.isRandomised || study.x.features.length === 0) &&
        !hasPropensityBeyondFeatures(study);
      return partitions.map((partition, contrast) => {
        const options = { estimand, arms, ...partition };
        const fitted = { study: filled, contrast, nuisances };
        const average = estimateAverageEffect(filled, contrast, nuisances, options);
        const headline = { ...average, effect: addAttritionBounds(fitted, estimand, average) };
        for (const warning of headline.warnings) context.warn(warning);
        return {
          ...fitted,
          ...partition,
          arms,
          headline,
          missingness,
          request,
          sections: {
            effect: headline.effect,
            weighted: hasEqualWeights
              ? undefined
              : estimateWeightedDifference(filled, contrast, headline.parts),
          },
          target: headline.target,
          means: headline.parts,
          problem: Object.assign(
            createEffectProblem(fitted, { ...reweighted, contrast }, headline),
            createRowDetails(fitted, estimand, headline),
          ),
        };
      });
    },

    async getEstimatorAverage(fit, contrast, partition) {
      const propensity = estimand === 'overlap' ? await context.propensities() : undefined;
      const target = computeTargetWeights(study, contrast, estimand, propensity);
      const problem = await getResponseProblem();
      const average = fit.average(contrast, problem.convertTarget(target));
      return describeEstimatorAverage(average, estimand, target, partition);
    },
  };
}
