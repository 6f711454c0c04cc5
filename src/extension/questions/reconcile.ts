// Fits the stored answers to the dataset's columns. The answers themselves stay unchanged, so a
// column that leaves a role gets its earlier ones back.
import { removeCovariates } from '../../schema/request.ts';
import { listRoleColumns, ROLES } from '../../schema/roles.ts';
import { removeOrphanedFields } from './design-choices.ts';
import type { Choices, ColumnMapper } from './question.ts';
import { ALL_STEPS } from './registry.ts';

const COLUMN_LIST_FIELDS = ['covariates', 'exclude', 'categorical', 'moderators'] as const;

/** Renames or removes every reference to a column. */
export function mapColumnNames(
  choices: Choices,
  columnNames: string[],
  mapName: ColumnMapper,
): Choices {
  const mapped = { ...choices };
  for (const [role, name] of listRoleColumns(choices)) mapped[role] = mapName(name);
  for (const field of COLUMN_LIST_FIELDS)
    mapped[field] = choices[field]?.flatMap((name) => mapName(name) ?? []);
  for (const step of ALL_STEPS)
    Object.assign(mapped, step.mapColumns?.(choices, mapName, columnNames));
  return mapped;
}

/** The columns that `choices` use and `columnNames` lack. */
export function listAbsentColumns(choices: Choices, columnNames: string[]): string[] {
  const usedNames = new Set<string>();
  mapColumnNames(
    { ...choices, exclude: undefined },
    columnNames,
    (name) => void usedNames.add(name),
  );
  return [...usedNames.difference(new Set(columnNames))];
}

/** Removes each reference to a column that is absent, or that an earlier role has taken. */
export function reconcileChoices(answers: Choices, columnNames: string[]): Choices {
  const presentNames = new Set(columnNames);
  const choices = mapColumnNames(answers, columnNames, (name) =>
    presentNames.has(name) ? name : undefined,
  );
  const assignedNames = new Set<string>();
  for (const [role, name] of listRoleColumns(choices)) {
    if (assignedNames.has(name)) choices[role] = undefined;
    assignedNames.add(name);
  }
  const refusedNames = listRoleColumns(choices)
    .filter(([role]) => ROLES[role].asCovariate === 'refused')
    .map(([, name]) => name);
  const { covariates = [], moderators = [], categorical = [] } = choices;
  const unlistedNames = [...moderators, ...categorical].filter(
    (name) => !covariates.includes(name),
  );
  return removeCovariates(removeOrphanedFields(choices), [...refusedNames, ...unlistedNames]);
}
