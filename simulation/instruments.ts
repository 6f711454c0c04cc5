// A hidden confounder moves both the treatment and the outcome, and an instrument moves the treatment alone.
import type { Random } from '../src/engine/numeric/random.ts';
import { logit, sigmoid } from '../src/engine/numeric/statistics.ts';
import { computeBaseline, drawCovariates, type ExposureDesign } from './exposure.ts';

export interface InstrumentTruth {
  effect: number;
  /** The row's weight in the effect on compliers. */
  compliance: number;
}
export type InstrumentDesign = ExposureDesign<InstrumentTruth>;

interface Mechanism {
  drawInstrument?(x: number[], random: Random): number;
  /** The treatment under instrument `z`, given the hidden confounder and uniform noise. */
  getTreatment(z: number, x: number[], hidden: number, uniform: number): number;
  getEffect(x: number[]): number;
  /** The outcome is yes/no, and the effect a difference in probability. */
  hasEvents?: boolean;
}

export function createInstrumentDesign(name: string, mechanism: Mechanism): InstrumentDesign {
  return {
    name,
    request: { instrument: 'z' },
    drawUnit(random) {
      const x = drawCovariates(random);
      const [hidden, uniform] = [random.normal(), random.uniform()];
      const z = mechanism.drawInstrument?.(x, random) ?? Number(random.uniform() < 0.5);
      const [t, off, on] = [z, 0, 1].map((value) =>
        mechanism.getTreatment(value, x, hidden, uniform),
      );
      const effect = mechanism.getEffect(x);
      const y = mechanism.hasEvents
        ? Number(random.uniform() < 0.6 * sigmoid(computeBaseline(x) - 3 + hidden) + effect * t)
        : computeBaseline(x) + effect * t + 0.8 * hidden + 0.6 * random.normal();
      return { x, columns: { z, t, y }, truth: { effect, compliance: on - off } };
    },
  };
}

/** A logistic choice, whose log odds the instrument raises by `strength`. */
export function createChoice(getStrength: (x: number[]) => number): Mechanism['getTreatment'] {
  return (z, x, hidden, uniform) =>
    Number((z - 0.5) * getStrength(x) + 0.4 * x[0] + hidden + logit(uniform) > 0);
}

const getSmoothEffect = (x: number[]): number => 1 + 0.8 * x[0] + Math.tanh(2 * x[3]);

export const strongInstrument = createInstrumentDesign('strong instrument', {
  getTreatment: createChoice(() => 3),
  getEffect: getSmoothEffect,
});

export const weakInstrument = createInstrumentDesign('weak instrument', {
  getTreatment: createChoice(() => 0.25),
  getEffect: getSmoothEffect,
});

export const oneSidedCompliance = createInstrumentDesign('one-sided compliance', {
  getTreatment: (z, x, hidden, uniform) => z * Number(0.5 + x[1] + hidden + logit(uniform) > 0),
  getEffect: (x) => 0.5 + 2 * Number(x[1] > 0.3) - x[7],
});

export const conditionalInstrument = createInstrumentDesign('valid only given covariates', {
  drawInstrument: (x, random) =>
    Number(random.uniform() < sigmoid(0.6 * x[0] + 0.5 * Math.abs(x[2]) - 0.5)),
  getTreatment: createChoice((x) => 3 + Math.tanh(x[4])),
  getEffect: (x) => 1 + 0.7 * x[0] * x[3] + 0.5 * x[2],
});

export const numericInstrument = createInstrumentDesign('numeric instrument and treatment', {
  drawInstrument: (x, random) => 0.5 * x[0] + random.normal(),
  getTreatment: (z, x, hidden, uniform) => 0.6 * z + 0.3 * x[1] + 0.7 * hidden + uniform,
  getEffect: (x) => 0.5 + 0.3 * x[3] ** 2,
});

export const eventInstrument = createInstrumentDesign('yes/no outcome', {
  getTreatment: createChoice(() => 3),
  getEffect: (x) => 0.1 + 0.15 * x[7],
  hasEvents: true,
});
