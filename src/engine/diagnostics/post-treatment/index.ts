import type { Warning } from '../../../schema/diagnostic.ts';
import { quote, quoteList } from '../../data/names.ts';
import type { ArmResponse } from '../../data/response.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { Detector } from '../detector.ts';
import { isFollowUpName } from '../other-designs/follow-up-time.ts';
import { findLaterReadings } from './later-reading.ts';
import { findEventDetails, findOneArmCovariates } from './one-arm.ts';
import { type SampledColumn, sampleStudy } from './sample.ts';
import { isNamedAsBaseline, parseTiming } from './timing.ts';

/** A finding whose first remedy leaves out all its columns. `finding` takes their quoted names. */
export function describePostTreatment(
  code: string,
  columns: string[],
  finding: (names: string) => string,
): Warning {
  return {
    code,
    severity: 'blocking',
    columns,
    message: `${finding(quoteList(columns))} Adjusting for what came after treatment hides or reverses its effect.`,
    remedies: [
      { label: `Leave out ${columns.join(', ')}`, patch: { exclude: columns } },
      { label: 'Measured before treatment', patch: { set: { allow: [code] } } },
    ],
  };
}

/** Covariates that look as if they were measured after treatment. */
export const postTreatmentDetector: Detector<ArmResponse> = {
  detect({ table, study, request, findings }) {
    if (study.x.features.length === 0) return [];
    const sample = sampleStudy(study);
    const outcomeTiming = parseTiming(request.outcome);
    const reported = new Set(
      findings.flatMap(({ severity, code, columns = [] }) =>
        severity === 'blocking' && code !== 'missing-code' ? columns : [],
      ),
    );
    let candidates = sample.covariates.filter(
      ({ name }) => !reported.has(name) && !isNamedAsBaseline(parseTiming(name), outcomeTiming),
    );
    const warnings: Warning[] = [];
    const report = (code: string, found: SampledColumn[], finding: (names: string) => string) => {
      candidates = candidates.filter((column) => !found.includes(column));
      const names = found.map(({ name }) => name);
      if (names.length > 0) warnings.push(describePostTreatment(code, names, finding));
    };
    report(
      'one-arm-covariate',
      findOneArmCovariates(sample, candidates),
      (names) =>
        `Only one arm of ${quote(request.treatment)} varies in ${names}, as with uptake or a dose.`,
    );
    report(
      'follow-up-covariate',
      candidates.filter(({ name, isNumeric }) => isNumeric && isFollowUpName(name)),
      (names) => `The length of follow-up or of a stay seems to be in ${names}.`,
    );
    const tableNames = table.columns.map(({ name }) => name);
    report(
      'later-measurement',
      [
        ...new Set([
          ...findLaterReadings(sample, candidates, request.outcome, tableNames),
          ...(getOutcomeKind(study).hasEvents ? findEventDetails(sample, candidates) : []),
        ]),
      ],
      (names) =>
        `The values of ${names} seem to date from after treatment, like the outcome ${quote(request.outcome)}.`,
    );
    return warnings;
  },
};
