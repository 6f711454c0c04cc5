// The weighted Cox model of one contrast, with the arm as its only covariate.
import type { Interval } from '../../../schema/common.ts';
import type { Contrast } from '../../../schema/result.ts';
import { STATUS } from '../../data/follow-up.ts';
import { computePValue, mapInterval } from '../../inference/effect-summary.ts';
import { createInfluenceInterval, estimateUncertainty } from '../../inference/mean-interval.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { computeChiSquaredPValue } from '../../numeric/p-values.ts';
import { clamp } from '../../numeric/statistics.ts';
import type { TimedResponse } from './hazards.ts';

/** One distinct event time. The pairs hold the weights of the control and of the treated arm. */
interface EventTime {
  time: number;
  atRisk: number[];
  events: number[];
  count: number;
  /** The pooled Kaplan–Meier risk before this time. */
  risk: number;
}

/** A weight for each event time in the partial likelihood's score. */
type TimeWeight = (at: EventTime) => number;

const MAX_NEWTON_STEPS = 30;

export class CoxModel {
  private readonly eventTimes: EventTime[] = [];
  /** Those with weight, in the order of their times. */
  private readonly rows: Int32Array;
  private readonly study: TimedResponse;
  private readonly weights: Float64Array;

  /** @param weights 0 for the rows outside the contrast. */
  constructor(study: TimedResponse, weights: Float64Array) {
    this.study = study;
    this.weights = weights;
    const { time, status } = study.followUp;
    const rows = indicesWhere(time.length, (row) => weights[row] > 0 && time[row] >= 0);
    this.rows = rows.sort((a, b) => time[a] - time[b]);
    const atRisk = [0, 0];
    let [events, count] = [[0, 0], 0];
    for (let k = rows.length - 1; k >= 0; k--) {
      const [row, side] = [rows[k], Math.sign(study.arm[rows[k]])];
      atRisk[side] += weights[row];
      if (status[row] === STATUS.event) {
        events[side] += weights[row];
        count++;
      }
      if (count === 0 || time[rows[k - 1]] === time[row]) continue;
      this.eventTimes.push({ time: time[row], atRisk: [...atRisk], events, count, risk: 0 });
      [events, count] = [[0, 0], 0];
    }
    let survival = 1;
    for (const at of this.eventTimes.reverse()) {
      at.risk = 1 - survival;
      survival *= 1 - (at.events[0] + at.events[1]) / (at.atRisk[0] + at.atRisk[1]);
    }
  }

  /** The score and the information, with Efron's approximation for ties. */
  private computeScore(logRatio: number, getWeight: TimeWeight) {
    const ratio = Math.exp(logRatio);
    let [score, information] = [0, 0];
    for (const at of this.eventTimes) {
      const { atRisk, events, count } = at;
      const meanWeight = (getWeight(at) * (events[0] + events[1])) / count;
      score += getWeight(at) * events[1];
      for (let k = 0; k < count; k++) {
        const treated = ratio * (atRisk[1] - (events[1] * k) / count);
        const share = treated / (treated + atRisk[0] - (events[0] * k) / count);
        score -= meanWeight * share;
        information += meanWeight * share * (1 - share);
      }
    }
    return { score, information };
  }

  /** Each row's contribution to the score (Lin and Wei 1989). They give the sandwich variance. */
  private computeResiduals(logRatio: number, getWeight: TimeWeight): Float64Array {
    const { arm, followUp } = this.study;
    const ratio = Math.exp(logRatio);
    const residuals = new Float64Array(arm.length);
    const compensators = [0, 0];
    let [index, share, timeWeight] = [0, 0, 0];
    for (const row of this.rows) {
      for (; this.eventTimes[index]?.time <= followUp.time[row]; index++) {
        const { atRisk, events } = this.eventTimes[index];
        const mass = atRisk[0] + ratio * atRisk[1];
        [share, timeWeight] = [1 - atRisk[0] / mass, getWeight(this.eventTimes[index])];
        const hazard = (timeWeight * (events[0] + events[1])) / mass;
        compensators[0] -= share * hazard;
        compensators[1] += (1 - share) * ratio * hazard;
      }
      const side = Math.sign(arm[row]);
      const observed = followUp.status[row] === STATUS.event ? timeWeight * (side - share) : 0;
      residuals[row] = this.weights[row] * (observed - compensators[side]);
    }
    return residuals;
  }

  /** The hazard ratio over the times in (`start`, `end`]; undefined unless both arms have events that inform it. */
  estimateRatio(start = -Infinity, end = Infinity): Interval | undefined {
    const getWeight: TimeWeight = ({ time }) => Number(time > start && time <= end);
    const hasEvents = (side: number): boolean =>
      this.eventTimes.some((at) => getWeight(at) * at.events[side] * at.atRisk[1 - side] > 0);
    if (!hasEvents(0) || !hasEvents(1)) return undefined;
    let logRatio = 0;
    for (let step = 0, change = 1; step < MAX_NEWTON_STEPS && Math.abs(change) > 1e-9; step++) {
      const { score, information } = this.computeScore(logRatio, getWeight);
      change = clamp(score / information, -1, 1);
      logRatio += change;
    }
    const { information } = this.computeScore(logRatio, getWeight);
    const influence = this.computeResiduals(logRatio, getWeight).map((u) => u / information);
    return mapInterval(createInfluenceInterval(logRatio, influence, this.study.clusters), Math.exp);
  }

  /** The score test of equal hazards: the classical one for independent rows of equal weight, or else the robust one. */
  testLogRank(): Contrast['logRank'] {
    const { clusters } = this.study;
    const unitWeight = this.weights[this.rows[0]];
    const isWeighted = this.rows.some((row) => Math.abs(this.weights[row] / unitWeight - 1) > 1e-9);
    let [score, variance] = [0, 0];
    for (const { atRisk, events, count } of this.eventTimes) {
      const share = atRisk[1] / (atRisk[0] + atRisk[1]);
      const rowCount = Math.round((atRisk[0] + atRisk[1]) / unitWeight);
      score += events[1] - share * (events[0] + events[1]);
      variance += (count * share * (1 - share) * (rowCount - count)) / Math.max(rowCount - 1, 1);
    }
    const standardError =
      isWeighted || clusters
        ? estimateUncertainty(
            this.computeResiduals(0, () => 1),
            clusters,
          ).standardError
        : unitWeight * Math.sqrt(variance);
    if (!(standardError > 0)) return undefined;
    const statistic = (score / standardError) ** 2;
    return { statistic, pValue: computeChiSquaredPValue(statistic, 1), isWeighted };
  }

  /** The p-value of a trend in the log hazard ratio over the Kaplan–Meier risk (Grambsch and Therneau 1994). */
  testProportionality({ estimate }: Interval): number {
    const logRatio = Math.log(estimate);
    const center =
      this.computeScore(logRatio, ({ risk }) => risk).information /
      this.computeScore(logRatio, () => 1).information;
    const getWeight: TimeWeight = ({ risk }) => risk - center;
    const uncertainty = estimateUncertainty(
      this.computeResiduals(logRatio, getWeight),
      this.study.clusters,
    );
    if (this.eventTimes.length < 2) return 1;
    return computePValue(this.computeScore(logRatio, getWeight).score, uncertainty);
  }
}
