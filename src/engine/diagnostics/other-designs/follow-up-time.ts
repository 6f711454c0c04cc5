// Whether a column of durations and a column of statuses are a censored time to an event.
import { normalizeName } from '../../data/column-kind.ts';
import {
  compareLabels,
  countLevels,
  listDistinctValues,
  toCategorical,
} from '../../data/levels.ts';
import type { Column } from '../../data/table.ts';
import { countBelow } from '../../numeric/arrays.ts';
import { mean, quantile } from '../../numeric/statistics.ts';

const UNIT = '(time|days?|weeks?|months?|mos?|years?|yrs?|duration|length)';
const ENDPOINT =
  '(follow ?up|fu|surv|survival|os|pfs|dfs|rfs|efs|event|censor\\w*|obs|observed|observation)';
const FOLLOW_UP_NAME = new RegExp(
  `(^| )(${ENDPOINT} ?${UNIT}|${UNIT} (of )?${ENDPOINT}|${UNIT} (to|until|till|followed|at risk|survived|alive)|person (time|years)|tte)( |$)|^follow ?up$`,
);
const STAY_NAME = /^los( |$)|length of stay/;
const DURATION_NAME = new RegExp(
  `(^| )(${UNIT}|tenure|lifetime|stop|dur|zeit|dauer|tiempo|temps|tempo)( |$)|time$`,
);
const BARE_DURATION_NAME = /^(time|days|weeks|months|duration|stop|lifetime)$/;
/** Durations that end at the start of a study, and quantities that are no durations. */
const OTHER_QUANTITY_NAME =
  /(^| )(since|prior|previous|before|baseline|per|ago|age|education|school\w*|experience|income|score|price|distance|dose|count|rate|percent|pct)( |$)/;
const STATUS_NAME =
  /^((vital|event|os|pfs|dfs|rfs|surv\w*|fu|censor\w*) ?)?(status|fustat|delta|observed)$|(^| )(event|cens|cnsr|censor\w*|death|died|dead|deceased|relapsed?|recurrence|recurred|progressed|failed|failure|churn|churned)( |$)/;
export const NO_EVENT_NAME = /cens|cnsr|alive|surviv|retained/;
const MAX_STATUS_LEVELS = 4;
const MIN_CLASS_ROWS = 5;
const MIN_DISTINCT_TIMES = { named: 6, unnamed: 21 };
const MIN_Z = { named: 3, unnamed: 5 };

/** Whether a name alone says that a duration began at treatment. */
export function isFollowUpName(name: string): boolean {
  const words = normalizeName(name);
  return !OTHER_QUANTITY_NAME.test(words) && (FOLLOW_UP_NAME.test(words) || STAY_NAME.test(words));
}

export function isStatusName(name: string): boolean {
  return STATUS_NAME.test(normalizeName(name));
}

type NameEvidence = 'follow-up' | 'duration' | 'none' | 'other quantity';

function classifyTimeName(name: string): NameEvidence {
  const words = normalizeName(name);
  if (OTHER_QUANTITY_NAME.test(words) || STAY_NAME.test(words)) return 'other quantity';
  if (FOLLOW_UP_NAME.test(words) || BARE_DURATION_NAME.test(words)) return 'follow-up';
  return DURATION_NAME.test(words) ? 'duration' : 'none';
}

export function isDurationName(name: string): boolean {
  return ['follow-up', 'duration'].includes(classifyTimeName(name));
}

/** Whether a sampled column could be a duration. */
export function isDuration(column: Column): boolean {
  if (column.kind !== 'numeric' || column.time || column.values.some((value) => value < 0))
    return false;
  const evidence = classifyTimeName(column.name);
  const minCount = MIN_DISTINCT_TIMES[evidence === 'follow-up' ? 'named' : 'unnamed'];
  return (
    evidence !== 'other quantity' && listDistinctValues(column.values, minCount).length >= minCount
  );
}

/** Whether a sampled column could say how a follow-up ended. */
export function isStatus(column: Column): boolean {
  const maxCount = isStatusName(column.name) ? MAX_STATUS_LEVELS : 3;
  const { length } =
    column.kind === 'numeric' ? listDistinctValues(column.values, maxCount + 1) : column.levels;
  return length >= 2 && length <= maxCount;
}

interface Times {
  events: Float64Array;
  censored: Float64Array;
  all: Float64Array;
}

/** The ascending times of the rows, once for each level of `status` that could mean censoring. */
function splitTimes(times: Float64Array, status: Column): Times[] {
  const categories = toCategorical(status);
  const { codes } = categories;
  const levels = countLevels(categories).sort((a, b) => compareLabels(a.label, b.label));
  const isReversed = NO_EVENT_NAME.test(normalizeName(status.name));
  const candidates = status.kind === 'numeric' && !isReversed ? levels.slice(0, 1) : levels;
  const select = (matches: (code: number) => boolean): Float64Array =>
    times.filter((time, row) => time >= 0 && codes[row] >= 0 && matches(codes[row])).sort();
  return candidates
    .map((level) => ({
      events: select((code) => code !== level.code),
      censored: select((code) => code === level.code),
      all: select(() => true),
    }))
    .filter(({ events, censored }) => Math.min(events.length, censored.length) >= MIN_CLASS_ROWS);
}

/** The Mann–Whitney z statistic for events at shorter times. */
function testShorterEvents({ events, censored }: Times): number {
  const pairCount = events.length * censored.length;
  const earlierCount = censored.reduce(
    (sum, time) => sum + (countBelow(events, time) + countBelow(events, time + 1e-9)) / 2,
    0,
  );
  const deviation = Math.sqrt((pairCount * (events.length + censored.length + 1)) / 12);
  return (earlierCount - pairCount / 2) / deviation;
}

/** Whether a tenth of the censored rows, and hardly any event, lie exactly at the longest time. */
function endsAtOneTime({ events, censored, all }: Times): boolean {
  const [atEnd, eventsAtEnd] = [censored, events].map(
    (times) => times.length - countBelow(times, all.at(-1)!),
  );
  return atEnd >= Math.max(10, 0.1 * censored.length) && eventsAtEnd <= 0.03 * atEnd;
}

/** Times that start at zero, thin out and end with the study, and whose longest are nearly all censored. */
function hasFollowUpShape({ events, all }: Times): boolean {
  const longest = all.at(-1)!;
  const getShareBelow = (time: number): number => countBelow(all, time) / all.length;
  const getEventRate = (start: number, end: number): number =>
    (countBelow(events, end) - countBelow(events, start)) /
    (countBelow(all, end) - countBelow(all, start));
  const uniformDistance = Math.max(
    ...[0.25, 0.5, 0.75].map((share) => getShareBelow(share * longest) - share),
  );
  return (
    longest > 2 &&
    quantile(all, 0.05) > 0 &&
    quantile(all, 0.01) < 0.08 * longest &&
    getShareBelow(0.25 * longest) > 0.25 &&
    uniformDistance > 0.04 + 1 / Math.sqrt(all.length) &&
    longest < 1.6 * quantile(all, 0.95) &&
    getEventRate(quantile(all, 0.9), Infinity) < 0.55 * getEventRate(0, quantile(all, 0.5))
  );
}

/**
 * "censored" if `time` is the follow-up of `status`, and "complete" if in addition every row without
 * the event was followed for as long as any event took, so that the status is an ordinary outcome.
 * Both columns hold the sampled rows.
 */
export function classifyFollowUp(
  time: Column,
  status: Column,
  isTimeOutcome: boolean,
): 'censored' | 'complete' | undefined {
  if (time.kind !== 'numeric') return undefined;
  const isStatusNamed = isStatusName(status.name);
  // Any yes/no covariate may shorten a duration that is the outcome, so its name is then no evidence.
  const evidence = isTimeOutcome && !isStatusNamed ? 'none' : classifyTimeName(time.name);
  const splits = splitTimes(time.values, status);
  const times =
    splits.find((split) => {
      const z = testShorterEvents(split);
      if (evidence === 'follow-up') return z > MIN_Z[isStatusNamed ? 'named' : 'unnamed'] - 1;
      if (z < MIN_Z[evidence === 'duration' && isStatusNamed ? 'named' : 'unnamed']) return false;
      return endsAtOneTime(split) || hasFollowUpShape(split);
    }) ?? (evidence === 'follow-up' && isStatusNamed ? splits[0] : undefined);
  if (!times) return undefined;
  const lastEvent = quantile(times.events, 0.99);
  const earlyShare = mean(times.censored.map((value) => Number(value < lastEvent)));
  return earlyShare < 0.02 ? 'complete' : 'censored';
}
