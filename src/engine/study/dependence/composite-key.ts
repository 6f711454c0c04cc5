// Units that only several columns identify together: a site and a number within it, or the baseline
// covariates of a table whose other covariates change between visits.
import { listDistinctValues } from '../../data/levels.ts';
import { type Column, getValuesOrCodes } from '../../data/table.ts';
import {
  estimateIntraclassCorrelation,
  groupByValue,
  type Grouping,
  intersectGroups,
} from '../../numeric/grouping.ts';
import { MIN_Z } from './dependence.ts';

/** Bounds on the search, whose time grows with the rows and the square of the columns. */
const MAX_ROWS = 20_000;
const MAX_COLUMNS = 16;
/** With more groups than this share of the rows, a grouping mostly labels rows. */
const MAX_GROUP_SHARE = 0.6;
const MIN_CORRELATION_GAIN = 0.01;
/** Below 1, since a few units of different arms agree in every column by chance. */
const MIN_KEY_CORRELATION = 0.75;

/**
 * Groups of rows that agree in some of the `columns` and in their arm. Forward selection adds the column
 * that most raises the intraclass correlation of the centred `treatment`.
 */
export function findCompositeKey(columns: Column[], treatment: Float64Array): Grouping | undefined {
  if (treatment.length > MAX_ROWS) return undefined;
  const maxGroupCount = Math.floor(MAX_GROUP_SHARE * treatment.length);
  const candidates = columns
    .filter(
      (column) =>
        column.kind === 'categorical' ||
        listDistinctValues(column.values, maxGroupCount).length < maxGroupCount,
    )
    .map((column) => groupByValue(getValuesOrCodes(column)))
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_COLUMNS);
  let best: { key?: Grouping; correlation: number } = { correlation: 0 };
  while (true) {
    const extended = candidates
      .map((candidate) => (best.key ? intersectGroups(best.key, candidate.codes) : candidate))
      .filter(({ count }) => count <= maxGroupCount)
      .map((key) => ({ key, ...estimateIntraclassCorrelation(treatment, key) }))
      .filter(
        ({ correlation, z }) => z > MIN_Z && correlation > best.correlation + MIN_CORRELATION_GAIN,
      )
      .sort((a, b) => b.correlation - a.correlation)
      .at(0);
    if (!extended) return best.correlation >= MIN_KEY_CORRELATION ? best.key : undefined;
    best = extended;
  }
}
