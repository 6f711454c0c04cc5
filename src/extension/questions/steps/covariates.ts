import type { ColumnProfile } from '../../../schema/profile.ts';
import { describeFields, FIELD_LABELS, listReservedColumns } from '../choices.ts';
import { createColumnItem, createSection } from '../items.ts';
import type { Choices, Field, Item, Step, StepContext } from '../question.ts';
import { validateModel } from './model.ts';

/** The fields that need no mention in the title: the short path has asked for them. */
const ASKED_FIELDS: Field[] = ['treatment', 'control', 'outcome', 'event', 'covariates', 'exclude'];

function listCandidates(choices: Choices, columns: ColumnProfile[]): ColumnProfile[] {
  const reservedNames = new Set(listReservedColumns(choices));
  return columns.filter(({ name }) => !reservedNames.has(name));
}

/** Whether the last choice of covariates did not cover a column: it is new, or had another role. */
function isUndecided({ covariates, declinedColumns, exclude }: Choices, name: string): boolean {
  return (
    covariates !== undefined &&
    ![covariates, declinedColumns, exclude].some((names) => names?.includes(name))
  );
}

/** What would otherwise apply, or cease to apply, unseen. */
function createNote({ choices, absentColumns }: StepContext): string | undefined {
  const otherFields = [...FIELD_LABELS.keys()].filter((field) => !ASKED_FIELDS.includes(field));
  const notes = describeFields(choices, otherFields);
  if (absentColumns.length > 0) notes.unshift(`no longer in the file: ${absentColumns.join(', ')}`);
  return notes.length > 0 ? `[${notes.join('; ')}]` : undefined;
}

export const covariatesStep: Step = {
  label: 'Covariates',
  fields: ['covariates'],
  describe({ choices, preview }) {
    const { covariates = [] } = choices;
    const omittedNames = listCandidates(choices, preview.columns)
      .map(({ name }) => name)
      .filter((name) => !covariates.includes(name));
    // A row is one line, so it shows the shorter list.
    const isMostlyTicked = omittedNames.length > 0 && omittedNames.length < covariates.length;
    return isMostlyTicked ? `all but ${omittedNames.join(', ')}` : covariates.join(', ') || 'none';
  },
  isIncomplete: ({ choices, preview }) =>
    choices.covariates === undefined ||
    listCandidates(choices, preview.columns).some(({ name }) => isUndecided(choices, name)),
  ask(context) {
    const { choices } = context;
    // The first rows cannot tell which columns are constants or identifiers.
    const candidates = listCandidates(choices, context.getProfile().columns);
    const candidateNames = candidates.map(({ name }) => name);
    const isTicked = ({ name, unsuitable, isUnusable }: ColumnProfile): boolean =>
      choices.covariates === undefined || isUndecided(choices, name)
        ? !unsuitable
        : choices.covariates.includes(name) && !isUnusable;
    const items = candidates.map((column) => createColumnItem(column, isTicked(column)));
    const newItems = items.filter(({ value }) => isUndecided(choices, value));
    const earlierItems = items.filter((item) => !newItems.includes(item));
    return {
      kind: 'multi-pick',
      note: createNote(context),
      placeholder: 'Covariates: tick only those measured before treatment',
      rows:
        newItems.length === 0
          ? items
          : [...createSection('new here', newItems), ...createSection('as before', earlierItems)],
      hasOptionsButton: true,
      validate(names) {
        const unusable = candidates.find(
          ({ name, isUnusable }) => isUnusable && names.includes(name),
        );
        return unusable && `${unusable.name} cannot be a covariate. ${unusable.unsuitable}.`;
      },
      accept: (names) => ({
        covariates: candidateNames.filter((name) => names.includes(name)),
        declinedColumns: [
          ...new Set([...(choices.declinedColumns ?? []), ...candidateNames]),
        ].filter((name) => !names.includes(name)),
      }),
    };
  },
};

function createCovariateItems(
  { choices, getProfile }: StepContext,
  tickedNames: string[] | undefined,
  isEligible: (column: ColumnProfile) => boolean = () => true,
): Item<string>[] {
  return getProfile()
    .columns.filter((column) => choices.covariates?.includes(column.name) && isEligible(column))
    .map((column) => createColumnItem(column, tickedNames?.includes(column.name) ?? true));
}

export const moderatorsStep: Step = {
  label: 'Moderators',
  fields: ['moderators'],
  describe: ({ choices }) => choices.moderators?.join(', ') ?? 'all covariates',
  ask(context) {
    const rows = createCovariateItems(context, context.choices.moderators);
    const toChanges = (names: string[]): Choices => ({
      moderators: names.length > 0 && names.length < rows.length ? names : undefined,
    });
    return {
      kind: 'multi-pick',
      placeholder: 'Moderators: tick the covariates that the effect may vary with',
      rows,
      validate: (names) =>
        names.length === 0 && rows.length > 0
          ? 'Tick at least one moderator.'
          : validateModel(context, toChanges(names)),
      accept: toChanges,
    };
  },
};

export const categoricalStep: Step = {
  label: 'Numeric codes as categories',
  fields: ['categorical'],
  ask: (context) => ({
    kind: 'multi-pick',
    placeholder: 'Categories: tick the numbers to use as codes without an order',
    rows: createCovariateItems(
      context,
      context.choices.categorical ?? [],
      ({ name, kind }) =>
        kind === 'numeric' ||
        kind === 'identifier' ||
        !!context.choices.categorical?.includes(name),
    ),
    accept: (categorical) => ({ categorical }),
  }),
};
