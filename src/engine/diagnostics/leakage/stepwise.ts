import { getNullMaximum } from '../../numeric/score-sums.ts';
import { addScaled, dot } from '../../numeric/vectors.ts';

/** A column that may help to reproduce another. NaN is missing. */
export interface Regressor {
  /** The index of the covariate that it comes from. */
  feature: number;
  values: Float64Array;
}

const MAX_STEPS = 40;
/** The search ends after this many consecutive steps with an insignificant gain. */
const MAX_INSIGNIFICANT_STEPS = 2;

/** The values less their mean; a missing one becomes 0. */
export function centerValues(values: Float64Array): Float64Array {
  let [sum, count] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    sum += values[i];
    count++;
  }
  return values.map((value) => value - sum / count || 0);
}

/** Forward selection by Gram–Schmidt: the regressors in the order in which they explain the target. */
export function selectForward(regressors: Regressor[], target: Float64Array): Regressor[] {
  const residuals = centerValues(target);
  const total = dot(residuals, residuals);
  const remaining = regressors.map((regressor) => {
    const values = centerValues(regressor.values);
    return { regressor, values, original: dot(values, values) };
  });
  const chosen: Regressor[] = [];
  const criticalGain = (getNullMaximum(regressors.length + 1) + 4) / target.length;
  const maxSteps = Math.min(MAX_STEPS, target.length / 4);
  for (
    let insignificantSteps = 0;
    chosen.length < maxSteps && insignificantSteps < MAX_INSIGNIFICANT_STEPS;
  ) {
    const left = dot(residuals, residuals);
    const gains = remaining.map(({ values, original }) => {
      const squares = dot(values, values);
      return squares > 1e-12 * original ? dot(values, residuals) ** 2 / squares : 0;
    });
    const gain = Math.max(0, ...gains);
    if (gain === 0 || left < 1e-14 * total) break;
    const [{ regressor, values: direction }] = remaining.splice(gains.indexOf(gain), 1);
    chosen.push(regressor);
    insignificantSteps = gain > criticalGain * left ? 0 : insignificantSteps + 1;
    const squares = dot(direction, direction);
    for (const { values } of [...remaining, { values: residuals }])
      addScaled(values, direction, -dot(values, direction) / squares);
  }
  return chosen;
}

/** Drops regressors, last first, for as long as the rest still pass. */
export function findMinimalSubset(
  chosen: Regressor[],
  passes: (subset: Regressor[]) => boolean,
): Regressor[] {
  return chosen.toReversed().reduce((subset, dropped) => {
    const rest = subset.filter((regressor) => regressor !== dropped);
    return rest.length > 0 && passes(rest) ? rest : subset;
  }, chosen);
}
