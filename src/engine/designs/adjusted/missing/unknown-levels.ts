// A level such as "Unknown" adjusts for as little as a blank cell does.
import type { Covariates } from '../../../data/encoding/covariates.ts';
import { indicesWhere } from '../../../numeric/arrays.ts';

/** Whole labels only, and none that may be a real state, as "declined" and "not applicable" are. */
const UNKNOWN_LABEL =
  /^(\?+|unk|unknown|missing|dk|refused|no (answer|response|data)|(don.?t|do not) know|not (answered|known|recorded|reported|stated|specified)|unspecified|prefer not to \w+)$/i;
/** A level with a larger share of the rows is the usual state, such as having no earlier contact. */
const MAX_UNKNOWN_SHARE = 0.5;

/** The covariates with each level that means "unknown" recoded as the missing level. */
export function mergeUnknownLevels(x: Covariates): Covariates {
  const [features, columns] = [[...x.features], [...x.columns]];
  x.features.forEach((feature, j) => {
    if (feature.kind !== 'categorical') return;
    const { levels } = feature;
    const codes = indicesWhere(levels.length, (code) => UNKNOWN_LABEL.test(levels[code].trim()));
    if (codes.length === 0 || levels.length - codes.length < 2) return;
    const unknownRows = indicesWhere(x.rowCount, (row) => codes.includes(x.columns[j][row]));
    if (unknownRows.length > MAX_UNKNOWN_SHARE * x.rowCount) return;
    const missingLevel = feature.missingLevel ?? codes[0];
    features[j] = { ...feature, missingLevel };
    columns[j] = x.columns[j].map((code) => (codes.includes(code) ? missingLevel : code));
  });
  return { ...x, features, columns };
}
