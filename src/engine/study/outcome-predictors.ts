// A covariate that explains most of the outcome, such as its baseline, hides the structure of the rest.
import type { Column } from '../data/table.ts';
import { centerValues, selectForward } from '../diagnostics/leakage/stepwise.ts';
import { gather } from '../numeric/arrays.ts';
import { computeMoments, solveRidge } from '../numeric/least-squares.ts';
import { Random } from '../numeric/random.ts';
import { clamp, variance } from '../numeric/statistics.ts';
import { computeResidualPair, type Observations, type ResidualPair } from './residuals.ts';

const SAMPLE_ROWS = 1000;
const MAX_PREDICTORS = 6;
/** Predictors that leave more of the outcome's variance than this hide little, and are not removed. */
const MAX_UNEXPLAINED_SHARE = 0.5;
const PENALTY = 1e-8;

/** `computeResidualPair`, with the outcome less its linear fit on the numeric `covariates` that predict it best. */
export function computeAdjustedPair(
  observations: Observations,
  covariates: Column[],
): ResidualPair {
  const pair = computeResidualPair(observations);
  const { outcome } = observations;
  const sample = new Random(1, 'outcome predictors')
    .sample(outcome.length, SAMPLE_ROWS)
    .filter((row) => !Number.isNaN(outcome[row]));
  const columns = covariates.filter((column) => column.kind === 'numeric');
  const target = centerValues(gather(outcome, sample));
  const selected = selectForward(
    columns.map(({ values }, feature) => ({ feature, values: gather(values, sample) })),
    target,
  ).slice(0, MAX_PREDICTORS);
  if (selected.length === 0) return pair;

  const predictors = [...selected.map(({ values }) => values), gather(pair.treatment, sample)].map(
    (values) => new Float32Array(centerValues(values)),
  );
  const slopes = solveRidge(
    predictors,
    new Float64Array(sample.length).fill(1),
    predictors.map(() => PENALTY),
    computeMoments(predictors, target),
  );
  const residuals = outcome.slice();
  selected.forEach(({ feature, values }, k) => {
    // An outlier outside the sample must not be extrapolated to.
    const recorded = values.filter((value) => !Number.isNaN(value));
    const [lowest, highest] = [Math.min(...recorded), Math.max(...recorded)];
    centerValues(columns[feature].values.map((value) => clamp(value, lowest, highest))).forEach(
      (value, row) => (residuals[row] -= slopes[k] * value),
    );
  });
  const adjusted = computeResidualPair({ ...observations, outcome: residuals });
  return variance(adjusted.outcome) < MAX_UNEXPLAINED_SHARE * variance(pair.outcome)
    ? adjusted
    : pair;
}
