import type { Covariates } from '../../data/encoding/covariates.ts';
import { getEncoded } from '../../inference/held-out.ts';
import { fitSmoothAndBoosted, predictParts } from '../../learners/smooth-and-boosted.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { mapPair, type ResidualPair } from '../residuals.ts';

const MAX_TRAINING_ROWS = 20_000;
/** Fixed, so that which rows count as dependent does not change with the request's seed. */
const SEED = 1;

/** The residuals of a flexible regression on `x`: rows also resemble each other because their covariates do. */
export function removeCovariateEffects(
  pair: ResidualPair,
  x: Covariates,
  clusters: Int32Array,
): ResidualPair {
  const encoded = getEncoded(x);
  const rows = new Random(SEED, 'dependence').sample(x.rowCount, MAX_TRAINING_ROWS);
  const allRows = indicesWhere(x.rowCount, () => true);
  return mapPair(pair, (target) => {
    const model = fitSmoothAndBoosted(
      encoded,
      { loss: 'squared', target, rows, clusters },
      { maxTrees: 60, seed: SEED },
    );
    const { smooth, boosted } = predictParts(model, encoded, allRows);
    return target.map((value, row) => value - smooth[row] - boosted[row]);
  });
}
