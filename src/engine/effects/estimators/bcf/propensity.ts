import type { Context } from '../../../context.ts';
import type { Axis } from '../../../learners/bart/axes.ts';
import { createUnweightedModel } from '../../../learners/bart/model.ts';
import { chainTask } from '../../../learners/bart/sample.ts';
import { collectPosterior, type Posterior } from '../../../learners/bart/posterior.ts';
import { predictPosteriorMean } from '../../../learners/bart/predict.ts';
import { allocateShared, tabulate } from '../../../numeric/arrays.ts';
import { deriveSeed, Random } from '../../../numeric/random.ts';
import { clamp, logit, sigmoid } from '../../../numeric/statistics.ts';

const BIN_COUNT = 100;
/** The standard deviation of the noise that is added to the log odds. It bounds the number of leaves. */
const LOG_ODDS_TOLERANCE = 0.2;

/**
 * A small sum of branches that approximates the cross-fitted log odds of treatment. The cross-fitted values
 * exist for the fitted rows alone, and μ needs a propensity for every row that it predicts.
 */
export async function distillPropensity(
  axes: Axis[],
  propensity: Float64Array,
  context: Context,
): Promise<Posterior> {
  const random = new Random(context.seed, 'bcf blur');
  const target = tabulate(
    propensity.length,
    (row) => logit(clamp(propensity[row], 0.005, 0.995)) + LOG_ODDS_TOLERANCE * random.normal(),
  );
  const { draws } = await context.run(chainTask, {
    model: createUnweightedModel(axes, target, 0.5),
    stages: [
      { rows: 1500, sweeps: 20, steps: 150 },
      { rows: 6000, sweeps: 2, steps: 20 },
    ],
    drawCount: 1,
    seed: deriveSeed(context.seed, 'bcf propensity'),
  });
  return collectPosterior(draws, [1]);
}

/** The axes, and after them the propensity in even bins. */
export function appendPropensityAxis(axes: Axis[], surrogate: Posterior): Axis[] {
  const logOdds = predictPosteriorMean(surrogate, axes);
  const bins = allocateShared(Uint8Array, logOdds.length);
  for (let row = 0; row < bins.length; row++)
    bins[row] = Math.round(sigmoid(logOdds[row]) * BIN_COUNT);
  const positions = Float64Array.from(
    { length: BIN_COUNT + 1 },
    (_, bin) => 4 * (bin / BIN_COUNT - 0.5),
  );
  return [...axes, { bins, binCount: BIN_COUNT + 1, ordered: true, positions }];
}
