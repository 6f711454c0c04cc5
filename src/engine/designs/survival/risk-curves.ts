import type { Interval } from '../../../schema/common.ts';
import type { Estimand } from '../../../schema/request.ts';
import type { RiskPoint } from '../../../schema/survival.ts';
import { createArmMeanEstimators } from '../../inference/doubly-robust.ts';
import { createMeanPair, mapInterval } from '../../inference/effect-summary.ts';
import { createStudentInterval } from '../../inference/mean-interval.ts';
import { clamp, mean } from '../../numeric/statistics.ts';
import { binaryOutcome } from '../../outcomes/binary.ts';
import type { RiskSets } from '../../outcomes/survival/risk-sets.ts';
import type { AdjustedEstimate } from '../adjusted/estimate.ts';
import { estimateMarginalHazards, type Hazards, type TimedResponse } from './hazards.ts';
import { iterateRisks } from './pseudo-outcomes.ts';

/** Each arm's Aalen–Johansen risk at each time of the grid, as [time][arm]. */
function estimateUnadjustedRisks(study: TimedResponse, riskSets: RiskSets): number[][] {
  const { arm, weights } = study;
  const weightsByArm = riskSets.rowsByArm.map((_, level) =>
    study.outcome.map((_, row) => Number(arm[row] === level) * (weights?.[row] ?? 1)),
  );
  return Array.from(
    iterateRisks({ ...study, strata: undefined }, estimateMarginalHazards(study, riskSets)),
    ({ outcome }) => weightsByArm.map((own) => clamp(mean(outcome, own), 0, 1)),
  );
}

/** Lowers any estimate that exceeds a later one, with its interval, and bounds all to probabilities. */
function makeMonotone(intervals: Interval[]): Interval[] {
  let ceiling = Infinity;
  return intervals
    .toReversed()
    .map((interval) => {
      ceiling = Math.min(ceiling, interval.estimate);
      return mapInterval(interval, (risk) => clamp(risk + (ceiling - interval.estimate), 0, 1));
    })
    .reverse();
}

/** For each contrast, the risk under each arm at each time of the grid, by the estimator of its headline. */
export function estimateRiskCurves(
  timed: TimedResponse,
  riskSets: RiskSets,
  hazards: Hazards,
  estimates: AdjustedEstimate[],
  estimand: Estimand,
): RiskPoint[][] {
  const study = { ...timed, followUp: { ...timed.followUp, scale: binaryOutcome.scale } };
  const curves = estimates.map(({ contrast, nuisances, headline }) => ({
    levels: [0, contrast + 1],
    estimators: createArmMeanEstimators(study, contrast, nuisances, estimand, headline.kept),
    intervals: [[], []] as Interval[][],
  }));
  for (const { outcome, fittedOutcomes } of iterateRisks(study, hazards)) {
    for (const { levels, estimators, intervals } of curves) {
      const [control, treated] = levels.map((level, side) =>
        estimators[side](outcome, fittedOutcomes[level]),
      );
      const pair = createMeanPair({ control, treated }, study.clusters);
      intervals[0].push(createStudentInterval(pair.control, pair.getUncertainty(1, 0)));
      intervals[1].push(createStudentInterval(pair.treated, pair.getUncertainty(0, 1)));
    }
  }
  const unadjusted = estimateUnadjustedRisks(study, riskSets);
  return curves.map(({ levels, intervals }) => {
    const [control, treated] = intervals.map(makeMonotone);
    const selectArms = (byArm: number[]) => ({ control: byArm[0], treated: byArm[levels[1]] });
    return study.followUp.grid.map((time, k) => ({
      time,
      control: control[k],
      treated: treated[k],
      unadjusted: selectArms(unadjusted[k]),
      atRisk: selectArms(riskSets.countAtRisk(time)),
    }));
  });
}
