/** The sums behind every binned score test: of the residuals, and of their variances, in each bin. */
export interface ScoreSums {
  sums: Float64Array;
  squares: Float64Array;
}

/** @param variances By default the squared residuals, which makes a test robust to unequal noise. */
export function sumScoresByBin(
  bins: ArrayLike<number>,
  binCount: number,
  residuals: Float64Array,
  variances?: Float64Array,
): ScoreSums {
  const [sums, squares] = [new Float64Array(binCount), new Float64Array(binCount)];
  for (let row = 0; row < residuals.length; row++) {
    sums[bins[row]] += residuals[row];
    squares[bins[row]] += variances ? variances[row] : residuals[row] * residuals[row];
  }
  return { sums, squares };
}

/** The robust χ² statistic for the residuals' means in each row's cell. */
export function computeCellChiSquare(
  residuals: Float64Array,
  cells: Uint8Array,
  cellCount: number,
): number {
  const { sums, squares } = sumScoresByBin(cells, cellCount, residuals);
  return sums.reduce((total, sum, k) => total + (sum && (sum * sum) / squares[k]), 0);
}

/** A χ² statistic as a squared z score (Wilson–Hilferty). */
export function toSquaredZ(statistic: number, freedom: number): number {
  const spread = 2 / (9 * freedom);
  return Math.max(Math.cbrt(statistic / freedom) - 1 + spread, 0) ** 2 / spread;
}

/** About the largest z² among `testCount` independent null statistics. Every screen sets its threshold from it. */
export function getNullMaximum(testCount: number): number {
  return 2 * Math.log(Math.max(testCount, 1));
}
