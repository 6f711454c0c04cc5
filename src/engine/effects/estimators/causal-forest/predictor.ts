import * as z from 'zod';
import type { EffectScale } from '../../../../schema/scale.ts';
import { toBins } from '../../../data/encoding/bins.ts';
import { type Covariates, selectFeatures } from '../../../data/encoding/covariates.ts';
import { predictSlopes } from '../../../learners/forest/predict.ts';
import { savedCutsSchema, unpackCuts } from '../../../learners/forest/saved-cuts.ts';
import { unpack } from '../../../numeric/packing.ts';
import { boundEffect, Z_95 } from '../../../numeric/statistics.ts';
import type { RowEffects } from '../../estimator.ts';
import type { TwoArmPredictor } from '../per-contrast.ts';

export const calibrationSchema = z.object({
  center: z.number(),
  stretch: z.number().describe('Effects are moved this many times further from `center`.'),
  leastVariance: z.number().describe('A floor under the noisy little-bags variance.'),
  squaredBias: z.number().describe('Added to every variance.'),
});
export type Calibration = z.infer<typeof calibrationSchema>;

export const parametersSchema = z.object({
  moderators: z.array(z.number().int().nonnegative()),
  cuts: savedCutsSchema,
  batches: z.array(
    z.object({ nodes: z.base64(), momentUnit: z.number(), informationUnit: z.number() }),
  ),
  calibration: calibrationSchema,
});
export type ForestParameters = z.infer<typeof parametersSchema>;

export function applyCalibration(slope: number, { center, stretch }: Calibration): number {
  return center + stretch * (slope - center);
}

export function loadForest(
  { moderators, cuts, batches, calibration }: ForestParameters,
  scale: EffectScale,
): TwoArmPredictor {
  const edges = unpackCuts(cuts);
  const trees = batches.map((batch) => ({ ...batch, nodes: unpack(Int32Array, batch.nodes) }));
  const { stretch, leastVariance, squaredBias } = calibration;
  const bounded = (effect: number) => boundEffect(effect, scale);
  const intervals = (x: Covariates): RowEffects => {
    const { columns } = toBins(selectFeatures(x, moderators), edges);
    const { slope, variance } = predictSlopes(trees, columns, x.rowCount);
    const estimate = slope.map((value) => bounded(applyCalibration(value, calibration)));
    const margin = variance.map(
      (value) => Z_95 * Math.sqrt(stretch ** 2 * Math.max(value, leastVariance) + squaredBias),
    );
    return {
      estimate,
      lower: estimate.map((value, row) => bounded(value - margin[row])),
      upper: estimate.map((value, row) => bounded(value + margin[row])),
    };
  };
  return { intervals, effects: (x) => intervals(x).estimate };
}
