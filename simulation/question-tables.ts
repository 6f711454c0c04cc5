// Tables that only their user can explain, and clean tables that resemble them.
import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { TableDesign, TableRow } from './table.ts';

export interface QuestionDesign extends TableDesign {
  /** The code of the diagnostic that must block the table. Absent for a clean table. */
  code?: string;
  /** No remedy leads to `effect`, since the table needs a design that does not exist. */
  needsOtherDesign?: boolean;
}

const ROW_COUNT = 1000;

const round = (value: number, digits = 2): number => Number(value.toFixed(digits));
const drawBernoulli = (random: Random, probability: number): number =>
  Number(random.uniform() < probability);
const drawExponential = (random: Random, mean: number): number =>
  -mean * Math.log(1 - random.uniform());

/** Two covariates, of which `a` confounds the treatment. */
interface Unit {
  a: number;
  b: number;
  t: number;
}

/** `getColumns` adds the outcome and other columns to a unit's, or replaces them. */
function createDesign(
  fields: Omit<QuestionDesign, 'generateRows'>,
  getColumns: (unit: Unit, random: Random) => TableRow,
): QuestionDesign {
  const generateRow = (random: Random): TableRow => {
    const [a, b] = [round(random.normal()), round(random.normal())];
    const unit = { a, b, t: drawBernoulli(random, sigmoid(0.6 * a)) };
    return { ...unit, ...getColumns(unit, random) };
  };
  return {
    ...fields,
    generateRows: (random) => Array.from({ length: ROW_COUNT }, () => generateRow(random)),
  };
}

function drawOutcome({ a, b, t }: Unit, random: Random, effect = 1): number {
  return round(a + 0.5 * b + effect * t + random.normal());
}

function drawScale(latent: number, lowest: number, highest: number): number {
  const value = (lowest + highest) / 2 + ((highest - lowest) / 6) * latent;
  return Math.min(highest, Math.max(lowest, Math.round(value)));
}

function replaceByCode(value: number, codes: number[], share: number, random: Random): number {
  return random.uniform() < share ? codes[random.integer(codes.length)] : value;
}

function createScaleDesign(lowest: number, highest: number, codes: number[]): QuestionDesign {
  const name = `outcome from ${lowest} to ${highest} with ${codes.join(', ')}`;
  return createDesign({ name, effect: 0, code: 'missing-code' }, (unit, random) => {
    const answer = drawScale(drawOutcome(unit, random, 0), lowest, highest);
    return { y: replaceByCode(answer, codes, 0.02 + 0.06 * unit.t, random) };
  });
}

/** A weight before and after treatment, under the given column names. */
function createReadingDesign(baseline: string, later: string, isChange: boolean): QuestionDesign {
  const name = `${isChange ? 'change score' : 'later reading'} with ${baseline} and ${later}`;
  const code = isChange ? 'outcome-reproduced' : 'later-measurement';
  return createDesign({ name, effect: -4, code }, ({ a, t }, random) => {
    const before = round(80 + 6 * a + 8 * random.normal(), 1);
    const after = round(before - 4 * t + 4 * random.normal(), 1);
    const y = round(isChange ? after - before : after + 3 * random.normal(), 1);
    return { [baseline]: before, [later]: after, y };
  });
}

function createSurvivalDesign(time: string, status: string, outcome: string): QuestionDesign {
  const name = `censored times as ${time} and ${status}, with the outcome ${outcome}`;
  const covariates = ['a', 'b'];
  const fields = { effect: NaN, needsOtherDesign: true, request: { outcome, covariates } };
  return createDesign({ name, code: 'time-to-event', ...fields }, ({ a, t }, random) => {
    const eventTime = drawExponential(random, 900 * Math.exp(0.5 * t - 0.4 * a));
    const censoringTime = 300 + 1700 * random.uniform();
    return {
      [time]: Math.ceil(Math.min(eventTime, censoringTime)),
      [status]: Number(eventTime <= censoringTime),
    };
  });
}

function createPanelDesign(unit: string, period: string, periodCount: number): QuestionDesign {
  return {
    name: `adoption by ${unit} over ${periodCount} values of ${period}`,
    effect: 1,
    code: 'panel-data',
    needsOtherDesign: true,
    generateRows: (random) =>
      Array.from({ length: 120 }, (_, id) => {
        const [size, level] = [round(random.normal()), random.normal()];
        const adopts = drawBernoulli(random, sigmoid(level));
        const start = adopts ? 1 + random.integer(periodCount - 1) : Infinity;
        return Array.from({ length: periodCount }, (_, offset) => {
          const t = Number(offset >= start);
          const y = round(2 * level + 0.3 * offset + t + random.normal());
          return { [unit]: id, [period]: 2015 + offset, size, t, y };
        });
      }).flat(),
  };
}

/** Half of the invited take the offer up and gain 2, so the invitation's effect is 1, and that on compliers 2. */
function createUptakeDesign(column: string, treatment: 'invitation' | 'uptake'): QuestionDesign {
  const name = `${treatment} as the treatment, beside ${column}`;
  const code = treatment === 'uptake' ? 'one-sided-uptake' : 'one-arm-covariate';
  return createDesign(
    { name, effect: treatment === 'uptake' ? 2 : 1, code },
    ({ a, t: invited }, random) => {
      const motivation = random.normal();
      const uptake = invited * drawBernoulli(random, sigmoid(2 * motivation));
      const y = round(a + motivation + 2 * uptake + random.normal());
      return treatment === 'uptake' ? { t: uptake, [column]: invited, y } : { [column]: uptake, y };
    },
  );
}

export const QUESTION_DESIGNS: QuestionDesign[] = [
  createScaleDesign(1, 5, [8, 9]),
  createScaleDesign(0, 10, [77, 88, 99]),
  createScaleDesign(1, 7, [-9, -8]),
  createDesign(
    { name: 'yes as 1, no as 2, with 7, 9', effect: 0.2, code: 'missing-code' },
    ({ a, t }, random) => {
      const isYes = drawBernoulli(random, 0.2 + 0.3 * sigmoid(a) + 0.2 * t);
      return { y: replaceByCode(2 - isYes, [7, 9], 0.02, random) };
    },
  ),
  createDesign(
    { name: 'yes as 1, no as 2', effect: 0.2, code: 'assumed-event' },
    ({ a, t }, random) => ({
      y: 2 - drawBernoulli(random, 0.2 + 0.3 * sigmoid(a) + 0.2 * t),
    }),
  ),
  createDesign(
    { name: 'confounder with -999', effect: 1, code: 'missing-code' },
    (unit, random) => ({
      a: replaceByCode(unit.a, [-999], 0.15, random),
      y: drawOutcome(unit, random),
    }),
  ),
  createDesign(
    { name: 'weight with 99 amid its values', effect: 1, code: 'missing-code' },
    (unit, random) => ({
      b: replaceByCode(Math.round(80 + 14 * unit.b), [99], 0.1, random),
      y: drawOutcome(unit, random),
    }),
  ),
  createDesign(
    {
      name: 'outcome below a detection limit',
      effect: NaN,
      code: 'censored-outcome',
      needsOtherDesign: true,
    },
    (unit, random) => {
      const y = 3 + drawOutcome(unit, random, -1);
      return { y: y < 1.5 ? '<LOD' : round(y) };
    },
  ),
  createDesign(
    { name: 'NA as an arm', effect: 1, code: 'ambiguous-level', request: { control: 'EU' } },
    (unit, random) => ({ t: unit.t ? 'NA' : 'EU', y: drawOutcome(unit, random) }),
  ),
  createUptakeDesign('attended', 'invitation'),
  createUptakeDesign('v3', 'invitation'),
  createUptakeDesign('offered', 'uptake'),
  createUptakeDesign('v3', 'uptake'),
  createReadingDesign('kg_pre', 'kg_post', false),
  createReadingDesign('v3', 'v4', false),
  createReadingDesign('v3', 'v4', true),
  createDesign(
    { name: 'the outcome plus noise', effect: 1, code: 'later-measurement' },
    (unit, random) => {
      const y = drawOutcome(unit, random);
      return { v3: round(5 * y + 2 * random.normal()), y };
    },
  ),
  createDesign(
    { name: 'follow-up time as a covariate', effect: 1, code: 'follow-up-covariate' },
    (unit, random) => {
      const y = drawOutcome(unit, random);
      return { followup_days: Math.ceil(drawExponential(random, 200 * Math.exp(0.3 * y))), y };
    },
  ),
  createSurvivalDesign('os_months', 'death', 'death'),
  createSurvivalDesign('time', 'status', 'time'),
  createSurvivalDesign('v3', 'y', 'y'),
  createSurvivalDesign('y', 'v3', 'y'),
  createPanelDesign('firm_id', 'year', 6),
  createPanelDesign('v3', 'v4', 6),
  createPanelDesign('v3', 'v4', 2),
];

export const CLEAN_DESIGNS: QuestionDesign[] = [
  createDesign({ name: 'counts, ages, prices and scales', effect: 1 }, (unit, random) => ({
    visits: Math.floor(drawExponential(random, 1.5)),
    claims: Math.floor(Math.exp(1 + random.normal())),
    age: Math.round(62 + 11 * random.normal()),
    plan: [19, 29, 49, 99][random.integer(4)],
    rating: drawScale(random.normal(), 0, 10),
    opinion: [-2, -1, 1, 2][random.integer(4)],
    change: Math.round(3 + 1.5 * random.normal()),
    y: drawOutcome(unit, random),
  })),
  createDesign({ name: 'a strong confounder and no effect', effect: 0 }, ({ a }, random) => ({
    y: round(2 * a + random.normal()),
  })),
  createDesign({ name: 'a standardised baseline and no effect', effect: 0 }, ({ a }, random) => ({
    y: round(a + 0.5 * random.normal()),
  })),
  createDesign({ name: 'a baseline reading that confounds', effect: -4 }, ({ a, t }, random) => ({
    a: round(80 + 10 * a, 1),
    y: round(80 + 10 * a - 4 * t + 4 * random.normal(), 1),
  })),
  createDesign(
    {
      name: 'a named baseline reading and no effect',
      effect: 0,
      request: { outcome: 'sbp_week12', covariates: ['sbp', 'b'] },
    },
    ({ a }, random) => ({
      sbp: Math.round(140 + 15 * a),
      sbp_week12: Math.round(140 + 15 * a + 5 * random.normal()),
    }),
  ),
  createDesign(
    { name: 'durations before treatment, and a yes/no outcome', effect: 0.1 },
    ({ t }, random) => {
      const [tenure, v3] = [drawExponential(random, 30), 100 * random.uniform()];
      return {
        tenure_months: Math.ceil(tenure),
        v3: round(v3),
        y: drawBernoulli(random, 0.7 * sigmoid(3 - tenure / 30 - v3 / 25) + 0.1 * t),
      };
    },
  ),
  createDesign({ name: 'a contraindication and an indication', effect: 1 }, (unit, random) => {
    const group = random.uniform();
    const [v3, v4] = [Number(group < 0.15), Number(group > 0.95)];
    const t = v3 ? 0 : v4 || unit.t;
    return { v3, v4, t, y: drawOutcome({ ...unit, t }, random) };
  }),
  createDesign({ name: 'uptake that rises over the years', effect: 1 }, (unit, random) => {
    const offset = random.integer(6);
    const t = drawBernoulli(random, 0.1 + 0.12 * offset);
    return {
      year: 2015 + offset,
      site: random.integer(40),
      t,
      y: drawOutcome({ ...unit, t }, random),
    };
  }),
  createDesign({ name: 'NA as a missing treatment', effect: 1 }, (unit, random) => ({
    t: random.uniform() < 0.05 ? 'NA' : ['placebo', 'drug'][unit.t],
    y: drawOutcome(unit, random),
  })),
];
