import { Adam } from './adam.ts';
import type { Backend } from './backend.ts';
import type { Block } from './block.ts';

/** One step's data: an input for each block, and a loss on the blocks' outputs. */
export interface Batch {
  inputs: Float32Array[];
  /** Returns the loss, and writes ∂loss/∂outputs into `gradients`, which arrive zeroed. */
  loss(outputs: Float32Array[], gradients: Float32Array[]): number;
  /** Adds the gradient of a further penalty on the parameters of one block. */
  penalize?(block: number, gradient: Float32Array): void;
}

export interface TrainingOptions {
  learningRate: number;
  /** No look before this step counts. */
  minSteps?: number;
  maxSteps: number;
  /** Steps between looks at the loss. */
  checkEvery: number;
  /** Training stops after this many looks in a row without a fall of `tolerance`. Each halves the learning rate. */
  patience: number;
  /** In the loss's own units. */
  tolerance: number;
  /** Replaces the mean training loss in early stopping. The parameters at its minimum are kept. */
  heldOutLoss?(): number;
}

/** Minimises the loss plus each block's penalty by Adam, changing the blocks in place, until it stops falling. */
export function train(
  tf: Backend,
  blocks: Block[],
  nextBatch: (step: number) => Batch,
  options: TrainingOptions,
): { steps: number; loss: number } {
  const takeStep = createStepper(tf, blocks);
  let { learningRate } = options;
  let lowest = Infinity;
  let best: Float32Array[] | undefined;
  let stalls = 0;
  let steps = 0;
  while (steps < options.maxSteps && stalls < options.patience) {
    const count = Math.min(options.checkEvery, options.maxSteps - steps);
    let total = 0;
    for (let i = 0; i < count; i++) total += takeStep(nextBatch(steps++), learningRate);
    const loss = options.heldOutLoss?.() ?? total / count;
    if (steps < (options.minSteps ?? 0)) continue;
    stalls = loss < lowest - options.tolerance ? 0 : stalls + 1;
    if (stalls > 0) learningRate /= 2;
    if (loss < lowest) {
      lowest = loss;
      if (options.heldOutLoss) best = blocks.map((block) => block.parameters.slice());
    }
  }
  best?.forEach((parameters, index) => blocks[index].parameters.set(parameters));
  return { steps, loss: lowest };
}

function createStepper(tf: Backend, blocks: Block[]): (batch: Batch, rate: number) => number {
  const optimisers = blocks.map((block) => new Adam(block.parameters));
  const gradients = blocks.map((block) => new Float32Array(block.parameters.length));
  return (batch, learningRate) =>
    tf.tidy(() => {
      const passes = blocks.map((block, index) => block.forward(batch.inputs[index], true));
      const outputs = passes.map((pass) => pass.outputs);
      const outputGradients = outputs.map((output) => new Float32Array(output.length));
      let loss = batch.loss(outputs, outputGradients);
      blocks.forEach((block, index) => {
        passes[index].backward(outputGradients[index], gradients[index]);
        loss += addPenalty(block, gradients[index]);
        batch.penalize?.(index, gradients[index]);
        optimisers[index].step(gradients[index], learningRate);
      });
      return loss;
    });
}

/** Adds the penalty's gradient to `gradient`, and returns its value. */
function addPenalty({ architecture, layers, parameters }: Block, gradient: Float32Array): number {
  const { penalty } = architecture;
  let squares = 0;
  for (const { weightsAt, biasesAt } of layers) {
    for (let i = weightsAt; i < biasesAt; i++) {
      gradient[i] += penalty * parameters[i];
      squares += parameters[i] * parameters[i];
    }
  }
  return (penalty * squares) / 2;
}
