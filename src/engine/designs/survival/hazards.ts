// Cross-fitted hazards of the event, of competing events and of censoring.
import type { Context } from '../../context.ts';
import { type FollowUp, STATUS, UNKNOWN_TIME } from '../../data/follow-up.ts';
import type { ArmResponse } from '../../data/response.ts';
import { calibratePropensity } from '../../inference/calibrate.ts';
import { createSplits } from '../../inference/cross-fit.ts';
import { getEncoded } from '../../inference/held-out.ts';
import { predictOverSplits } from '../../inference/repeated-splits.ts';
import { fitLinear, predictLinear } from '../../learners/linear/index.ts';
import type { Problem } from '../../learners/problem.ts';
import type { Parts } from '../../learners/smooth-and-boosted.ts';
import { gather, indicesWhere, tabulate } from '../../numeric/arrays.ts';
import { estimateDesignEffect } from '../../numeric/design-effect.ts';
import { Random } from '../../numeric/random.ts';
import { clamp, logit, mean, quantile } from '../../numeric/statistics.ts';
import { dot } from '../../numeric/vectors.ts';
import type {
  CumulativeHazard,
  HazardPeriod,
  RiskSets,
} from '../../outcomes/survival/risk-sets.ts';

export type TimedResponse = ArmResponse & { followUp: FollowUp };

/** Proportional hazards within one period, with a baseline for each arm. */
interface PeriodHazard {
  baselines: CumulativeHazard[];
  /** `relative[a][row]` is the row's relative hazard under arm a; absent for 1. */
  relative?: Float64Array[];
}

/** A cumulative hazard is the sum over its periods. */
export type Hazards = Record<keyof typeof STATUS, PeriodHazard[]>;

/** With fewer endings the hazard ignores the covariates. */
const MIN_MODELLED_ENDINGS = 10;
/** From this many endings, the covariates may act differently before and after their median time. */
const MIN_SPLIT_ENDINGS = 600;
const NON_EVENTS_PER_EVENT = 20;
const PILOT = { passes: 2, rows: 5000 };
const CALIBRATION_PASSES = 2;
const MAX_SPLIT_COUNT = 2;
const MAX_LOG_HAZARD_RATIO = 8;

function listPeriods({ followUp }: TimedResponse, status: number): HazardPeriod[] {
  // A row censored exactly at the horizon has been followed long enough.
  const end = followUp.horizon * (status === STATUS.censored ? 1 - Number.EPSILON : 1);
  const endings = followUp.time
    .filter((time, row) => followUp.status[row] === status && time >= 0 && time <= end)
    .sort();
  const median = quantile(endings, 0.5);
  const hasUnknownTimes = status === STATUS.censored && followUp.time.includes(UNKNOWN_TIME);
  const cuts = [
    ...(hasUnknownTimes ? [-Infinity] : []),
    UNKNOWN_TIME,
    ...(endings.length >= MIN_SPLIT_ENDINGS && median < endings.at(-1)! ? [median] : []),
    ...(endings.length > 0 ? [end] : []),
  ];
  return cuts.slice(1).map((cut, k) => ({ status, start: cuts[k], end: cut }));
}

/**
 * The hazard's likelihood as a logistic problem with one row per subject (Fithian and Hastie 2013): a row counts
 * as δ events and M E non-events, for its exposure E. The score (1 − p)(δ − M E odds) has mean zero where the
 * odds are proportional to the relative hazard, and is nearly the Poisson score for large M.
 */
function createLogisticProblem(
  study: TimedResponse,
  ended: Float64Array,
  exposures: Float64Array,
  designEffect: number,
): Omit<Problem, 'rows'> & Record<'target' | 'weights', Float64Array> {
  const { clusters, weights: sampling = ended.map(() => 1) } = study;
  const factor = (NON_EVENTS_PER_EVENT * mean(ended, sampling)) / mean(exposures, sampling);
  const trials = ended.map((count, row) => count + factor * exposures[row]);
  const weights = tabulate(ended.length, (row) => sampling[row] * trials[row]);
  // The learners rescale weights by Σw / Σw², which must apply to the sampling weights alone.
  const getKishFactor = (values: Float64Array): number => mean(values) / dot(values, values);
  return {
    loss: 'logistic',
    target: tabulate(ended.length, (row) => ended[row] && 1 / trials[row]),
    weights,
    clusters,
    designEffect: (designEffect * getKishFactor(weights)) / getKishFactor(sampling),
  };
}

function toRelativeHazards(scores: Float64Array): Float64Array {
  const center = mean(scores);
  return scores.map((score) =>
    Math.exp(clamp(score - center, -MAX_LOG_HAZARD_RATIO, MAX_LOG_HAZARD_RATIO)),
  );
}

/** Each arm's relative hazards, with the slope that held-out rows give to each part of the model. */
function calibrateHazards(
  { arm, armCount }: TimedResponse,
  byArm: Parts[],
  { target, weights }: Record<'target' | 'weights', Float64Array>,
  designEffect: number,
): Float64Array[] {
  const rowCount = arm.length;
  const stackArms = (getValue: (level: number, row: number) => number): Float64Array =>
    tabulate(armCount * rowCount, (i) => getValue(Math.floor(i / rowCount), i % rowCount));
  const probabilities = calibratePropensity(
    {
      smooth: stackArms((level, row) => byArm[level].smooth[row]),
      boosted: stackArms((level, row) => byArm[level].boosted[row]),
    },
    stackArms((_, row) => target[row]),
    stackArms((level, row) => (arm[row] === level ? weights[row] / designEffect : 0)),
  );
  const relative = toRelativeHazards(probabilities.map((p) => logit(clamp(p, 1e-12, 1 - 1e-12))));
  return byArm.map((_, level) => relative.subarray(level * rowCount, (level + 1) * rowCount));
}

/** Alternates between the baselines, which give the exposures, and the relative hazards. */
async function fitPeriod(
  study: TimedResponse,
  riskSets: RiskSets,
  period: HazardPeriod,
  context: Context,
): Promise<PeriodHazard> {
  const { x, arm, armCount } = study;
  const ended = tabulate(arm.length, (row) => Number(riskSets.hasEnding(period, row)));
  const marginal = riskSets.estimateBaselines(period);
  if (x.features.length === 0 || mean(ended) * arm.length < MIN_MODELLED_ENDINGS)
    return { baselines: marginal };
  const marginalExposures = riskSets.computeExposures(period, marginal);
  const designEffect = estimateDesignEffect(
    ended.map((count, row) => count - marginalExposures[row]),
    study.clusters,
  );
  const createProblem = (own: Float64Array) => {
    const exposures = riskSets.computeExposures(
      period,
      riskSets.estimateBaselines(period, own),
      own,
    );
    return createLogisticProblem(study, ended, exposures, designEffect);
  };

  let problem = createLogisticProblem(study, ended, marginalExposures, designEffect);
  const isTrainingRow = (row: number): boolean => marginalExposures[row] > 0;
  const trainingRows = indicesWhere(arm.length, isTrainingRow);
  const sampled = new Random(context.seed, 'hazard pilot').sample(trainingRows.length, PILOT.rows);
  const { dense } = getEncoded(x);
  const allRows = indicesWhere(arm.length, () => true);
  for (let pass = 0; pass < PILOT.passes; pass++) {
    const pilot = fitLinear(dense, { ...problem, rows: gather(trainingRows, sampled) });
    problem = createProblem(toRelativeHazards(predictLinear(pilot, dense, allRows)));
  }

  const splits = createSplits(study, context);
  const byArm = await predictOverSplits(
    x,
    { ...splits, maxCount: Math.min(splits.maxCount, MAX_SPLIT_COUNT) },
    {
      name: `hazard ${period.status} ${Math.sign(period.start)}`,
      problem,
      options: { groups: { of: arm, count: armCount }, maxTrees: 80 },
      isTrainingRow,
    },
    context,
  );
  for (let pass = 1; ; pass++) {
    const relative = calibrateHazards(study, byArm, problem, designEffect);
    const own = ended.map((_, row) => relative[arm[row]][row]);
    if (pass === CALIBRATION_PASSES)
      return { baselines: riskSets.estimateBaselines(period, own), relative };
    problem = createProblem(own);
  }
}

export async function fitHazards(
  study: TimedResponse,
  riskSets: RiskSets,
  context: Context,
): Promise<Hazards> {
  const [censored, event, competing] = await Promise.all(
    [STATUS.censored, STATUS.event, STATUS.competing].map((status) =>
      Promise.all(
        listPeriods(study, status).map((period) => fitPeriod(study, riskSets, period, context)),
      ),
    ),
  );
  return { censored, event, competing };
}

/** Each arm's hazards, whatever the covariates. */
export function estimateMarginalHazards(study: TimedResponse, riskSets: RiskSets): Hazards {
  const [censored, event, competing] = [STATUS.censored, STATUS.event, STATUS.competing].map(
    (status) =>
      listPeriods(study, status).map((period) => ({
        baselines: riskSets.estimateBaselines(period),
      })),
  );
  return { censored, event, competing };
}
