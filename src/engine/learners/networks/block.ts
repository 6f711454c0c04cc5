import type { Tensor } from '@tensorflow/tfjs-core';
import type { Random } from '../../numeric/random.ts';
import {
  type Architecture,
  type BlockOptions,
  drawDropoutMask,
  initializeParameters,
  type Layer,
  listLayers,
} from './architecture.ts';
import type { Backend } from './backend.ts';

/** A forward pass that can still be differentiated. It lives only as long as the enclosing `tf.tidy`. */
export interface Pass {
  /** [network][row][output] */
  outputs: Float32Array;
  /** The last hidden layer, [network][row][unit]. */
  hidden(): Float32Array;
  /** Writes ∂loss/∂parameters into `gradient`, given ∂loss/∂outputs. */
  backward(outputGradient: Float32Array, gradient: Float32Array): void;
  /**
   * The same for the hidden layers alone, given ∂loss/∂`hidden()`. Returns ∂loss/∂pre-activations of the first layer,
   * as [network][row][unit].
   */
  backwardFromHidden(hiddenGradient: Float32Array, gradient: Float32Array): Float32Array;
}

/** What the backward pass needs of one layer. */
interface LayerTrace {
  input: Tensor;
  weights: Tensor;
  /** Before the activation. */
  linear: Tensor;
  /** After the activation, before dropout. */
  activated: Tensor;
  mask?: Tensor;
}

/**
 * Networks that run as one batch on TensorFlow.js. Their parameters are one flat array. The backward pass is
 * written out, because at these sizes the gradient tape costs more than the arithmetic.
 */
export class Block {
  readonly layers: Layer[];
  readonly parameters: Float32Array;
  private readonly tf: Backend;
  readonly architecture: Architecture;
  private readonly random: Random;

  constructor(tf: Backend, architecture: Architecture, random: Random) {
    this.tf = tf;
    this.architecture = architecture;
    this.random = random;
    this.layers = listLayers(architecture);
    this.parameters = initializeParameters(architecture, random);
  }

  /** Outputs and last hidden layer for `input`, [network][row][input]. With `dropout`, one random draw of them. */
  evaluate(input: Float32Array, dropout = false): { outputs: Float32Array; hidden: Float32Array } {
    // `tidy` would search arrays that it returns for tensors, element by element.
    let values!: ReturnType<Block['evaluate']>;
    this.tf.tidy(() => {
      const pass = this.forward(input, dropout);
      values = { outputs: pass.outputs, hidden: pass.hidden() };
    });
    return values;
  }

  forward(input: Float32Array, dropout: boolean): Pass {
    const { tf } = this;
    const { networks, inputs, activation } = this.architecture;
    const rows = input.length / (networks * inputs);
    const traces: LayerTrace[] = [];
    let current = this.tensor(input, rows, inputs);
    for (const layer of this.layers) {
      const { weightsAt, biasesAt, end, units } = layer;
      const weights = this.tensor(
        this.parameters.subarray(weightsAt, biasesAt),
        layer.inputs,
        units,
      );
      const biases = this.tensor(this.parameters.subarray(biasesAt, end), 1, units);
      const linear = tf.add(this.multiply(current, weights), biases);
      const isHidden = layer !== this.layers.at(-1);
      const activated = isHidden ? tf[activation](linear) : linear;
      const mask = isHidden && dropout ? this.drawMask(rows, units) : undefined;
      traces.push({ input: current, weights, linear, activated, mask });
      current = mask ? tf.mul(activated, mask) : activated;
    }
    return {
      outputs: current.dataSync<'float32'>(),
      hidden: () => traces.at(-1)!.input.dataSync<'float32'>(),
      backward: (outputGradient, gradient) => {
        this.backward(
          traces,
          this.tensor(outputGradient, rows, this.architecture.outputs),
          gradient,
        );
      },
      backwardFromHidden: (hiddenGradient, gradient) => {
        const delta = this.tensor(hiddenGradient, rows, this.layers.at(-1)!.inputs);
        return this.backward(traces.slice(0, -1), delta, gradient).dataSync<'float32'>();
      },
    };
  }

  /** Backpropagates from the output of the last of `traces`, and returns the first layer's delta. */
  private backward(traces: LayerTrace[], outputGradient: Tensor, gradient: Float32Array): Tensor {
    const { tf } = this;
    let delta = outputGradient;
    for (let index = traces.length - 1; index >= 0; index--) {
      const { input, weights, mask } = traces[index];
      const { weightsAt, biasesAt } = this.layers[index];
      if (index < this.layers.length - 1) delta = tf.mul(delta, this.slope(traces[index]));
      if (mask) delta = tf.mul(delta, mask);
      gradient.set(this.multiply(input, delta, 'left').dataSync(), weightsAt);
      gradient.set(tf.sum(delta, 1).dataSync(), biasesAt);
      if (index > 0) delta = this.multiply(delta, weights, 'right');
    }
    return delta;
  }

  /** The activation's derivative. */
  private slope({ linear, activated }: LayerTrace): Tensor {
    const { tf } = this;
    switch (this.architecture.activation) {
      case 'relu':
        return tf.step(linear);
      case 'elu':
        return tf.add(tf.clipByValue(activated, -1, 0), 1);
      case 'softplus':
        return tf.sigmoid(linear);
      case 'tanh':
        return tf.sub(1, tf.square(activated));
    }
  }

  /**
   * The product of each network's two matrices, one of them perhaps transposed. WASM has a SIMD path only for
   * one untransposed pair, so a lone network transposes first; and an outer product is a broadcast.
   */
  private multiply(left: Tensor, right: Tensor, transposed?: 'left' | 'right'): Tensor {
    const { tf } = this;
    const [networks, rows, columns] = right.shape;
    if (!transposed && rows === 1) return tf.mul(left, right);
    if (transposed === 'right' && columns === 1) {
      return tf.mul(left, tf.reshape(right, [networks, 1, rows]));
    }
    if (networks > 1) return tf.matMul(left, right, transposed === 'left', transposed === 'right');
    return tf.matMul(
      transposed === 'left' ? tf.transpose(left, [0, 2, 1]) : left,
      transposed === 'right' ? tf.transpose(right, [0, 2, 1]) : right,
    );
  }

  /** A term's subnetwork has one mask for all its slots, so that a draw is a whole curve. */
  private drawMask(rows: number, units: number): Tensor | undefined {
    const { networks, inputs, dropout, sharesMask } = this.architecture;
    if (dropout === 0) return undefined;
    const masks = sharesMask || inputs === 1 ? 1 : rows;
    return this.tensor(
      drawDropoutMask(networks * masks * units, dropout, this.random),
      masks,
      units,
    );
  }

  private tensor(values: Float32Array, rows: number, columns: number): Tensor {
    return this.tf.tensor(values, [this.architecture.networks, rows, columns], 'float32');
  }
}

/** One fully connected network. Its input is [row][input]. */
export function createDenseBlock(
  tf: Backend,
  options: BlockOptions & { inputs: number; outputs?: number },
  random: Random,
): Block {
  return new Block(tf, { outputs: 1, ...options, networks: 1 }, random);
}

/** One network for each term. Its input is [term][slot][input], of order 1. */
export function createAdditiveBlock(
  tf: Backend,
  { terms, ...options }: BlockOptions & { terms: number; inputs?: number; outputs?: number },
  random: Random,
): Block {
  return new Block(
    tf,
    { inputs: 1, outputs: 1, ...options, networks: terms, sharesMask: true },
    random,
  );
}
