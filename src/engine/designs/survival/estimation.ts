import type { Request } from '../../../schema/request.ts';
import type { FollowUpDescription } from '../../../schema/survival.ts';
import type { Context } from '../../context.ts';
import { markEvents } from '../../data/follow-up.ts';
import { memoize } from '../../inference/cross-fit.ts';
import { hasEqualPropensities } from '../../inference/known-propensity.ts';
import { sortFeaturesCanonically } from '../../study/canonical-order.ts';
import { type AdjustedEstimate, isInContrast } from '../adjusted/estimate.ts';
import { createEstimation } from '../adjusted/estimation.ts';
import type { Estimation, PreparedStudy } from '../design.ts';
import { CoxModel } from './hazard-ratio.ts';
import { fitHazards, type Hazards, type TimedResponse } from './hazards.ts';
import type { SurvivalStudy } from './prepare.ts';
import { computePseudoOutcomes, imputeCensoringTimes } from './pseudo-outcomes.ts';
import { estimateRiskCurves } from './risk-curves.ts';

/** All that a check of a time-to-event outcome may read. Its `study` holds the pseudo-outcome. */
export interface SurvivalEstimate extends AdjustedEstimate {
  timed: TimedResponse;
  hazards: Hazards;
  coxModel: CoxModel;
  followUp: FollowUpDescription;
}

/** The headline's inverse propensity weights, or the sampling weights where the propensity is constant. */
function computeCoxWeights(estimate: AdjustedEstimate): Float64Array {
  const { study, headline } = estimate;
  const { control, treated } = headline.parts;
  return hasEqualPropensities(study)
    ? study.outcome.map((_, row) => +isInContrast(estimate, row) * (study.weights?.[row] ?? 1))
    : control.weights.map((weight, row) => weight + treated.weights[row]);
}

/** The adjusted design's estimation, on a pseudo-outcome that censoring does not bias. */
export function createSurvivalEstimation(
  { study: { timing, missingness, ...rest }, description }: PreparedStudy<SurvivalStudy>,
  request: Request,
  context: Context,
): Estimation<SurvivalEstimate> {
  const { followUp, riskSets } = timing;
  const timed: TimedResponse = {
    ...sortFeaturesCanonically(rest),
    followUp,
    outcomeKind: 'continuous',
  };
  const getFitted = memoize(async () => {
    const hazards = await fitHazards(timed, riskSets, context);
    const study = {
      ...timed,
      ...computePseudoOutcomes(timed, hazards),
      followUp: imputeCensoringTimes(timed, hazards, context.seed),
    };
    return {
      hazards,
      adjusted: createEstimation(study, description.arms, request, context, missingness),
    };
  });
  const getAdjusted = async () => (await getFitted()).adjusted;
  return {
    features: timed.x.features,
    fitPartitions: async () => (await getAdjusted()).fitPartitions(),
    getResponseProblem: async () => (await getAdjusted()).getResponseProblem(),
    getEstimatorAverage: async (...args) => (await getAdjusted()).getEstimatorAverage!(...args),

    async estimateEffects(partitions) {
      const { hazards, adjusted } = await getFitted();
      const estimates = await adjusted.estimateEffects(partitions);
      const curves = estimateRiskCurves(
        timed,
        riskSets,
        hazards,
        estimates,
        request.estimand ?? 'ate',
      );
      const events = markEvents(followUp);
      return estimates.map((estimate, contrast) => {
        const coxModel = new CoxModel(timed, computeCoxWeights(estimate));
        estimate.problem.events = events;
        return {
          ...estimate,
          timed,
          hazards,
          coxModel,
          followUp: description.outcome.followUp!,
          sections: {
            ...estimate.sections,
            risks: curves[contrast],
            hazardRatio: coxModel.estimateRatio(),
            logRank: coxModel.testLogRank(),
          },
        };
      });
    },
  };
}
