import type { Task } from '../../../context.ts';
import { type DenseMatrix, toDense } from '../../../data/encoding/dense.ts';
import { anonymizeCovariates } from '../../../data/encoding/numeric-feature.ts';
import { estimateMeanInterval } from '../../../inference/mean-interval.ts';
import { Basis, drawBasis } from '../../../learners/kernel/basis.ts';
import { indicesWhere } from '../../../numeric/arrays.ts';
import { Cholesky } from '../../../numeric/cholesky.ts';
import { pack } from '../../../numeric/packing.ts';
import { dotRange, rowProducts, transpose } from '../../../numeric/products.ts';
import { Random } from '../../../numeric/random.ts';
import { mean, variance } from '../../../numeric/statistics.ts';
import { addScaled, dot } from '../../../numeric/vectors.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { FitContext } from '../../estimator.ts';
import { computeInfluence, type Influence } from '../../influence.ts';
import { chooseCovariates } from './inputs.ts';
import { CHUNK_ROWS, forEachChunk, type Model } from './model.ts';
import { type Hyperparameters, type Sample, tuneHyperparameters } from './tune.ts';

const EFFORTS = {
  validation: { steps: 40, anchors: [128, 64], draws: 0 },
  full: { steps: 80, anchors: [320, 160], draws: 96 },
};

/** The posterior draws that are evaluated at the fitted rows, for the hat matrix's trace and the rows' influence. */
const ROW_DRAW_COUNT = 31;

interface FitInput {
  study: ArmResponse;
  seed: number;
  effort: FitContext['effort'];
  needsInfluence?: boolean;
}

/** The coefficients' posterior: the factor of its precision, and its mean. */
function computePosterior(
  bases: Basis[],
  { matrix, arm, target }: Sample,
  { carry, noise }: Hyperparameters,
  weights?: Float64Array,
): { factor: Cholesky; coefficients: Float64Array } {
  const size = bases[0].size + bases[1].size;
  const precision = new Float64Array(size * size);
  const moments = new Float64Array(size);
  bases.forEach((basis, k) => basis.addPrior(precision, size, k * bases[0].size));
  for (const own of [0, 1]) {
    const activeSize = own === 0 ? bases[0].size : size;
    const armRows = indicesWhere(arm.length, (row) => arm[row] === own);
    forEachChunk(bases, matrix, armRows, own === 0 ? [1, 0] : [carry, 1], (design, rows) => {
      const count = rows.length;
      const columns = transpose(design, size).subarray(0, activeSize * count);
      const roots = Float64Array.from(rows, (row) => Math.sqrt((weights?.[row] ?? 1) / noise[own]));
      const scaled = roots.map((root, i) => root * target[rows[i]]);
      for (let j = 0; j < activeSize; j++)
        for (let i = 0; i < count; i++) columns[j * count + i] *= roots[i];
      const gram = rowProducts(columns, columns, count);
      for (let j = 0; j < activeSize; j++) {
        moments[j] += dotRange(columns, j * count, scaled, 0, count);
        for (let k = 0; k <= j; k++) precision[j * size + k] += gram[j * activeSize + k];
      }
    });
  }
  const factor = new Cholesky(precision, size);
  return { factor, coefficients: factor.solve(moments) };
}

/** How much clusters and sampling weights widen the interval of a difference between the arms' residuals. */
function estimateDesignFactor(
  { arm, weights, clusters }: ArmResponse,
  residuals: Float64Array,
): number {
  const share = mean(arm, weights);
  const scores = residuals.map((residual, row) => residual * (arm[row] - share));
  const [actual, independent] = [
    estimateMeanInterval(scores, weights, clusters),
    estimateMeanInterval(scores),
  ];
  return Math.max(1, (actual.upper - actual.lower) / (independent.upper - independent.lower) || 1);
}

/** f and the effect (carry − 1) f + g at every row, for each of the coefficient vectors that lie end to end in `vectors`. */
function evaluateBlocks(
  bases: Basis[],
  matrix: DenseMatrix,
  carry: number,
  vectors: Float64Array,
): Float64Array[][] {
  const size = bases[0].size + bases[1].size;
  const vectorCount = vectors.length / size;
  const rows = indicesWhere(matrix.rowCount, () => true);
  const values = Array.from({ length: vectorCount }, () =>
    bases.map(() => new Float64Array(rows.length)),
  );
  bases.forEach((basis, k) => {
    const own = new Float64Array(vectorCount * basis.size);
    for (let v = 0; v < vectorCount; v++) {
      const start = v * size + k * bases[0].size;
      own.set(vectors.subarray(start, start + basis.size), v * basis.size);
    }
    for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
      const chunk = rows.subarray(start, start + CHUNK_ROWS);
      const products = rowProducts(own, basis.evaluate(matrix, chunk), basis.size);
      values.forEach((blocks, v) =>
        blocks[k].set(products.subarray(v * chunk.length, (v + 1) * chunk.length), start),
      );
    }
  });
  for (const [f, g] of values) addScaled(g, f, carry - 1);
  return values;
}

interface FitOutput {
  model: Model;
  /** The outcome's mean, which the processes leave out. */
  center: number;
  /** How many covariates the kernels read. */
  covariateCount: number;
  influence?: Influence;
}

export const fitTask: Task<FitInput, FitOutput> = {
  name: 'gaussian process',
  run({ study, seed, effort, needsInfluence }) {
    const { steps, anchors } = EFFORTS[effort];
    const drawCount = EFFORTS[effort].draws || (needsInfluence ? ROW_DRAW_COUNT : 0);
    const random = new Random(seed, 'gaussian process');
    const matrix = toDense(study.x);
    const center = mean(study.outcome);
    const scale = Math.sqrt(variance(study.outcome)) || 1;
    const covariates = chooseCovariates(study);
    const inputs = [covariates, covariates.filter((j) => study.moderators.includes(j))].map(
      (own) => [
        ...indicesWhere(matrix.width, (input) => own.includes(matrix.featureIndices[input])),
      ],
    );
    const target = study.outcome.map((value) => (value - center) / scale);
    const sample = { matrix, arm: study.arm, target, inputs };
    const tuned = tuneHyperparameters(sample, steps, random);
    const anchorSource = toDense(anonymizeCovariates(study.x));
    const saved = tuned.kernels.map((kernel, k) =>
      drawBasis(kernel, anchorSource, anchors[k], random),
    );
    const bases = saved.map((basis) => new Basis(basis));
    const { factor, coefficients } = computePosterior(bases, sample, tuned, study.weights);

    const size = coefficients.length;
    const deviations = new Float64Array(drawCount * size);
    const model = {
      bases: saved,
      carry: tuned.carry,
      coefficients: pack(coefficients.map((value) => scale * value)),
      deviations: '',
    };
    const metadata = { center, covariateCount: covariates.length };
    if (drawCount === 0) return { model, ...metadata };
    for (let draw = 0; draw < drawCount; draw++) {
      const noise = Float64Array.from({ length: size }, () => random.normal());
      deviations.set(factor.solveUpper(noise), draw * size);
    }
    const { arm, weights } = study;
    const [fitted, ...rowDeviations] = evaluateBlocks(
      bases,
      matrix,
      tuned.carry,
      Float64Array.from([...coefficients, ...deviations.subarray(0, ROW_DRAW_COUNT * size)]),
    );
    const predictOwnArm = ([baseline, effect]: Float64Array[]): Float64Array =>
      baseline.map((value, row) => value + arm[row] * effect[row]);
    const residuals = addScaled(target.slice(), predictOwnArm(fitted), -1);
    const information = target.map((_, row) => (weights?.[row] ?? 1) / tuned.noise[arm[row]]);
    const hatTrace = mean(
      rowDeviations.map((blocks) =>
        dot(
          information,
          predictOwnArm(blocks).map((value) => value * value),
        ),
      ),
    );
    // The mean variance of a fit is σ² df / n. The posterior takes the kernels as known, so its df, the
    // trace of the hat matrix, lacks the hyperparameters that the data determined.
    const kernelFactor = Math.sqrt(1 + tuned.countEffectiveParameters(random) / hatTrace);
    const influence = needsInfluence
      ? computeInfluence({
          arm,
          mean: fitted,
          draws: rowDeviations
            .values()
            .map((blocks) =>
              blocks.map((block, b) => addScaled(fitted[b].slice(), block, kernelFactor)),
            ),
          score: residuals.map((residual, row) => residual * information[row]),
          information,
          inverseLink: (value) => scale * value,
        })
      : undefined;
    if (effort === 'validation') return { model, ...metadata, influence };
    const spread =
      (scale * kernelFactor * estimateDesignFactor(study, residuals)) / Math.sqrt(drawCount);
    return {
      model: { ...model, deviations: pack(deviations.map((value) => spread * value)) },
      ...metadata,
      influence,
    };
  },
};
