import * as z from 'zod';
import { pack, unpack } from '../../numeric/packing.ts';
import type { Draw } from './model.ts';
import { type Branch, SHAPES, type Split } from './splits.ts';

/** Draws of a sum of branches. Each distinct branch is held once, with its value in the draws that have it. */
export interface Posterior {
  drawCount: number;
  leaves: { branch: Branch; draws: number[]; values: number[] }[];
}

export const packedPosteriorSchema = z.object({
  drawCount: z.number().int().positive(),
  structure: z.base64(),
  values: z.base64(),
});
export type PackedPosterior = z.infer<typeof packedPosteriorSchema>;

export function getSplitKey({ column, shape, bins }: Split): string {
  return `${column} ${shape} ${bins.join()}`;
}

/** The posterior of Σ `multipliers[coding]` × leaf value × branch. */
export function collectPosterior(draws: Draw[], multipliers: number[]): Posterior {
  const leaves = new Map<string, Posterior['leaves'][number]>();
  draws.forEach((draw, index) => {
    for (const { branch, coding, value } of draw) {
      if (multipliers[coding] === 0) continue;
      const key = branch.map(getSplitKey).sort().join('|');
      const leaf = leaves.get(key) ?? { branch, draws: [], values: [] };
      leaves.set(key, leaf);
      leaf.draws.push(index);
      leaf.values.push(Math.fround(multipliers[coding] * value));
    }
  });
  return { drawCount: draws.length, leaves: [...leaves.values()] };
}

/** The structure is a stream of small integers, in which every list follows its length. */
export function packPosterior({ drawCount, leaves }: Posterior): PackedPosterior {
  const structure = leaves.flatMap(({ branch, draws }) => [
    branch.length,
    ...branch.flatMap(({ column, shape, bins }) => [
      column,
      SHAPES.indexOf(shape),
      bins.length,
      ...bins,
    ]),
    draws.length,
    ...draws,
  ]);
  return {
    drawCount,
    structure: pack(Uint16Array.from(structure)),
    values: pack(Float32Array.from(leaves.flatMap((leaf) => leaf.values))),
  };
}

export function unpackPosterior(packed: PackedPosterior): Posterior {
  const structure = unpack(Uint16Array, packed.structure);
  const values = unpack(Float32Array, packed.values);
  let structureIndex = 0;
  let valueIndex = 0;
  const readInteger = () => structure[structureIndex++];
  const readList = <Item>(read: () => Item) => Array.from({ length: readInteger() }, read);
  const leaves: Posterior['leaves'] = [];
  while (structureIndex < structure.length) {
    const branch = readList(() => ({
      column: readInteger(),
      shape: SHAPES[readInteger()],
      bins: readList(readInteger),
    }));
    const draws = readList(readInteger);
    leaves.push({ branch, draws, values: draws.map(() => values[valueIndex++]) });
  }
  return { drawCount: packed.drawCount, leaves };
}
