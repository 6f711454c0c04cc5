import * as z from 'zod';
import type { Interval } from '../../../../schema/common.ts';
import type { EffectScale } from '../../../../schema/scale.ts';
import { type Covariates, selectCovariateRows } from '../../../data/encoding/covariates.ts';
import { type DenseMatrix, toDense } from '../../../data/encoding/dense.ts';
import { boundInterval } from '../../../inference/mean-interval.ts';
import { LOSS_NAMES, LOSSES } from '../../../learners/loss.ts';
import { gather, indicesWhere } from '../../../numeric/arrays.ts';
import { Random } from '../../../numeric/random.ts';
import { mean, variance } from '../../../numeric/statistics.ts';
import type { Predictor, RowEffects } from '../../estimator.ts';
import { loadSampler, type Sampler } from './draws.ts';
import { memberSchema } from './member.ts';
import { planSchema } from './plan.ts';

export const ensembleSchema = z.object({
  plan: planSchema,
  loss: z.enum(LOSS_NAMES),
  center: z.number().describe('The outcome is center + scale × the networks’ sum.'),
  scale: z.number(),
  criticalValues: z
    .array(z.number())
    .describe('For each contrast, the standard errors in half an interval.'),
  spreadFactor: z.number().describe('Multiplies the deviations of the last layer’s draws.'),
  betweenFactor: z.number().describe('Multiplies the variance between members.'),
  members: z.array(memberSchema).min(1),
});
export type SavedEnsemble = z.infer<typeof ensembleSchema>;

/** Rows are scored this many at a time, so that the hidden layers stay in the processor's cache. */
const CHUNK_ROWS = 256;
/** The draws of an average come from at most this many rows. Its estimate comes from all. */
const MAX_AVERAGED_ROWS = 4096;

/** The estimate and standard error from each member's draws of one quantity: within plus between members. */
function poolMembers(
  members: Float64Array[],
  betweenFactor: number,
  at = 0,
  step = 1,
): [number, number] {
  const estimates = members.map((draws) => draws[at]);
  let squares = 0;
  let count = 0;
  for (const draws of members) {
    for (let i = at + step; i < draws.length; i += step, count++)
      squares += (draws[i] - draws[at]) ** 2;
  }
  const between = (variance(estimates) * members.length) / Math.max(members.length - 1, 1);
  return [mean(estimates), Math.sqrt(squares / Math.max(count, 1) + betweenFactor * between)];
}

export class Ensemble implements Predictor {
  private readonly samplers: Sampler[];
  private readonly saved: SavedEnsemble;
  private readonly effectScale: EffectScale;

  constructor(saved: SavedEnsemble, effectScale: EffectScale) {
    this.effectScale = effectScale;
    this.saved = saved;
    this.samplers = saved.members.map((member) =>
      loadSampler(saved.plan, member, saved.spreadFactor),
    );
  }

  baseline(x: Covariates): Float64Array {
    return this.meanOverMembers(
      x,
      (sampler, dense, rows) => this.outcomes(sampler, dense, rows, [0], 1)[0],
    );
  }

  effects(x: Covariates, contrast: number): Float64Array {
    return this.meanOverMembers(x, (sampler, dense, rows) =>
      this.drawEffects(sampler, dense, rows, contrast, 1),
    );
  }

  intervals(x: Covariates, contrast: number): RowEffects {
    const [estimate, lower, upper] = [0, 1, 2].map(() => new Float64Array(x.rowCount));
    for (const { dense, rows, start } of splitIntoChunks(x)) {
      const draws = this.samplers.map((sampler) =>
        this.drawEffects(sampler, dense, rows, contrast),
      );
      for (const row of rows) {
        const interval = this.interval(
          ...poolMembers(draws, this.saved.betweenFactor, row, rows.length),
          contrast,
        );
        estimate[start + row] = interval.estimate;
        lower[start + row] = interval.lower;
        upper[start + row] = interval.upper;
      }
    }
    return { estimate, lower, upper };
  }

  average(x: Covariates, contrast: number, target: Float64Array): Interval {
    const targetRows = indicesWhere(x.rowCount, (row) => target[row] > 0);
    const sample = gather(targetRows, new Random(0).sample(targetRows.length, MAX_AVERAGED_ROWS));
    const total = sample.length * mean(gather(target, sample));
    const averages = this.samplers.map((sampler) => new Float64Array(sampler.drawCount));
    for (const { dense, rows, start } of splitIntoChunks(selectCovariateRows(x, sample))) {
      this.samplers.forEach((sampler, member) => {
        const draws = this.drawEffects(sampler, dense, rows, contrast);
        for (let i = 0; i < draws.length; i++) {
          averages[member][Math.floor(i / rows.length)] +=
            (draws[i] * target[sample[start + (i % rows.length)]]) / total;
        }
      });
    }
    const [sampled, standardError] = poolMembers(averages, this.saved.betweenFactor);
    const estimate =
      sample.length === targetRows.length ? sampled : mean(this.effects(x, contrast), target);
    return this.interval(estimate, standardError, contrast);
  }

  private interval(estimate: number, standardError: number, contrast: number): Interval {
    const margin = this.saved.criticalValues[contrast] * standardError;
    return boundInterval(
      { estimate, lower: estimate - margin, upper: estimate + margin },
      this.effectScale,
    );
  }

  /** Expected outcomes in the user's units, [draw][row] for each arm. Of two arms, only the difference is meant. */
  private outcomes(
    sampler: Sampler,
    dense: DenseMatrix,
    rows: Int32Array,
    arms: number[],
    count: number,
  ): Float64Array[] {
    const { loss, center, scale } = this.saved;
    const { inverseLink } = LOSSES[loss];
    const outcomes = sampler.outcomes(
      dense,
      rows,
      arms,
      count,
      loss === 'squared' && arms.length > 1,
    );
    for (const values of outcomes) {
      for (let i = 0; i < values.length; i++) values[i] = center + scale * inverseLink(values[i]);
    }
    return outcomes;
  }

  private drawEffects(
    sampler: Sampler,
    dense: DenseMatrix,
    rows: Int32Array,
    contrast: number,
    count = sampler.drawCount,
  ): Float64Array {
    const [control, treated] = this.outcomes(sampler, dense, rows, [0, contrast + 1], count);
    for (let i = 0; i < treated.length; i++) treated[i] -= control[i];
    return treated;
  }

  private meanOverMembers(
    x: Covariates,
    predict: (sampler: Sampler, dense: DenseMatrix, rows: Int32Array) => Float64Array,
  ): Float64Array {
    const means = new Float64Array(x.rowCount);
    for (const { dense, rows, start } of splitIntoChunks(x)) {
      for (const sampler of this.samplers) {
        const values = predict(sampler, dense, rows);
        for (const row of rows) means[start + row] += values[row] / this.samplers.length;
      }
    }
    return means;
  }
}

function* splitIntoChunks(
  x: Covariates,
): Iterable<{ dense: DenseMatrix; rows: Int32Array; start: number }> {
  for (let start = 0; start < x.rowCount; start += CHUNK_ROWS) {
    const rowCount = Math.min(x.rowCount - start, CHUNK_ROWS);
    const columns = x.columns.map((column) => column.subarray(start, start + rowCount));
    yield {
      dense: toDense({ ...x, rowCount, columns }),
      rows: indicesWhere(rowCount, () => true),
      start,
    };
  }
}
