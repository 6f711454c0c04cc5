import { getNullMaximum, sumScoresByBin } from '../../numeric/score-sums.ts';
import { type Axis, isCurve, locateRows, countSlots } from './axis.ts';
import type { Grouping } from './quadratic-form.ts';
import { centerShape, createJumps, rescaleKnots, tabulateOnAxis, type Basis } from './bases.ts';
import { combine, dot } from '../../numeric/vectors.ts';

/** A covariate cut into a few bins, and the simple centred shapes on them that a screen tries. */
export interface Probe {
  bins: Uint8Array;
  binCount: number;
  shapes: Basis;
}

/** Each row goes to its nearest knot. The shapes are the jumps, a line and a bowl. */
export function toProbe(axis: Axis, column: Float64Array): Probe {
  const { slot, fraction } = locateRows(axis, column);
  const bins = new Uint8Array(column.length);
  const mass = new Float64Array(countSlots(axis));
  for (let row = 0; row < bins.length; row++) {
    bins[row] = slot[row] + Number(fraction[row] > 0.5);
    mass[bins[row]]++;
  }
  const at = rescaleKnots(axis);
  const smooth = isCurve(axis)
    ? [
        tabulateOnAxis(axis, (k) => at[k]),
        tabulateOnAxis(axis, (k) => Math.abs(2 * k + 1 - at.length)),
      ]
    : [];
  const shapes = [...smooth, ...createJumps(axis)].map((shape) => centerShape(shape, mass));
  return { bins, binCount: mass.length, shapes };
}

/** Score tests of what covariates and pairs of them would add to a fit, from its weighted residuals and their variances. */
export class Screen {
  private readonly constant: Probe;
  private readonly grouping: Grouping;
  private readonly weightedResiduals: Float64Array;
  private readonly variances: Float64Array;
  /** A buffer for the cell of each row. */
  private readonly cells: Int32Array;

  constructor(grouping: Grouping, weightedResiduals: Float64Array, variances: Float64Array) {
    this.grouping = grouping;
    this.weightedResiduals = weightedResiduals;
    this.variances = variances;
    this.cells = new Int32Array(variances.length);
    const bins = new Uint8Array(weightedResiduals.length);
    this.constant = { bins, binCount: 1, shapes: [Float64Array.of(1)] };
  }

  /**
   * For each block, the largest z² = (Σ f·r)² / Σ f²·var(r) over the probe's shapes f, or over the products of two
   * probes' shapes, where r is the weighted residual times the block's loading.
   */
  evidence(first: Probe, second = this.constant): number[] {
    const { sums, squares } = this.sumCells(first, second);
    const { loadings } = this.grouping;
    return loadings[0].map((_, block) => {
      const factors = loadings.map((loading) => loading[block]);
      const blockSums = combine(sums, factors);
      const blockSquares = combine(
        squares,
        factors.map((factor) => factor * factor),
      );
      return largestStatistic(first, second, blockSums, blockSquares);
    });
  }

  /** By group, then [first bin][second bin]. */
  private sumCells(first: Probe, second: Probe): Record<'sums' | 'squares', Float64Array[]> {
    const { weightedResiduals, variances } = this;
    const { group, loadings } = this.grouping;
    const [height, stride] = [first.binCount, second.binCount];
    const [firstBins, secondBins] = [first.bins, second.bins];
    const { cells } = this;
    for (let row = 0; row < group.length; row++)
      cells[row] = (group[row] * height + firstBins[row]) * stride + secondBins[row];
    const size = height * stride;
    const totals = sumScoresByBin(cells, loadings.length * size, weightedResiduals, variances);
    const [sums, squares] = [totals.sums, totals.squares].map((values) =>
      loadings.map((_, g) => values.subarray(g * size, (g + 1) * size)),
    );
    return { sums, squares };
  }
}

function largestStatistic(
  first: Probe,
  second: Probe,
  sums: Float64Array,
  squares: Float64Array,
): number {
  const stride = second.binCount;
  const [partSums, partSquares] = [new Float64Array(stride), new Float64Array(stride)];
  let largest = 0;
  for (const shape of first.shapes) {
    partSums.fill(0);
    partSquares.fill(0);
    for (let i = 0; i < shape.length; i++) {
      for (let k = 0; k < stride; k++) {
        partSums[k] += shape[i] * sums[i * stride + k];
        partSquares[k] += shape[i] * shape[i] * squares[i * stride + k];
      }
    }
    for (const other of second.shapes) {
      let variance = 1e-12;
      for (let k = 0; k < stride; k++) variance += other[k] * other[k] * partSquares[k];
      largest = Math.max(largest, dot(other, partSums) ** 2 / variance);
    }
  }
  return largest;
}

/** The z² that the largest of this many null statistics passes about once in fifty times. */
export function screenThreshold(tests: number): number {
  return getNullMaximum(tests) + 6;
}
