import { createExclusionRemedies, type Warning } from '../../../schema/diagnostic.ts';
import { formatShare } from '../../../schema/format.ts';
import type { Request } from '../../../schema/request.ts';
import { quote, quoteList } from '../../data/names.ts';
import type { ArmResponse } from '../../data/response.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { variance } from '../../numeric/statistics.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { Detector } from '../detector.ts';
import { sortLatestFirst } from '../post-treatment/order.ts';
import { sampleStudy } from '../post-treatment/sample.ts';
import { isNamedAsBaseline, parseTiming } from '../post-treatment/timing.ts';
import { findBandingColumn, findReproducingColumns, findSeparatingColumns } from './search.ts';

function describeLeakage(code: string, columns: string[], role: string, reason: string): Warning {
  const [subject, advice] =
    columns.length === 1
      ? [`The covariate ${quoteList(columns)} reproduces`, 'Leave it out']
      : [
          `Together, the covariates ${quoteList(columns)} reproduce`,
          'Leave out those that were not measured before treatment',
        ];
  return {
    code,
    severity: 'blocking',
    columns,
    message: `${subject} ${role}, so ${reason}. ${advice}.`,
  };
}

function findTreatmentLeakage(
  study: ArmResponse,
  { treatment, seed }: Request,
): Warning | undefined {
  const { arm } = study;
  for (let level = 1; level < study.armCount; level++) {
    const sides = [0, level].map((side) => indicesWhere(arm.length, (row) => arm[row] === side));
    const columns = findSeparatingColumns(study, sides, seed);
    if (!columns) continue;
    const reason = 'no row has a counterpart in the other arm';
    return describeLeakage(
      'treatment-reproduced',
      columns,
      `the treatment ${quote(treatment)}`,
      reason,
    );
  }
  return undefined;
}

function findOutcomeLeakage(study: ArmResponse, request: Request): Warning | undefined {
  const { outcome } = study;
  const role = `the outcome ${quote(request.outcome)}`;
  const reason = 'any effect of the treatment would be adjusted away';
  if (getOutcomeKind(study).hasEvents) {
    const sides = [0, 1].map((side) =>
      indicesWhere(outcome.length, (row) => outcome[row] === side),
    );
    const columns = findSeparatingColumns(study, sides, request.seed);
    return columns && describeLeakage('outcome-reproduced', columns, role, reason);
  }
  const copy = variance(outcome) > 0 ? findReproducingColumns(study, request.seed) : undefined;
  if (copy?.exact) return describeLeakage('outcome-reproduced', copy.columns, role, reason);
  const banding = findBandingColumn(study);
  if (banding !== undefined)
    return describeLeakage(
      'outcome-reproduced',
      [banding],
      `${role} in bands`,
      `much of ${reason}`,
    );
  const outcomeTiming = parseTiming(request.outcome);
  if (!copy || copy.columns.every((name) => isNamedAsBaseline(parseTiming(name), outcomeTiming)))
    return undefined;
  return {
    code: 'outcome-nearly-reproduced',
    severity: 'blocking',
    columns: copy.columns,
    message: `${formatShare(copy.explained)} of the variation in ${role} is explained by ${quoteList(copy.columns)}, and none by the treatment. If any such column was measured after treatment, it would hide the effect.`,
  };
}

/** Covariates that determine the treatment or the outcome. The first remedy leaves out the latest of them. */
export const leakageDetector: Detector<ArmResponse> = {
  detect: ({ study, request }) =>
    (study.x.features.length > 0 ? [findTreatmentLeakage, findOutcomeLeakage] : [])
      .map((find) => find(study, request))
      .filter((warning) => warning !== undefined)
      .map((warning) => {
        const ordered = sortLatestFirst(warning.columns!, sampleStudy(study), request.outcome);
        return { ...warning, remedies: createExclusionRemedies(ordered) };
      }),
};
