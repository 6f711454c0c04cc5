import { describeFields, formatValue, getDefaultValue } from './choices.ts';
import { createSection } from './items.ts';
import type { Item, Row, Step, StepContext } from './question.ts';
import { OPTION_SECTIONS } from './registry.ts';

/** The value of the row that starts the run. Every other row's value is its label. */
export const ESTIMATE = 'Estimate';

function describeStep(step: Step, context: StepContext): string | undefined {
  if (step.describe) return step.describe(context);
  const values = step.fields.map((field) =>
    formatValue(context.choices[field] ?? getDefaultValue(field)),
  );
  return values.filter(Boolean).join(', ') || 'none';
}

function createOptionItems([step, ...laterSteps]: Step[], context: StepContext): Item<string>[] {
  const value = describeStep(step, context);
  if (value === undefined) return [];
  const isAnswered = context.choices[step.fields[0]] !== undefined;
  const laterFields = isAnswered ? laterSteps.flatMap(({ fields }) => fields) : [];
  const description = [value, ...describeFields(context.choices, laterFields)].join(' · ');
  return [{ label: step.label, description, value: step.label }];
}

export function createOptionRows(context: StepContext): Row<string>[] {
  return [
    { label: ESTIMATE, icon: 'play', description: 'with the choices below', value: ESTIMATE },
    ...Object.entries(OPTION_SECTIONS).flatMap(([section, rows]) =>
      createSection(
        section,
        rows.flatMap((steps) => createOptionItems(steps, context)),
      ),
    ),
  ];
}

export function findOptionSteps(label: unknown): Step[] {
  return Object.values(OPTION_SECTIONS)
    .flat()
    .find(([step]) => step.label === label)!;
}
