import type { ColumnProfile } from '../../../schema/profile.ts';
import { ROLES } from '../../../schema/roles.ts';
import { createColumnItem } from '../items.ts';
import {
  type Choices,
  type ColumnMapper,
  createPick,
  type Question,
  type Reply,
  type Step,
  type StepContext,
} from '../question.ts';
import { createOptionStep } from './option.ts';
import { assignRole } from './role.ts';
import { findMultiArmTreatment } from './treatment.ts';

/** The diagnostic that would ask the same question again before the run. */
const DIAGNOSTIC_CODE = 'panel-data';

function setOverride({ allow = [] }: Choices, isAllowed: boolean): Choices {
  const codes = [
    ...allow.filter((code) => code !== DIAGNOSTIC_CODE),
    ...(isAllowed ? [DIAGNOSTIC_CODE] : []),
  ];
  return { allow: codes.length > 0 ? codes : undefined };
}

function assignLayout(choices: Choices, unit: string, period: string): Choices {
  const withUnit = assignRole(choices, 'unit', unit);
  return {
    ...withUnit,
    ...assignRole({ ...choices, ...withUnit }, 'period', period),
    ...setOverride(choices, false),
    cluster: [unit, period].includes(choices.cluster!) ? undefined : choices.cluster,
  };
}

function createColumnQuestion(
  { choices, getProfile }: StepContext,
  name: 'unit' | 'period',
  takenName: string | undefined,
  accept: (column: string) => Reply,
): Question {
  const { label, question, isEligible } = ROLES[name];
  const isOffered = (column: ColumnProfile): boolean =>
    isEligible(column) && ![choices.treatment, choices.outcome, takenName].includes(column.name);
  return createPick({
    placeholder: `${label}: ${question[0].toLowerCase()}${question.slice(1)}`,
    rows: getProfile()
      .columns.filter(isOffered)
      .map((column) => createColumnItem(column, column.name === choices[name])),
    accept,
  });
}

function createPanelQuestion(
  context: StepContext,
  detected: { unit: string; period: string } | undefined,
): Question {
  const { choices } = context;
  const isSet = choices.unit !== undefined && choices.period !== undefined;
  const layout = isSet ? { unit: choices.unit!, period: choices.period! } : detected;
  const isDeclined = !isSet && (!detected || choices.allow?.includes(DIAGNOSTIC_CODE) === true);
  const rows = [
    ...(layout
      ? [
          {
            label: `Yes: each ${layout.unit} over ${layout.period}`,
            detail:
              'Difference in differences: compares changes, so lasting differences between units drop out.',
            picked: !isDeclined,
            value: 'layout',
          },
        ]
      : []),
    { label: `Yes, with ${layout ? 'another' : 'a'} unit and period…`, value: 'choose' },
    {
      label: 'No',
      detail: 'Compares treated with untreated rows, adjusted for the covariates.',
      picked: isDeclined,
      value: 'no',
    },
  ];
  return createPick({
    placeholder: 'Panel: are units followed over time, with a treatment that switches on?',
    rows,
    accept(answer) {
      const treatment = choices.treated === undefined && findMultiArmTreatment(context);
      if (treatment && answer !== 'no')
        return `A panel compares two levels, and ${treatment.name} has ${treatment.distinct}. Choose a yes/no treatment, or one treated level.`;
      if (answer === 'layout') return assignLayout(choices, layout!.unit, layout!.period);
      if (answer === 'no')
        return {
          unit: undefined,
          period: undefined,
          ...setOverride(choices, detected !== undefined),
        };
      return createColumnQuestion(context, 'unit', undefined, (unit) =>
        createColumnQuestion(context, 'period', unit, (period) =>
          assignLayout(choices, unit, period),
        ),
      );
    },
  });
}

function findDetectedLayout({
  choices,
  getProfile,
}: StepContext): { unit: string; period: string } | undefined {
  return getProfile().panels?.find(
    ({ treatment, unit, period }) =>
      treatment === choices.treatment && ![unit, period].includes(choices.outcome!),
  );
}

/** On the short path: asked only if the table has the layout of a panel. */
export const panelLayoutStep: Step = {
  label: 'Panel layout',
  fields: ['unit', 'period'],
  isIncomplete: ({ choices }) => (choices.unit === undefined) !== (choices.period === undefined),
  ask(context) {
    const detected = findDetectedLayout(context);
    const { unit, period } = context.choices;
    return (detected ?? unit ?? period) ? createPanelQuestion(context, detected) : undefined;
  },
};

function restrictToPanels(step: Step, describe: (choices: Choices) => string): Step {
  return {
    ...step,
    dependsOn: ['treatment', 'unit', 'period'],
    describe: ({ choices }) => (choices.unit === undefined ? undefined : describe(choices)),
  };
}

/** `adoption` names a period, unless the dataset had a column of that name. */
function mapAdoptionColumn(choices: Choices, mapName: ColumnMapper): Choices {
  const { adoption, covariates, declinedColumns } = choices;
  const isColumn = [covariates, declinedColumns].some((names) => names?.includes(adoption!));
  return isColumn ? { adoption: mapName(adoption!) } : {};
}

/** The rows of the option list. */
export const PANEL_STEPS: Step[] = [
  {
    label: 'Panel (difference in differences)',
    fields: ['unit', 'period'],
    describe: ({ choices: { unit, period } }) =>
      unit === undefined ? 'no' : `each ${unit} over ${period}`,
    ask: (context) => createPanelQuestion(context, findDetectedLayout(context)),
  },
  restrictToPanels(createOptionStep('neverTreated'), ({ neverTreated }) =>
    neverTreated ? 'yes' : 'no',
  ),
  restrictToPanels(
    { ...createOptionStep('adoption'), mapColumns: mapAdoptionColumn },
    ({ adoption }) => adoption ?? 'when the treatment switches on',
  ),
];
