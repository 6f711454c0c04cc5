import type { Task } from '../../../context.ts';
import { LOSSES } from '../../../learners/loss.ts';
import { type BackendName, loadBackend } from '../../../learners/networks/backend.ts';
import type { Block } from '../../../learners/networks/block.ts';
import { fitLastLayer, type Stratum } from '../../../learners/networks/last-layer.ts';
import { computeInputNorms } from '../../../learners/networks/sparsity.ts';
import { gather, indicesWhere } from '../../../numeric/arrays.ts';
import { pack } from '../../../numeric/packing.ts';
import { Random } from '../../../numeric/random.ts';
import { mean } from '../../../numeric/statistics.ts';
import { groupRowsByArm, type TrainingData } from './batches.ts';
import { Member, type SavedMember } from './member.ts';
import { listArmOutputs } from './plan.ts';
import { estimateDispersion, trainBlocks, type TrainingJob } from './train-blocks.ts';

export interface MemberJob extends TrainingJob {
  backend: BackendName;
  seed: number;
  /** How many posterior draws the Bayesian last layer keeps. Without it the last layer is not refitted. */
  drawCount?: number;
}

/** The last layer's cost grows with the cube of its size, so only this many inputs, over all outputs, skip to it. */
const MAX_SHORTCUTS = 128;

function findStrongestInputs(block: Block, count: number): number[] {
  const norms = computeInputNorms(block);
  return [...norms.keys()].sort((a, b) => norms[b] - norms[a]).slice(0, count);
}

/** The last layer's features for one arm's rows. The trained network's outputs for them go into `fitted`. */
function createStratum(
  member: Member,
  { x }: TrainingData,
  rows: Int32Array,
  arm: number,
  fitted: Float64Array,
): Stratum {
  const activations = member.activate(x, rows);
  const segments = member.segments.filter(({ arms }) => arms.includes(arm));
  const columns = segments.flatMap(({ first, count }) =>
    Array.from({ length: count }, (_, j) => first + j),
  );
  const features = new Float64Array(rows.length * columns.length);
  for (const segment of segments) {
    const { count } = segment;
    const values = member.features(segment, activations(segment.block, arm), rows.length);
    const offset = columns.indexOf(segment.first);
    for (let i = 0; i < rows.length; i++) {
      for (let j = 0; j < count; j++)
        features[i * columns.length + offset + j] = values[i * count + j];
    }
  }
  const sums = new Float64Array(rows.length);
  member.plan.blocks.forEach((plan, block) => {
    if (listArmOutputs(plan, arm).length > 0)
      member.addOutputs(sums, block, activations(block, arm).hidden, arm);
  });
  rows.forEach((row, i) => (fitted[row] = sums[i]));
  return { rows, columns, features };
}

/** The standard error of a constant added to the fitted values of these rows. */
function computeInterceptError(data: TrainingData, rows: Int32Array, fitted: Float64Array): number {
  const own = gather(fitted, rows);
  const { inverseLink, getVariance } = LOSSES[data.loss];
  const curvature = mean(own.map((score) => getVariance(inverseLink(score))));
  const weight = rows.length * (data.weights ? mean(gather(data.weights, rows)) : 1);
  return Math.sqrt(estimateDispersion(data, rows, own) / Math.max(weight * curvature, 0.25));
}

/** Trains one member of the ensemble, then fits its last layer again on every row. */
export const fitMemberTask: Task<MemberJob, { member: SavedMember; fitted: Float64Array }> = {
  name: 'dense-network-member',
  async run(job) {
    const { plan, data, drawCount } = job;
    const random = new Random(job.seed);
    const trained = trainBlocks(await loadBackend(job.backend), job, random);
    const outputCount = plan.blocks.flatMap((block) => block.outputs).length;
    const saved = {
      parameters: trained.blocks.map((block) => pack(block.parameters)),
      shortcuts: trained.blocks.map((block) =>
        findStrongestInputs(block, Math.floor(MAX_SHORTCUTS / outputCount)),
      ),
    };
    const member = new Member(plan, saved);
    const start = new Float64Array(data.x.rowCount);
    const strata = groupRowsByArm(data.arm, plan.armCount).map((rows, arm) =>
      createStratum(member, data, rows, arm, start),
    );
    const everyRow = indicesWhere(start.length, () => true);
    const dispersion = Math.max(trained.dispersion, estimateDispersion(data, everyRow, start));
    if (drawCount === undefined) {
      const levelErrors = strata.map(({ rows }) => computeInterceptError(data, rows, start));
      return { member: { ...saved, levelErrors }, fitted: start };
    }
    const { groups, penalties } = member;
    const problem = { ...data, strata, start, dispersion, groups, penalties };
    const { draws, fitted } = fitLastLayer(problem, drawCount, random);
    return { member: { ...saved, coefficients: pack(draws) }, fitted };
  },
};
