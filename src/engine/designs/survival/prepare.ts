import type { Remedy, Warning } from '../../../schema/diagnostic.ts';
import { createBlockingError, InputError } from '../../../schema/errors.ts';
import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import { type FollowUpDescription, formatDuration } from '../../../schema/survival.ts';
import { type FollowUp, STATUS, UNKNOWN_TIME } from '../../data/follow-up.ts';
import { toCategorical } from '../../data/levels.ts';
import { pluralize, quote } from '../../data/names.ts';
import { MIN_ARM_ROWS } from '../../data/response.ts';
import type { Column, Table } from '../../data/table.ts';
import { listBlockingDiagnostics } from '../../diagnostics/detector.ts';
import { allocateShared, gather, indicesWhere, tabulate } from '../../numeric/arrays.ts';
import { binaryOutcome } from '../../outcomes/binary.ts';
import { readDurations } from '../../outcomes/survival/durations.ts';
import { createTimeGrid, suggestHorizons } from '../../outcomes/survival/horizon.ts';
import { getHazardThrough, RiskSets } from '../../outcomes/survival/risk-sets.ts';
import { readStatuses } from '../../outcomes/survival/status.ts';
import { resolveRoles } from '../../study/roles.ts';
import { type ObservedStudy, prepareObservedStudy } from '../adjusted/missing/prepare.ts';
import { estimateNaiveDifference } from '../adjusted/naive.ts';
import type { PreparedStudy } from '../design.ts';
import { estimateMarginalHazards, type TimedResponse } from './hazards.ts';
import { computePseudoOutcomes } from './pseudo-outcomes.ts';

/** Its `outcome`, which the detectors read, says whether the event was observed by the horizon. */
export interface SurvivalStudy extends ObservedStudy {
  timing: { followUp: FollowUp; riskSets: RiskSets };
}

const MIN_EVENTS = 5;
/** An arm in which fewer rows than this share remain event-free needs no row at the horizon. */
const NEGLIGIBLE_SURVIVAL = 0.05;

function createHorizonRemedies(horizons: number[], unit?: string): Remedy[] {
  return horizons.map((horizon) => ({
    label: `Use a horizon of ${formatDuration(horizon, unit)}`,
    patch: { set: { horizon } },
  }));
}

function describeOutcome(
  { name, label }: Column,
  event: string,
  followUp: FollowUpDescription,
  timeName: string,
): Pick<Analysis, 'outcome' | 'scale'> {
  const { measure, horizon, unit } = followUp;
  const limit = formatDuration(horizon, unit);
  const quantity =
    measure === 'risk'
      ? `the risk of ${name} = ${event} ${unit ? 'within' : 'up to'} ${limit}`
      : `the mean time without ${name} = ${event} up to ${limit}`;
  const timeScale: EffectScale = {
    name: 'time-difference',
    factor: 1,
    unit: unit ?? `units of ${timeName}`,
    symbol: unit,
    bound: horizon,
  };
  return {
    outcome: { kind: 'survival', binary: measure === 'risk', event, label, quantity, followUp },
    scale: measure === 'risk' ? binaryOutcome.scale : timeScale,
  };
}

/** Rows without a time or a status are censored at the start, unless the gaps follow the status. */
function describeGaps(durations: Float64Array, codes: Int32Array, columns: string[]): Warning[] {
  const countRows = (matches: (row: number) => boolean): number =>
    indicesWhere(codes.length, matches).length;
  const gapCount = countRows((row) => Number.isNaN(durations[row]) || codes[row] < 0);
  if (gapCount === 0) return [];
  const [time, status] = columns.map((name) => quote(name));
  for (const code of Object.values(STATUS)) {
    const missingCount = countRows((row) => codes[row] === code && Number.isNaN(durations[row]));
    if (missingCount < MIN_ARM_ROWS || 2 * missingCount < countRows((row) => codes[row] === code))
      continue;
    throw new InputError(
      'missing-time',
      `The follow-up time ${time} is missing in most rows ${code === STATUS.censored ? 'without' : 'with'} an event in ${status}. Every row needs the time at which its follow-up ended: that of the event, or else of the last contact.`,
    );
  }
  const message = `${time} or ${status} is missing in ${pluralize(gapCount, 'row')}. The estimate is about them too: they count as censored at the start, and similar rows represent them.`;
  return [{ code: 'missing-follow-up', severity: 'resolved', columns, message }];
}

/** Refuses a horizon that an arm does not reach, and questions one that it barely reaches. */
function checkHorizon(
  study: TimedResponse,
  riskSets: RiskSets,
  { arms, outcome }: Pick<Analysis, 'arms' | 'outcome'>,
  timeName: string,
): Warning[] {
  const { time, horizon } = study.followUp;
  const { unit } = outcome.followUp!;
  const baselines = [STATUS.event, STATUS.competing].map((status) =>
    riskSets.estimateBaselines({ status, start: UNKNOWN_TIME, end: horizon }),
  );
  const [shortest] = riskSets
    .countAtRisk(horizon)
    .map((count, level) => ({ count, level }))
    .filter(({ count, level }) => {
      const hazard = baselines.reduce((sum, by) => sum + getHazardThrough(by[level], horizon), 0);
      return count < MIN_ARM_ROWS && Math.exp(-hazard) > NEGLIGIBLE_SURVIVAL;
    })
    .sort((a, b) => a.count - b.count);
  if (!shortest) return [];
  const { count, level } = shortest;
  const warning: Warning = {
    code: 'horizon-past-follow-up',
    severity: 'blocking',
    columns: [timeName],
    message: `${count === 0 ? 'No row' : `Only ${pluralize(count, 'row')}`} of the arm ${quote(arms[level].level)} ${count > 1 ? 'were' : 'was'} followed to the horizon, ${formatDuration(horizon, unit)}, so the data say ${count === 0 ? 'nothing' : 'little'} about that time. Choose an earlier horizon, in the unit of ${quote(timeName)}.`,
    remedies: createHorizonRemedies(suggestHorizons(time, study.arm, unit), unit),
  };
  if (count === 0) throw createBlockingError(warning);
  return [warning];
}

export function prepareSurvivalStudy(table: Table, request: Request): PreparedStudy<SurvivalStudy> {
  const { columns } = resolveRoles(table, request);
  if (!columns.time) {
    throw new InputError(
      'no-time',
      'A horizon, a measure, a start and a censored level apply to a time-to-event outcome. Name the column with the follow-up time, or remove them.',
    );
  }
  const timeName = columns.time.name;
  const findings: Warning[] = [];
  const { values: durations, unit } = readDurations(table, columns.time, columns.start);
  const { codes, event, ...levels } = readStatuses(columns.outcome, durations, request, (warning) =>
    findings.push(warning),
  );
  findings.push(...describeGaps(durations, codes, [timeName, columns.outcome.name]));
  const { horizon, measure = 'risk' } = request;
  if (horizon === undefined || !(horizon > 0)) {
    const horizons = suggestHorizons(durations, toCategorical(columns.treatment).codes, unit);
    throw createBlockingError(...listBlockingDiagnostics(findings, request), {
      code: 'no-horizon',
      columns: [timeName],
      message: `By what time should the arms be compared? Give a horizon above 0, in ${unit ?? `the unit of ${quote(timeName)}`}.`,
      remedies: createHorizonRemedies(horizons, unit),
    });
  }

  const hasEvent = tabulate(table.rowCount, (row) =>
    Number(codes[row] === STATUS.event && durations[row] <= horizon),
  );
  const eventCount = hasEvent.reduce((sum, value) => sum + value, 0);
  if (eventCount < MIN_EVENTS) {
    throw createBlockingError(...listBlockingDiagnostics(findings, request), {
      code: 'too-few-events',
      message: `Too few events: ${quote(columns.outcome.name)} is ${quote(event)} by ${formatDuration(horizon, unit)} in ${pluralize(eventCount, 'row')}, and at least ${MIN_EVENTS} are needed. Choose a later horizon, in the unit of ${quote(timeName)}.`,
    });
  }
  // Where nearly every row has the event, only its time varies.
  const usesTimes = measure === 'time' && table.rowCount - eventCount < 4 * MIN_EVENTS;
  const proxy: Column = {
    kind: 'numeric',
    name: columns.outcome.name,
    values: usesTimes ? durations.map((value) => value || 0) : hasEvent,
    warnings: columns.outcome.warnings,
  };
  const { study, description, warnings } = prepareObservedStudy(
    {
      ...table,
      columns: table.columns.map((other) => (other === columns.outcome ? proxy : other)),
    },
    { ...request, event: undefined },
  );

  const described = describeOutcome(
    columns.outcome,
    event,
    { horizon, measure, unit, ...levels },
    timeName,
  );
  const time = gather(durations, study.sourceRows);
  const status = allocateShared(Uint8Array, time.length);
  study.sourceRows.forEach((source, row) => {
    if (Number.isNaN(time[row]) || codes[source] < 0) time[row] = UNKNOWN_TIME;
    else status[row] = codes[source];
  });
  const grid = createTimeGrid(time, horizon);
  const followUp = { time, status, horizon, grid, measure, scale: described.scale };
  const timed: TimedResponse = { ...study, followUp, outcomeKind: 'continuous', strata: undefined };
  const riskSets = new RiskSets(timed);
  findings.push(...checkHorizon(timed, riskSets, { ...description, ...described }, timeName));
  const unadjusted = {
    ...timed,
    ...computePseudoOutcomes(timed, estimateMarginalHazards(timed, riskSets)),
  };
  return {
    study: { ...study, timing: { followUp, riskSets } },
    description: {
      ...description,
      ...described,
      contrasts: description.contrasts.map((contrast, index) => ({
        ...contrast,
        naive: estimateNaiveDifference(unadjusted, index),
      })),
    },
    warnings: [...warnings, ...findings],
  };
}
