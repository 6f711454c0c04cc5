import type { Random } from '../../numeric/random.ts';

export type Activation = 'relu' | 'elu' | 'softplus' | 'tanh';

/** What a user may choose for a block. */
export interface BlockOptions {
  /** The widths of the hidden layers; at least one. */
  layers: number[];
  activation: Activation;
  /** The share of hidden units that each training step drops. */
  dropout: number;
  /** λ in λ/2 · Σ weight², added to the loss. Biases go free. */
  penalty: number;
}

/** A stack of fully connected networks of one shape, each with its own inputs and weights. */
export interface Architecture extends BlockOptions {
  networks: number;
  inputs: number;
  outputs: number;
  /** Dropout removes the same units from every row of a pass. */
  sharesMask?: boolean;
}

/** Where a layer lies in the flat parameters: weights [network][input][unit], then biases [network][unit]. */
export interface Layer {
  inputs: number;
  units: number;
  weightsAt: number;
  biasesAt: number;
  end: number;
}

/** The hidden layers, then the linear output layer. */
export function listLayers({ networks, inputs, layers, outputs }: Architecture): Layer[] {
  const widths = [inputs, ...layers, outputs];
  let end = 0;
  return widths.slice(1).map((units, index) => {
    const weightsAt = end;
    const biasesAt = weightsAt + networks * widths[index] * units;
    end = biasesAt + networks * units;
    return { inputs: widths[index], units, weightsAt, biasesAt, end };
  });
}

/** The output layer starts this small, so that every function starts nearly flat. */
const OUTPUT_GAIN = 0.1;
/** With one input, the first layer's knots start spread over ± this. */
const KNOT_RANGE = 2;

/** Weights of variance 2 / fan-in (He et al. 2015), for inputs of order 1. */
export function initializeParameters(architecture: Architecture, random: Random): Float32Array {
  const layers = listLayers(architecture);
  const parameters = new Float32Array(layers.at(-1)!.end);
  for (const layer of layers) {
    const gain = layer === layers.at(-1) ? OUTPUT_GAIN : 1;
    const scale = gain * Math.sqrt(2 / Math.max(layer.inputs, 2));
    for (let i = layer.weightsAt; i < layer.biasesAt; i++) parameters[i] = scale * random.normal();
  }
  if (architecture.inputs === 1) {
    const { biasesAt } = layers[0];
    for (let i = 0; i < biasesAt; i++) {
      parameters[biasesAt + i] = parameters[i] * KNOT_RANGE * (2 * random.uniform() - 1);
    }
  }
  return parameters;
}

/** Inverted dropout: 0 with probability `rate`, otherwise 1 / (1 − rate). */
export function drawDropoutMask(length: number, rate: number, random: Random): Float32Array {
  const mask = new Float32Array(length);
  for (let i = 0; i < length; i++) if (random.uniform() >= rate) mask[i] = 1 / (1 - rate);
  return mask;
}
