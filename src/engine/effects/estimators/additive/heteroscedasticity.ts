import type { Axis } from '../../../learners/additive/axis.ts';
import { samplePosterior } from '../../../learners/additive/gibbs.ts';
import { fittedValues, createQuadraticForm } from '../../../learners/additive/quadratic-form.ts';
import { estimateTermNoises } from '../../../learners/additive/term-noise.ts';
import type { Member } from '../../../learners/additive/term-sampler.ts';
import { createVector } from '../../../numeric/vectors.ts';
import type { Random } from '../../../numeric/random.ts';
import { clamp, mean, variance } from '../../../numeric/statistics.ts';
import { type Adjustment, PILOT_SCHEDULE, type Regression } from './regression.ts';

/** A row's noise deviation is clamped within this factor of the mean, which bounds its weight. */
const MAX_NOISE_RATIO = 3.5;
/** An arm's noise variance is shrunk toward the pooled one, with a prior weight of this many rows. */
const POOLING_ROWS = 10;
/** Weights damped below this factor leave heteroscedasticity, which needs the sandwich variance. */
const MIN_DAMPING_FACTOR = 0.7;

/**
 * Inverse variances of the rows' noise. The same additive model is fitted to the absolute residuals, so that
 * it goes flat where the noise is even. Then each arm's weights are scaled to its own squared residuals.
 * With `byArm` false, the weights depend on the covariates alone.
 */
export function estimatePrecisionWeights(
  {
    design,
    grouping,
    weights,
    form,
    members,
    excludedCount: idleCount,
    coefficients,
    study,
  }: Regression,
  residuals: Float64Array,
  byArm: boolean,
  random: Random,
): Adjustment {
  const { rowCount } = design;
  // Weights that followed any other covariate would tilt the effect's average over it.
  const moderates = ({ feature }: Axis): boolean => study.moderators.includes(feature);
  const sizes = createVector(rowCount, (row) => Math.abs(residuals[row]));
  const meanSize = mean(sizes, weights);
  if (!(meanSize > 1e-6)) return {};
  const response = createVector(rowCount, (row) => sizes[row] / meanSize - 1);
  const sizeMembers = members
    .filter(({ term: { axes } }) => axes.length < 2 && axes.every(moderates))
    .map(({ block, term }): Member => ({ block, term }));
  // Taken as independent, clustered residuals would be overfitted, and the weights would hide the large ones.
  if (study.clusters) {
    estimateTermNoises(design, grouping, sizeMembers, weights, response, study.clusters).forEach(
      (noise, m) => (sizeMembers[m].noise = noise),
    );
  }
  const { mean: model } = samplePosterior(
    createQuadraticForm(design, grouping, response, weights, form.grams),
    sizeMembers,
    {
      ...PILOT_SCHEDULE,
      start: coefficients.map((block) => new Float64Array(block.length)),
      maxScale: 4,
      excludedTerms: idleCount + members.length,
    },
    random,
  );
  const fitted = fittedValues(design, grouping, byArm ? model : model.slice(0, 1));
  // With skewed noise a residual's size is correlated with its sign, so weights learned from sizes would bias the fit.
  const skew =
    mean(createVector(rowCount, (row) => response[row] * residuals[row])) ** 2 /
    (variance(response) * variance(residuals) || 1);
  const dampingFactor = (1 - skew) ** 2;
  const needsSandwich = dampingFactor < MIN_DAMPING_FACTOR;
  const precision = createVector(
    rowCount,
    (row) => clamp(1 + dampingFactor * fitted[row], 1 / MAX_NOISE_RATIO, MAX_NOISE_RATIO) ** -2,
  );
  if (!byArm) return { weights: precision, needsSandwich };

  const { group, loadings } = grouping;
  const [squares, counts] = [0, 1].map(() => new Float64Array(loadings.length));
  let pooled = 0;
  for (let row = 0; row < rowCount; row++) {
    const square = precision[row] * residuals[row] ** 2;
    squares[group[row]] += square;
    counts[group[row]]++;
    pooled += square / rowCount;
  }
  const variances = squares.map(
    (sum, g) => (sum + POOLING_ROWS * pooled) / (counts[g] + POOLING_ROWS),
  );
  return {
    weights: createVector(rowCount, (row) => precision[row] / variances[group[row]]),
    needsSandwich,
  };
}
