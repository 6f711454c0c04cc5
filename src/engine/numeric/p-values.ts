import gammainc from '@stdlib/math-base-special-gammainc';

/** The upper tail of the chi-squared distribution. */
export function computeChiSquaredPValue(statistic: number, freedom: number): number {
  return gammainc(statistic / 2, freedom / 2, true, true);
}

/** Holm's (1979) step-down adjustment, which controls the family-wise error rate under any dependence. */
export function applyHolmCorrection(pValues: number[]): number[] {
  const adjusted = [...pValues];
  let maximum = 0;
  [...pValues.keys()]
    .sort((first, second) => pValues[first] - pValues[second])
    .forEach((index, rank) => {
      maximum = Math.max(maximum, (pValues.length - rank) * pValues[index]);
      adjusted[index] = Math.min(maximum, 1);
    });
  return adjusted;
}
