import { type BinnedColumn, toBins } from '../../data/encoding/bins.ts';
import type { Covariates } from '../../data/encoding/covariates.ts';
import {
  createQuantileGrid,
  getAnonymizedSample,
  clampToFences,
} from '../../data/encoding/numeric-feature.ts';
import { clamp } from '../../numeric/statistics.ts';

/** Positions are clamped here, so that an outlier has bounded leverage on a slope. */
const MAX_DEVIATIONS = 8;
/** Extra cuts at these ranks from either end, where quantile bins are too wide to follow a slope. */
const TAIL_RANKS = [1, 2, 4, 7, 12, 20, 32];
const MAX_BINS = 240;
/** Surrogate values resolve nothing finer than this. */
const MIN_BIN_ROWS = 5;
/** Wide data gets coarser bins, which bounds the size of a saved model. */
const TOTAL_BINS = 30_000;

/** A binned column with each bin's position, which a soft split interpolates between. */
export interface Axis extends BinnedColumn {
  /** The standardised upper edge of each bin of recorded numbers. Empty for a category. */
  positions: Float64Array;
}

export function learnFineCuts(x: Covariates): number[][] {
  const maxBinCount = Math.min(TOTAL_BINS / x.features.length, x.rowCount / MIN_BIN_ROWS);
  const binCount = clamp(Math.floor(maxBinCount), 24, MAX_BINS);
  return x.features.map((feature, j) => {
    if (feature.kind === 'categorical') return [];
    const sorted = getAnonymizedSample(x.columns[j]);
    const tailCuts = TAIL_RANKS.filter((rank) => rank < sorted.length).flatMap((rank) => [
      sorted[rank],
      sorted[sorted.length - 1 - rank],
    ]);
    const cuts = new Set([...createQuantileGrid(sorted, binCount), ...tailCuts]);
    return [...cuts].sort((a, b) => a - b).slice(0, -1);
  });
}

export function toAxes(x: Covariates, cuts: number[][]): Axis[] {
  return toBins(x, cuts).columns.map((column, j) => {
    const feature = x.features[j];
    if (feature.kind === 'categorical') return { ...column, positions: new Float64Array(0) };
    const { center, scale, grid } = feature;
    const positions = Float64Array.from([...cuts[j], grid[grid.length - 1]], (edge) =>
      clamp((clampToFences(feature, edge) - center) / scale, -MAX_DEVIATIONS, MAX_DEVIATIONS),
    );
    return { ...column, positions };
  });
}
