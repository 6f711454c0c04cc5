// Smooth surfaces over two columns, for interactions that no product or rule describes.
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import { countBelow } from '../../numeric/arrays.ts';
import { computeCellChiSquare, getNullMaximum, toSquaredZ } from '../../numeric/score-sums.ts';
import { mean } from '../../numeric/statistics.ts';
import { createVector } from '../../numeric/vectors.ts';
import type { Candidate } from './screen.ts';
import type { Bump, Inputs } from './terms.ts';

/** At each resolution, a grid of `cells`² tests for a surface, and `bumps`² radial basis functions fit it. */
const RESOLUTIONS = [
  { cells: 4, bumps: 6, minRows: 150 },
  { cells: 8, bumps: 12, minRows: 600 },
];
/** The outermost bumps lie at the quantiles of this normal score. */
const MAX_NORMAL_SCORE = 2.2;
/** A bump's standard deviation, relative to the distance to its neighbour. */
const RELATIVE_WIDTH = 0.75;
const MIN_BUMPS = 4;
const MAX_QUANTILE_ROWS = 2048;
/** A row's squared residual counts for at most this multiple of the mean. */
const MAX_RELATIVE_WEIGHT = 9;
/** A surface has many terms, so on large data it must also explain a fair share of the residuals. */
const MIN_EVIDENCE_PER_ROW = 0.003;

/** One column at one resolution. */
interface Axis {
  /** Each row's interval between quantiles. */
  cells: Uint8Array;
  cellCount: number;
  bumps: Bump[];
}

/** Some of a column's rows, in the order of its values, with their cumulative share of the weight. */
interface Distribution {
  order: Int32Array;
  cumulativeShares: Float64Array;
}

function createAxis(
  values: Float32Array,
  { order, cumulativeShares }: Distribution,
  resolution: (typeof RESOLUTIONS)[number],
): Axis {
  const listQuantiles = (length: number, getShare: (k: number) => number): number[] => [
    ...new Set(
      Array.from({ length }, (_, k) => values[order[countBelow(cumulativeShares, getShare(k))]]),
    ),
  ];
  const centers = listQuantiles(resolution.bumps, (k) =>
    normalCdf(MAX_NORMAL_SCORE * ((2 * k) / (resolution.bumps - 1) - 1), 0, 1),
  );
  const getInverseWidth = (k: number, neighbor: number): number =>
    1 / (RELATIVE_WIDTH * Math.abs(centers[neighbor] - centers[k])) || 0;
  const bumps = centers.map((center, k) => ({
    center,
    below: getInverseWidth(k, k - 1),
    above: getInverseWidth(k, k + 1),
  }));
  const edges = Float64Array.from(
    listQuantiles(resolution.cells - 1, (k) => (k + 1) / resolution.cells),
  );
  const cells = new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) cells[i] = countBelow(edges, values[i]);
  return { cells, cellCount: edges.length + 1, bumps };
}

function computeCappedSquares(residuals: Float64Array): Float64Array {
  const squares = createVector(residuals.length, (i) => residuals[i] * residuals[i]);
  const maxSquare = MAX_RELATIVE_WEIGHT * mean(squares);
  return createVector(squares.length, (i) => Math.min(squares[i], maxSquare));
}

/** Finds the pair of columns on which the residuals depend most, beyond each column alone. */
export class SurfaceSearch {
  private readonly orders = new Map<number, Int32Array>();
  private readonly inputs: Inputs;
  private readonly isAdaptive: boolean;

  /** @param isAdaptive Whether cells and bumps are denser where the residuals are large. */
  constructor(inputs: Inputs, isAdaptive: boolean) {
    this.inputs = inputs;
    this.isAdaptive = isAdaptive;
  }

  /** The best surface, with its evidence net of what the search finds by chance; nothing if none is left. */
  find(
    residuals: Float64Array,
    columns: number[],
    getDesignEffect: (pair: number[]) => number,
  ): Candidate[] {
    const weights = this.isAdaptive ? computeCappedSquares(residuals) : undefined;
    const eligible = columns
      .toSorted((a, b) => a - b)
      .map((column) => ({ column, axes: this.createAxes(column, weights) }))
      .filter(({ axes }) => axes[0]?.bumps.length >= MIN_BUMPS);
    const marginals = eligible.map(({ axes }) =>
      axes.map(({ cells, cellCount }) => computeCellChiSquare(residuals, cells, cellCount)),
    );
    const cells = new Uint8Array(residuals.length);
    const tests = eligible.flatMap(({ axes }, a) =>
      eligible.slice(0, a).flatMap((other, b) =>
        axes.map((first, level) => {
          const second = other.axes[level];
          for (let i = 0; i < cells.length; i++)
            cells[i] = first.cells[i] * second.cellCount + second.cells[i];
          const joint = computeCellChiSquare(residuals, cells, first.cellCount * second.cellCount);
          const statistic = Math.max(joint - marginals[a][level] - marginals[b][level], 0);
          const freedom = (first.cellCount - 1) * (second.cellCount - 1);
          // Clusters inflate the statistic's null mean too, so it is corrected before that mean is removed.
          const designEffect = getDesignEffect([other.column, eligible[a].column]);
          return {
            pair: [other, eligible[a]],
            evidence: toSquaredZ(statistic / designEffect, freedom),
          };
        }),
      ),
    );
    const [best] = tests.sort((a, b) => b.evidence - a.evidence);
    const evidence = best?.evidence - getNullMaximum(tests.length);
    if (!(evidence > MIN_EVIDENCE_PER_ROW * residuals.length)) return [];
    const [first, second] = best.pair;
    const pair = [first.column, second.column];
    const terms = first.axes.flatMap(({ bumps }, level) =>
      bumps.flatMap((a) => second.axes[level].bumps.map((b) => ({ columns: pair, bumps: [a, b] }))),
    );
    return [{ terms, evidence }];
  }

  /** An axis for each resolution that the number of rows allows. */
  private createAxes(column: number, weights?: Float64Array): Axis[] {
    const values = this.inputs.column(column);
    const length = Math.min(values.length, MAX_QUANTILE_ROWS);
    const order =
      this.orders.get(column) ??
      Int32Array.from({ length }, (_, k) => (k * values.length) / length).sort(
        (i, j) => values[i] - values[j],
      );
    this.orders.set(column, order);
    let total = 0;
    const cumulativeShares = new Float64Array(length)
      .map((_, k) => (total += weights?.[order[k]] ?? 1))
      .map((sum) => sum / total);
    return RESOLUTIONS.filter(({ minRows }) => values.length >= minRows).map((resolution) =>
      createAxis(values, { order, cumulativeShares }, resolution),
    );
  }
}
