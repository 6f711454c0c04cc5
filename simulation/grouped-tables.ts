// Tables whose rows come in groups: many-level confounders, dependent rows and aggregated cells.
import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { TableDesign, TableRow } from './table.ts';

const EFFECT = 1;
const MILLISECONDS_PER_DAY = 86_400_000;

function repeat<Item>(length: number, create: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => create(index));
}

function drawRounded(random: Random): number {
  return Number(random.normal().toFixed(3));
}

function drawArm(random: Random, logOdds: number): number {
  return Number(random.uniform() < sigmoid(logOdds));
}

function drawOutcome(random: Random, baseline: number, t: number): number {
  return Number((baseline + EFFECT * t + random.normal()).toFixed(3));
}

function formatDay(day: number): string {
  return new Date(Date.UTC(2021, 0, 1) + day * MILLISECONDS_PER_DAY).toISOString().slice(0, 10);
}

function shuffleRows(rows: TableRow[], random: Random): TableRow[] {
  return Array.from(random.shuffle(Int32Array.from(rows.keys())), (index) => rows[index]);
}

interface LevelOptions {
  rowCount: number;
  levelCount: number;
  column?: string;
  formatLevel?: (level: number) => string | number;
  /** Levels are drawn as a uniform number to this power: above 1 they have a long tail of rare ones. */
  skew?: number;
  isBinary?: boolean;
}

/** Each level has a hidden value that moves the treatment, the outcome and the covariate `severity`. */
export function createLevelDesign(name: string, options: LevelOptions): TableDesign {
  const { rowCount, levelCount, column = 'ward', skew = 1, isBinary = false } = options;
  const { formatLevel = (level) => `W${level}` } = options;
  const riskDifference = 0.1;
  return {
    name,
    effect: isBinary ? riskDifference : EFFECT,
    generateRows(random) {
      const hidden = repeat(levelCount, () => random.normal());
      return repeat(rowCount, () => {
        const level = Math.floor(levelCount * random.uniform() ** skew);
        const severity = Number((0.5 * hidden[level] + random.normal()).toFixed(3));
        const t = drawArm(random, hidden[level] + 0.5 * severity);
        const baseline = 1.5 * hidden[level] + severity + 0.5 * Math.abs(severity);
        const y = isBinary
          ? Number(random.uniform() < 0.8 * sigmoid(baseline - 1) + riskDifference * t)
          : drawOutcome(random, baseline, t);
        return { [column]: formatLevel(level), severity, noise: drawRounded(random), t, y };
      });
    },
  };
}

export const weekendDesign: TableDesign = {
  name: 'Weekends confound, and the table has the date',
  effect: EFFECT,
  generateRows: (random) =>
    repeat(1500, () => {
      const day = random.integer(500);
      const isWeekend = Number(day % 7 === 1 || day % 7 === 2);
      const basket = drawRounded(random);
      const t = drawArm(random, 1.8 * isWeekend - 0.6 + 0.3 * basket);
      return {
        ordered: formatDay(day),
        basket,
        t,
        y: drawOutcome(random, 2 * isWeekend + basket, t),
      };
    }),
};

interface VisitOptions {
  unitCount: number;
  visitCount: number;
  /** The name of the identifier's column, if the table has one. */
  column?: string;
  isShuffled?: boolean;
  /** Adds a covariate that changes between visits. */
  hasReading?: boolean;
}

/** People who keep their arm over several visits, with an intercept each. */
export function createVisitDesign(name: string, options: VisitOptions): TableDesign {
  const { unitCount, visitCount, column, isShuffled, hasReading } = options;
  return {
    name,
    effect: EFFECT,
    generateRows(random) {
      const rows = repeat(unitCount, (unit) => {
        const [age, smoker] = [30 + random.integer(50), random.integer(2)];
        const t = drawArm(random, (age - 55) / 30);
        const intercept = age / 20 + 0.5 * smoker + 1.5 * random.normal();
        return repeat(visitCount, () => ({
          ...(column && { [column]: `S-${unit}` }),
          age,
          smoker,
          ...(hasReading && { pulse: drawRounded(random) }),
          t,
          y: drawOutcome(random, intercept, t),
        }));
      }).flat();
      return isShuffled ? shuffleRows(rows, random) : rows;
    },
  };
}

function drawIndependentRow(random: Random): Record<'u' | 'v' | 't' | 'y', number> {
  const [u, v] = [drawRounded(random), drawRounded(random)];
  const t = drawArm(random, 0.6 * u);
  return { u, v, t, y: drawOutcome(random, u + 0.5 * v, t) };
}

export const duplicateDesign: TableDesign = {
  name: 'Every row twice',
  effect: EFFECT,
  generateRows(random) {
    const rows = repeat(300, () => drawIndependentRow(random));
    return shuffleRows([...rows, ...rows], random);
  },
};

/** `v` is missing in 30% of the rows, and drawn from its distribution given the rest of the row. */
export const imputationDesign: TableDesign = {
  name: 'Five stacked imputations',
  effect: EFFECT,
  generateRows(random) {
    const people = repeat(250, () => ({
      row: drawIndependentRow(random),
      isImputed: random.uniform() < 0.3,
    }));
    return repeat(5, (imputation) =>
      people.map(({ row, isImputed }, index) => {
        const imputed = 0.4 * (row.y - row.u - EFFECT * row.t) + Math.sqrt(0.8) * random.normal();
        const v = isImputed ? Number(imputed.toFixed(3)) : row.v;
        return { _mi_m: imputation + 1, _mi_id: index + 1, ...row, v };
      }),
    ).flat();
  },
};

export const seriesDesign: TableDesign = {
  name: 'One daily series, randomised in blocks of 10 days',
  effect: EFFECT,
  generateRows(random) {
    const arms = repeat(100, () => random.integer(2));
    let level = 0;
    return repeat(1000, (day) => {
      level = 0.9 * level + random.normal();
      const [rain, t] = [drawRounded(random), arms[Math.floor(day / 10)]];
      return { when: formatDay(day), rain, t, y: drawOutcome(random, level + rain, t) };
    });
  },
};

export const aggregatedDesign: TableDesign = {
  name: 'One row per cell, with a count',
  effect: -0.05,
  generateRows(random) {
    const cells = repeat(24, (cell) => ({
      stage: ['I', 'II', 'III'][cell % 3],
      sex: ['f', 'm'][Math.floor(cell / 3) % 2],
      t: Math.floor(cell / 6) % 2,
      y: Math.floor(cell / 12),
      Freq: 0,
    }));
    for (let unit = 0; unit < 3000; unit++) {
      const [stage, sex] = [random.integer(3), random.integer(2)];
      const t = drawArm(random, stage - 1);
      const y = Number(random.uniform() < 0.2 + 0.15 * stage - 0.05 * t);
      cells[stage + 3 * sex + 6 * t + 12 * y].Freq++;
    }
    return cells;
  },
};

/** The level that is always treated also has a much higher outcome. */
export const oneArmLevelDesign: TableDesign = {
  name: 'One level is always treated',
  effect: EFFECT,
  generateRows: (random) =>
    repeat(1000, () => {
      const { u, v, t, y } = drawIndependentRow(random);
      if (random.uniform() < 0.04)
        return { soil: 'peat', u, v, t: 1, y: drawOutcome(random, u + 5, 1) };
      return { soil: ['clay', 'loam', 'sand'][random.integer(3)], u, v, t, y };
    }),
};

const MANY_LEVELS = { rowCount: 2000, levelCount: 100 };
const VISITS = { unitCount: 150, visitCount: 4 };

export const GROUPED_DESIGNS = {
  textLevels: createLevelDesign('100 levels as text', MANY_LEVELS),
  integerLevels: createLevelDesign('100 levels as integers', {
    ...MANY_LEVELS,
    formatLevel: (level) => 10_000 + 37 * level,
  }),
  smallLevels: createLevelDesign('30 levels on 120 rows', { rowCount: 120, levelCount: 30 }),
  longTail: createLevelDesign('600 postcodes with a long tail, yes/no outcome', {
    rowCount: 2000,
    levelCount: 600,
    column: 'home_zip',
    formatLevel: (level) => 10_000 + level,
    skew: 2,
    isBinary: true,
  }),
  weekend: weekendDesign,
  visits: createVisitDesign('4 visits each, with an identifier', { ...VISITS, column: 'who' }),
  shuffledVisits: createVisitDesign('4 visits each, shuffled, no identifier', {
    ...VISITS,
    isShuffled: true,
  }),
  consecutiveVisits: createVisitDesign('4 visits each, a changing covariate, no identifier', {
    ...VISITS,
    hasReading: true,
  }),
  duplicates: duplicateDesign,
  imputations: imputationDesign,
  series: seriesDesign,
  aggregated: aggregatedDesign,
  oneArmLevel: oneArmLevelDesign,
};
