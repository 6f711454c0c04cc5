import { rowProducts, transpose } from '../../numeric/products.ts';
import type { Random } from '../../numeric/random.ts';
import { type Activation, type Architecture, drawDropoutMask, listLayers } from './architecture.ts';

function activate(values: Float64Array, activation: Activation): void {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (activation === 'softplus') values[i] = value > 30 ? value : Math.log1p(Math.exp(value));
    else if (activation === 'tanh') values[i] = Math.tanh(value);
    else if (value < 0) values[i] = activation === 'elu' ? Math.exp(value) - 1 : 0;
  }
}

/** A trained lone network on typed arrays, for prediction without TensorFlow.js. Matrices are row by row. */
export class PlainNetwork {
  private readonly layers: { inputs: number; weights: Float64Array; biases: Float32Array }[];
  private readonly architecture: Architecture;

  constructor(architecture: Architecture, parameters: Float32Array) {
    this.architecture = architecture;
    this.layers = listLayers(architecture).map(({ inputs, units, weightsAt, biasesAt, end }) => ({
      inputs,
      weights: transpose(Float64Array.from(parameters.subarray(weightsAt, biasesAt)), units),
      biases: parameters.subarray(biasesAt, end),
    }));
  }

  /** The last hidden layer. With `dropout`, the same randomly chosen units are dropped for every row. */
  hidden(input: Float64Array, dropout?: Random): Float64Array {
    let values = input;
    for (let index = 0; index < this.layers.length - 1; index++) {
      values = this.linear(values, index);
      activate(values, this.architecture.activation);
      if (!dropout) continue;
      const mask = drawDropoutMask(
        this.architecture.layers[index],
        this.architecture.dropout,
        dropout,
      );
      for (let i = 0; i < values.length; i++) values[i] *= mask[i % mask.length];
    }
    return values;
  }

  outputs(hidden: Float64Array): Float64Array {
    return this.linear(hidden, this.layers.length - 1);
  }

  private linear(input: Float64Array, index: number): Float64Array {
    const { inputs, weights, biases } = this.layers[index];
    const values = rowProducts(input, weights, inputs);
    for (let at = 0; at < values.length; at += biases.length) {
      for (let unit = 0; unit < biases.length; unit++) values[at + unit] += biases[unit];
    }
    return values;
  }
}
