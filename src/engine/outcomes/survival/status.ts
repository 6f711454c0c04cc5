// Which level of the outcome is the event, which means censoring, and which are competing events.
import type { Remedy, Warning } from '../../../schema/diagnostic.ts';
import { InputError } from '../../../schema/errors.ts';
import type { Request } from '../../../schema/request.ts';
import { formatList } from '../../../schema/wording.ts';
import { normalizeName } from '../../data/column-kind.ts';
import { STATUS } from '../../data/follow-up.ts';
import {
  compareLabels,
  countLevels,
  findNamedLevel,
  getLevelKey,
  type LevelCount,
  listDistinctValues,
  parseTruthValue,
  toCategorical,
} from '../../data/levels.ts';
import { quote, quoteList } from '../../data/names.ts';
import type { Column } from '../../data/table.ts';
import { NO_EVENT_NAME } from '../../diagnostics/other-designs/follow-up-time.ts';
import { inferEvent } from '../binary.ts';

/** One reading of a status column. Every other level is a competing event. */
export interface StatusReading {
  event: string;
  censored?: string;
}

export interface Statuses {
  /** A value of `STATUS`, or −1 where missing. */
  codes: Int32Array;
  event: string;
  censored: string[];
  competing: string[];
}

const MAX_LEVELS = 12;
const CENSORED_LABEL =
  /cens|alive|living|surviv|active|ongoing|retained|lost to|free|^(0|no|none|no[nt]? .+)$/;
const DEATH_LABEL = /death|dead|died|deceased/;
/** This many rows of one level, and none of the other, at the longest time show the end of a study. */
const MIN_FINAL_ROWS = 10;

export function listLevels(column: Column): LevelCount[] {
  const { length } =
    column.kind === 'numeric' ? listDistinctValues(column.values, MAX_LEVELS + 1) : column.levels;
  if (length === 0 || length > MAX_LEVELS) {
    throw new InputError(
      'bad-status',
      `With a follow-up time, the outcome must say how each follow-up ended, in 1 to ${MAX_LEVELS} levels such as 0 and 1, and ${quote(column.name)} has ${length === 0 ? 'none' : 'more'}. Choose the status as the outcome, and the duration as the time.`,
    );
  }
  return countLevels(toCategorical(column)).sort((a, b) => compareLabels(a.label, b.label));
}

/** The label of the level that alone holds many rows at the longest time. */
function findFinalLabel(column: Column, time: Float64Array): string | undefined {
  const { codes, levels } = toCategorical(column);
  const longest = time.reduce((max, value) => (value > max ? value : max), 0);
  const finalCodes = codes.filter((code, row) => code >= 0 && time[row] === longest);
  const isUniform = finalCodes.every((code) => code === finalCodes[0]);
  return finalCodes.length >= MIN_FINAL_ROWS && isUniform ? levels[finalCodes[0]] : undefined;
}

/**
 * The readings that agree with the request, the likeliest first. There is one alone if the labels settle it, and
 * neither the column's name nor the times contradict them.
 */
export function listStatusReadings(
  column: Column,
  time: Float64Array,
  request: Pick<Request, 'event' | 'censored'>,
): StatusReading[] {
  const levels = listLevels(column);
  const labels = levels.map(({ label }) => label);
  const findLabel = (label: string | undefined, purpose: string): string | undefined =>
    label === undefined ? undefined : findNamedLevel(column.name, levels, label, purpose).label;
  const namedEvent = findLabel(request.event, 'the event');
  const namedCensored = findLabel(request.censored, 'censoring');
  if (namedCensored !== undefined && (namedCensored === namedEvent || labels.length === 1)) {
    throw new InputError(
      'bad-status',
      `The level ${quote(namedCensored)} of ${quote(column.name)} cannot be both the event and censoring. Name a different level for each.`,
    );
  }
  const isReversed = NO_EVENT_NAME.test(normalizeName(column.name));
  const isCensoredLabel = (label: string): boolean =>
    CENSORED_LABEL.test(getLevelKey(label)) || parseTruthValue(label) === 0;
  if (labels.length === 1) {
    if (namedEvent !== undefined || !(isReversed || isCensoredLabel(labels[0])))
      return [{ event: labels[0] }];
    throw new InputError(
      'too-few-events',
      `Too few events: ${quote(column.name)} is ${quote(labels[0])} in every row. If that level is the event, name it as such.`,
    );
  }

  const finalLabel = findFinalLabel(column, time);
  const rankCensored = (label: string): number =>
    4 * Number(label === finalLabel) +
    2 * Number(isReversed && parseTruthValue(label) === 1) +
    Number(isCensoredLabel(label));
  const eventLabels = labels.toSorted(
    (a, b) => Number(DEATH_LABEL.test(getLevelKey(b))) - Number(DEATH_LABEL.test(getLevelKey(a))),
  );
  const readings = labels
    .filter((label) => label === (namedCensored ?? label))
    .sort((a, b) => rankCensored(b) - rankCensored(a))
    .flatMap((censored) =>
      eventLabels
        .filter((event) => event !== censored && event === (namedEvent ?? event))
        .map((event) => ({ event, censored })),
    );
  const [{ event, censored }] = readings;
  if (labels.length > 2) return readings;
  // Under a name such as "censor", a 1 means censoring in some files and the event in others.
  const isAmbiguous = isReversed && labels.some((label) => parseTruthValue(label) >= 0);
  const isSettled = isCensoredLabel(censored)
    ? !isCensoredLabel(event)
    : !isCensoredLabel(event) && Number.isNaN(Number(event)) && inferEvent(levels)?.label === event;
  return isSettled && !isAmbiguous ? readings.slice(0, 1) : readings;
}

export function describeReading({ event, censored }: StatusReading, labels: string[]): string {
  const competing = labels.filter((label) => label !== event && label !== censored);
  return [
    `${event} is the event`,
    ...(censored === undefined ? [] : [`${censored} is censored`]),
    ...(competing.length > 0 ? [`${formatList(competing, 'or')} is a competing event`] : []),
  ].join(', ');
}

function describeAmbiguity(name: string, labels: string[], readings: StatusReading[]): Warning {
  const remedies = readings.slice(0, MAX_LEVELS).map((reading): Remedy => ({
    label: describeReading(reading, labels),
    patch: { set: labels.length > 2 ? reading : { event: reading.event } },
  }));
  const question = { severity: 'blocking' as const, columns: [name], remedies };
  if (labels.length === 2) {
    const message = `Which level of ${quote(name)} is the event, ${readings.map(({ event }) => quote(event)).join(' or ')}? The other means that the row was censored.`;
    return { code: 'assumed-event', message, ...question };
  }
  const label = `${readings[0].event} is the event, and every other level is censored`;
  remedies.push({
    label,
    patch: { set: { event: readings[0].event, allow: ['competing-events'] } },
  });
  const message = `${quote(name)} ends follow-up in more than two ways: ${quoteList(labels)}. Name the event and the level that means censoring. Any other level is then a competing event, after which the event cannot happen.`;
  return { code: 'competing-events', message, ...question };
}

/** Reads the column by its likeliest reading, and raises a blocking diagnostic if there are others. */
export function readStatuses(
  column: Column,
  time: Float64Array,
  request: Pick<Request, 'event' | 'censored'>,
  warn: (warning: Warning) => void,
): Statuses {
  const readings = listStatusReadings(column, time, request);
  const labels = listLevels(column).map(({ label }) => label);
  if (readings.length > 1) warn(describeAmbiguity(column.name, labels, readings));
  const [{ event, censored }] = readings;
  const getStatus = (label: string): number => {
    if (label === event) return STATUS.event;
    return request.censored === undefined || label === censored
      ? STATUS.censored
      : STATUS.competing;
  };
  const { codes, levels } = toCategorical(column);
  const statusOfCode = levels.map(getStatus);
  return {
    codes: codes.map((code) => (code < 0 ? -1 : statusOfCode[code])),
    event,
    censored: labels.filter((label) => getStatus(label) === STATUS.censored),
    competing: labels.filter((label) => getStatus(label) === STATUS.competing),
  };
}
