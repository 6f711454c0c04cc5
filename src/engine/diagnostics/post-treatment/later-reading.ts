// A covariate that is the outcome again, or another measurement from the end of the study.
import { normalizeName } from '../../data/column-kind.ts';
import { listDistinctValues } from '../../data/levels.ts';
import { mean, variance } from '../../numeric/statistics.ts';
import { selectForward } from '../leakage/stepwise.ts';
import { measureAssociation, type SampledColumn, type StudySample } from './sample.ts';
import { compareTimings, parseTiming, type Timing } from './timing.ts';

/** `post_code` and `after_tax_income` are no later measurements; `score_post` is. */
const LATER_NAME =
  / (post|after|fu|endline)$|(^| )(follow ?up|post ?(treatment|intervention|test|op|operative)|after treatment|at discharge)( |$)/;
const MIN_READING_CORRELATION = 0.2;
const MAX_CANDIDATES = 5;
const MAX_CONTROLS = 12;
/** The treatment must shift the covariate by this many standard errors. */
const MIN_SHIFT_Z = 3.5;
/** The largest share of the treatment's coefficient that a later reading leaves. */
const MAX_REMAINING_EFFECT = 0.6;
const MAX_INDEPENDENT_Z = 3;
/** Given one of two readings from after treatment, the other keeps about half of a confounder's statistic. */
const MAX_SIBLING_RATIO = 0.75;
/** Partial correlations with the outcome: of a reading in its units, of a descendant, and of a copy. */
const MIN_CORRELATION = { sameUnits: 0.6, descendant: 0.75, copy: 0.95 };

function isNamedAsLater(
  name: string,
  outcome: Timing,
  others: Timing[],
  isRelated: boolean,
): boolean {
  const timing = parseTiming(name);
  const { stem, phase, number, numberKind } = timing;
  if (LATER_NAME.test(normalizeName(name))) return true;
  if (stem === '') return false;
  if (numberKind === 'year' && outcome.numberKind === 'year' && number === outcome.number) {
    // The outcome's year, where the table also has an earlier one.
    if (others.some((other) => other.numberKind === 'year' && other.number! < number!)) return true;
  }
  const hasEarlierReading = others.some(
    (other) =>
      other.stem === stem &&
      compareTimings(timing, other) > 0 &&
      (phase === 'later' || other.phase === 'baseline'),
  );
  if (hasEarlierReading && (phase === 'later' || numberKind === 'elapsed')) return true;
  if (stem !== outcome.stem || !isRelated) return false;
  const isNumberedLater = outcome.number !== undefined && compareTimings(timing, outcome) > 0;
  return phase === 'later' || numberKind === 'elapsed' || isNumberedLater;
}

/** Whether a column has the outcome's location and scale, and whether that is more than standardisation. */
function compareUnits(values: Float64Array, outcome: Float64Array): 'same' | 'similar' | undefined {
  const recorded = values.filter((value) => !Number.isNaN(value));
  const [deviation, outcomeDeviation] = [recorded, outcome].map((v) => Math.sqrt(variance(v)));
  const isSimilar =
    Math.abs(Math.log(deviation / outcomeDeviation)) < Math.log(1.35) &&
    Math.abs(mean(recorded) - mean(outcome)) < outcomeDeviation;
  if (!isSimilar) return undefined;
  const isBinary = listDistinctValues(outcome, 3).length === 2;
  return isBinary || Math.abs(mean(outcome)) > 2 * outcomeDeviation ? 'same' : 'similar';
}

/**
 * Whether the treatment shifts the column, and adjusting for it removes the effect. A confounder of a
 * useless treatment does both, so the column must also follow the outcome: as a near copy, as a second
 * reading in its units, or as a descendant, which the outcome makes independent of everything else.
 */
function absorbsEffect({ values }: SampledColumn, sample: StudySample): boolean {
  const { treated, outcome, covariates } = sample;
  const regressors = covariates.flatMap((other, feature) =>
    other.values === values ? [] : { feature, values: other.values },
  );
  const [predictors, selectors] = [outcome, treated].map((target) =>
    selectForward(regressors, target)
      .slice(0, MAX_CONTROLS)
      .map((regressor) => regressor.values),
  );
  const controls = [...new Set([...predictors, ...selectors])];
  const shift = measureAssociation(treated, values, controls);
  const total = measureAssociation(treated, outcome, controls).slope;
  const remaining = measureAssociation(treated, outcome, [...controls, values]).slope;
  const { correlation } = measureAssociation(values, outcome, [...controls, treated]);
  const units = compareUnits(values, outcome);
  if (Math.abs(shift.z) < MIN_SHIFT_Z || Math.abs(remaining / total) > MAX_REMAINING_EFFECT)
    return false;
  // What the statistic would be if the column were a confounder and the effect zero.
  const confounderZ = Math.abs(shift.z) * Math.sqrt(1 - correlation ** 2);
  const conditionalZ = Math.abs(measureAssociation(treated, values, [...controls, outcome]).z);
  if (units && correlation >= MIN_CORRELATION.copy) return true;
  if (units === 'same' && correlation >= MIN_CORRELATION.sameUnits) {
    const hasBaseline = predictors.some((other) => compareUnits(other, outcome) === 'same');
    if (hasBaseline || conditionalZ < MAX_SIBLING_RATIO * confounderZ) return true;
  }
  const strongPredictors = predictors.filter(
    (other) => Math.abs(measureAssociation(other, outcome).z) > 2 * MAX_INDEPENDENT_Z,
  );
  return (
    Math.abs(correlation) >= MIN_CORRELATION[strongPredictors.length > 0 ? 'descendant' : 'copy'] &&
    conditionalZ < Math.min(MAX_INDEPENDENT_Z, confounderZ - 2) &&
    strongPredictors.every(
      (other) => Math.abs(measureAssociation(other, values, [outcome]).z) < MAX_INDEPENDENT_Z,
    )
  );
}

/** Those of `columns` whose name or values mark them as measured with or after the outcome. */
export function findLaterReadings(
  sample: StudySample,
  columns: SampledColumn[],
  outcomeName: string,
  tableNames: string[],
): SampledColumn[] {
  const outcomeTiming = parseTiming(outcomeName);
  const timings = tableNames.filter((name) => name !== outcomeName).map(parseTiming);
  const ranked = columns
    .map((column) => {
      const { correlation } = measureAssociation(column.values, sample.outcome);
      return { column, strength: Math.abs(correlation) };
    })
    .sort((a, b) => b.strength - a.strength);
  return ranked
    .filter(
      ({ column, strength }, rank) =>
        isNamedAsLater(column.name, outcomeTiming, timings, strength > MIN_READING_CORRELATION) ||
        (rank < MAX_CANDIDATES &&
          strength > MIN_CORRELATION.sameUnits &&
          absorbsEffect(column, sample)),
    )
    .map(({ column }) => column);
}
