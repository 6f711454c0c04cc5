// The learners see each number only up to a bound, so that no outlier has much leverage. An outcome that
// follows a long-tailed covariate, as spending follows earlier spending, would then keep most of its variance.
import type { ArmResponse } from '../data/response.ts';
import { computeLinearPredictor, computeMoments, solveRidge } from '../numeric/least-squares.ts';
import { mean, variance } from '../numeric/statistics.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import { getEncoded } from './held-out.ts';
import { createArmIndicator } from './positivity.ts';

/** A standardised covariate as the sum of what the learners see and the excess beyond their bound. */
interface TailedColumn {
  bounded: Float32Array;
  excess: Float32Array;
}

/** The F statistic that an excess needs. */
const MIN_EVIDENCE = 10;
/** The slopes are not cross-fitted, which understates the variance by about twice their number over the rows. */
const MIN_ROWS_PER_SLOPE = 100;
const MAX_SLOPES = 20;
/** A weak tail may show only once a strong one is fitted. */
const ROUNDS = 3;
const PENALTY = 1e-8;
/** Without randomisation a wrong extrapolation may bias, so the tails must explain this share of the outcome's variance. */
const MIN_OBSERVATIONAL_SHARE = 0.03;

function listTailedColumns({ x }: ArmResponse): TailedColumn[] {
  const { values, width, featureIndices } = getEncoded(x).dense;
  return x.features.flatMap((feature, j) => {
    if (feature.kind !== 'numeric' || feature.grid.length <= 2) return [];
    const first = featureIndices.indexOf(j);
    const [bounded, excess] = [new Float32Array(x.rowCount), new Float32Array(x.rowCount)];
    for (let row = 0; row < x.rowCount; row++) {
      bounded[row] = values[row * width + first];
      const standardized = Math.fround((x.columns[j][row] - feature.center) / feature.scale);
      excess[row] = standardized - bounded[row] || 0;
    }
    return excess.some((value) => value !== 0) ? { bounded, excess } : [];
  });
}

/** The part of each outcome that is linear in the covariates' excesses; undefined if none predicts it. */
export function fitTailOffset(study: ArmResponse): Float64Array | undefined {
  if (getOutcomeKind(study).loss !== 'squared' || study.x.features.length === 0) return undefined;
  const { outcome, armCount } = study;
  const weights = outcome.map((value, row) =>
    Number.isNaN(value) ? 0 : (study.weights?.[row] ?? 1),
  );
  const observed = outcome.map((value) => value || 0);
  const intercepts = Array.from(
    { length: armCount },
    (_, level) => new Float32Array(createArmIndicator(study, level)),
  );
  const regress = (target: Float64Array, predictors: Float32Array[]) => {
    const columns = [...predictors, ...intercepts];
    const moments = computeMoments(
      columns,
      target.map((value, row) => value * weights[row]),
    );
    const penalties = columns.map(() => PENALTY);
    const slopes = solveRidge(columns, weights, penalties, moments);
    const residuals = computeLinearPredictor(
      columns,
      slopes.map((slope) => -slope),
      target,
    );
    const squares = residuals.map((residual) => residual * residual);
    return { slopes, residuals, meanSquare: mean(squares, weights) };
  };

  const rowCount = weights.filter((weight) => weight > 0).length;
  const maxCount = Math.min(Math.ceil(rowCount / MIN_ROWS_PER_SLOPE), MAX_SLOPES);
  const candidates = listTailedColumns(study);
  const selected: TailedColumn[] = [];
  let fit: Record<'slopes' | 'residuals', Float64Array> | undefined;
  for (let round = 0; round < ROUNDS && selected.length < maxCount; round++) {
    const target = fit?.residuals ?? observed;
    const found = candidates
      .filter((column) => !selected.includes(column))
      .map((column) => {
        const restricted = regress(target, [column.bounded]).meanSquare;
        const full = regress(target, [column.bounded, column.excess]).meanSquare;
        return { column, evidence: rowCount * (restricted / full - 1) };
      })
      .filter(({ evidence }) => evidence > MIN_EVIDENCE)
      .sort((a, b) => b.evidence - a.evidence);
    if (found.length === 0) break;
    selected.push(...found.slice(0, maxCount - selected.length).map(({ column }) => column));
    fit = regress(observed, [
      ...selected.map(({ excess }) => excess),
      ...selected.map(({ bounded }) => bounded),
    ]);
  }
  const excesses = selected.map(({ excess }) => excess);
  if (!fit) return undefined;
  const offset = computeLinearPredictor(excesses, fit.slopes, new Float64Array(outcome.length));
  const share = variance(offset, weights) / variance(observed, weights);
  return study.isRandomised || share > MIN_OBSERVATIONAL_SHARE ? offset : undefined;
}
