// Adjustment for every level of a study's strata. A penalised model shrinks each level's effect toward zero
// in both nuisance models, which leaves confounding when levels are small. So the cross-fitted predictions
// are refitted with an unpenalised intercept per level. The propensity then depends on a level's own count
// of treated rows, which is the sufficient statistic for its intercept (Arkhangelsky and Imbens 2024).
import type { ArmResponse } from '../data/response.ts';
import { fitFixedEffects } from '../learners/fixed-effects.ts';
import { Inputs } from '../learners/linear/terms.ts';
import type { LossName } from '../learners/loss.ts';
import { indicesWhere, tabulate } from '../numeric/arrays.ts';
import { countByGroup, type Grouping, sumByGroup } from '../numeric/grouping.ts';
import { clamp, logit, mean, sigmoid, variance } from '../numeric/statistics.ts';
import { getEncoded } from './held-out.ts';

const MAX_REFITTED_COLUMNS = 12;
const MIN_ROWS_PER_COLUMN = 25;
const PENALTIES = { covariate: 1, arm: 0.01 };
const MAX_OFFSET_LOG_ODDS = 6;

/**
 * For each of the two `levels` of the treatment, the index of the factor in whose stratum the row has no
 * counterpart of that arm, or −1. Removing such strata can empty an arm in a stratum of another factor.
 */
export function findStrataWithoutArm(
  { arm, strata = [] }: ArmResponse,
  levels: number[],
): Int32Array[] {
  const causes = levels.map(() => new Int32Array(arm.length).fill(-1));
  const isActive = (row: number): boolean => causes[0][row] < 0 && causes[1][row] < 0;
  for (let hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (const [index, factor] of strata.entries()) {
      const counts = levels.map((level) =>
        sumByGroup(
          factor,
          arm.map((value, row) => Number(value === level && isActive(row))),
        ),
      );
      for (let row = 0; row < arm.length; row++) {
        if (!isActive(row)) continue;
        for (let side = 0; side < 2; side++) {
          if (counts[side][factor.codes[row]] > 0) continue;
          causes[side][row] = index;
          hasChanged = strata.length > 1;
        }
      }
    }
  }
  return causes;
}

/** The share of a column's variance that lies between the levels. */
function getBetweenShare(column: Float32Array, factor: Grouping): number {
  const sizes = countByGroup(factor);
  const means = sumByGroup(factor, column).map((sum, level) => sum / sizes[level] || 0);
  return variance(means, sizes) / variance(column);
}

/** The covariates that differ most between strata: a model without the strata has their slopes most wrong. */
function selectRefittedColumns({ x, strata = [] }: ArmResponse): Float32Array[] {
  const { dense } = getEncoded(x);
  const inputs = new Inputs(
    dense,
    indicesWhere(x.rowCount, () => true),
  );
  return dense.featureIndices
    .flatMap((feature, j) => {
      const { name } = x.features[feature];
      if (strata.some(({ column, part }) => column === name && !part)) return [];
      const column = inputs.column(j);
      const share = Math.max(...strata.map((factor) => getBetweenShare(column, factor)));
      return share < 0.999 ? [{ column, share }] : [];
    })
    .sort((a, b) => b.share - a.share)
    .slice(0, Math.min(MAX_REFITTED_COLUMNS, x.rowCount / MIN_ROWS_PER_COLUMN))
    .map(({ column }) => column);
}

/** P(arm `level` | x, strata) among that arm and the control; 0 or 1 in a stratum that lacks one of them. */
export function stratifyPropensity(
  study: ArmResponse,
  level: number,
  propensity: Float64Array,
): Float64Array {
  const { arm, strata } = study;
  if (!strata) return propensity;
  const [noControl, noTreated] = findStrataWithoutArm(study, [0, level]);
  const isFitted = (row: number): boolean =>
    (arm[row] === 0 || arm[row] === level) && noControl[row] < 0 && noTreated[row] < 0;
  const offset = propensity.map((value) =>
    clamp(logit(value), -MAX_OFFSET_LOG_ODDS, MAX_OFFSET_LOG_ODDS),
  );
  const columns = [new Float32Array(offset), ...selectRefittedColumns(study)];
  const { scores } = fitFixedEffects({
    loss: 'logistic',
    target: arm.map((value) => Number(value === level)),
    weights: offset.map((_, row) => Number(isFitted(row)) * (study.weights?.[row] ?? 1)),
    offset,
    columns,
    penalties: columns.map(() => PENALTIES.covariate),
    factors: strata,
  });
  return scores.map((score, row) =>
    noTreated[row] >= 0 ? 0 : noControl[row] >= 0 ? 1 : sigmoid(score),
  );
}

/** Each arm's outcome `scores`, on the scale of the link, with the strata's intercepts and each arm's own. */
export function stratifyOutcomeScores(
  study: ArmResponse,
  loss: LossName,
  scores: Float64Array[],
): Float64Array[] {
  const { arm, outcome, strata } = study;
  if (!strata) return scores;
  const offset = tabulate(arm.length, (row) => scores[arm[row]][row]);
  const [center, scale] = [mean(scores[0]), Math.sqrt(variance(scores[0])) || 1];
  const armColumns = scores
    .slice(1)
    .map((_, contrast) => Float32Array.from(arm, (value) => Number(value === contrast + 1)));
  const columns = [
    ...armColumns,
    Float32Array.from(scores[0], (score) => (score - center) / scale),
    ...selectRefittedColumns(study),
  ];
  const fit = fitFixedEffects({
    loss,
    target: outcome,
    weights: outcome.map((value, row) => (Number.isNaN(value) ? 0 : (study.weights?.[row] ?? 1))),
    offset,
    columns,
    penalties: columns.map((_, j) => PENALTIES[j < armColumns.length ? 'arm' : 'covariate']),
    factors: strata,
  });
  const armShifts = [0, ...fit.slopes];
  return scores.map((own, level) =>
    own.map(
      (score, row) =>
        score + fit.scores[row] - offset[row] + armShifts[level] - armShifts[arm[row]],
    ),
  );
}
