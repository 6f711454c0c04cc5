import { formatExact } from '../../../schema/format.ts';
import type { ColumnProfile } from '../../../schema/profile.ts';
import { createNumberInput } from '../number-input.ts';
import {
  type Choices,
  createPick,
  type Question,
  type Step,
  type StepContext,
} from '../question.ts';

/** A numeric treatment with fewer values is taken to hold arms, unless the user says otherwise. */
const MIN_LIKELY_DOSES = 7;

/** Whether a column may be read as an amount. */
export function canBeDose({ kind, range, distinct }: ColumnProfile): boolean {
  return range !== undefined && kind !== 'time' && distinct > 2;
}

/** Whether the run reads the treatment as an amount. With an instrument it does so wherever it can. */
export function isAmount({ choices, findColumn }: StepContext): boolean {
  if (choices.dose) return true;
  if (choices.instrument === undefined) return false;
  const column = findColumn(choices.treatment, canBeDose);
  return column !== undefined && canBeDose(column);
}

/** The changes that make the treatment a dose, compared at its quartiles. */
const DEFAULT_DOSES: Choices = { dose: true, control: undefined, treated: undefined };

function askDoses({ name, range }: ColumnProfile, choices: Choices): Question {
  const [lowest, highest] = range!;
  const validate = (dose: number): string | undefined =>
    dose >= lowest && dose <= highest
      ? undefined
      : `${name} runs from ${formatExact(lowest)} to ${formatExact(highest)}.`;
  const getCurrent = (side: 'control' | 'treated'): number | undefined =>
    (choices.dose || choices.instrument !== undefined) && choices[side] !== undefined
      ? Number(choices[side])
      : undefined;
  return createNumberInput({
    prompt: `The control dose of ${name}, which the other is compared with.`,
    value: getCurrent('control'),
    accept: (control) =>
      validate(control) ??
      createNumberInput({
        prompt: `The dose of ${name} to compare with ${formatExact(control)}.`,
        value: getCurrent('treated'),
        accept: (treated) =>
          validate(treated) ??
          (treated === control
            ? 'Type a dose other than the control.'
            : { dose: true, control: String(control), treated: String(treated) }),
      }),
  });
}

export const doseStep: Step = {
  label: 'Dose',
  fields: ['dose', 'control', 'treated'],
  dependsOn: ['treatment'],
  describe({ choices, findColumn }) {
    const column = findColumn(choices.treatment, canBeDose);
    if (!column || !canBeDose(column)) return undefined;
    if (choices.instrument !== undefined)
      return choices.treated === undefined
        ? 'an increase of 1'
        : `${choices.treated} against ${choices.control ?? 0}`;
    const { dose, control = 'the lower quartile', treated = 'the upper quartile' } = choices;
    return dose ? `${treated} against ${control}` : 'no: each value is an arm';
  },
  // Without the question, the run would infer a dose where the option list shows arms.
  isIncomplete({ choices: { treatment, dose, instrument, control, treated }, findColumn }) {
    if (dose || instrument !== undefined || (control !== undefined && treated !== undefined))
      return false;
    return findColumn(treatment, ({ distinct }) => distinct >= 2)?.levels.length === 0;
  },
  ask({ choices, findColumn, isExplicit }) {
    const hasInstrument = choices.instrument !== undefined;
    const column = findColumn(choices.treatment, ({ distinct }) => distinct >= 2);
    if (!column || !canBeDose(column)) return undefined;
    if (!isExplicit && !choices.dose && column.distinct < MIN_LIKELY_DOSES) return undefined;
    // The command line can compare two named values as levels, however many the column has.
    const hasLevels =
      !hasInstrument &&
      (column.levels.length > 0 || (!choices.dose && choices.treated !== undefined));
    const isDose = choices.dose ?? (!hasLevels || choices.control === undefined);
    const isNamed = hasInstrument
      ? choices.treated !== undefined
      : choices.dose === true && (choices.control ?? choices.treated) !== undefined;
    return createPick<Choices | 'named'>({
      placeholder: `Dose: which amounts of ${column.name} does the answer compare?`,
      rows: [
        {
          ...(hasInstrument
            ? { label: 'An increase of 1' }
            : { label: 'The quartiles', description: 'and the whole dose–response curve' }),
          picked: isDose && !isNamed,
          value: DEFAULT_DOSES,
        },
        { label: 'Two doses…', picked: isNamed, value: 'named' },
        ...(hasLevels
          ? [
              {
                label: 'It is not a dose',
                description: 'each value is an arm',
                picked: !isDose,
                value: choices.dose ? { ...DEFAULT_DOSES, dose: undefined } : {},
              },
            ]
          : []),
      ],
      accept: (answer) => (answer === 'named' ? askDoses(column, choices) : answer),
    });
  },
};
