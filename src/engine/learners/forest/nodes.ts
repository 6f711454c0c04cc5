import type { BinnedColumn } from '../../data/encoding/bins.ts';

/**
 * Trees, one after another, each in preorder with one 32-bit word for a node.
 * - A split is positive: 15 bits of column, then the first and the last bin that go right.
 * - A leaf is negative: 15 bits of information, then 16 signed bits of moment.
 */
export interface Trees {
  nodes: Int32Array;
  /** What one step of a leaf's integers stands for. */
  momentUnit: number;
  informationUnit: number;
}

export const MAX_QUANTIZED_VALUE = 0x7fff;

export function encodeSplit(column: number, firstBin: number, lastBin: number): number {
  return (column << 16) | (firstBin << 8) | lastBin;
}

export function encodeLeaf(moment: number, information: number): number {
  return (1 << 31) | (information << 16) | (moment & 0xffff);
}

export const leafMoment = (node: number): number => (node << 16) >> 16;
export const leafInformation = (node: number): number => (node >> 16) & MAX_QUANTIZED_VALUE;

/** Moves the rows that go left to the front of the range, and returns where the others begin. */
export function partition(
  rows: Int32Array,
  start: number,
  end: number,
  node: number,
  columns: BinnedColumn[],
): number {
  const { bins } = columns[node >> 16];
  const first = (node >> 8) & 0xff;
  const last = node & 0xff;
  let middle = start;
  for (let i = start; i < end; i++) {
    const row = rows[i];
    const bin = bins[row];
    // Swapping always, and counting by a sign bit, leaves the processor no branch to mispredict.
    rows[i] = rows[middle];
    rows[middle] = row;
    middle += ((bin - first) | (last - bin)) >>> 31;
  }
  return middle;
}

/**
 * Sends `rows` down the tree that begins at `nodes[root]`, reordering them, and calls `visit` with each
 * leaf's range of them. Returns where the next tree begins.
 */
export function route(
  nodes: Int32Array,
  root: number,
  columns: BinnedColumn[],
  rows: Int32Array,
  visit: (leaf: number, start: number, end: number) => void,
): number {
  const ends = [rows.length];
  let start = 0;
  let at = root;
  while (ends.length > 0) {
    const node = nodes[at++];
    const end = ends[ends.length - 1];
    if (node >= 0) ends.push(partition(rows, start, end, node, columns));
    else {
      visit(node, start, end);
      start = end;
      ends.pop();
    }
  }
  return at;
}
