// A few doses far from the rest, such as typing errors, would decide the curve's slope by their leverage alone.
import { quote } from '../../data/names.ts';
import type { NumericColumn } from '../../data/table.ts';
import type { RowFilter } from '../../study/rows.ts';
import type { DosePair } from './choose-doses.ts';

/** The central range, which the curve spans, leaves out this share of the doses at each end. */
export const TAIL_SHARE = 0.025;
const MIN_TAIL_ROWS = 2;
/** An outlier lies more than this many widths of the central range beyond it. */
const MAX_DISTANCE = 2;

/**
 * Excludes the rows whose dose is an outlier. The central range includes the `named` doses, and is that of the
 * doses other than the median, since most rows may share one.
 * @param usable The doses of the rows with an outcome, without NaN.
 */
export function createOutlierFilter(
  { name, values }: NumericColumn,
  usable: Float64Array,
  { control, treated }: Partial<DosePair>,
): RowFilter {
  const sorted = usable.toSorted();
  const median = sorted[sorted.length >>> 1];
  const others = sorted.filter((dose) => dose !== median);
  const tailCount =
    others.length > 2 * MIN_TAIL_ROWS
      ? Math.max(Math.floor(TAIL_SHARE * others.length), MIN_TAIL_ROWS)
      : 0;
  const central = [
    others.at(tailCount),
    others.at(-1 - tailCount),
    median,
    control,
    treated,
  ].filter((dose) => dose !== undefined);
  const [low, high] = [Math.min(...central), Math.max(...central)];
  const margin = MAX_DISTANCE * (high - low);
  return {
    code: 'outlying-dose',
    reason: `a dose of ${quote(name)} far outside the usual range`,
    excludes: (row) => values[row] < low - margin || values[row] > high + margin,
  };
}
