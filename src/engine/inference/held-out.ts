import { formatCount } from '../../schema/format.ts';
import type { Context, Task } from '../context.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import type { Problem } from '../learners/problem.ts';
import {
  type Encoded,
  encodeForLearners,
  fitSmoothAndBoosted,
  type Parts,
  predictParts,
  type SmoothAndBoostedOptions,
} from '../learners/smooth-and-boosted.ts';
import { gather, indicesWhere } from '../numeric/arrays.ts';
import { deriveSeed, Random } from '../numeric/random.ts';

/** A model to fit once for each fold, on some of the rows outside it. */
export interface FoldModel {
  /** Names the model's random draws. */
  name: string;
  problem: Omit<Problem, 'rows'>;
  options: Omit<SmoothAndBoostedOptions, 'seed'>;
  /** Whether a row outside `fold` is in its training set. */
  isTrainingRow: (row: number, fold: number) => boolean;
}

interface FoldInput {
  x: Encoded;
  problem: Problem;
  options: SmoothAndBoostedOptions;
  heldOut: Int32Array;
}

const MAX_TRAINING_ROWS = 150_000;

export const foldTask: Task<FoldInput, Parts[]> = {
  name: 'inference/fold',
  run({ x, problem, options, heldOut }) {
    const model = fitSmoothAndBoosted(x, problem, options);
    const length = options.groups?.count ?? 1;
    return Array.from({ length }, (_, group) => predictParts(model, x, heldOut, group));
  },
};

const encodings = new WeakMap<Covariates, Encoded>();

/** The covariates as the learners read them, made once however many models ask. */
export function getEncoded(x: Covariates): Encoded {
  if (!encodings.has(x)) encodings.set(x, encodeForLearners(x));
  return encodings.get(x)!;
}

/** As many of the rows as a model learns from. `warnOfSampling` tells the user. */
export function sampleTrainingRows(rows: Int32Array, seed: number): Int32Array {
  if (rows.length <= MAX_TRAINING_ROWS) return rows;
  return gather(rows, new Random(seed, 'training').sample(rows.length, MAX_TRAINING_ROWS));
}

export function warnOfSampling(rowCount: number, context: Context): void {
  if (rowCount <= MAX_TRAINING_ROWS) return;
  context.warn({
    code: 'sampled-rows',
    severity: 'note',
    message: `Each model behind the adjustment and the checks learned from at most ${formatCount(MAX_TRAINING_ROWS)} sampled rows. The average effect uses every row.`,
  });
}

/** For each group, every row's prediction from a model that saw none of the row's fold. */
export async function predictHeldOut(
  x: Covariates,
  fold: Uint8Array,
  model: FoldModel,
  context: Context,
): Promise<Parts[]> {
  const { rowCount } = x;
  const predictions = Array.from({ length: model.options.groups?.count ?? 1 }, () => ({
    smooth: new Float64Array(rowCount),
    boosted: new Float64Array(rowCount),
  }));
  const predictFold = async (k: number): Promise<void> => {
    const heldOut = indicesWhere(rowCount, (row) => fold[row] === k);
    const seed = deriveSeed(context.seed, model.name, k);
    const others = indicesWhere(rowCount, (row) => fold[row] !== k && model.isTrainingRow(row, k));
    const parts = await context.run(foldTask, {
      x: getEncoded(x),
      problem: { ...model.problem, rows: sampleTrainingRows(others, seed) },
      options: { ...model.options, seed },
      heldOut: heldOut.slice(),
    });
    parts.forEach(({ smooth, boosted }, group) => {
      for (let i = 0; i < heldOut.length; i++) {
        predictions[group].smooth[heldOut[i]] = smooth[i];
        predictions[group].boosted[heldOut[i]] = boosted[i];
      }
    });
  };
  await Promise.all([...new Set(fold)].map(predictFold));
  return predictions;
}
