// Tables with missing outcomes, or with gaps in a confounder.
import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { TableDesign, TableRow } from './table.ts';

function createDesign(
  name: string,
  effect: number,
  generateRow: (random: Random, drawFlag: (probability: number) => number) => TableRow,
): TableDesign {
  return {
    name,
    effect,
    generateRows: (random) =>
      Array.from({ length: 1000 }, () =>
        generateRow(random, (probability) => Number(random.uniform() < probability)),
      ),
  };
}

/** The effect varies with the moderator, and is 1 on average. */
export const dropoutByModerator = createDesign(
  'outcomes missing by a moderator',
  1,
  (random, drawFlag) => {
    const [severity, frailty] = [random.normal(), random.normal()];
    const t = drawFlag(sigmoid(0.4 * severity));
    const y = severity + t * (1 + 1.5 * frailty) + random.normal();
    return { severity, frailty, t, y: drawFlag(sigmoid(0.4 - 1.8 * frailty)) ? y : undefined };
  },
);

export const dropoutByConfounder = createDesign(
  'outcomes missing by a confounder',
  1,
  (random, drawFlag) => {
    const [income, tenure] = [random.normal(), random.normal()];
    const t = drawFlag(sigmoid(0.7 * income));
    const y = 1.5 * income + 0.5 * tenure + t + random.normal();
    const isObserved = drawFlag(sigmoid(1 + income - 0.5 * tenure));
    return { 'Income (log)': income, tenure, t, y: isObserved ? y : undefined };
  },
);

export const dropoutByArm = createDesign(
  'low outcomes missing in the treated arm',
  0,
  (random, drawFlag) => {
    const [pretest, attendance] = [random.normal(), random.normal()];
    const t = drawFlag(0.5);
    const y = pretest + random.normal();
    const isMissing = t && drawFlag(sigmoid(-0.6 - 2 * y));
    return { pretest, attendance, t, y: isMissing ? undefined : y };
  },
);

export const dropoutOfEvents = createDesign(
  'events missing in the control arm',
  0,
  (random, drawFlag) => {
    const [bmi, alder] = [random.normal(), random.normal()];
    const t = drawFlag(sigmoid(0.5 * bmi));
    const y = drawFlag(sigmoid(0.8 * bmi - 0.5));
    const isMissing = drawFlag(!t && y ? 0.5 : 0.1);
    return { bmi, alder, t, y: isMissing ? undefined : ['no', 'yes'][y] };
  },
);

function createGapDesign(
  mechanism: string,
  getGapLogOdds: (row: { creatinine: number; weight: number; t: number; y: number }) => number,
): TableDesign {
  return createDesign(`gaps in a confounder, ${mechanism}`, 1, (random, drawFlag) => {
    const [creatinine, weight] = [random.normal(), random.normal()];
    const t = drawFlag(sigmoid(0.8 * creatinine + 0.3 * weight));
    const y = 2 * creatinine + 0.5 * weight + t + random.normal();
    const row = { creatinine, weight, t, y };
    return drawFlag(sigmoid(getGapLogOdds(row))) ? { ...row, creatinine: undefined } : row;
  });
}

export const gapsAtRandom = createGapDesign('completely at random', () => -0.85);
export const gapsByArm = createGapDesign('by arm and covariate', (row) => row.t + row.weight - 1.5);
export const gapsByOutcome = createGapDesign('by outcome', ({ y }) => 0.5 * y - 1.3);
export const gapsByOwnValue = createGapDesign('by its own value', (row) => row.creatinine - 1);

export const gapsInSeveralColumns = createDesign(
  'gaps in a category, a number and the outcome',
  1,
  (random, drawFlag) => {
    const [stage, albumin, height] = [random.integer(3), random.normal(), random.normal()];
    const t = drawFlag(sigmoid(0.8 * (stage - 1) - 0.6 * albumin));
    const y = 1.5 * stage - albumin + t + random.normal();
    return {
      STAGE: drawFlag(0.25) ? undefined : ['early', 'local', 'advanced'][stage],
      ALBUMIN: drawFlag(0.2) ? undefined : albumin,
      HEIGHT: drawFlag(0.4) ? undefined : height,
      t,
      y: drawFlag(0.1) ? undefined : y,
    };
  },
);

export const MISSING_DATA_DESIGNS = [
  dropoutByModerator,
  dropoutByConfounder,
  dropoutByArm,
  dropoutOfEvents,
  gapsAtRandom,
  gapsByArm,
  gapsByOutcome,
  gapsByOwnValue,
  gapsInSeveralColumns,
];
