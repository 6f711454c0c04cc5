import { formatCount } from '../../../schema/format.ts';
import type { ColumnProfile } from '../../../schema/profile.ts';
import { createLevelItems, hasLevel, rankColumns } from '../items.ts';
import { createPick, type Reply, type Step, type StepContext } from '../question.ts';

function acceptOutcome(outcome: string, { findColumn }: StepContext): Reply {
  const { distinct, levels, range } = findColumn(outcome)!;
  if (distinct < 2)
    return `${outcome} is ${distinct === 0 ? 'empty' : 'constant'}, so there is no effect to estimate. Choose an outcome that varies.`;
  if (range || levels.length > 0) return { outcome };
  return `${outcome} holds ${formatCount(distinct)} different texts. Choose a column of numbers, or one with a few levels.`;
}

export const outcomeStep: Step = {
  label: 'Outcome',
  fields: ['outcome'],
  isIncomplete: ({ choices }) => choices.outcome === undefined,
  ask(context) {
    const { preview, choices } = context;
    const columns = preview.columns.filter(({ name }) => name !== choices.treatment);
    return createPick({
      placeholder: `Outcome: which column might ${choices.treatment} have changed?`,
      rows: rankColumns({ ...preview, columns }, (column) => column.outcomeScore, choices.outcome),
      accept: (outcome) => acceptOutcome(outcome, context),
    });
  },
};

/** True for words other than yes/no, and for the codes 1 and 2. */
function needsEvent({ range, levels, defaultControl, likelyEvent }: ColumnProfile): boolean {
  if (range) return likelyEvent !== undefined;
  return levels.length !== 2 || defaultControl === undefined;
}

export const eventStep: Step = {
  label: 'Event',
  fields: ['event'],
  dependsOn: ['outcome'],
  ask({ choices, findColumn }) {
    const column = findColumn(choices.outcome);
    if (!column || column.levels.length < 2 || choices.time !== undefined) return undefined;
    if (choices.event === undefined && !needsEvent(column)) return undefined;
    const current = hasLevel(column, choices.event) ? choices.event : column.likelyEvent;
    return createPick({
      placeholder: `Event: the effect is on the probability of which level of ${column.name}?`,
      rows: createLevelItems(column, current),
      accept: (event) => ({ event }),
    });
  },
};
