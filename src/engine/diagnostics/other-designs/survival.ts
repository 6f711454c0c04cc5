import type { Remedy, Warning } from '../../../schema/diagnostic.ts';
import { listRoleColumns } from '../../../schema/roles.ts';
import { formatDuration } from '../../../schema/survival.ts';
import { selectColumnRows, toCategorical } from '../../data/levels.ts';
import { findColumn, quote } from '../../data/names.ts';
import type { Column, NumericColumn } from '../../data/table.ts';
import { inferTimeUnit } from '../../outcomes/survival/durations.ts';
import { suggestHorizons } from '../../outcomes/survival/horizon.ts';
import type { TableDetector, TableInput } from '../detector.ts';
import { describePostTreatment } from '../post-treatment/index.ts';
import {
  classifyFollowUp,
  isDuration,
  isFollowUpName,
  isStatus,
  isStatusName,
} from './follow-up-time.ts';

/** The request that treats the pair as a time to an event. */
function createSurvivalRemedy(
  { table, request, treatment, outcome }: TableInput,
  time: NumericColumn,
  status: Column,
): Remedy {
  const unit = inferTimeUnit(time);
  const { values } = findColumn(table, time.name) as NumericColumn;
  const [horizon] = suggestHorizons(values, toCategorical(treatment).codes, unit);
  const exclude = request.covariates.filter((name) =>
    [time.name, status.name].includes(findColumn(table, name)?.name ?? name),
  );
  return {
    label: `Analyse the time to the event${horizon ? `, up to ${formatDuration(horizon, unit)}` : ''}`,
    patch: {
      set: {
        ...(outcome.name !== status.name && { outcome: status.name }),
        time: time.name,
        horizon,
      },
      ...(exclude.length > 0 && { exclude }),
    },
  };
}

function describeCensoring(input: TableInput, time: Column, status: Column): Warning {
  const isTimeOutcome = time.name === input.outcome.name;
  const consequence = isTimeOutcome
    ? 'A censored time is only a lower bound, so a difference in mean times is biased.'
    : 'Rows that left early had less time for the event, so a difference in proportions is biased.';
  return {
    code: 'time-to-event',
    severity: 'blocking',
    columns: [time.name, status.name],
    message: `${quote(time.name)} looks like a follow-up time, and ${quote(status.name)} like how it ended. ${consequence} This needs a survival (time-to-event) analysis.`,
    remedies: [createSurvivalRemedy(input, time as NumericColumn, status)],
  };
}

/** An outcome that is one half of a censored time to an event. */
export const survivalDetector: TableDetector = {
  detect(input) {
    const { table, request, outcome: wholeOutcome, covariates, sampleRows } = input;
    const outcome = selectColumnRows(wholeOutcome, sampleRows);
    const isTimeOutcome = !isStatus(outcome);
    if (isTimeOutcome && !isDuration(outcome)) return [];
    const roleColumns = listRoleColumns(request).map(([, name]) => findColumn(table, name));
    const isNamed = isTimeOutcome ? isStatusName : isFollowUpName;
    const pairs = table.columns
      .filter((column) => !column.fault && !roleColumns.includes(column))
      .flatMap((whole) => {
        const partner = selectColumnRows(whole, sampleRows);
        if (!(isTimeOutcome ? isStatus : isDuration)(partner)) return [];
        const [time, status] = isTimeOutcome ? [outcome, partner] : [partner, outcome];
        const kind = classifyFollowUp(time, status, isTimeOutcome);
        return kind ? { time, status, kind, partner: whole } : [];
      })
      .sort((a, b) => Number(isNamed(b.partner.name)) - Number(isNamed(a.partner.name)));
    const censored =
      request.time === undefined && pairs.find(({ kind }) => isTimeOutcome || kind === 'censored');
    const adjusted = pairs
      .filter(
        ({ partner }, rank) => (rank === 0 && request.time === undefined) || isNamed(partner.name),
      )
      .flatMap(({ partner }) => (covariates.includes(partner) ? partner.name : []));
    const describeCovariates = (names: string): string =>
      `The length or the end of follow-up seems to be in ${names}.`;
    return [
      ...(censored ? [describeCensoring(input, censored.time, censored.status)] : []),
      ...(adjusted.length > 0
        ? [describePostTreatment('follow-up-covariate', adjusted, describeCovariates)]
        : []),
    ];
  },
};
