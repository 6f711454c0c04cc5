// The loss of a time to an event: the hazard is a baseline of the row's arm times exp(score).
import { type FollowUp, markEvents, STATUS, UNKNOWN_TIME } from '../../../data/follow-up.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { countBelow } from '../../../numeric/arrays.ts';
import {
  type CumulativeHazard,
  getHazardThrough,
  type HazardPeriod,
  RiskSets,
} from '../../../outcomes/survival/risk-sets.ts';
import { type LinkTable, tabulateLink } from './link.ts';

/** An event's count has the same mean as its expected count. A share of it bounds the working response of an early event. */
const OBSERVED_SHARE = 0.1;
const MIN_CURVATURE = 1e-9;

const eventResponses = new WeakMap<ArmResponse, ArmResponse>();

/** For a study with follow-up times, the study whose outcome is the event by the horizon. Any other is returned as it is. */
export function toEventResponse(study: ArmResponse): ArmResponse {
  if (!study.followUp) return study;
  if (!eventResponses.has(study)) {
    const outcome = markEvents(study.followUp);
    eventResponses.set(study, { ...study, outcome, outcomeKind: 'binary' });
  }
  return eventResponses.get(study)!;
}

/** The Poisson form of the Cox likelihood, with the baselines profiled out at each expansion. */
export class HazardLoss {
  private baselines: CumulativeHazard[] = [];
  private readonly riskSets: RiskSets;
  private readonly period: HazardPeriod;
  private readonly events: Float64Array;
  private readonly followUp: FollowUp;

  constructor(study: ArmResponse, followUp: FollowUp, weights: Float64Array) {
    this.riskSets = new RiskSets({ ...study, followUp, weights });
    this.period = { status: STATUS.event, start: UNKNOWN_TIME, end: followUp.horizon };
    this.events = study.outcome;
    this.followUp = followUp;
  }

  /** Each row's first derivative and negative second derivative of the log likelihood at `scores`. */
  expand(scores: Float64Array): Record<'gradients' | 'curvatures', Float64Array> {
    const { riskSets, period, events } = this;
    const relative = scores.map(Math.exp);
    this.baselines = riskSets.estimateBaselines(period, relative);
    const gradients = riskSets
      .computeExposures(period, this.baselines, relative)
      .map((exposure, row) => events[row] - exposure * relative[row]);
    const curvatures = gradients.map((gradient, row) =>
      Math.max(events[row] - (1 - OBSERVED_SHARE) * gradient, MIN_CURVATURE),
    );
    return { gradients, curvatures };
  }

  /** For each arm, the risk or the restricted mean time as a function of the score, under the last baselines. */
  tabulateLinks(): LinkTable[] {
    const { time, grid, horizon, measure } = this.followUp;
    const [timeSums, counts] = [0, 1].map(() => new Float64Array(grid.length));
    const cellEnds = Float64Array.from(grid);
    this.events.forEach((hasEvent, row) => {
      if (!hasEvent) return;
      const cell = countBelow(cellEnds, time[row]);
      timeSums[cell] += time[row];
      counts[cell]++;
    });
    return this.baselines.map((baseline) => {
      const hazards = grid.map((end) => getHazardThrough(baseline, end));
      return tabulateLink((score) => {
        const risks = hazards.map((hazard) => -Math.expm1(-hazard * Math.exp(score)));
        if (measure === 'risk') return risks.at(-1)!;
        return risks.reduce(
          (meanTime, risk, k) =>
            meanTime - (risk - (risks[k - 1] ?? 0)) * (horizon - (timeSums[k] / counts[k] || 0)),
          horizon,
        );
      });
    });
  }
}
