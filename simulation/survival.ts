// Times to an event with known risks: Weibull hazards that depend on the covariates and the arm.
import { Random } from '../src/engine/numeric/random.ts';
import { mean, sigmoid } from '../src/engine/numeric/statistics.ts';
import { type Request, type RequestInput, requestSchema } from '../src/schema/request.ts';
import type { Measure } from '../src/schema/survival.ts';
import type { TableRow } from './table.ts';

/** Six standard normal covariates, and two of 0 or 1. */
type Profile = number[];
/** A cumulative hazard, which rises with `time`. */
type Hazard = (x: Profile, arm: number, time: number) => number;

export interface SurvivalProcess {
  name: string;
  getPropensity(x: Profile): number;
  event: Hazard;
  censoring: Hazard;
  competing?: Hazard;
}

export const HORIZON = 1;
/** Every follow-up ends by this time. */
const STUDY_END = 1.5;
const COVARIATE_NAMES = Array.from({ length: 8 }, (_, j) => `x${j + 1}`);
const INTEGRATION_STEPS = 50;

const getConfoundedPropensity = (x: Profile): number =>
  sigmoid(0.7 * x[0] - 0.4 * x[1] + 0.5 * x[6] - 0.25);
const getPrognosis = (x: Profile): number =>
  0.6 * x[0] - 0.4 * x[1] + 0.2 * (x[2] ** 2 - 1) + 0.4 * x[6];
const proportionalHazard: Hazard = (x, arm, time) =>
  0.5 * time ** 1.2 * Math.exp(getPrognosis(x) - 0.5 * arm);
const independentCensoring: Hazard = (_x, _arm, time) => 0.35 * time;
const confounded = {
  getPropensity: getConfoundedPropensity,
  event: proportionalHazard,
  censoring: independentCensoring,
};

export const HEADLINE_PROCESSES: SurvivalProcess[] = [
  { ...confounded, name: 'confounding' },
  {
    ...confounded,
    name: 'informative censoring',
    censoring: (x, arm, time) =>
      0.4 * time * Math.exp((0.3 + 0.5 * arm) * x[0] - 0.4 * x[1] + 0.5 * arm),
  },
  {
    ...confounded,
    name: 'crossing hazards',
    event: (x, arm, time) => 0.5 * time ** (arm ? 0.6 : 2) * Math.exp(getPrognosis(x) - 0.3 * arm),
  },
  {
    ...confounded,
    name: '70% censored',
    censoring: (x, _, time) => 1.1 * time * Math.exp(0.25 * x[0]),
  },
  {
    ...confounded,
    name: 'competing event',
    competing: (x, arm, time) => 0.35 * time * Math.exp(0.5 * x[0] + 0.4 * x[3] + 0.4 * arm),
  },
];

/** @param strength Multiplies the part of the effect that varies with the covariates. */
export function listHeterogeneousProcesses(strength: number): SurvivalProcess[] {
  return [
    {
      ...confounded,
      name: 'smooth effect',
      event: (x, arm, time) =>
        0.6 *
        time ** 1.2 *
        Math.exp(
          getPrognosis(x) + arm * (-0.4 + strength * (0.6 * Math.sin(1.5 * x[3]) + 0.3 * x[0])),
        ),
    },
    {
      ...confounded,
      name: 'threshold effect, informative censoring',
      event: (x, arm, time) =>
        0.6 *
        time *
        Math.exp(
          0.8 * Math.abs(x[0]) -
            0.6 +
            0.5 * x[1] +
            arm * (-0.4 + strength * (0.6 - 0.9 * Number(x[2] > 0.3) - 0.5 * x[7])),
        ),
      censoring: (x, arm, time) => 0.4 * time * Math.exp(0.5 * x[1] + 0.3 * arm),
    },
    {
      ...confounded,
      // Log-logistic times, whose hazards are proportional neither in the arm nor in the covariates.
      name: 'accelerated failure times',
      event: (x, arm, time) =>
        Math.log1p(
          time ** (arm ? 1.2 : 2) *
            Math.exp(
              1.5 * getPrognosis(x) -
                0.3 +
                arm * (-0.5 + strength * (0.4 * (x[1] ** 2 - 1) + 0.6 * x[4])),
            ),
        ),
    },
  ];
}

function drawProfile(random: Random): Profile {
  return COVARIATE_NAMES.map((_, j) =>
    j < 6 ? Number(random.normal().toFixed(3)) : Number(random.uniform() < 0.5),
  );
}

/** Inverts the hazard by bisection; Infinity for a time past the end of the study. */
function drawTime(hazard: Hazard | undefined, x: Profile, arm: number, random: Random): number {
  const threshold = -Math.log(1 - random.uniform());
  if (!hazard || hazard(x, arm, STUDY_END) < threshold) return Infinity;
  let [low, high] = [0, STUDY_END];
  while (high - low > 1e-5) {
    const middle = (low + high) / 2;
    if (hazard(x, arm, middle) < threshold) low = middle;
    else high = middle;
  }
  return Number(high.toFixed(5));
}

/** The true risk by the horizon, or the true restricted mean time without the event. */
export function computeTrueMean(
  { event, competing }: SurvivalProcess,
  x: Profile,
  arm: number,
  measure: Measure,
): number {
  let [risk, lostTime, survival, eventHazard] = [0, 0, 1, 0];
  for (let step = 1; step <= INTEGRATION_STEPS; step++) {
    const time = (HORIZON * step) / INTEGRATION_STEPS;
    const nextHazard = event(x, arm, time);
    const nextSurvival = Math.exp(-nextHazard - (competing?.(x, arm, time) ?? 0));
    const eventShare = (nextHazard - eventHazard) / Math.log(survival / nextSurvival) || 0;
    const gain = (survival - nextSurvival) * eventShare;
    risk += gain;
    lostTime += gain * (HORIZON - time + HORIZON / INTEGRATION_STEPS / 2);
    [survival, eventHazard] = [nextSurvival, nextHazard];
  }
  return measure === 'risk' ? risk : HORIZON - lostTime;
}

export function computeTrueEffect(
  process: SurvivalProcess,
  row: TableRow,
  measure: Measure,
): number {
  const x = COVARIATE_NAMES.map((name) => Number(row[name]));
  return computeTrueMean(process, x, 1, measure) - computeTrueMean(process, x, 0, measure);
}

/** Rows with the covariates, the arm `a`, `time`, and `status`: 0 censored, 1 the event, 2 a competing event. */
export function simulateSurvival(
  process: SurvivalProcess,
  rowCount: number,
  seed: number,
): TableRow[] {
  const random = new Random(seed, process.name);
  return Array.from({ length: rowCount }, () => {
    const x = drawProfile(random);
    const arm = Number(random.uniform() < process.getPropensity(x));
    const times = [process.censoring, process.event, process.competing].map((hazard) =>
      drawTime(hazard, x, arm, random),
    );
    const time = Math.min(...times, STUDY_END);
    return {
      ...Object.fromEntries(COVARIATE_NAMES.map((name, j) => [name, x[j]])),
      a: arm,
      time,
      status: Math.max(times.indexOf(time), 0),
    };
  });
}

/** The population's average effect, by Monte Carlo integration. */
export function computeTrueAverage(
  process: SurvivalProcess,
  measure: Measure,
  rowCount = 20_000,
): number {
  const random = new Random(0, 'population');
  return mean(
    Array.from({ length: rowCount }, () => {
      const x = drawProfile(random);
      return computeTrueMean(process, x, 1, measure) - computeTrueMean(process, x, 0, measure);
    }),
  );
}

export function createSurvivalRequest(
  { competing }: SurvivalProcess,
  fields: Partial<RequestInput> = {},
): Request {
  return requestSchema.parse({
    treatment: 'a',
    outcome: 'status',
    time: 'time',
    horizon: HORIZON,
    covariates: COVARIATE_NAMES,
    ...(competing && { event: '1', censored: '0' }),
    ...fields,
  });
}
