// A "missing" level adjusts for nothing in the rows that have it. Where that would bias the effect, the
// comparison is made in the rows that have the covariate, weighted to represent the others.
import type { Feature } from '../../../../schema/feature.ts';
import { selectCovariateRows, selectFeatures } from '../../../data/encoding/covariates.ts';
import { type DenseMatrix, toDense } from '../../../data/encoding/dense.ts';
import { learnNumericFeature } from '../../../data/encoding/numeric-feature.ts';
import { type ArmResponse, hasKnownAssignment } from '../../../data/response.ts';
import { estimateUncertainty } from '../../../inference/mean-interval.ts';
import { getProbabilityFloor } from '../../../inference/observation.ts';
import { fitLinear, type LinearModel, predictLinear } from '../../../learners/linear/index.ts';
import { gather, indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import { Random } from '../../../numeric/random.ts';
import { mean, sigmoid, variance } from '../../../numeric/statistics.ts';
import { mergeUnknownLevels } from './unknown-levels.ts';

export interface ConfounderGaps {
  /** The covariates that a row must have. */
  columns: string[];
  /** The inverse of each row's probability of having them all; 0 for a row that lacks one. */
  weights: Float64Array;
  /** Confounders that keep their "missing" level, because too few rows would be left. */
  unresolvedColumns: string[];
}

const MAX_FITTED_ROWS = 20_000;
/** In standard errors of the effect. A bias of this size costs half a point of coverage. */
const MAX_TOLERATED_BIAS = 0.2;
/** The z score that tells a confounder from a covariate that is imbalanced by chance. */
const MIN_ASSOCIATION = 2.5;
/** What each arm must keep. */
const MIN_COMPLETE = { rows: 20, share: 0.1 };

export function hasGaps(feature: Feature): boolean {
  return feature.kind === 'numeric' ? feature.hasMissing : feature.missingLevel !== undefined;
}

export function isGap(feature: Feature, value: number): boolean {
  return feature.kind === 'numeric' ? Number.isNaN(value) : value === feature.missingLevel;
}

function sampleRows(rowCount: number): Int32Array {
  return new Random(0, 'gaps').sample(rowCount, MAX_FITTED_ROWS);
}

/** What one feature adds to a model's prediction for each of `rows`, against its mean in those rows. */
function computeContribution(
  model: LinearModel,
  dense: DenseMatrix,
  feature: number,
  rows: Int32Array,
): Float64Array {
  const { width, featureIndices } = dense;
  const isOwn = (j: number): boolean => featureIndices[j] === feature;
  const ownModel = {
    terms: model.terms.filter(({ columns }) => columns.some(isOwn)),
    coefficients: model.coefficients.filter((_, k) => model.terms[k].columns.some(isOwn)),
  };
  const values = dense.values.slice();
  for (const j of indicesWhere(width, isOwn)) {
    const center = rows.reduce((sum, row) => sum + values[row * width + j], 0) / rows.length;
    for (const row of rows) values[row * width + j] = center;
  }
  const baseline = predictLinear(ownModel, { ...dense, values }, rows);
  const contribution = predictLinear(ownModel, dense, rows).map((value, i) => value - baseline[i]);
  const center = mean(contribution);
  return contribution.map((value) => value - center);
}

/**
 * For each feature, the bias that its "missing" level would leave, in standard errors of the effect. It is
 * the share of gaps times the omitted-variable bias Cov(u, a) / Var(a), for the feature's contribution u to
 * the outcome and the treatment residual a without it, in the rows that have the feature.
 */
function estimateGapBiases(study: ArmResponse): number[] {
  const sample = sampleRows(study.arm.length);
  const x = selectCovariateRows(study.x, sample);
  const [arm, outcome] = [gather(study.arm, sample), gather(study.outcome, sample)];
  const clusters = study.clusters && gather(study.clusters, sample);
  const dense = toDense(x);
  const fitModel = (target: Float64Array, groups?: { of: Uint8Array; count: number }) => {
    const rows = indicesWhere(x.rowCount, (row) => !Number.isNaN(target[row]));
    const problem = { loss: 'squared' as const, target, rows, clusters };
    const model = fitLinear(dense, problem, { flexible: true, groups });
    const residuals = new Float64Array(x.rowCount);
    for (let group = 0; group < (groups?.count ?? 1); group++) {
      const members = rows.filter((row) => (groups?.of[row] ?? 0) === group);
      const fitted = predictLinear(model, dense, members, group);
      members.forEach((row, i) => (residuals[row] = target[row] - fitted[i]));
    }
    return { model, rows, residuals, noise: variance(gather(residuals, rows)) };
  };
  const outcomeFit = fitModel(outcome, { of: arm, count: study.armCount });
  const treatmentFits = Array.from({ length: study.armCount - 1 }, (_, contrast) =>
    fitModel(Float64Array.from(arm, (level) => (level === contrast + 1 ? 1 : level ? NaN : 0))),
  );
  const estimateBias = (feature: number, fit: (typeof treatmentFits)[number]): number => {
    const rows = fit.rows.filter((row) => !isGap(x.features[feature], x.columns[feature][row]));
    const [inOutcome, inTreatment] = [outcomeFit, fit].map(({ model }) =>
      computeContribution(model, dense, feature, rows),
    );
    const products = inOutcome.map(
      (value, i) => (value * (fit.residuals[rows[i]] + inTreatment[i])) / rows.length,
    );
    const covariance = Math.abs(mean(products) * rows.length);
    const uncertainty = estimateUncertainty(products, clusters && gather(clusters, rows));
    if (!(covariance > MIN_ASSOCIATION * uncertainty.standardError)) return 0;
    const rowCount = (fit.rows.length * study.arm.length) / x.rowCount;
    const standardError = Math.sqrt(outcomeFit.noise / (fit.noise * rowCount));
    return ((1 - rows.length / fit.rows.length) * covariance) / fit.noise / standardError;
  };
  return x.features.map((feature, j) =>
    hasGaps(feature) ? Math.max(...treatmentFits.map((fit) => estimateBias(j, fit))) : 0,
  );
}

function keepsEnoughRows({ arm, armCount }: ArmResponse, isComplete: Uint8Array): boolean {
  const [totals, counts] = [0, 1].map(() => new Int32Array(armCount));
  arm.forEach((level, row) => {
    totals[level]++;
    counts[level] += isComplete[row];
  });
  return counts.every(
    (count, level) => count >= Math.max(MIN_COMPLETE.rows, MIN_COMPLETE.share * totals[level]),
  );
}

/** P(complete | other covariates, arm, outcome): the gaps may depend on all that is recorded (Seaman and White 2013). */
function fitCompleteness(
  study: ArmResponse,
  required: number[],
  isComplete: Uint8Array,
): Float64Array {
  const { x, arm, armCount, outcome, weights, clusters } = study;
  const others = selectFeatures(
    x,
    [...x.features.keys()].filter((j) => !required.includes(j)),
  );
  const dense = toDense({
    rowCount: x.rowCount,
    features: [...others.features, learnNumericFeature('outcome', outcome)],
    columns: [...others.columns, outcome],
  });
  const model = fitLinear(
    dense,
    { loss: 'logistic', target: isComplete, rows: sampleRows(x.rowCount), weights, clusters },
    { flexible: true, groups: { of: arm, count: armCount } },
  );
  const floor = getProbabilityFloor(x.rowCount, mean(isComplete));
  const probability = new Float64Array(x.rowCount);
  for (let level = 0; level < armCount; level++) {
    const rows = indicesWhere(x.rowCount, (row) => arm[row] === level);
    const scores = predictLinear(model, dense, rows, level);
    rows.forEach((row, i) => (probability[row] = Math.max(sigmoid(scores[i]), floor)));
  }
  return probability;
}

/** Undefined if every gap can stay a level of its own. A known propensity leaves nothing to confound. */
export function findConfounderGaps(original: ArmResponse): ConfounderGaps | undefined {
  const study = { ...original, x: mergeUnknownLevels(original.x) };
  const { features, columns, rowCount } = study.x;
  if (hasKnownAssignment(study) || !features.some(hasGaps)) return undefined;
  const biases = estimateGapBiases(study);
  let remainingBias = biases.reduce((sum, bias) => sum + bias);
  let isComplete = new Uint8Array(rowCount).fill(1);
  const [required, unresolved]: number[][] = [[], []];
  for (const j of [...features.keys()].sort((first, second) => biases[second] - biases[first])) {
    // The standard error grows as rows are lost, and a bias counts against it.
    if (!(remainingBias * Math.sqrt(mean(isComplete)) > MAX_TOLERATED_BIAS)) break;
    remainingBias -= biases[j];
    const narrowed = isComplete.map((flag, row) => flag * +!isGap(features[j], columns[j][row]));
    const isAffordable = keepsEnoughRows(study, narrowed);
    (isAffordable ? required : unresolved).push(j);
    if (isAffordable) isComplete = narrowed;
  }
  if (required.length + unresolved.length === 0) return undefined;
  const probability = required.length > 0 ? fitCompleteness(study, required, isComplete) : [];
  return {
    columns: required.map((j) => features[j].name),
    weights: tabulate(rowCount, (row) => isComplete[row] / (probability[row] ?? 1)),
    unresolvedColumns: unresolved.map((j) => features[j].name),
  };
}
