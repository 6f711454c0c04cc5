import type { Random } from '../../numeric/random.ts';
import type { Basis } from '../additive/bases.ts';

import { sliceTerm } from '../additive/design.ts';
import {
  computeSlotWeights,
  type QuadraticForm,
  termPrecision,
} from '../additive/quadratic-form.ts';
import type { Member } from '../additive/term-sampler.ts';
import { createVector } from '../../numeric/vectors.ts';
import type { BlockOptions } from '../networks/architecture.ts';
import type { Backend } from '../networks/backend.ts';
import { createAdditiveBlock, type Block } from '../networks/block.ts';
import { centerTerm, computeMarginals, encodeTerm } from './encoding.ts';

/**
 * The size of the first layer's initial weights. Units start smooth, and training sharpens those that need it. Dropout
 * penalises the cancelling weights that smooth units need, so with it they start sharper.
 */
const INITIAL_GAIN = { plain: 0.6, dropout: 1 };
/** Inputs also reach the output layer directly, multiplied by this times √(last hidden width). */
const SKIP_GAIN = 0.3;

/** A subnetwork per term in each block, or one per term with an output for each block. */
export type Architectures =
  { baseline: BlockOptions; effect: BlockOptions } | { shared: BlockOptions };

/** One output of one subnetwork, which is one term of one block. */
export interface Head {
  member: Member;
  /** The index of the subnetwork in its batch, and of the output in the subnetwork. */
  network: number;
  output: number;
  marginals: Float64Array[];
  /** [input][slot] */
  inputs: Float64Array[];
}

/** Subnetworks of one architecture that are evaluated together on their terms' slots, padded to one size. */
export class SubnetworkBatch {
  readonly block: Block;
  readonly heads: Head[];
  /** [network][slot][input] */
  readonly input: Float32Array;
  readonly slotCount: number;
  /** The width of the last hidden layer. */
  readonly unitCount: number;

  /** `networks` lists the members that each subnetwork outputs. They share one term. */
  constructor(
    tf: Backend,
    networks: Member[][],
    options: BlockOptions,
    form: QuadraticForm,
    random: Random,
  ) {
    this.heads = networks.flatMap((members, network) =>
      members.map((member, output) => {
        const weights = computeSlotWeights(termPrecision(form, member.block, member.term));
        const marginals = computeMarginals(member.term, weights);
        return { member, network, output, marginals, inputs: encodeTerm(member.term, marginals) };
      }),
    );
    const inputs = Math.max(...this.heads.map((head) => head.inputs.length));
    const outputs = Math.max(...networks.map((members) => members.length));
    this.slotCount = Math.max(...networks.map(([{ term }]) => term.size));
    this.unitCount = options.layers.at(-1)!;
    this.block = createAdditiveBlock(
      tf,
      { ...options, terms: networks.length, inputs, outputs },
      random,
    );
    this.input = new Float32Array(networks.length * this.slotCount * inputs);
    for (const head of this.heads.filter(({ output }) => output === 0)) {
      head.inputs.forEach((values, j) => this.writeColumn(this.input, head, j, values));
      this.initializeFirstLayer(head, random);
    }
  }

  /** One column of a [network][slot][column] array, at a head's slots. */
  readColumn(array: Float32Array, { network, member }: Head, column: number): Float64Array {
    const width = this.getWidth(array);
    const start = network * this.slotCount * width + column;
    return createVector(member.term.size, (slot) => array[start + slot * width]);
  }

  /** Adds `values` to one column of a [network][slot][column] array. */
  writeColumn(array: Float32Array, { network }: Head, column: number, values: Float64Array): void {
    const width = this.getWidth(array);
    const start = network * this.slotCount * width + column;
    for (let slot = 0; slot < values.length; slot++) array[start + slot * width] += values[slot];
  }

  /** What a head's output layer reads, as [feature][slot]: the last hidden layer, then the inputs. */
  readFeatures(hidden: Float32Array, head: Head): Float64Array {
    const { unitCount, slotCount } = this;
    const { size } = head.member.term;
    const features = new Float64Array((unitCount + head.inputs.length) * size);
    for (let slot = 0; slot < size; slot++) {
      const start = (head.network * slotCount + slot) * unitCount;
      for (let unit = 0; unit < unitCount; unit++)
        features[unit * size + slot] = hidden[start + unit];
      for (let j = 0; j < head.inputs.length; j++)
        features[(unitCount + j) * size + slot] =
          SKIP_GAIN * Math.sqrt(unitCount) * head.inputs[j][slot];
    }
    return features;
  }

  /** The index among the block's parameters of the weight from one hidden unit to a head. */
  getOutputWeightIndex({ network, output }: Head, unit: number): number {
    const { weightsAt, units } = this.block.layers.at(-1)!;
    return weightsAt + (network * this.unitCount + unit) * units + output;
  }

  /** Overwrites each head's term in `coefficients` with its centred output. */
  writeTerms(outputs: Float32Array, coefficients: Float64Array[]): void {
    for (const head of this.heads) {
      const values = centerTerm(this.readColumn(outputs, head, head.output), head.marginals);
      sliceTerm(coefficients[head.member.block], head.member.term).set(values);
    }
  }

  /** The derivatives of a head's output at its slots by the weights of its output layer and the first layer's biases. */
  computeJacobians(tf: Backend): Map<Head, { output: Basis; hidden: Basis }> {
    const { block, heads, unitCount } = this;
    const jacobians = new Map<Head, { output: Basis; hidden: Basis }>();
    tf.tidy(() => {
      const pass = block.forward(this.input, false);
      const hidden = pass.hidden();
      for (const sameOutput of Map.groupBy(heads, (head) => head.output).values()) {
        const gradient = new Float32Array(hidden.length);
        for (const head of sameOutput) {
          for (let unit = 0; unit < unitCount; unit++) {
            const weight = block.parameters[this.getOutputWeightIndex(head, unit)];
            this.writeColumn(gradient, head, unit, new Float64Array(this.slotCount).fill(weight));
          }
        }
        const deltas = pass.backwardFromHidden(gradient, new Float32Array(block.parameters.length));
        for (const head of sameOutput) {
          const { size } = head.member.term;
          const features = this.readFeatures(hidden, head);
          const createBasis = (length: number, read: (index: number) => Float64Array): Basis =>
            Array.from({ length }, (_, index) => centerTerm(read(index), head.marginals));
          jacobians.set(head, {
            output: createBasis(features.length / size, (i) =>
              features.subarray(i * size, (i + 1) * size),
            ),
            hidden: createBasis(block.layers[0].units, (i) => this.readColumn(deltas, head, i)),
          });
        }
      }
    });
    return jacobians;
  }

  private getWidth(array: Float32Array): number {
    return array.length / (this.block.architecture.networks * this.slotCount);
  }

  /** Each unit's pre-activation is zero at one slot. The slots are drawn by stratified sampling. */
  private initializeFirstLayer({ network, inputs, member }: Head, random: Random): void {
    const { parameters, layers, architecture } = this.block;
    const gain = INITIAL_GAIN[architecture.dropout > 0 ? 'dropout' : 'plain'];
    const { weightsAt, biasesAt, units, inputs: width } = layers[0];
    const { axes, size } = member.term;
    const isSingleNumber = axes.length === 1 && axes[0].ordered;
    for (let unit = 0; unit < units; unit++) {
      const slot = Math.floor(((unit + random.uniform()) / units) * size);
      // Each unit of a single number starts on one of its inputs, and the signs alternate.
      const drawWeight = (j: number): number =>
        isSingleNumber
          ? (-1) ** unit * Number(j === (unit >> 1) % inputs.length)
          : Math.SQRT1_2 * random.normal();
      let bias = 0;
      for (let j = 0; j < width; j++) {
        const weight = j < inputs.length ? gain * drawWeight(j) : 0;
        parameters[weightsAt + (network * width + j) * units + unit] = weight;
        bias -= weight * (inputs[j]?.[slot] ?? 0);
      }
      parameters[biasesAt + network * units + unit] = bias;
    }
  }
}

/** Subnetworks for every member but the intercepts, batched by architecture and by size to limit padding. */
export function createSubnetworks(
  tf: Backend,
  members: Member[],
  architectures: Architectures,
  form: QuadraticForm,
  random: Random,
): SubnetworkBatch[] {
  const modeled = members.filter(({ term }) => term.axes.length > 0);
  const groups: [BlockOptions, Member[][]][] =
    'shared' in architectures
      ? [[architectures.shared, [...Map.groupBy(modeled, ({ term }) => term).values()]]]
      : [
          [architectures.baseline, modeled.filter(({ block }) => block === 0).map((m) => [m])],
          [architectures.effect, modeled.filter(({ block }) => block > 0).map((m) => [m])],
        ];
  const getSizeClass = ([{ term }]: Member[]): string =>
    `${term.axes.every((axis) => axis.ordered || axis.knots.length < 3)} ${Math.ceil(Math.log2(term.size + 0.5) / 2)}`;
  return groups.flatMap(([options, networks]) =>
    [...Map.groupBy(networks, getSizeClass).values()].map(
      (batch) => new SubnetworkBatch(tf, batch, options, form, random),
    ),
  );
}
