import type { Task } from '../../context.ts';
import { Random } from '../../numeric/random.ts';
import { Chain } from './chain.ts';
import { createLeaveOneOutSums, type LeaveOneOutSums } from './leave-one-out.ts';
import { type Draw, type Model, sampleModel } from './model.ts';
import { learnNoise, type NoiseModel } from './noise.ts';

/** A stage of a chain. A sweep takes `steps` steps of the search, then redraws all else. */
export interface Stage {
  /** It works on a sample of at most this many rows. */
  rows: number;
  sweeps: number;
  steps: number;
  /** Whether its residuals set how the noise varies with the covariates in later stages. */
  learnsNoise?: boolean;
}

export interface ChainInput {
  model: Model;
  /** Each starts where the one before ended. The last gives the draws, and the others are burn-in. */
  stages: Stage[];
  drawCount: number;
  seed: number;
  /** Asks for leave-one-out predictions. The last stage must then have all the rows. */
  leavesOneOut?: boolean;
}

export interface ChainOutput {
  /** Evenly spaced over the last stage. */
  draws: Draw[];
  leaveOneOut?: LeaveOneOutSums;
}

/** At most this many of a chain's draws enter its leave-one-out predictions. */
const MAX_LEAVE_ONE_OUT_DRAWS = 12;

/** Runs one Markov chain. */
export const chainTask: Task<ChainInput, ChainOutput> = {
  name: 'bart-chain',
  run({ model, stages, drawCount, seed, leavesOneOut }) {
    const random = new Random(seed);
    const draws: Draw[] = [];
    const leaveOneOut = leavesOneOut ? createLeaveOneOutSums(model) : undefined;
    const spacing = Math.ceil(drawCount / MAX_LEAVE_ONE_OUT_DRAWS);
    let chain: Chain | undefined;
    let noise: NoiseModel | undefined;
    for (const [index, { rows, sweeps, steps, learnsNoise }] of stages.entries()) {
      const sample = sampleModel(model, rows, random);
      chain = new Chain(sample, random, chain, noise?.(sample.axes));
      const stageDrawCount = index === stages.length - 1 ? drawCount : 0;
      for (let sweep = 1; sweep <= sweeps; sweep++) {
        chain.sweep(steps);
        if ((draws.length + 1) * sweeps > sweep * stageDrawCount) continue;
        draws.push(chain.getDraw());
        if (leaveOneOut && draws.length % spacing === 0) chain.addLeaveOneOutDraw(leaveOneOut);
      }
      if (learnsNoise && !model.probit)
        noise = learnNoise(sample.axes, chain.computeStandardizedResiduals(), random);
    }
    return { draws, leaveOneOut };
  },
};
