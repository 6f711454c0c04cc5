// Confounded doses, with a known dose–response curve for every row.
import type { Random } from '../src/engine/numeric/random.ts';
import { sigmoid } from '../src/engine/numeric/statistics.ts';
import { computeBaseline, drawCovariates, type ExposureDesign } from './exposure.ts';

/** A row's expected outcome at each dose. */
export type DoseDesign = ExposureDesign<(dose: number) => number>;

interface Mechanism {
  /** `latent` is about standard normal, and the covariates explain a quarter of its variance. */
  getDose(latent: number, x: number[], random: Random): number;
  getResponse(dose: number, x: number[]): number;
  hasEvents?: boolean;
}

export function createDoseDesign(name: string, mechanism: Mechanism): DoseDesign {
  return {
    name,
    request: { dose: true },
    drawUnit(random) {
      const x = drawCovariates(random);
      const latent = 0.4 * x[0] + 0.5 * (Math.abs(x[2]) - 0.8) + 0.86 * random.normal();
      const t = mechanism.getDose(latent, x, random);
      const truth = (dose: number): number => {
        const expected = computeBaseline(x) + mechanism.getResponse(dose, x);
        return mechanism.hasEvents ? sigmoid(expected - 4) : expected;
      };
      const y = mechanism.hasEvents
        ? Number(random.uniform() < truth(t))
        : truth(t) + random.normal();
      return { x, columns: { t, y }, truth };
    },
  };
}

export const linearDose = createDoseDesign('linear dose', {
  getDose: (latent) => 10 + 2 * latent,
  getResponse: (dose, x) => (dose - 10) * (0.4 + 0.3 * x[0] + 0.3 * Math.tanh(2 * x[3])),
});

export const saturatingDose = createDoseDesign('saturating dose', {
  getDose: (latent) => 100 * sigmoid(1.2 * latent - 0.5),
  getResponse: (dose, x) => (1 - Math.exp(-dose / 30)) * (4 + 3 * Number(x[1] > 0.3) - 2 * x[7]),
});

export const skewedDose = createDoseDesign('skewed dose', {
  getDose: (latent) => Math.exp(1 + 0.8 * latent),
  getResponse: (dose, x) => Math.log1p(dose) * (1.5 + 0.5 * x[3] ** 2 + 0.6 * x[0]),
});

export const zeroInflatedDose = createDoseDesign('mass at zero', {
  getDose: (latent, x, random) =>
    random.uniform() < sigmoid(x[1] - 0.4) ? 0 : Math.exp(2 + 0.5 * latent),
  getResponse: (dose, x) => 0.7 * Number(dose > 0) + dose * (0.1 + 0.05 * x[0]),
});

export const countDose = createDoseDesign('counts', {
  getDose: (latent) => Math.floor(Math.exp(1 + 0.6 * latent)),
  getResponse: (dose, x) => Math.sqrt(dose) * (1 + 0.5 * x[6]),
});

export const eventDose = createDoseDesign('yes/no outcome', {
  getDose: (latent) => 10 + 2 * latent,
  getResponse: (dose, x) => (dose - 10) * (0.3 + 0.2 * x[7]),
  hasEvents: true,
});
