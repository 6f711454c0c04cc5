// Designs on which both nuisance models are hard to fit, so that the product of their errors matters.
import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import type { TableDesign, TableRow } from './table.ts';

const drawNormals = (random: Random, length: number): number[] =>
  Array.from({ length }, () => random.normal());

/** Kang and Schafer (2007): both models are linear in four normals, of which only transforms are recorded. */
export const kangSchafer: TableDesign = {
  name: 'Kang–Schafer, 1,000 rows',
  effect: 10,
  generateRows: (random) =>
    Array.from({ length: 1000 }, () => {
      const [z1, z2, z3, z4] = drawNormals(random, 4);
      const t = Number(random.uniform() < sigmoid(-z1 + 0.5 * z2 - 0.25 * z3 - 0.1 * z4));
      return {
        ferritin: Math.exp(z1 / 2),
        'Hb (g/dl)': z2 / (1 + Math.exp(z1)) + 10,
        ratio: ((z1 * z3) / 25 + 0.6) ** 3,
        platelets: (z2 + z4 + 20) ** 2,
        t,
        y: 210 + 27.4 * z1 + 13.7 * (z2 + z3 + z4) + 10 * t + random.normal(),
      };
    }),
};

function createWavyDesign(formula: string, getWave: (a: number, b: number) => number): TableDesign {
  return {
    name: `a wavy interaction, ${formula}, 1,000 rows`,
    effect: 1,
    generateRows: (random) =>
      Array.from({ length: 1000 }, () => {
        const [rainfall, soilIndex, slope, altitude, plotSize] = drawNormals(random, 5);
        const wave = getWave(rainfall, soilIndex);
        const t = Number(random.uniform() < sigmoid(1.2 * wave + 0.3 * slope));
        const y = 2 * wave + slope + 0.5 * altitude + t + random.normal();
        return { slope, rainfall, altitude, soilIndex, plotSize, t, y };
      }),
  };
}

export const wavyProduct = createWavyDesign('sin(2ab)', (a, b) => Math.sin(2 * a * b));
export const wavyGrid = createWavyDesign(
  'sin(2a) cos(2b)',
  (a, b) => Math.sin(2 * a) * Math.cos(2 * b),
);

function createWideDesign(confounderCount: number): TableDesign {
  return {
    name: `60 columns on 300 rows, ${confounderCount} of them confounders`,
    effect: 1,
    generateRows: (random) =>
      Array.from({ length: 300 }, (): TableRow => {
        const items = drawNormals(random, 60);
        const index =
          items.slice(0, confounderCount).reduce((sum, item) => sum + item) /
          Math.sqrt(confounderCount);
        const t = Number(random.uniform() < sigmoid(index));
        return {
          ...Object.fromEntries(items.map((item, j) => [`item_${j + 1}`, item])),
          t,
          y: 1.5 * index + t + random.normal(),
        };
      }),
  };
}

export const denseConfounding = createWideDesign(60);
export const sparseConfounding = createWideDesign(10);

export const MISSPECIFIED_DESIGNS = [
  kangSchafer,
  wavyProduct,
  wavyGrid,
  denseConfounding,
  sparseConfounding,
];
