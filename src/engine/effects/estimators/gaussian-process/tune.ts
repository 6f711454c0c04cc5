import type { DenseMatrix } from '../../../data/encoding/dense.ts';
import { computeEvidenceGradient } from '../../../learners/kernel/evidence.ts';
import { type Kernel, readInputs } from '../../../learners/kernel/kernel.ts';
import { Adam } from '../../../learners/networks/adam.ts';
import { gather, indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import type { Random } from '../../../numeric/random.ts';
import { mean } from '../../../numeric/statistics.ts';

const BATCH_ROWS = 160;
const LEARNING_RATE = 0.2;
/** Prior standard deviation of each parameter about its start, on the scale that Adam moves it. */
const PRIOR_SD = 1.25;
/** A direction's entries are stored in units of this over √inputs. */
const DIRECTION_UNIT = 0.2;
const FISHER_DRAWS = 4;
const MIN_NOISE_VARIANCE = 1e-5;

/**
 * y = f(x) + noise without treatment, and y = carry f(x) + g(x) + noise with it (Kennedy and O'Hagan
 * 2000). A carry of 0 makes the arms unrelated; a carry of 1 makes g the effect.
 */
export interface Hyperparameters {
  kernels: Kernel[];
  carry: number;
  /** Each arm's noise variance. */
  noise: number[];
}

export interface TunedHyperparameters extends Hyperparameters {
  /**
   * How many of them the data determines: Σ F / (F + prior precision), with F each one's Fisher information (MacKay 1992).
   * Ignoring their correlations overcounts, and few draws undercount; the result is within about 15% of the full matrix's.
   */
  countEffectiveParameters(random: Random): number;
}

export interface Sample {
  matrix: DenseMatrix;
  arm: Uint8Array;
  /** Standardised. */
  target: Float64Array;
  /** The matrix columns of f, and of g. */
  inputs: number[][];
}

/** Parameters are offsets from the start: carry, two log noises, then each kernel's two log scales, log relevances and direction. */
function decodeParameters(parameters: Float32Array, inputs: number[][]): Hyperparameters {
  let index = 0;
  const readParameter = (): number => parameters[index++];
  return {
    carry: 1 + readParameter() / 3,
    noise: [0, 1].map(() => MIN_NOISE_VARIANCE + 0.2 * Math.exp(readParameter())),
    kernels: inputs.map((own, k) => ({
      inputs: own,
      linear: (k === 0 ? 0.5 : 0.1) * Math.exp(readParameter()),
      smooth: (k === 0 ? 1 : 0.2) * Math.exp(readParameter()),
      relevance: own.map(() => (0.7 * Math.exp(readParameter())) / Math.sqrt(own.length)),
      direction: own.map(() => (DIRECTION_UNIT * readParameter()) / Math.sqrt(own.length)),
    })),
  };
}

/** Maximises the marginal likelihood on random batches of rows (Chen et al. 2020), with the arms about evenly represented. */
export function tuneHyperparameters(
  { matrix, arm, target, inputs }: Sample,
  steps: number,
  random: Random,
): TunedHyperparameters {
  const parameters = Float32Array.from(
    { length: 7 + 2 * inputs.flat().length },
    () => 0.1 * random.normal(),
  );
  // If only some covariates may moderate the effect, `carry` is fixed at 1.
  const carryIsFree = inputs[0].length === inputs[1].length;
  parameters[0] = 0;
  const adam = new Adam(parameters);
  const byArm = [0, 1].map((own) => indicesWhere(arm.length, (row) => arm[row] === own));
  const treatedCount = Math.min(
    byArm[1].length,
    Math.max(BATCH_ROWS / 2, BATCH_ROWS - byArm[0].length),
  );
  const counts = [Math.min(byArm[0].length, BATCH_ROWS - treatedCount), treatedCount];
  const priorPrecision = (counts[0] + counts[1]) / arm.length / PRIOR_SD ** 2;

  /** The gradient of one batch's log marginal likelihood, for its own targets or for simulated ones. */
  const computeGradient = (generator: Random, isSimulated: boolean): number[] => {
    const rows = byArm.flatMap((own, k) => [
      ...generator.shuffle(own, counts[k]).subarray(0, counts[k]),
    ]);
    const { carry, noise, kernels } = decodeParameters(parameters, inputs);
    const loadings = [
      tabulate(rows.length, (i) => (i < counts[0] ? 1 : carry)),
      tabulate(rows.length, (i) => Number(i >= counts[0])),
    ];
    const gradient = computeEvidenceGradient(
      kernels.map((kernel, k) => ({
        kernel,
        values: readInputs(matrix, kernel.inputs, rows),
        loading: loadings[k],
      })),
      tabulate(rows.length, (i) => noise[arm[rows[i]]]),
      isSimulated ? generator : gather(target, rows),
    );
    const sumOverArm = (values: Float64Array, own: number): number =>
      values.reduce((sum, value, i) => (arm[rows[i]] === own ? sum + value : sum), 0);
    return [
      carryIsFree ? sumOverArm(gradient.components[0].loading, 1) / 3 : 0,
      sumOverArm(gradient.noise, 0),
      sumOverArm(gradient.noise, 1),
      ...gradient.components.flatMap(({ linear, smooth, relevance, direction }) => [
        linear,
        smooth,
        ...relevance,
        ...direction.map((slope) => (DIRECTION_UNIT * slope) / Math.sqrt(direction.length)),
      ]),
    ];
  };

  for (let step = 0; step < steps; step++) {
    const likelihoodGradient = computeGradient(random, false);
    adam.step(
      parameters.map((value, k) => priorPrecision * value - likelihoodGradient[k]),
      LEARNING_RATE * Math.min(1, 2 * (1 - step / steps)),
    );
  }
  return {
    ...decodeParameters(parameters, inputs),
    countEffectiveParameters(generator) {
      const gradients = Array.from({ length: FISHER_DRAWS }, () =>
        computeGradient(generator, true),
      );
      const shares = Array.from(parameters, (_, k) => {
        const information = mean(gradients.map((gradient) => gradient[k] ** 2));
        return information / (information + priorPrecision);
      });
      return shares.reduce((sum, share) => sum + share);
    },
  };
}
