import { OPTION_ENTRIES, type RequestOption } from '../../schema/options.ts';
import { type Request, requestSchema } from '../../schema/request.ts';
import { listRoleColumns, ROLE_ENTRIES, ROLES } from '../../schema/roles.ts';
import type { Choices, Field } from './question.ts';

/** Placeholders that make `Choices` a request while a required field is unanswered. */
const REQUIRED_FIELDS = { treatment: '', outcome: '', covariates: [] };

export function toRequest(choices: Choices): Request {
  const answered = Object.entries(choices).filter(([, value]) => value !== undefined);
  return requestSchema.parse({ ...REQUIRED_FIELDS, ...Object.fromEntries(answered) });
}

/** The columns that fill a role other than covariate. */
export function listAssignedColumns(choices: Choices): string[] {
  return listRoleColumns(choices).map(([, name]) => name);
}

/** The columns whose role keeps them out of the covariates. */
export function listReservedColumns(choices: Choices): string[] {
  return listRoleColumns(choices)
    .filter(([role]) => ROLES[role].asCovariate !== 'allowed')
    .map(([, name]) => name)
    .filter((name) => !choices.covariates?.includes(name));
}

function getOptionLabel({ label, usage }: RequestOption): string {
  const words = usage.split(' ')[0].slice(2).replaceAll('-', ' ');
  return label ?? words[0].toUpperCase() + words.slice(1);
}

export const FIELD_LABELS = new Map<Field, string>([
  ...ROLE_ENTRIES.map(([name, { label }]) => [name, label] as const),
  ...OPTION_ENTRIES.map(([name, option]) => [name, getOptionLabel(option)] as const),
]);

/** A field's value as text; undefined if it is empty. */
export function formatValue(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number' && !Number.isInteger(value))
    return String(Number(value.toPrecision(6)));
  if (typeof value !== 'object') return `${value as string | number}`;
  const entries = Array.isArray(value)
    ? value.map(String)
    : Object.entries(value!).map((pair) => pair.join('='));
  return entries.join(entries.some((entry) => entry.includes(',')) ? '; ' : ', ') || undefined;
}

export function getDefaultValue(field: Field): unknown {
  return requestSchema.shape[field].safeParse(undefined).data;
}

/** "estimand: att" for each of `fields` that differs from its default. */
export function describeFields(choices: Choices, fields: Field[]): string[] {
  return fields.flatMap((field) => {
    const text = formatValue(choices[field]);
    if (text === undefined || text === formatValue(getDefaultValue(field))) return [];
    return `${FIELD_LABELS.get(field)!.toLowerCase()}: ${text}`;
  });
}
