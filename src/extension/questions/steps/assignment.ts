import { createLevelLookup } from '../../../engine/data/levels.ts';
import { InputError } from '../../../schema/errors.ts';
import { formatAllocation, parseAllocation } from '../../../schema/experiment.ts';
import type { ColumnProfile } from '../../../schema/profile.ts';
import { createPick, type Question, type Step, type StepContext } from '../question.ts';

/** The column whose levels were assigned. Undefined for an amount, which has no planned shares. */
function findAssignedColumn({ choices, findColumn }: StepContext): ColumnProfile | undefined {
  const { instrument, treatment, dose } = choices;
  const column = findColumn(instrument ?? treatment);
  const hasArms = instrument === undefined ? !dose : column?.distinct === 2;
  return hasArms ? column : undefined;
}

function findAllocationError(allocation: string, column: ColumnProfile): string | undefined {
  const labels = column.levels.map(({ label }) => label);
  const findLevel = createLevelLookup(labels);
  try {
    const [unknownName] = parseAllocation(allocation).find(([name]) => findLevel(name) < 0) ?? [];
    // A profile lists no levels for a column that has many.
    if (unknownName === undefined || labels.length === 0) return undefined;
    return `${column.name} has no level ${unknownName}. Its levels are ${labels.join(', ')}.`;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

function createAllocationInput(column: ColumnProfile, current: string | undefined): Question {
  const isValid = current !== undefined && !findAllocationError(current, column);
  return {
    kind: 'input',
    prompt: 'The planned share of each arm, in any unit. The arms’ sizes are tested against it.',
    value: isValid ? current : formatAllocation(column.levels.map(({ label }) => [label, 1])),
    accept: (allocation) =>
      findAllocationError(allocation, column) ?? { randomised: true, allocation },
  };
}

export const assignmentStep: Step = {
  label: 'Randomised experiment',
  fields: ['randomised', 'allocation'],
  dependsOn: ['treatment'],
  describe: ({ choices: { randomised, allocation } }) =>
    allocation === undefined ? (randomised ? 'yes' : 'no') : `yes, planned as ${allocation}`,
  isIncomplete(context) {
    const { allocation } = context.choices;
    if (allocation === undefined) return false;
    const column = findAssignedColumn(context);
    return !column || findAllocationError(allocation, column) !== undefined;
  },
  ask(context) {
    const column = findAssignedColumn(context);
    const { randomised, allocation, instrument, treatment } = context.choices;
    const isChosen = randomised || allocation !== undefined;
    const current =
      column && allocation !== undefined ? 'planned' : isChosen ? 'randomised' : 'observed';
    const rows = [
      {
        label: 'No',
        detail: 'The covariates are adjusted for as confounders.',
        value: 'observed',
      },
      {
        label: 'Yes',
        detail: 'The covariates, if any, only reduce variance.',
        value: 'randomised',
      },
      {
        label: 'Yes, in planned shares…',
        detail: 'Also tests the arms’ sizes for a sample ratio mismatch.',
        value: 'planned',
      },
    ].filter(({ value }) => column ?? value !== 'planned');
    return createPick({
      placeholder: `Randomised experiment: was ${instrument ?? treatment} assigned by chance?`,
      rows: rows.map((row) => ({ ...row, picked: row.value === current })),
      accept: (answer) =>
        answer === 'planned'
          ? createAllocationInput(column!, allocation)
          : { randomised: answer === 'randomised' || undefined, allocation: undefined },
    });
  },
};
