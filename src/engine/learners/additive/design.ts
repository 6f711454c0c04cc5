import type { Covariates } from '../../data/encoding/covariates.ts';
import { type Axis, locateRows, countSlots } from './axis.ts';

/** A function of no covariate (the intercept), one, or a pair, and where its coefficients lie among all. */
export interface Term {
  axes: Axis[];
  start: number;
  size: number;
}

/** Row i has the entry `low[i]` in column `start + slot[i]`, and `high[i]` in the next. */
export interface SparseBand {
  start: number;
  slot: Uint16Array;
  low: Float32Array;
  high: Float32Array;
  /** Every row lies exactly on a slot, as for a category or a count: `low` is 1 and `high` is 0. */
  isIndicator?: boolean;
}

/** The sparse matrix B of hat functions, so that B·coefficients is the sum of the terms at each row. */
export interface Design {
  rowCount: number;
  terms: Term[];
  /** The number of columns. The last ones are padding, so that a band's second entry is always in range. */
  width: number;
  /** For each term. A pair has two, and its coefficients are indexed [first slot][second slot]. */
  bands: SparseBand[][];
}

/** Lays the terms' coefficients end to end. Appending terms moves none of the earlier ones. */
export function layOutTerms(axesOfTerms: Axis[][]): { terms: Term[]; width: number } {
  let start = 0;
  const terms = axesOfTerms.map((axes) => {
    const size = axes.reduce((product, axis) => product * countSlots(axis), 1);
    start += size;
    return { axes, start: start - size, size };
  });
  return { terms, width: start + 1 };
}

function createBands({ axes, start }: Term, x: Covariates): SparseBand[] {
  const { rowCount } = x;
  const [first, second] = axes.map((axis) => locateRows(axis, x.columns[axis.feature]));
  if (!second) {
    const slot = first?.slot ?? new Uint16Array(rowCount);
    const high = first?.fraction ?? new Float32Array(rowCount);
    const low = new Float32Array(rowCount);
    for (let row = 0; row < rowCount; row++) low[row] = 1 - high[row];
    return [{ start, slot, low, high, isIndicator: high.every((fraction) => fraction === 0) }];
  }
  const [last, stride] = [countSlots(axes[0]) - 1, countSlots(axes[1])];
  return [0, 1].map((side) => {
    const slot = new Uint16Array(rowCount);
    const [low, high] = [new Float32Array(rowCount), new Float32Array(rowCount)];
    for (let row = 0; row < rowCount; row++) {
      const share = side ? first.fraction[row] : 1 - first.fraction[row];
      slot[row] = Math.min(first.slot[row] + side, last) * stride + second.slot[row];
      high[row] = share * second.fraction[row];
      low[row] = share - high[row];
    }
    return { start, slot, low, high };
  });
}

/** `known` is a design of the same rows whose terms are the first of these. */
export function buildDesign(axesOfTerms: Axis[][], x: Covariates, known?: Design): Design {
  const { terms, width } = layOutTerms(axesOfTerms);
  const bands = terms.map((term, index) => known?.bands[index] ?? createBands(term, x));
  return { rowCount: x.rowCount, terms, width, bands };
}

/** Adds the bands' part of B·coefficients to `values`. */
export function addValues(
  bands: SparseBand[],
  coefficients: Float64Array,
  values: Float64Array,
): Float64Array {
  for (const { start, slot, low, high } of bands) {
    for (let row = 0; row < values.length; row++) {
      const column = start + slot[row];
      values[row] += low[row] * coefficients[column] + high[row] * coefficients[column + 1];
    }
  }
  return values;
}

/** B·coefficients */
export function evaluate(design: Design, coefficients: Float64Array): Float64Array {
  return addValues(design.bands.flat(), coefficients, new Float64Array(design.rowCount));
}

/** Bᵀ·values over the rows of each group, or over all rows as one group. */
export function project(
  { bands, width, rowCount }: Design,
  values: Float64Array,
  group: Uint8Array = new Uint8Array(rowCount),
  groupCount = 1,
): Float64Array[] {
  const sums = new Float64Array(groupCount * width);
  for (const { start, slot, low, high } of bands.flat()) {
    for (let row = 0; row < rowCount; row++) {
      const column = group[row] * width + start + slot[row];
      sums[column] += low[row] * values[row];
      sums[column + 1] += high[row] * values[row];
    }
  }
  return Array.from({ length: groupCount }, (_, g) => sums.subarray(g * width, (g + 1) * width));
}

/** A term's own part of a vector with one entry per column, as a view. */
export function sliceTerm(values: Float64Array, { start, size }: Term): Float64Array {
  return values.subarray(start, start + size);
}
