import { Adam } from '../networks/adam.ts';
import type { Block } from '../networks/block.ts';

/** Each group's prior standard deviation, and its step in those units. */
const WEIGHTS = { deviation: 0.3, learningRate: 0.13 };
const UNIT_GAINS = { deviation: 0.7, learningRate: 0.45 };
const NETWORK_GAINS = { deviation: 1.8, learningRate: 0.18 };

/** Parameters with a standard normal prior, trained by Adam. */
class ParameterGroup {
  readonly values: Float32Array;
  /** Of the negative log likelihood. `step` adds the prior's, and clears it. */
  readonly gradient: Float32Array;
  private readonly adam: Adam;

  constructor(length: number) {
    this.values = new Float32Array(length);
    this.gradient = new Float32Array(length);
    this.adam = new Adam(this.values);
  }

  step(learningRate: number): void {
    const { values, gradient } = this;
    for (let i = 0; i < values.length; i++) gradient[i] += values[i];
    this.adam.step(gradient, learningRate);
    gradient.fill(0);
  }
}

/**
 * Trains a block's hidden layers under a normal prior around their initial values. A unit of the first layer computes
 * exp(a + b) · (w·x + c), with a log gain a of its own and b of its subnetwork, like the ExU unit of Agarwal et al.
 * (2021): a few steps can then sharpen it into a jump, or flatten it into a line.
 */
export class HiddenOptimizer {
  private readonly block: Block;
  private readonly initial: Float32Array;
  /** The prior standard deviation of each hidden parameter. */
  private readonly deviations: Float32Array;
  /** For each parameter of the first layer, its unit's index among all subnetworks' units. */
  private readonly unitIndices: Int32Array;
  private readonly gains: Float32Array;
  private readonly weights: ParameterGroup;
  private readonly unitGains: ParameterGroup;
  private readonly networkGains: ParameterGroup;

  constructor(block: Block) {
    const { layers, parameters, architecture } = block;
    const { inputs, units, biasesAt, end } = layers[0];
    this.block = block;
    this.initial = parameters.slice(0, layers.at(-1)!.weightsAt);
    this.deviations = new Float32Array(this.initial.length).fill(WEIGHTS.deviation);
    for (const layer of layers.slice(1, -1)) {
      const deviation = WEIGHTS.deviation * Math.sqrt(2 / layer.inputs);
      this.deviations.fill(deviation, layer.weightsAt, layer.end);
    }
    this.unitIndices = new Int32Array(end).map((_, i) =>
      i < biasesAt ? Math.floor(i / (inputs * units)) * units + (i % units) : i - biasesAt,
    );
    this.gains = new Float32Array(end - biasesAt).fill(1);
    this.weights = new ParameterGroup(this.initial.length);
    this.unitGains = new ParameterGroup(this.gains.length);
    this.networkGains = new ParameterGroup(architecture.networks);
  }

  /** `gradient` is that of the negative log likelihood by the block's parameters; `rate` scales every step. */
  step(gradient: Float32Array, rate: number): void {
    const { initial, deviations, unitIndices, gains, weights, unitGains, networkGains } = this;
    const { parameters, layers } = this.block;
    const { units } = layers[0];
    for (let i = 0; i < initial.length; i++) weights.gradient[i] = gradient[i] * deviations[i];
    for (let i = 0; i < unitIndices.length; i++) {
      const unit = unitIndices[i];
      const byLogGain = gradient[i] * parameters[i];
      weights.gradient[i] *= gains[unit];
      unitGains.gradient[unit] += byLogGain * UNIT_GAINS.deviation;
      networkGains.gradient[Math.floor(unit / units)] += byLogGain * NETWORK_GAINS.deviation;
    }
    weights.step(rate * WEIGHTS.learningRate);
    unitGains.step(rate * UNIT_GAINS.learningRate);
    networkGains.step(rate * NETWORK_GAINS.learningRate);
    for (let unit = 0; unit < gains.length; unit++) {
      gains[unit] = Math.exp(
        UNIT_GAINS.deviation * unitGains.values[unit] +
          NETWORK_GAINS.deviation * networkGains.values[Math.floor(unit / units)],
      );
    }
    for (let i = 0; i < initial.length; i++)
      parameters[i] = initial[i] + deviations[i] * weights.values[i];
    for (let i = 0; i < unitIndices.length; i++) parameters[i] *= gains[unitIndices[i]];
  }
}
