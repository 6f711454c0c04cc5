// Tables with an instrument or a dose, whose true effects are known for every row.
import { Random } from '../src/engine/numeric/random.ts';
import type { RequestInput } from '../src/schema/request.ts';

/** One row: `z` is the instrument if there is one, `t` the treatment and `y` the outcome. */
export interface Unit<Truth> {
  x: number[];
  columns: { z?: number; t: number; y: number };
  truth: Truth;
}

export interface ExposureDesign<Truth> {
  name: string;
  request: Partial<RequestInput>;
  drawUnit(random: Random): Unit<Truth>;
}

const COVARIATE_COUNT = 8;

/** Six standard normal covariates, the first two correlated, and two indicators. */
export function drawCovariates(random: Random): number[] {
  const x = Array.from({ length: COVARIATE_COUNT }, (_, j) =>
    j < COVARIATE_COUNT - 2 ? random.normal() : Number(random.uniform() < 0.4),
  );
  return x.with(1, 0.4 * x[0] + Math.sqrt(1 - 0.4 ** 2) * x[1]);
}

export function computeBaseline(x: number[]): number {
  return 2 + x[0] + Math.sin(1.5 * x[1]) + 0.5 * Math.abs(x[2]) + 0.8 * x[6];
}

export function drawUnits<Truth>(
  design: ExposureDesign<Truth>,
  rowCount: number,
  seed: number,
): Unit<Truth>[] {
  const random = new Random(seed, design.name);
  return Array.from({ length: rowCount }, () => design.drawUnit(random));
}

export function toTableRows(units: Unit<unknown>[]): Record<string, number>[] {
  return units.map(({ x, columns }) => ({
    ...Object.fromEntries(x.map((value, j) => [`x${j + 1}`, value])),
    ...columns,
  }));
}

export const COVARIATE_NAMES = Array.from({ length: COVARIATE_COUNT }, (_, j) => `x${j + 1}`);
