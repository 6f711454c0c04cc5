// The questions of a time-to-event outcome.
import { requestSchema } from '../../../schema/request.ts';
import { ROLES } from '../../../schema/roles.ts';
import {
  type FollowUpSuggestions,
  formatDuration,
  type Measure,
} from '../../../schema/survival.ts';
import { listAssignedColumns } from '../choices.ts';
import { createColumnItem } from '../items.ts';
import { createNumberInput } from '../number-input.ts';
import {
  type Choices,
  createPick,
  type Question,
  type Step,
  type StepContext,
} from '../question.ts';
import { assignRole, createRoleStep } from './role.ts';

const MEASURE_LABELS: Record<Measure, string> = {
  risk: 'Risk of the event by the horizon',
  time: 'Restricted mean survival time',
};

/** Undefined unless the choices, with `changes`, name a follow-up time. */
function getSuggestions(
  { choices, getJobOutput }: StepContext,
  changes: Choices = {},
): FollowUpSuggestions | undefined {
  const { treatment, outcome, time, start, missing, keepLevels, sheet, where } = {
    ...choices,
    ...changes,
  };
  if (treatment === undefined || outcome === undefined || time === undefined) return undefined;
  const fields = { treatment, outcome, time, start, missing, keepLevels, sheet, where };
  return getJobOutput('followUp', { request: requestSchema.parse({ ...fields, covariates: [] }) });
}

function askTime(context: StepContext, likelyTime: string | undefined): Question {
  const { choices, getProfile } = context;
  const current = choices.time ?? (context.isExplicit ? undefined : likelyTime);
  const otherRoles = listAssignedColumns({ ...choices, time: undefined, start: undefined });
  const columns = getProfile()
    .columns.filter((column) => !otherRoles.includes(column.name) && ROLES.time.isEligible(column))
    .sort((a, b) => Number(b.name === likelyTime) - Number(a.name === likelyTime));
  const items = columns.map((column) => createColumnItem(column, column.name === current));
  const none = {
    label: 'None',
    description: 'every row was observed for equally long',
    picked: current === undefined,
    value: undefined,
  };
  return createPick<string | undefined>({
    placeholder: `Follow-up time: how long until ${choices.outcome} was recorded?`,
    rows: items.toSpliced(Number(columns[0]?.name === likelyTime), 0, none as never),
    accept: (time) =>
      getSuggestions(context, { time, start: time === choices.time ? choices.start : undefined })
        ?.refusal ?? assignRole(choices, 'time', time),
  });
}

/** In the option list, for any outcome. */
export const timeStep: Step = {
  label: ROLES.time.label,
  fields: ['time'],
  dependsOn: ['outcome'],
  ask: (context) => askTime(context, context.findColumn(context.choices.outcome)?.likelyTime),
};

/** On the short path, for an outcome that looks like a status. */
export const suggestedTimeStep: Step = {
  ...timeStep,
  ask(context) {
    const { choices, findColumn } = context;
    const likelyTime = findColumn(choices.outcome)?.likelyTime;
    const hasOtherDesign = choices.dose || (choices.instrument ?? choices.unit) !== undefined;
    if (choices.time === undefined && (likelyTime === undefined || hasOtherDesign))
      return undefined;
    return askTime(context, likelyTime);
  },
};

const anyStartStep = createRoleStep(
  'start',
  (context, start) => getSuggestions(context, { start })?.refusal,
);

export const startStep: Step = {
  ...anyStartStep,
  dependsOn: ['time'],
  describe: ({ choices }) => choices.time && (choices.start ?? 'none'),
  isIncomplete: ({ choices, findColumn }) =>
    choices.start === undefined && findColumn(choices.time)?.kind === 'time',
  ask(context) {
    const { choices, findColumn, isExplicit } = context;
    if (choices.time === undefined) return undefined;
    const starts = getSuggestions(context, { start: undefined })?.starts ?? [];
    if (starts.length === 0) return isExplicit ? anyStartStep.ask(context) : undefined;
    return createPick({
      placeholder: `Start of follow-up: ${choices.time} is counted from which date?`,
      rows: starts.map((name) =>
        createColumnItem(findColumn(name)!, name === (choices.start ?? starts[0])),
      ),
      accept: (start) => getSuggestions(context, { start })?.refusal ?? { start },
    });
  },
};

export const statusStep: Step = {
  label: 'Event and censoring',
  fields: ['event', 'censored'],
  dependsOn: ['time'],
  ask(context) {
    const { event, censored, outcome } = context.choices;
    const readings = getSuggestions(context)?.readings ?? [];
    if (readings.length < 2) return undefined;
    const current = readings.findIndex(
      (reading) => reading.event === event && reading.censored === (censored ?? reading.censored),
    );
    return createPick({
      placeholder: `Event: what do the levels of ${outcome} mean?`,
      rows: readings.map(({ label, ...value }, index) => ({
        label,
        picked: index === Math.max(current, 0),
        value,
      })),
      accept: (reading) => reading,
    });
  },
};

export const horizonStep: Step = {
  label: 'Horizon',
  fields: ['horizon'],
  dependsOn: ['time', 'start'],
  describe: ({ choices }) => choices.time && String(choices.horizon ?? 'none'),
  isIncomplete: ({ choices }) => choices.time !== undefined && choices.horizon === undefined,
  ask(context) {
    const suggestions = getSuggestions(context);
    if (!suggestions) return undefined;
    const { horizons, unit } = suggestions;
    const current = context.choices.horizon ?? horizons.at(0);
    const input = createNumberInput({
      prompt: `Horizon: the time by which the arms are compared, in ${unit ?? `the unit of ${context.choices.time}`}.`,
      value: current,
      accept: (horizon) => (horizon > 0 ? { horizon } : 'Type a number above 0.'),
    });
    if (current === undefined) return input;
    return createPick<number | undefined>({
      placeholder: 'Horizon: by what time are the arms compared?',
      rows: [
        ...[...new Set([...horizons, current])].map((horizon) => ({
          label: formatDuration(horizon, unit),
          description:
            horizon === horizons[0] ? 'enough of every arm is followed this long' : undefined,
          picked: horizon === current,
          value: horizon,
        })),
        { label: 'Another time…', value: undefined },
      ],
      accept: (horizon) => (horizon === undefined ? input : { horizon }),
    });
  },
};

export const measureStep: Step = {
  label: 'Measure',
  fields: ['measure'],
  dependsOn: ['time'],
  describe: ({ choices }) =>
    choices.time && MEASURE_LABELS[choices.measure ?? 'risk'].toLowerCase(),
  ask: ({ choices }) =>
    createPick({
      placeholder: 'Measure: the effect is a difference in what?',
      rows: (['risk', 'time'] as const).map((value) => ({
        label: MEASURE_LABELS[value],
        picked: value === (choices.measure ?? 'risk'),
        value,
      })),
      accept: (measure) => ({ measure: measure === 'risk' ? undefined : measure }),
    }),
};
