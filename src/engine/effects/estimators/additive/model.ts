import * as z from 'zod';
import type { Feature } from '../../../../schema/feature.ts';
import type { EffectScale } from '../../../../schema/scale.ts';
import { axisSchema } from '../../../learners/additive/axis.ts';
import { buildDesign, type Design, evaluate } from '../../../learners/additive/design.ts';
import { addScaled, createVector } from '../../../numeric/vectors.ts';
import { pack, unpack } from '../../../numeric/packing.ts';
import { boundEffect } from '../../../numeric/statistics.ts';
import type { Predictor } from '../../estimator.ts';
import type { Curves, Fitted } from './fitted.ts';
import { createLink } from './link.ts';

/** Draw d of coefficient i is mean[i] + steps[i] · departures[i][d]. */
const packedCurvesSchema = z.object({
  mean: z.base64(),
  steps: z.base64(),
  departures: z.base64(),
});
type PackedCurves = z.infer<typeof packedCurvesSchema>;

export const additiveModelSchema = z.object({
  terms: z.array(z.array(axisSchema).max(2)).min(1),
  /** Present if the blocks are log odds, whose effect on the probability depends on it. */
  baseline: packedCurvesSchema.optional(),
  effects: z.array(packedCurvesSchema).min(1),
  /** By arm, if the blocks are log hazard ratios. */
  links: z.array(z.base64()).optional(),
});
export type AdditiveModel = z.infer<typeof additiveModelSchema>;

function packCurves({ mean, draws }: Curves): PackedCurves {
  const steps = new Float64Array(mean.length);
  const departures = new Int8Array(mean.length * draws.length);
  for (let i = 0; i < mean.length; i++) {
    for (const draw of draws) steps[i] = Math.max(steps[i], Math.abs(draw[i] - mean[i]) / 127);
    if (steps[i] === 0) continue;
    for (let d = 0; d < draws.length; d++)
      departures[i * draws.length + d] = Math.round((draws[d][i] - mean[i]) / steps[i]);
  }
  return { mean: pack(mean), steps: pack(steps), departures: pack(departures) };
}

export function saveModel({
  plans,
  baseline,
  effects,
  logOdds,
  linkTables,
}: Fitted): AdditiveModel {
  return {
    terms: plans.map((plan) => plan.axes),
    ...(logOdds ? { baseline: packCurves(baseline) } : {}),
    effects: effects.map(packCurves),
    ...(linkTables && { links: linkTables.map(pack) }),
  };
}

/** One saved block, ready to be evaluated. */
class LoadedCurves {
  readonly mean: Float64Array;
  /** [coefficient][draw] */
  private readonly departures: Float64Array[];
  private readonly atRow: Float64Array;

  constructor(packed: PackedCurves) {
    this.mean = unpack(Float64Array, packed.mean);
    const units = unpack(Int8Array, packed.departures);
    const count = units.length / this.mean.length;
    this.departures = Array.from(unpack(Float64Array, packed.steps), (step, i) =>
      createVector(step === 0 ? 0 : count, (d) => step * units[i * count + d]),
    );
    this.atRow = new Float64Array(count);
  }

  /** How far each draw lies from the mean at one row. The next call overwrites the answer. */
  getDeviations({ bands }: Design, row: number): Float64Array {
    const { departures, atRow } = this;
    atRow.fill(0);
    for (const ofTerm of bands) {
      for (const { start, slot, low, high } of ofTerm) {
        const column = start + slot[row];
        if (departures[column].length > 0) addScaled(atRow, departures[column], low[row]);
        if (high[row] !== 0 && departures[column + 1].length > 0)
          addScaled(atRow, departures[column + 1], high[row]);
      }
    }
    return atRow;
  }
}

/** The 2.5% (`side` −1) or 97.5% (1) point of the draws. Keeping only the tail is ten times as fast as sorting. */
function getTailQuantile(draws: Float64Array, side: number): number {
  const tail = new Float64Array(1 + Math.round(0.025 * (draws.length - 1))).fill(-Infinity);
  for (let d = 0; d < draws.length; d++) {
    const value = side * draws[d];
    if (value <= tail[0]) continue;
    let index = 0;
    for (; index + 1 < tail.length && tail[index + 1] < value; index++)
      tail[index] = tail[index + 1];
    tail[index] = value;
  }
  return side * tail[0];
}

export function loadModel(model: AdditiveModel, _: Feature[], scale: EffectScale): Predictor {
  const baseline = model.baseline && new LoadedCurves(model.baseline);
  const effects = model.effects.map((packed) => new LoadedCurves(packed));
  const bounded = (effect: number): number => boundEffect(effect, scale);
  const links = Array.from({ length: effects.length + 1 }, (_, arm) =>
    createLink(model.links && unpack(Float64Array, model.links[arm])),
  );
  const getDifference = (contrast: number, mu: number, tau: number): number =>
    links[contrast + 1].getMean(mu + tau) - links[0].getMean(mu);

  const estimateAt = (design: Design, contrast: number) => {
    const tau = evaluate(design, effects[contrast].mean);
    const mu = baseline && evaluate(design, baseline.mean);
    const estimate = createVector(tau.length, (row) =>
      mu ? getDifference(contrast, mu[row], tau[row]) : bounded(tau[row]),
    );
    return { mu, tau, estimate };
  };

  return {
    effects: (x, contrast) => estimateAt(buildDesign(model.terms, x), contrast).estimate,
    intervals(x, contrast) {
      const design = buildDesign(model.terms, x);
      const { mu, tau, estimate } = estimateAt(design, contrast);
      const [lower, upper] = [estimate.slice(), estimate.slice()];
      for (let row = 0; row < x.rowCount; row++) {
        const draws = effects[contrast].getDeviations(design, row);
        const ofBaseline = baseline?.getDeviations(design, row);
        for (let d = 0; d < draws.length; d++) {
          draws[d] += tau[row];
          if (ofBaseline) draws[d] = getDifference(contrast, mu![row] + ofBaseline[d], draws[d]);
        }
        lower[row] = Math.min(bounded(getTailQuantile(draws, -1)), estimate[row]);
        upper[row] = Math.max(bounded(getTailQuantile(draws, 1)), estimate[row]);
      }
      return { estimate, lower, upper };
    },
  };
}
