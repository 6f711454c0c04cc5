// Replaces a censored outcome with a complete one of the same conditional mean.
import { type FollowUp, hasEndedBy, STATUS } from '../../data/follow-up.ts';
import { stratifyOutcomeScores } from '../../inference/strata.ts';
import { allocateShared, indicesWhere, tabulate } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { mean } from '../../numeric/statistics.ts';
import { getHazardBefore, getHazardThrough } from '../../outcomes/survival/risk-sets.ts';
import type { Hazards, TimedResponse } from './hazards.ts';

/** A pseudo-outcome, and its expectation under each arm. */
export interface PseudoOutcomes {
  outcome: Float64Array;
  fittedOutcomes: Float64Array[];
}

const MIN_SURVIVAL = 1e-6;
/** The floor on a probability of remaining uncensored is at most this fraction of its arm's mean. */
const MAX_RELATIVE_FLOOR = 0.25;
const BISECTION_STEPS = 20;

/** −log P(not censored before `time` | x, arm). */
function getCensoringHazard(hazards: Hazards, level: number, row: number, time: number): number {
  let sum = 0;
  for (const { baselines, relative } of hazards.censored)
    sum += getHazardBefore(baselines[level], time) * (relative?.[level][row] ?? 1);
  return sum;
}

/** Every row's cumulative hazard under one arm. */
function evaluateHazard(
  periods: Hazards['event'],
  level: number,
  time: number,
  output: Float64Array,
  lookUp = getHazardThrough,
): Float64Array {
  output.fill(0);
  for (const { baselines, relative } of periods) {
    const [baseline, own] = [lookUp(baselines[level], time), relative?.[level]];
    for (let row = 0; row < output.length; row++) output[row] += baseline * (own ? own[row] : 1);
  }
  return output;
}

/** Every row's probability, under one arm, of not being censored before the horizon. */
export function predictUncensored(
  { followUp }: TimedResponse,
  hazards: Hazards,
  level: number,
): Float64Array {
  const output = new Float64Array(followUp.time.length);
  return evaluateHazard(hazards.censored, level, followUp.horizon, output, getHazardBefore).map(
    (hazard) => Math.exp(-hazard),
  );
}

/**
 * For each time t of the grid, every row's inverse probability of censoring weight W(t): 0 once it is censored, and
 * constant once it has an event. Within each arm and cell, the weights of the rows at risk are rescaled to keep their
 * sum. That changes little under a right model. Where some kinds of row are never followed to t, it passes their
 * weight to the rows that are, so the intervals still widen. The next step overwrites the array.
 */
function* iterateWeights(study: TimedResponse, hazards: Hazards): Generator<Float64Array> {
  const { arm, armCount, followUp } = study;
  const { time, status, grid } = followUp;
  const weights = new Float64Array(arm.length).fill(1);
  const censoringHazard = new Float64Array(arm.length);
  const maxWeights = Array.from({ length: armCount }, (_, level) =>
    Math.max(
      Math.sqrt(arm.length),
      1 / (MAX_RELATIVE_FLOOR * mean(predictUncensored(study, hazards, level))),
    ),
  );
  const rowsAtRisk = maxWeights.map((_, level) =>
    indicesWhere(arm.length, (row) => arm[row] === level),
  );
  for (const end of grid) {
    rowsAtRisk.forEach((rows, level) => {
      evaluateHazard(hazards.censored, level, end, censoringHazard, getHazardBefore);
      let [previousSum, sum] = [0, 0];
      for (const row of rows) {
        const samplingWeight = study.weights?.[row] ?? 1;
        previousSum += samplingWeight * weights[row];
        const hazard =
          time[row] < end
            ? getCensoringHazard(hazards, level, row, time[row])
            : censoringHazard[row];
        const isCensored = status[row] === STATUS.censored && time[row] < end;
        weights[row] = isCensored ? 0 : Math.min(Math.exp(hazard), maxWeights[level]);
        sum += samplingWeight * weights[row];
      }
      if (sum > 0) for (const row of rows) weights[row] *= previousSum / sum;
      rowsAtRisk[level] = rows.filter((row) => !hasEndedBy(followUp, row, end));
    });
    yield weights;
  }
}

/**
 * For each time t of the grid, the doubly robust transformation (Rubin and van der Laan 2007) of
 * Y = payoff(T) × 1(the event by t): Y* = W(t) Y − Σ V(s) ΔW(s) over the cells s up to t, where
 * V(s) = E[Y | at risk at s, x, arm]. E[Y* | x, arm] is right if either the hazard of censoring or those of the
 * events are. Without covariates V is constant, and Σ ΔW = 0 in every cell, so the mean of Y* is exactly the
 * Aalen–Johansen estimate. The next step overwrites the arrays.
 */
function* iteratePseudoOutcomes(
  study: TimedResponse,
  hazards: Hazards,
  getPayoff: (time: number) => number,
): Generator<PseudoOutcomes> {
  const { arm, armCount } = study;
  const { time, status, grid } = study.followUp;
  const createArray = (): Float64Array => allocateShared(Float64Array, arm.length);
  const [outcome, eventHazard, competingHazard] = [0, 1, 2].map(createArray);
  // With V(s) = (fitted(t) − fitted(s)) / S(s), the sum is fitted(t) × slopes − intercepts.
  const [slopes, intercepts, lastWeights] = [createArray(), createArray(), createArray().fill(1)];
  const arms = Array.from({ length: armCount }, () => ({
    fitted: createArray(),
    survival: createArray().fill(1),
    lastEventHazard: createArray(),
    lastCompetingHazard: createArray(),
  }));
  const weightsByTime = iterateWeights(study, hazards);
  for (const [k, end] of grid.entries()) {
    const weights: Float64Array = weightsByTime.next().value;
    const payoff = getPayoff(((grid[k - 1] ?? 0) + end) / 2);
    for (let level = 0; level < armCount; level++) {
      const { fitted, survival, lastEventHazard, lastCompetingHazard } = arms[level];
      evaluateHazard(hazards.event, level, end, eventHazard);
      evaluateHazard(hazards.competing, level, end, competingHazard);
      for (let row = 0; row < arm.length; row++) {
        const eventJump = eventHazard[row] - lastEventHazard[row];
        const jump = eventJump + competingHazard[row] - lastCompetingHazard[row];
        const drop = survival[row] * (1 - Math.exp(-jump));
        const gain = eventJump > 0 ? (payoff * drop * eventJump) / jump : 0;
        fitted[row] += gain;
        survival[row] -= drop;
        if (arm[row] !== level) continue;
        const step =
          (weights[row] - lastWeights[row]) / Math.max(survival[row] + drop / 2, MIN_SURVIVAL);
        slopes[row] += step;
        intercepts[row] += step * (fitted[row] - gain / 2);
        const observed =
          status[row] === STATUS.event && time[row] <= end ? getPayoff(time[row]) : 0;
        outcome[row] = weights[row] * observed - fitted[row] * slopes[row] + intercepts[row];
      }
      lastEventHazard.set(eventHazard);
      lastCompetingHazard.set(competingHazard);
    }
    lastWeights.set(weights);
    yield { outcome, fittedOutcomes: arms.map(({ fitted }) => fitted) };
  }
}

function addStrata(
  study: TimedResponse,
  { outcome, fittedOutcomes }: PseudoOutcomes,
): PseudoOutcomes {
  return {
    outcome,
    fittedOutcomes: stratifyOutcomeScores({ ...study, outcome }, 'squared', fittedOutcomes),
  };
}

/** The pseudo-outcomes of the event by each time of the grid. The next step overwrites the arrays. */
export function iterateRisks(study: TimedResponse, hazards: Hazards): Iterable<PseudoOutcomes> {
  return iteratePseudoOutcomes(study, hazards, () => 1).map((risks) => addStrata(study, risks));
}

/** The pseudo-outcome of the study's measure. A restricted mean is the horizon less the time lost to the event. */
export function computePseudoOutcomes(study: TimedResponse, hazards: Hazards): PseudoOutcomes {
  const { horizon, measure } = study.followUp;
  const getPayoff = (time: number): number => (measure === 'risk' ? 1 : time - horizon);
  const last = iteratePseudoOutcomes(study, hazards, getPayoff).toArray().at(-1)!;
  if (measure === 'time') {
    for (const values of [last.outcome, ...last.fittedOutcomes])
      for (let row = 0; row < values.length; row++) values[row] += horizon;
  }
  return addStrata(study, last);
}

/**
 * The follow-up with each competing event replaced by a draw of the row's censoring time (Ruan and Gray 2008).
 * The event's hazard in it is the subdistribution hazard, which alone determines the risk.
 */
export function imputeCensoringTimes(
  { arm, followUp }: TimedResponse,
  hazards: Hazards,
  seed: number,
): FollowUp {
  if (hazards.competing.length === 0) return followUp;
  const random = new Random(seed, 'censoring times');
  const time = tabulate(arm.length, (row) => {
    let [low, high] = [followUp.time[row], followUp.horizon];
    if (followUp.status[row] !== STATUS.competing || low >= high) return low;
    const threshold =
      getCensoringHazard(hazards, arm[row], row, low) - Math.log(1 - random.uniform());
    for (let step = 0; step < BISECTION_STEPS; step++) {
      const middle = (low + high) / 2;
      if (getCensoringHazard(hazards, arm[row], row, middle) < threshold) low = middle;
      else high = middle;
    }
    return high;
  });
  const status = followUp.status.map((code) =>
    code === STATUS.competing ? STATUS.censored : code,
  );
  return { ...followUp, time, status };
}
