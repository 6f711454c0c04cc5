import { LOSSES } from '../../../learners/loss.ts';
import type { Backend } from '../../../learners/networks/backend.ts';
import { Block } from '../../../learners/networks/block.ts';
import { addSparsityGradient } from '../../../learners/networks/sparsity.ts';
import { type Batch, train, type TrainingOptions } from '../../../learners/networks/train.ts';
import { gather } from '../../../numeric/arrays.ts';
import type { Random } from '../../../numeric/random.ts';
import { clamp, logit, mean } from '../../../numeric/statistics.ts';
import { sumByCluster } from '../../../numeric/grouping.ts';
import type { FitContext } from '../../estimator.ts';
import { ArmBatch, BatchSampler, groupRowsByArm, type TrainingData } from './batches.ts';
import { getArchitecture, type Plan } from './plan.ts';

export interface TrainingJob {
  plan: Plan;
  data: TrainingData;
  /** 1 for the rows that are held out, to decide when training stops. */
  heldOut: Uint8Array;
  sparsity: number;
  effort: FitContext['effort'];
}

const MIN_DISPERSION = 1e-6;
/** The penalty ramps up over these steps. At full strength from the start, it would zero inputs that act only through a product. */
const WARM_UP_STEPS = 200;

function planTraining(rowCount: number, effort: TrainingJob['effort']): TrainingOptions {
  return {
    learningRate: 0.03,
    minSteps: 1.5 * WARM_UP_STEPS,
    maxSteps: effort === 'full' ? Math.round(clamp(rowCount / 4, 700, 1500)) : 450,
    checkEvery: 50,
    patience: 3,
    // In log likelihood per row.
    tolerance: 0.003,
  };
}

/**
 * The variance of the weighted residuals' sum, as a multiple of what the likelihood allows for at unit noise.
 * It is the noise variance, enlarged by uneven weights and by residuals that move together in clusters.
 */
export function estimateDispersion(
  { outcome, loss, weights, clusters }: TrainingData,
  rows: Int32Array,
  fitted: Float64Array,
): number {
  const { inverseLink, getVariance, hasUnitDispersion } = LOSSES[loss];
  let expectedVariance = 0;
  const scores = fitted.map((value, i) => {
    const expected = inverseLink(value);
    const weight = weights?.[rows[i]] ?? 1;
    expectedVariance += weight * getVariance(expected);
    return weight * (outcome[rows[i]] - expected);
  });
  const squares = (values: ArrayLike<number>) =>
    Float64Array.from(values).reduce((sum, value) => sum + value * value, 0);
  const observed = Math.max(
    squares(scores),
    clusters ? squares(sumByCluster(scores, gather(clusters, rows))) : 0,
  );
  return Math.max(observed / (expectedVariance + 1e-9), hasUnitDispersion ? 1 : MIN_DISPERSION);
}

/** The first block to serve an arm starts at the overall log odds of a yes/no outcome. */
function initializeIntercept(blocks: Block[], plan: Plan, rate: number): void {
  const served = new Set<number>();
  plan.blocks.forEach(({ outputs: [arms] }, index) => {
    const { parameters, layers } = blocks[index];
    if (!served.has(arms[0])) parameters[layers.at(-1)!.biasesAt] = logit(rate);
    for (const arm of arms) served.add(arm);
  });
}

/** The weighted mean loss of a minibatch. */
function createBatchLoss(batch: ArmBatch, data: TrainingData, armWeights: number[]): Batch['loss'] {
  const { arm, outcome, weights } = data;
  const { evaluate, inverseLink } = LOSSES[data.loss];
  return (outputs, gradients) => {
    const fitted = batch.sum(outputs);
    const slopes = new Float64Array(fitted.length);
    let loss = 0;
    for (let i = 0; i < fitted.length; i++) {
      const row = batch.rows[i];
      const weight = armWeights[arm[row]] * (weights?.[row] ?? 1);
      loss += weight * evaluate(outcome[row], fitted[i]);
      slopes[i] = weight * (inverseLink(fitted[i]) - outcome[row]);
    }
    batch.scatterGradients(slopes, gradients);
    return loss;
  };
}

/**
 * Trains a plan's blocks on one loss. The penalty follows the dispersion of the held-out residuals, so it decreases as
 * the fit improves and increases if the blocks overfit.
 */
export function trainBlocks(
  tf: Backend,
  job: TrainingJob,
  random: Random,
): { blocks: Block[]; dispersion: number } {
  const { plan, data, heldOut } = job;
  const { x, arm, outcome, weights } = data;
  const { evaluate, getVariance, hasUnitDispersion } = LOSSES[data.loss];
  const blocks = plan.blocks.map((block) => new Block(tf, getArchitecture(block), random));
  const rate = clamp(mean(outcome, weights), 1e-3, 1 - 1e-3);
  if (data.loss === 'logistic') initializeIntercept(blocks, plan, rate);
  const training = groupRowsByArm(arm, plan.armCount, (row) => !heldOut[row]);
  const validationBatch = new ArmBatch(
    plan,
    x,
    groupRowsByArm(arm, plan.armCount, (row) => heldOut[row] === 1),
  );
  const rowCount = Math.max(arm.length - validationBatch.rows.length, 1);
  const sampler = new BatchSampler(training, clamp(rowCount / 24, 128, 512), random);
  const fisherInformations = plan.blocks.map(({ outputs: [arms] }) => {
    const rows = arms.reduce((sum, served) => sum + training[served].length, 0);
    return Math.max(rows, 1) * getVariance(rate);
  });
  let dispersion = 1;

  function createBatch(step: number): Batch {
    const batch = new ArmBatch(plan, x, sampler.sampleBatch());
    const strength = job.sparsity * Math.min(step / WARM_UP_STEPS, 1) ** 2;
    return {
      inputs: batch.inputs,
      loss: createBatchLoss(batch, data, sampler.armWeights),
      penalize(block, gradient) {
        const sparsity = {
          strength,
          standardError: Math.sqrt(dispersion / fisherInformations[block]),
          curvature: fisherInformations[block] / rowCount,
          gatedInputs: plan.blocks[block].columns.length,
        };
        addSparsityGradient(blocks[block], sparsity, gradient);
      },
    };
  }

  /** The negative log likelihood per held-out row, up to a constant. It also updates the dispersion. */
  function heldOutLoss(): number {
    const fitted = validationBatch.sum(
      blocks.map((block, b) => block.evaluate(validationBatch.inputs[b]).outputs),
    );
    dispersion = estimateDispersion(data, validationBatch.rows, fitted);
    const losses = fitted.map((value, i) => evaluate(outcome[validationBatch.rows[i]], value));
    const loss = mean(losses, weights && gather(weights, validationBatch.rows));
    return hasUnitDispersion ? loss : Math.log(loss + MIN_DISPERSION) / 2;
  }

  train(tf, blocks, createBatch, { ...planTraining(rowCount, job.effort), heldOutLoss });
  heldOutLoss();
  return { blocks, dispersion };
}
