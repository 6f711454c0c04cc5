import * as z from 'zod';
import { pack, unpack } from '../../numeric/packing.ts';

/** Each feature's bin edges, as a saved model holds them. */
export const savedCutsSchema = z.array(z.base64());

export function packCuts(cuts: number[][]): string[] {
  return cuts.map((edges) => pack(Float64Array.from(edges)));
}

export function unpackCuts(saved: string[]): number[][] {
  return saved.map((text) => [...unpack(Float64Array, text)]);
}
