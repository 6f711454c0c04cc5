// The choices that select a design, or that only some designs accept.
import { formatList } from '../../schema/wording.ts';
import { toRequest } from './choices.ts';
import { type Choices, createPick, type Field, type Reply, type StepContext } from './question.ts';

interface DesignChoice {
  /** A noun phrase. */
  label: string;
  /** The choice is made if any of these is set. */
  fields: Field[];
  /** Fields that have no meaning without it. */
  dependentFields?: Field[];
}

const DOSE: DesignChoice = { label: 'the dose', fields: ['dose'] };

/** Of two earlier choices that conflict, the first is kept. */
const DESIGN_CHOICES: DesignChoice[] = [
  { label: 'the instrument', fields: ['instrument'] },
  DOSE,
  {
    label: 'the follow-up time',
    fields: ['time'],
    dependentFields: ['start', 'horizon', 'measure', 'censored'],
  },
  { label: 'the panel', fields: ['unit', 'period'], dependentFields: ['adoption', 'neverTreated'] },
  { label: 'the known propensity', fields: ['propensity'] },
  { label: 'random assignment', fields: ['randomised', 'allocation'] },
  { label: 'the estimand', fields: ['estimand'] },
];

function isChosen({ fields }: DesignChoice, choices: Choices): boolean {
  return fields.some((field) => choices[field] !== undefined && choices[field] !== false);
}

function clearFields(fields: Field[]): Choices {
  return Object.fromEntries(fields.map((field) => [field, undefined]));
}

/** Clears the fields whose role has no column, such as a horizon without a follow-up time. */
export function removeOrphanedFields(choices: Choices): Choices {
  const orphanedFields = DESIGN_CHOICES.filter((choice) => !isChosen(choice, choices)).flatMap(
    ({ dependentFields = [] }) => dependentFields,
  );
  return { ...choices, ...clearFields(orphanedFields) };
}

/**
 * Returns `changes` if a design accepts the choices that they lead to, which are those of `context`.
 * Otherwise returns a question that offers to remove the earlier choices that conflict, or a refusal.
 */
export function resolveConflicts(
  changes: Choices,
  previousChoices: Choices,
  { choices, findColumn, getJobOutput }: StepContext,
): Reply {
  const isChanged = ({ fields }: DesignChoice): boolean =>
    fields.some((field) => choices[field] !== previousChoices[field]);
  const isCompatible = (members: DesignChoice[]): boolean => {
    if (members.length < 2) return true;
    const entries = members.flatMap(({ fields }) => fields.map((field) => [field, choices[field]]));
    return getJobOutput('hasDesign', { request: toRequest(Object.fromEntries(entries)) });
  };
  const chosen = DESIGN_CHOICES.filter((choice) => isChosen(choice, choices));
  if (!DESIGN_CHOICES.some(isChanged) || isCompatible(chosen)) return changes;

  const changed = chosen.filter(isChanged);
  const kept = [...changed];
  const conflicts: DesignChoice[] = [];
  for (const choice of chosen.filter((other) => !isChanged(other)))
    (isCompatible([...kept, choice]) ? kept : conflicts).push(choice);
  if (conflicts.length === 0) return changes;

  const formatLabels = (members: DesignChoice[]): string =>
    formatList(members.map(({ label }) => label));
  const message = `No analysis combines ${formatLabels(changed.length > 0 ? changed : kept)} with ${formatLabels(conflicts)}.`;
  const removesDose = conflicts.includes(DOSE);
  // A treatment with too many values to be arms can only be a dose.
  if (removesDose && findColumn(choices.treatment)?.levels.length === 0) return message;
  const removedFields = conflicts.flatMap(({ fields }) => fields);
  if (removesDose) removedFields.push('control', 'treated');
  return createPick({
    note: message,
    placeholder: 'Conflict: remove the earlier choice, or go back to keep it',
    rows: [{ label: `Remove ${formatLabels(conflicts)}`, picked: true, value: undefined }],
    accept: () => ({ ...changes, ...clearFields(removedFields) }),
  });
}
