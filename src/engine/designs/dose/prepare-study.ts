import { InputError } from '../../../schema/errors.ts';
import { formatExact } from '../../../schema/format.ts';
import type { Request } from '../../../schema/request.ts';
import { isMissing } from '../../data/levels.ts';
import { quote } from '../../data/names.ts';
import type { Table } from '../../data/table.ts';
import { gather } from '../../numeric/arrays.ts';
import { resolveRoles } from '../../study/roles.ts';
import type { PreparedStudy } from '../design.ts';
import { sortAnonymized, splitAtThreshold } from '../exposure/cut-points.ts';
import { type GroupedStudy, prepareGroupedStudy } from '../exposure/grouped-study.ts';
import { estimateSlope, scaleInterval } from '../exposure/slope.ts';
import { chooseDoses, type DosePair, readNamedDoses } from './choose-doses.ts';
import { createOutlierFilter } from './outliers.ts';

/** The arms of `whole` are the doses up to the midpoint of the two compared, and those above it. */
export interface DoseStudy extends GroupedStudy {
  dose: Float64Array;
  /** The same, ascending and anonymised: the source of every dose that a result holds. */
  sortedDoses: Float64Array;
  compared: DosePair;
}

export function prepareDoseStudy(table: Table, original: Request): PreparedStudy<DoseStudy> {
  const { request, columns } = resolveRoles(table, original);
  const { treatment, outcome } = columns;
  const { name } = treatment;
  if (treatment.kind !== 'numeric' || treatment.time) {
    throw new InputError(
      'not-numeric',
      `Column ${quote(name)} cannot be a dose, because it does not hold amounts. Choose a numeric column, or compare its levels as arms.`,
    );
  }
  const hasOutcomes = treatment.values.some((_, row) => !isMissing(outcome, row));
  const isRecorded = (dose: number, row: number): boolean =>
    !Number.isNaN(dose) && !(hasOutcomes && isMissing(outcome, row));
  const outlierFilter = createOutlierFilter(
    treatment,
    treatment.values.filter(isRecorded),
    readNamedDoses(name, request),
  );
  const usable = treatment.values.filter(
    (dose, row) => isRecorded(dose, row) && !outlierFilter.excludes(row),
  );
  const compared = chooseDoses(name, sortAnonymized(name, usable), request);
  const midpoint = Number(((compared.control + compared.treated) / 2).toPrecision(12));
  const groups = splitAtThreshold(treatment.values, midpoint);
  const { study, description, warnings } = prepareGroupedStudy(table, request, treatment, groups, [
    outlierFilter,
  ]);
  const dose = gather(treatment.values, study.whole.sourceRows);
  const slope = estimateSlope(study.whole, dose, study.whole.outcome);
  return {
    study: { ...study, dose, sortedDoses: sortAnonymized(name, dose), compared },
    description: {
      ...description,
      design: 'dose',
      contrasts: [
        {
          control: formatExact(compared.control),
          treated: formatExact(compared.treated),
          naive: scaleInterval(slope, compared.treated - compared.control),
        },
      ],
    },
    warnings,
  };
}
