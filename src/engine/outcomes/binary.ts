import type { Remedy, Warning } from '../../schema/diagnostic.ts';
import { createBlockingError } from '../../schema/errors.ts';
import { normalizeName } from '../data/column-kind.ts';
import {
  compareLabels,
  countLevels,
  listDistinctValues,
  getLevelKey,
  findNamedLevel,
  toCategorical,
  parseTruthValue,
} from '../data/levels.ts';
import { quote, quoteList } from '../data/names.ts';
import { tabulate } from '../numeric/arrays.ts';
import type { Outcome, OutcomeKind } from './outcome-kind.ts';

const EVENT_WORD = /^(positive|pos|\+|present|success|event|case|dead|died|death|pass|passed)$/;
const NO_EVENT_WORD = /^(none|negative|neg|absent|(no|not|non)[ _-].+)$/;
/** A status is coded 1 for alive and 2 for dead, and an answer 1 for yes and 2 for no. */
const STATUS_NAME = /(^| )status( |$)/;
const MAX_EVENT_REMEDIES = 20;

/** The one of two levels whose label marks it as the event. */
export function inferEvent<Level extends { label: string }>(levels: Level[]): Level | undefined {
  const scores = levels.map(({ label }) => {
    const [key, truth] = [getLevelKey(label), parseTruthValue(label)];
    if (truth === 1 || EVENT_WORD.test(key)) return 1;
    return truth === 0 || NO_EVENT_WORD.test(key) ? -1 : 0;
  });
  return scores[0] === scores[1] ? undefined : levels[scores[0] > scores[1] ? 0 : 1];
}

/** If the distinct `values` are 1 and 2, either of which may mean yes: their labels, the likelier event first. */
export function listEventCandidates(name: string, values: number[]): string[] | undefined {
  if (values.length !== 2 || !values.includes(1) || !values.includes(2)) return undefined;
  return STATUS_NAME.test(normalizeName(name)) ? ['2', '1'] : ['1', '2'];
}

function createEventRemedies(labels: string[]): Remedy[] {
  return labels.map((event) => ({ label: `${event} means yes`, patch: { set: { event } } }));
}

function describeUnknownEvent(name: string, labels: string[]): Warning {
  return {
    code: 'assumed-event',
    severity: 'blocking',
    columns: [name],
    message: `Which level of ${quote(name)} is the event, ${labels.map((label) => quote(label)).join(' or ')}? The sign of the effect depends on it.`,
    remedies: createEventRemedies(labels),
  };
}

export function describeBinaryOutcome(name: string, event: string): Outcome['description'] {
  return { kind: 'binary', binary: true, event, quantity: `the probability of ${name} = ${event}` };
}

export const binaryOutcome: OutcomeKind = {
  loss: 'logistic',
  scale: {
    name: 'risk-difference',
    factor: 100,
    unit: 'percentage points',
    symbol: 'pp',
    bound: 1,
  },
  hasEvents: true,
  read(column, { event: eventLabel }, warn) {
    const { name } = column;
    if (column.kind === 'numeric' && eventLabel === undefined) {
      const distinct = listDistinctValues(column.values, 3);
      // Codes one apart (0/1, 1/2) give the same effect as a probability and in their own units.
      if (distinct.length !== 2 || Math.abs(distinct[0] - distinct[1]) !== 1) return undefined;
      const candidates = listEventCandidates(name, distinct);
      if (candidates) warn(describeUnknownEvent(name, candidates));
      return this.read({ ...column, time: false }, { event: String(Math.max(...distinct)) }, warn);
    }

    const categories = toCategorical(column);
    const levels = countLevels(categories).sort(
      (a, b) => a.n - b.n || compareLabels(a.label, b.label),
    );
    const labels = levels.map(({ label }) => label);
    if (levels.length > 2 && eventLabel === undefined) {
      throw createBlockingError({
        code: 'text-outcome',
        columns: [name],
        message: `The outcome ${quote(name)} holds ${quoteList(labels)}. An outcome is a number or has two levels: choose another column, or name the level that counts as yes.`,
        remedies: labels.length > MAX_EVENT_REMEDIES ? [] : createEventRemedies(labels),
      });
    }
    let event =
      eventLabel === undefined
        ? inferEvent(levels)
        : findNamedLevel(name, levels, eventLabel, 'the event');
    if (!event) {
      event = levels[0];
      warn(describeUnknownEvent(name, labels));
    }
    const { code, label } = event;
    return {
      values: tabulate(categories.codes.length, (row) => Number(categories.codes[row] === code)),
      description: describeBinaryOutcome(name, label),
    };
  },
};
