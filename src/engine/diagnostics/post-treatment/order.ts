import { normalizeName } from '../../data/column-kind.ts';
import { measureAssociation, type StudySample } from './sample.ts';
import { compareTimings, parseTiming } from './timing.ts';

/** An outcome that is the baseline less the later reading. */
const DECREASE_NAME = /(^| )(loss|lost|reduction|decrease|decline|drop|fall)( |$)/;

/**
 * Of covariates that together give the outcome, the likeliest to have been measured after treatment
 * first. The names decide; then the sign in the formula, since a change is the later reading less the
 * baseline. Imbalance only breaks ties: a treatment that offsets its indication balances the later reading.
 */
export function sortLatestFirst(
  names: string[],
  sample: StudySample,
  outcomeName: string,
): string[] {
  const columns = sample.covariates.filter(({ name }) => names.includes(name));
  const direction = DECREASE_NAME.test(normalizeName(outcomeName)) ? -1 : 1;
  const candidates = columns.map(({ name, values }) => {
    const others = columns.filter((other) => other.name !== name).map((other) => other.values);
    return {
      name,
      timing: parseTiming(name),
      imbalance: Math.abs(measureAssociation(sample.treated, values).z),
      sign: direction * Math.sign(measureAssociation(values, sample.outcome, others).slope),
    };
  });
  return candidates
    .sort(
      (a, b) => compareTimings(b.timing, a.timing) || b.sign - a.sign || b.imbalance - a.imbalance,
    )
    .map(({ name }) => name);
}
