import type { Split } from '../../../schema/split.ts';
import { learnSavedCuts, toBins } from '../../data/encoding/bins.ts';
import {
  type Covariates,
  selectCovariateRows,
  selectFeatures,
} from '../../data/encoding/covariates.ts';

const MAX_BINS = 64;

/** A split as a run of bins, `from` ≤ bin < `to`, which is one of its two sides. */
export interface CandidateSplit {
  split: Split;
  from: number;
  to: number;
  runIsLeft: boolean;
}

/** One covariate on the rows that choose the rule, with every split that a rule may make of it. */
export interface SearchColumn {
  feature: number;
  bins: Uint8Array;
  binCount: number;
  candidates: CandidateSplit[];
}

/** The scores Γ of the rows that choose the rule, and their weights, of mean 1. */
export interface ScoredRows {
  scores: Float64Array;
  weights: Float64Array;
}

/** Coarse bins are cut at the feature's own grid, which saves a sort. */
export function createSearchColumn(
  x: Covariates,
  feature: number,
  rows: Int32Array,
  resolution: 'coarse' | 'fine',
): SearchColumn {
  const one = selectCovariateRows(selectFeatures(x, [feature]), rows);
  const [described] = one.features;
  const grid = described.kind === 'numeric' ? described.grid : [];
  const cuts = resolution === 'fine' ? learnSavedCuts(one, MAX_BINS)[0] : grid.slice(0, -1);
  const [{ bins, binCount, missingBin }] = toBins(one, [cuts]).columns;
  const candidates: CandidateSplit[] = [];
  const addCandidate = (
    split: Omit<Split, 'feature'>,
    from: number,
    to: number,
    runIsLeft: boolean,
  ) => candidates.push({ split: { feature: described.name, ...split }, from, to, runIsLeft });

  if (described.kind === 'categorical') {
    described.levels.forEach((level, k) => {
      if (binCount > 2 || k === 1) addCandidate({ level }, k, k + 1, false);
    });
  } else if (missingBin === undefined) {
    cuts.forEach((threshold, k) => addCandidate({ threshold }, 0, k + 1, true));
  } else {
    addCandidate({ isMissing: true }, 0, missingBin, true);
    cuts.forEach((threshold, k) => {
      addCandidate({ threshold, missingLeft: false }, 0, k + 1, true);
      addCandidate({ threshold, missingLeft: true }, k + 1, missingBin, false);
    });
  }
  return { feature, bins, binCount, candidates };
}
