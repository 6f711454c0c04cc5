// Units over periods, with a treatment that switches on and stays on.
import type { Table } from '../src/engine/data/table.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import { type Request, type RequestInput, requestSchema } from '../src/schema/request.ts';

export interface UnitCovariates {
  /** Standard normal. */
  x1: number;
  /** Standard normal, and unrelated to anything unless a design says so. */
  x2: number;
}

export interface PanelDesign {
  name: string;
  unitCount: number;
  periodCount: number;
  /** The unit's first treated period, or Infinity. */
  drawAdoption(covariates: UnitCovariates, random: Random, unit: number): number;
  /** The slope of the untreated outcome over the periods. */
  getTrend(covariates: UnitCovariates): number;
  getEffect(covariates: UnitCovariates, offset: number): number;
  /** The autocorrelation of the noise within a unit. */
  autocorrelation: number;
  /** The share of cells that is missing at random. With any, units with a low level also leave early. */
  gapShare: number;
  covariates: string[];
}

export interface PanelRow extends UnitCovariates, Record<string, number> {
  unit: number;
  period: number;
  t: number;
  y: number;
}

export interface SimulatedPanel {
  rows: PanelRow[];
  /** The mean effect over the treated rows. */
  effect: number;
}

/** Adoption in period 3, 5 or 7, earlier and more often as `getLogOdds` rises. */
export function createStaggeredAdoption(
  getLogOdds: (covariates: UnitCovariates) => number,
): PanelDesign['drawAdoption'] {
  return (covariates, random) =>
    [3, 5, 7].find(() => random.uniform() < sigmoid(-1.3 + getLogOdds(covariates))) ?? Infinity;
}

export const staggeredPanel: PanelDesign = {
  name: 'staggered, growing effects',
  unitCount: 400,
  periodCount: 8,
  drawAdoption: createStaggeredAdoption(() => 0),
  getTrend: () => 0,
  getEffect: (_, offset) => 1 + 0.25 * offset,
  autocorrelation: 0,
  gapShare: 0,
  covariates: [],
};

export const linearTrendPanel: PanelDesign = {
  ...staggeredPanel,
  name: 'trends linear in a covariate',
  drawAdoption: createStaggeredAdoption(({ x1 }) => 0.6 * x1),
  getTrend: ({ x1 }) => 0.4 * x1,
  covariates: ['x1', 'x2'],
};

export const nonlinearTrendPanel: PanelDesign = {
  ...linearTrendPanel,
  name: 'trends non-linear in a covariate',
  drawAdoption: createStaggeredAdoption(({ x1 }) => Math.abs(x1) - 0.8 + 0.3 * x1),
  getTrend: ({ x1 }) => 0.25 * x1 * x1 + 0.3 * Math.sin(2 * x1),
};

export const serialPanel: PanelDesign = {
  ...staggeredPanel,
  name: 'serial correlation',
  autocorrelation: 0.8,
};

export const unbalancedPanel: PanelDesign = {
  ...staggeredPanel,
  name: 'unbalanced',
  autocorrelation: 0.3,
  gapShare: 0.15,
};

export const oneTreatedPanel: PanelDesign = {
  ...staggeredPanel,
  name: 'one treated unit of 30',
  unitCount: 30,
  periodCount: 16,
  drawAdoption: (_, __, unit) => (unit === 0 ? 10 : Infinity),
  autocorrelation: 0.5,
};

export const moderatedPanel: PanelDesign = {
  ...linearTrendPanel,
  name: 'an effect that follows a covariate',
  unitCount: 1000,
  getEffect: ({ x1 }) => 1 + 0.8 * x1,
};

export function simulatePanel(design: PanelDesign, seed: number): SimulatedPanel {
  const { unitCount, periodCount, autocorrelation, gapShare } = design;
  const random = new Random(seed, 'panel');
  const shocks = Array.from({ length: periodCount }, (_, period) => 0.3 * period + random.normal());
  const rows: PanelRow[] = [];
  let [effectSum, treatedCount] = [0, 0];
  for (let unit = 0; unit < unitCount; unit++) {
    const covariates = { x1: random.normal(), x2: random.normal() };
    const adoption = design.drawAdoption(covariates, random, unit);
    // Early adopters have lower levels, so the naive difference is biased.
    const level = 10 + covariates.x1 + 2 * random.normal() - 8 / adoption;
    const exit =
      gapShare > 0 && random.uniform() < sigmoid(7.5 - level)
        ? 2 + random.integer(periodCount)
        : periodCount;
    let noise = random.normal();
    for (let period = 0; period < Math.min(exit, periodCount); period++) {
      noise = autocorrelation * noise + Math.sqrt(1 - autocorrelation ** 2) * random.normal();
      if (random.uniform() < gapShare) continue;
      const t = Number(period >= adoption);
      const effect = t && design.getEffect(covariates, period - adoption);
      const y = level + shocks[period] + design.getTrend(covariates) * period + effect + noise;
      rows.push({ unit: unit + 1, period: 2001 + period, ...covariates, t, y });
      effectSum += effect;
      treatedCount += t;
    }
  }
  return { rows, effect: effectSum / treatedCount };
}

/** Rows of numbers as a table, without the round trip through a file. */
export function createNumericTable(rows: Record<string, number>[]): Table {
  const columns = Object.keys(rows[0]).map((name) => ({
    kind: 'numeric' as const,
    name,
    values: Float64Array.from(rows, (row) => row[name]),
  }));
  return { rowCount: rows.length, columns, warnings: [] };
}

export function createPanelRequest(fields: Partial<RequestInput> = {}): Request {
  return requestSchema.parse({
    treatment: 't',
    outcome: 'y',
    unit: 'unit',
    period: 'period',
    covariates: [],
    ...fields,
  });
}
