import * as z from 'zod';
import type { Interval } from '../../../../schema/common.ts';
import type { EffectScale } from '../../../../schema/scale.ts';
import type { Covariates } from '../../../data/encoding/covariates.ts';
import { type DenseMatrix, toDense } from '../../../data/encoding/dense.ts';
import { boundInterval } from '../../../inference/mean-interval.ts';
import { Basis, savedBasisSchema } from '../../../learners/kernel/basis.ts';
import { unpack } from '../../../numeric/packing.ts';
import { dotRange, rowProducts } from '../../../numeric/products.ts';
import { boundEffect, Z_95 } from '../../../numeric/statistics.ts';
import type { RowEffects } from '../../estimator.ts';
import type { TwoArmPredictor } from '../per-contrast.ts';

export const CHUNK_ROWS = 128;

export const modelSchema = z.object({
  bases: z.array(savedBasisSchema).length(2),
  carry: z.number(),
  coefficients: z.base64().describe("The posterior mean, in the outcome's units."),
  deviations: z
    .base64()
    .describe('Posterior draws minus their mean, divided by the root of their number.'),
});
export type Model = z.infer<typeof modelSchema>;

/** Calls `visit` with both bases' values side by side, each times its loading, for one chunk of `rows` after another. */
export function forEachChunk(
  bases: Basis[],
  matrix: DenseMatrix,
  rows: Int32Array,
  loadings: number[],
  visit: (design: Float64Array, rows: Int32Array) => void,
): void {
  const size = bases[0].size + bases[1].size;
  for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
    const chunk = rows.subarray(start, start + CHUNK_ROWS);
    const design = new Float64Array(chunk.length * size);
    bases.forEach((basis, k) => {
      if (loadings[k] === 0) return;
      const values = basis.evaluate(matrix, chunk);
      for (let i = 0; i < chunk.length; i++) {
        const first = i * size + k * bases[0].size;
        for (let j = 0; j < basis.size; j++)
          design[first + j] = loadings[k] * values[i * basis.size + j];
      }
    });
    visit(design, chunk);
  }
}

/** Reads effects, (carry − 1) f + g, off a fitted model. */
export class Posterior implements TwoArmPredictor {
  private readonly bases: Basis[];
  private readonly coefficients: Float64Array;
  private readonly deviations: Float64Array;
  private readonly effectLoadings: number[];
  private readonly scale: EffectScale;

  constructor(model: Model, scale: EffectScale) {
    this.bases = model.bases.map((saved) => new Basis(saved));
    this.coefficients = unpack(Float64Array, model.coefficients);
    this.deviations = unpack(Float64Array, model.deviations);
    this.effectLoadings = [model.carry - 1, 1];
    this.scale = scale;
  }

  /** The posterior mean of loadings · (f, g). */
  mean(x: Covariates, loadings: number[]): Float64Array {
    const values = new Float64Array(x.rowCount);
    const size = this.coefficients.length;
    this.visitDesign(x, loadings, (design, rows) =>
      rows.forEach(
        (row, i) => (values[row] = dotRange(design, i * size, this.coefficients, 0, size)),
      ),
    );
    return values;
  }

  effects(x: Covariates): Float64Array {
    return this.mean(x, this.effectLoadings).map((value) => boundEffect(value, this.scale));
  }

  intervals(x: Covariates): RowEffects {
    const [estimate, lower, upper] = [0, 1, 2].map(() => new Float64Array(x.rowCount));
    this.visitDesign(x, this.effectLoadings, (design, rows) => {
      this.summarize(design).forEach((interval, i) => {
        ({ estimate: estimate[rows[i]], lower: lower[rows[i]], upper: upper[rows[i]] } = interval);
      });
    });
    return { estimate, lower, upper };
  }

  average(x: Covariates, weights: Float64Array): Interval {
    const total = weights.reduce((sum, weight) => sum + weight);
    const meanDesign = new Float64Array(this.coefficients.length);
    const size = meanDesign.length;
    this.visitDesign(x, this.effectLoadings, (design, rows) => {
      for (let i = 0; i < rows.length; i++) {
        for (let j = 0; j < size; j++)
          meanDesign[j] += (weights[rows[i]] / total) * design[i * size + j];
      }
    });
    return this.summarize(meanDesign)[0];
  }

  private visitDesign(
    x: Covariates,
    loadings: number[],
    visit: Parameters<typeof forEachChunk>[4],
  ): void {
    forEachChunk(
      this.bases,
      toDense(x),
      Int32Array.from({ length: x.rowCount }, (_, row) => row),
      loadings,
      visit,
    );
  }

  private summarize(design: Float64Array): Interval[] {
    const size = this.coefficients.length;
    const drawCount = this.deviations.length / size;
    const draws = rowProducts(design, this.deviations, size);
    return Array.from({ length: design.length / size }, (_, i) => {
      const estimate = dotRange(design, i * size, this.coefficients, 0, size);
      const margin =
        Z_95 * Math.sqrt(dotRange(draws, i * drawCount, draws, i * drawCount, drawCount));
      return boundInterval(
        { estimate, lower: estimate - margin, upper: estimate + margin },
        this.scale,
      );
    });
  }
}
