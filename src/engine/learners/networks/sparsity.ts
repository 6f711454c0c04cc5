import { clamp } from '../../numeric/statistics.ts';
import type { Block } from './block.ts';

/** The group penalty's slope at zero, in standard errors of the loss's gradient. */
const PENALTY_SLOPE = 2;
/** The length of an input's weights at which that slope has halved, and the weight decay, both at a noise scale of 1. */
const HALF_SLOPE_NORM = 0.7;
const DECAY = 0.2;
/** The noise scale is 1 for this many rows of noise of variance 1. */
const ROWS_AT_UNIT_NOISE = 300;

export interface Sparsity {
  /** A factor on the whole penalty. */
  strength: number;
  /** The standard error with which the block's data would fix a constant output. */
  standardError: number;
  /** The loss's second derivative in such a constant. */
  curvature: number;
  /** Only the first so many inputs can be switched off. */
  gatedInputs: number;
}

/** The length of the first-layer weights that leave each input of a lone network. */
export function computeInputNorms({
  layers: [{ inputs, units }],
  parameters,
}: Block): Float64Array {
  const norms = new Float64Array(inputs);
  for (let input = 0, at = 0; input < inputs; input++) {
    let squares = 0;
    for (let unit = 0; unit < units; unit++, at++) squares += parameters[at] * parameters[at];
    norms[input] = Math.sqrt(squares);
  }
  return norms;
}

/**
 * Adds the gradient of s · (PENALTY_SLOPE · Σ k log(1 + ‖wⱼ‖ / k) + DECAY · noiseScale · Σ weight² / 2), where wⱼ leaves input j,
 * k = HALF_SLOPE_NORM · noiseScale, and s is the standard error of the loss's gradient. Like the group lasso, the first part holds
 * an input at zero until its gradient stands out from the noise; past the knee it lets go, so strong inputs are
 * hardly shrunk. Both parts fade as rows are added or noise falls.
 */
export function addSparsityGradient(
  block: Block,
  sparsity: Sparsity,
  gradient: Float32Array,
): void {
  const { layers, parameters } = block;
  const { units } = layers[0];
  const scale = sparsity.strength * sparsity.standardError * sparsity.curvature;
  const noiseScale = clamp(sparsity.standardError * Math.sqrt(ROWS_AT_UNIT_NOISE), 0.1, 3);
  const norms = computeInputNorms(block);
  for (let input = 0; input < sparsity.gatedInputs; input++) {
    const shrinkage =
      (PENALTY_SLOPE * scale) /
      ((norms[input] + 1e-4) * (1 + norms[input] / (HALF_SLOPE_NORM * noiseScale)));
    for (let at = input * units; at < (input + 1) * units; at++)
      gradient[at] += shrinkage * parameters[at];
  }
  const decay = DECAY * noiseScale * scale;
  for (const { weightsAt, biasesAt } of layers) {
    for (let at = weightsAt; at < biasesAt; at++) gradient[at] += decay * parameters[at];
  }
}
