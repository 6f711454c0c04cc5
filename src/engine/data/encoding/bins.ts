import { countBelow, allocateShared } from '../../numeric/arrays.ts';
import type { Covariates } from './covariates.ts';
import { createQuantileGrid, getAnonymizedSample, getSortedSample } from './numeric-feature.ts';

/** Covariates as small integers, for tree learners. */
export interface BinnedMatrix {
  rowCount: number;
  columns: BinnedColumn[];
}

export interface BinnedColumn {
  /** A number in bin b satisfies cuts[b − 1] < value ≤ cuts[b]; a category's bin is its level. */
  bins: Uint8Array;
  binCount: number;
  ordered: boolean;
  /** The last bin, if the fit saw missing numbers. Otherwise a missing number joins the median's bin. */
  missingBin?: number;
}

/** At most `maxBinCount` − 1 cuts for each numeric feature (`maxBinCount` ≤ 255), and none for a categorical one. */
export function learnCuts(
  x: Covariates,
  maxBinCount: number,
  getSample = getSortedSample,
): number[][] {
  return x.features.map((feature, j) =>
    feature.kind === 'numeric'
      ? createQuantileGrid(getSample(x.columns[j]), maxBinCount).slice(0, -1)
      : [],
  );
}

/** The same for a model that is saved: no cut is a rare value. */
export function learnSavedCuts(x: Covariates, maxBinCount: number): number[][] {
  return learnCuts(x, maxBinCount, getAnonymizedSample);
}

export function toBins(
  { rowCount, features, columns }: Covariates,
  cuts: number[][],
): BinnedMatrix {
  return {
    rowCount,
    columns: features.map((feature, j): BinnedColumn => {
      const column = columns[j];
      const bins = allocateShared(Uint8Array, rowCount);
      if (feature.kind === 'categorical') {
        bins.set(column);
        return { bins, binCount: feature.levels.length, ordered: false };
      }
      const edges = Float64Array.from(cuts[j]);
      const missingBin = feature.hasMissing ? edges.length + 1 : undefined;
      const fallbackBin = missingBin ?? countBelow(edges, feature.median);
      for (let row = 0; row < rowCount; row++) {
        bins[row] = Number.isNaN(column[row]) ? fallbackBin : countBelow(edges, column[row]);
      }
      return { bins, binCount: (missingBin ?? edges.length) + 1, ordered: true, missingBin };
    }),
  };
}
