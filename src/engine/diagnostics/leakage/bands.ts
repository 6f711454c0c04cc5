import gammaln from '@stdlib/math-base-special-gammaln';
import { quantile } from '../../numeric/statistics.ts';

const MAX_BANDS = 12;
/** Bands touch if the space between their middle 80% is under this share of those two widths. */
const MAX_RELATIVE_GAP = 0.3;

/** The outcomes that go with each of the column's values, sorted; nothing once two such ranges overlap. */
function findDisjointRanges(
  column: Float64Array,
  outcome: Float64Array,
): Float64Array[] | undefined {
  const ranges = new Map<number, { minimum: number; maximum: number; values: number[] }>();
  for (let row = 0; row < column.length; row++) {
    const value = outcome[row];
    const own = ranges.get(column[row]) ?? { minimum: value, maximum: value, values: [] };
    ranges.set(column[row], own);
    own.minimum = Math.min(own.minimum, value);
    own.maximum = Math.max(own.maximum, value);
    own.values.push(value);
    if (ranges.size > MAX_BANDS) return undefined;
    for (const other of ranges.values())
      if (other !== own && other.minimum <= own.maximum && own.minimum <= other.maximum)
        return undefined;
  }
  return [...ranges.values()]
    .sort((a, b) => a.minimum - b.minimum)
    .map(({ values }) => Float64Array.from(values).sort());
}

/**
 * The evidence, as −log p under label permutation, that the column sorts the outcome into bands, as "spent anything"
 * or "quartile of income" does. It is 0 unless two bands touch or one is a single value, since a baseline
 * covariate with a huge effect also separates the outcome, but leaves a space between its groups.
 */
export function computeBandingEvidence(column: Float64Array, outcome: Float64Array): number {
  const bands = findDisjointRanges(column, outcome) ?? [];
  const middles = bands.map((band) => [quantile(band, 0.1), quantile(band, 0.9)]);
  const touch = middles.slice(1).some(([from, to], k) => {
    const [lowerFrom, lowerTo] = middles[k];
    return from - lowerTo < MAX_RELATIVE_GAP * (to - from + lowerTo - lowerFrom);
  });
  if (!touch && !bands.some((band) => band.length > 1 && band[0] === band.at(-1))) return 0;
  return bands.reduce(
    (evidence, band) => evidence - gammaln(band.length + 1),
    gammaln(outcome.length + 1) - gammaln(bands.length + 1),
  );
}
