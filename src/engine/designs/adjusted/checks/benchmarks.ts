import type { SensitivityResult } from '../../../../schema/checks.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { getEncoded, sampleTrainingRows } from '../../../inference/held-out.ts';
import {
  computeMoments,
  factorizePenalized,
  computeWeightedGram,
} from '../../../numeric/least-squares.ts';
import { Inputs, type Term } from '../../../learners/linear/terms.ts';
import { Cholesky } from '../../../numeric/cholesky.ts';
import { mean } from '../../../numeric/statistics.ts';

export type Benchmark = SensitivityResult['benchmarks'][number];

/** The rows that an estimate used, and what its cross-fitted models leave of their treatment and outcome. */
export interface BenchmarkInput {
  study: Pick<ArmResponse, 'x' | 'weights' | 'outcome'>;
  rows: Int32Array;
  /** Of order 1. */
  getTreatment: (row: number) => number;
  getTreatmentResidual: (row: number) => number;
  getOutcomeResidual: (row: number) => number;
}

const MAX_BENCHMARKS = 5;
/** The covariates most associated with both treatment and outcome are compared, up to this many terms. */
const MAX_TERMS = 80;
const MAX_SHARE = 0.99;
/** Covariates with a larger absolute correlation are benchmarked as one block. */
const COLLINEARITY_THRESHOLD = 0.8;

/** The bias that a confounder can cause, in units of the scale σν. */
export function getConfoundingStrength({ treatmentShare, outcomeShare }: Benchmark): number {
  return Math.sqrt((outcomeShare * treatmentShare) / (1 - treatmentShare));
}

/**
 * The partial R² values of a hidden confounder as strong as a covariate, from that covariate's partial
 * Cohen's f² with the treatment and with the outcome (Cinelli and Hazlett 2020, with k_D = k_Y = 1):
 * R_a = f²_a, and R_y = f²_y (1 + R_a) / (1 − R_a). The factor arises because conditioning on the
 * treatment correlates the confounder with the covariate.
 */
function boundConfounder(treatmentGain: number, outcomeGain: number): Omit<Benchmark, 'name'> {
  const treatmentShare = Math.min(treatmentGain, MAX_SHARE);
  const outcomeShare = (outcomeGain * (1 + treatmentShare)) / (1 - treatmentShare);
  return { treatmentShare, outcomeShare: Math.min(outcomeShare, MAX_SHARE) };
}

/** The rise in the residual sum of squares without the coefficients in `block`, less its null expectation. */
function computePartialSumOfSquares(
  coefficients: Float64Array,
  inverse: Float64Array,
  block: number[],
  noise: number,
): number {
  const size = coefficients.length;
  const part = Float64Array.from(block.flatMap((j) => block.map((k) => inverse[j * size + k])));
  const whitened = new Cholesky(part, block.length).solveLower(
    Float64Array.from(block, (j) => coefficients[j]),
  );
  return whitened.reduce((sum, value) => sum + value * value, 0) - block.length * noise;
}

/** Joins the blocks of columns that are near copies, as each would add little to the other. */
function mergeCollinearBlocks(
  blocks: Map<string, number[]>,
  gram: Float64Array,
): Map<string, number[]> {
  const size = Math.sqrt(gram.length);
  const covariance = (j: number, k: number): number =>
    gram[j * size + k] - (gram[size + j] * gram[size + k]) / gram[size + 1];
  const isCollinear = (j: number, k: number): boolean =>
    covariance(j, k) ** 2 >
    COLLINEARITY_THRESHOLD ** 2 * covariance(j, j) * covariance(k, k) + 1e-9;
  const groups: { names: string[]; columns: number[] }[] = [];
  for (const [name, own] of blocks) {
    const group = groups.find(({ columns }) =>
      columns.some((j) => own.some((k) => isCollinear(j, k))),
    );
    group?.names.push(name);
    group?.columns.push(...own);
    if (!group) groups.push({ names: [name], columns: [...own] });
  }
  return new Map(groups.map(({ names, columns }) => [names.join(' + '), columns]));
}

/**
 * The partial R² values that a hidden confounder would explain if it were as strong as
 * each measured covariate (Cinelli and Hazlett 2020): what the covariate adds to an additive regression
 * on the others, over what the cross-fitted models leave.
 */
export function computeBenchmarks(input: BenchmarkInput, seed: number): Benchmark[] {
  const { study } = input;
  const { dense } = getEncoded(study.x);
  const rows = sampleTrainingRows(input.rows, seed);
  const onRows = (value: (row: number) => number): Float64Array =>
    new Float64Array(rows.length).map((_, i) => value(rows[i]));
  const weights = onRows((row) => study.weights?.[row] ?? 1);
  const treated = onRows(input.getTreatment);
  const responses = [treated, onRows((row) => study.outcome[row])].map((values) => {
    const center = mean(values, weights);
    return values.map((value, i) => weights[i] * (value - center));
  });
  const residualVariances = [input.getTreatmentResidual, input.getOutcomeResidual].map(
    (getResidual) =>
      mean(
        onRows((row) => getResidual(row) ** 2),
        weights,
      ) * mean(weights),
  );

  const inputs = new Inputs(dense, rows);
  const candidates = study.x.features.map((feature, index) => {
    const own = dense.featureIndices.flatMap((owner, j) => (owner === index ? [j] : []));
    const terms: Term[] = own.map((j) => ({ columns: [j] }));
    if (feature.kind === 'numeric' && feature.grid.length > 2)
      terms.push({ columns: [own[0]], knot: 0 });
    const columns = terms.map((term) => inputs.evaluate(term));
    const [withTreatment, withOutcome] = responses.map((response) =>
      Math.hypot(...computeMoments(columns, response)),
    );
    return { name: feature.name, terms, association: withTreatment * withOutcome };
  });

  // Column 0 is the treatment, which only the outcome's regression has; column 1 is the intercept.
  const columns = [Float32Array.from(treated), inputs.evaluate({ columns: [] })];
  const blocks = new Map<string, number[]>();
  for (const { name, terms } of candidates.sort((a, b) => b.association - a.association)) {
    if (blocks.size > 0 && columns.length + terms.length > Math.min(MAX_TERMS, rows.length / 2))
      continue;
    blocks.set(
      name,
      terms.map((term) => columns.push(inputs.evaluate(term)) - 1),
    );
  }
  const gram = computeWeightedGram(columns, weights);
  const joined = mergeCollinearBlocks(blocks, gram);
  const [treatmentGains, outcomeGains] = responses.map((response, side) => {
    const penalties = columns.map((_, j) => (j === 0 && side === 0 ? 1e12 * rows.length : 0.01));
    const factor = factorizePenalized(gram, penalties);
    const [coefficients, inverse] = [
      factor.solve(computeMoments(columns, response)),
      factor.inverse(),
    ];
    return [...joined.values()].map((block) => {
      const gain = computePartialSumOfSquares(
        coefficients,
        inverse,
        block,
        residualVariances[side],
      );
      return Math.max(gain / (residualVariances[side] * rows.length) || 0, 0);
    });
  });
  return [...joined.keys()]
    .map((name, k) => ({
      name,
      ...boundConfounder(treatmentGains[k], outcomeGains[k]),
    }))
    .sort(
      (a, b) =>
        getConfoundingStrength(b) - getConfoundingStrength(a) || b.outcomeShare - a.outcomeShare,
    )
    .slice(0, MAX_BENCHMARKS);
}
