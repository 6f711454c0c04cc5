import type { Feature } from '../../../schema/feature.ts';
import type { Split } from '../../../schema/split.ts';
import type { Covariates } from '../../data/encoding/covariates.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { quantile } from '../../numeric/statistics.ts';
import { formatRule } from '../../rules/format-rule.ts';
import { createLeftPredicate } from '../../rules/route.ts';
import { simplifySplits } from '../../rules/simplify-splits.ts';

const CUT_PROBABILITIES = [0.2, 0.5, 0.8];

export interface CovariateGroup {
  rows: Int32Array;
  getRule: () => string;
}

function listSplits(feature: Feature): Split[] {
  const { name } = feature;
  if (feature.kind === 'categorical') {
    const levels = feature.levels.length === 2 ? feature.levels.slice(1) : feature.levels;
    return levels.map((level) => ({ feature: name, level }));
  }
  const { grid, hasMissing } = feature;
  const thresholds = CUT_PROBABILITIES.map((probability) => quantile(grid, probability));
  return [...new Set(thresholds)].map((threshold) => ({
    feature: name,
    threshold,
    missingLeft: hasMissing ? true : undefined,
  }));
}

/** Each level of each category, and the rows on either side of three quantiles of each number. */
export function* listCovariateGroups(x: Covariates): Generator<CovariateGroup> {
  for (const feature of x.features) {
    const isOneOfMany = feature.kind === 'categorical' && feature.levels.length > 2;
    for (const split of listSplits(feature)) {
      const goesLeft = createLeftPredicate(split, x);
      for (const left of isOneOfMany ? [false] : [true, false]) {
        const rows = indicesWhere(x.rowCount, (row) => goesLeft(row) === left);
        if (rows.length === 0 || rows.length === x.rowCount) continue;
        const getRule = (): string => {
          const [simplified] = simplifySplits([{ ...split, path: '' }], x);
          return formatRule([{ split: simplified, left }], x.features);
        };
        yield { rows, getRule };
      }
    }
  }
}
