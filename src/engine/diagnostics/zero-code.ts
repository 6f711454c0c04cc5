// Zero as the code for "not measured". Amounts have real zeros, so the name must rule those out.
import { normalizeName } from '../data/column-kind.ts';
import type { NumericColumn } from '../data/table.ts';
import { gather } from '../numeric/arrays.ts';
import { mean, variance } from '../numeric/statistics.ts';

const POSITIVE_QUANTITY =
  /(^| )(bmi|weight|wt|birthweight|bwt|height|ht|waist|pressure|bp|sbp|dbp|systolic|diastolic|pulse|heart rate|glucose|cholesterol|chol|ldl|hdl|hba1c|ha?emoglobin|albumin|sodium|potassium|iq|credit score|fico|birth year|year of birth|year built)\d*( |$)|^age$/;
const DIFFERENCE_NAME = /(^| )(change|diff|delta|gain|loss|lost|dose|days|years)( |$)/;
const MIN_DISTINCT_COUNT = 15;
/** The distance from zero to the mean of the other values, in their standard deviations. */
const MIN_STANDARDIZED_DISTANCE = 3;

export function hasZeroCode({ name, values }: NumericColumn, sampleRows: Int32Array): boolean {
  const words = normalizeName(name);
  if (!POSITIVE_QUANTITY.test(words) || DIFFERENCE_NAME.test(words) || !values.includes(0))
    return false;
  const others = gather(values, sampleRows).filter((value) => value !== 0 && !Number.isNaN(value));
  const deviation = Math.sqrt(variance(others));
  return (
    new Set(others).size >= MIN_DISTINCT_COUNT &&
    mean(others) > MIN_STANDARDIZED_DISTANCE * deviation &&
    others.every((value) => value > deviation / 2)
  );
}
