import type { DenseMatrix } from '../../../data/encoding/dense.ts';
import { unpack } from '../../../numeric/packing.ts';
import { rowProducts } from '../../../numeric/products.ts';
import { Random } from '../../../numeric/random.ts';
import { Member, type SavedMember } from './member.ts';
import { listArmOutputs, type Plan } from './plan.ts';

/** A member's outcomes before the link function. Draw 0 is its estimate, and the rest spread around it. */
export interface Sampler {
  drawCount: number;
  /**
   * For each of `arms`, [draw][row] of the first `count` draws. With `omitsShared`, only the arms' difference
   * matters, so what every arm shares may be left out.
   */
  outcomes(
    x: DenseMatrix,
    rows: Int32Array,
    arms: number[],
    count: number,
    omitsShared: boolean,
  ): Float64Array[];
}

const DROPOUT_DRAWS = 100;

/** Whether an output of a block that adds to these arms is the same for every arm. */
function isShared({ armCount, blocks }: Plan, block: number, arms: number[]): boolean {
  return arms.length === armCount && blocks[block].armInputs === 0;
}

function createLastLayerSampler(
  member: Member,
  coefficients: Float32Array,
  spreadFactor: number,
): Sampler {
  const size = member.groups.length;
  const drawCount = coefficients.length / size;
  const bySegment = member.segments.map(({ first, count }) =>
    Float64Array.from({ length: drawCount * count }, (_, i) => {
      const column = first + (i % count);
      const mode = coefficients[column];
      return mode + spreadFactor * (coefficients[Math.floor(i / count) * size + column] - mode);
    }),
  );
  return {
    drawCount,
    outcomes(x, rows, arms, count, omitsShared) {
      const activations = member.activate(x, rows);
      return arms.map((arm) => {
        const sums = new Float64Array(count * rows.length);
        member.segments.forEach((segment, index) => {
          if (!segment.arms.includes(arm) || segment.count === 0) return;
          if (omitsShared && isShared(member.plan, segment.block, segment.arms)) return;
          const features = member.features(segment, activations(segment.block, arm), rows.length);
          const part = rowProducts(
            bySegment[index].subarray(0, count * segment.count),
            features,
            segment.count,
          );
          for (let i = 0; i < sums.length; i++) sums[i] += part[i];
        });
        return sums;
      });
    },
  };
}

/**
 * MC dropout (Gal and Ghahramani 2016). A draw's masks are seeded by its index, so all rows and arms share
 * them. Dropout never perturbs an output's bias, so each arm's intercept is drawn too: a flat effect would have no band.
 */
function createDropoutSampler(member: Member, levelErrors: number[]): Sampler {
  return {
    drawCount: 1 + DROPOUT_DRAWS,
    outcomes: (x, rows, arms, count, omitsShared) =>
      arms.map((arm) => {
        const sums = new Float64Array(count * rows.length);
        const levels = new Random(arm, 'level');
        for (let draw = 1; draw < count; draw++) {
          sums.fill(
            levelErrors[arm] * levels.normal(),
            draw * rows.length,
            (draw + 1) * rows.length,
          );
        }
        member.plan.blocks.forEach((plan, block) => {
          if (listArmOutputs(plan, arm).length === 0) return;
          if (omitsShared && plan.outputs.every((own) => isShared(member.plan, block, own))) return;
          const input = member.input(block, x, rows, arm);
          for (let draw = 0; draw < count; draw++) {
            const dropout = draw > 0 ? new Random(draw, 'dropout', block) : undefined;
            const hidden = member.networks[block].hidden(input, dropout);
            member.addOutputs(
              sums.subarray(draw * rows.length, (draw + 1) * rows.length),
              block,
              hidden,
              arm,
            );
          }
        });
        return sums;
      }),
  };
}

export function loadSampler(plan: Plan, saved: SavedMember, spreadFactor: number): Sampler {
  const member = new Member(plan, saved);
  return 'levelErrors' in saved
    ? createDropoutSampler(member, saved.levelErrors)
    : createLastLayerSampler(member, unpack(Float32Array, saved.coefficients), spreadFactor);
}
