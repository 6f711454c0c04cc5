// The flags of `estimate` that decide the result, derived from the tables of roles and options.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { listUnassignedColumns } from '../engine/study/roles.ts';
import { locateColumns } from '../engine/data/names.ts';
import { type DatasetSource, readHeader } from '../io/dataset.ts';
import { InputError } from '../schema/errors.ts';
import { isRandomised } from '../schema/experiment.ts';
import { OPTION_ENTRIES, type OptionSyntax, type RequestOption } from '../schema/options.ts';
import { applyPatch, type Request, requestSchema } from '../schema/request.ts';
import { isRequiredRole, listRoleColumns, ROLE_ENTRIES, type RoleValues } from '../schema/roles.ts';
import { parseColumnList } from './column-list.ts';

/** Commander's values. A list of columns holds one line of CSV for each time that its flag is given. */
export type RequestFlags = RoleValues & {
  allCovariates?: boolean;
  noCovariates?: boolean;
  sheet?: string;
  [attribute: string]: unknown;
};

export function parseInteger(text: string): number {
  if (/^-?\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

function parseNumber(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a number.');
}

function parseNumberOrColumn(text: string): number | string {
  return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
}

function appendValue(text: string, previous: string[] = []): string[] {
  return [...previous, text];
}

function appendPair(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const separator = text.indexOf('=');
  if (separator > 0) return { ...previous, [text.slice(0, separator)]: text.slice(separator + 1) };
  throw new InvalidArgumentError('Write it as KEY=VALUE.');
}

const PARSERS: Partial<Record<OptionSyntax, (text: string, previous: never) => unknown>> = {
  integer: parseInteger,
  number: parseNumber,
  columns: appendValue,
  repeated: appendValue,
  pairs: appendPair,
};

function createOption({ usage, description, syntax, choices, group }: RequestOption): Option {
  const option = new Option(usage, description).helpGroup(`${group}:`);
  const parse = PARSERS[syntax];
  if (parse) option.argParser((text, previous) => parse(text, previous as never));
  return choices ? option.choices(choices) : option;
}

export function addRequestFlags(command: Command): Command {
  for (const [name, role] of ROLE_ENTRIES) {
    const isRequired = isRequiredRole(role);
    const option = new Option(
      `--${name} <${role.constant ? 'COL|NUMBER' : 'COL'}>`,
      role.description,
    )
      .makeOptionMandatory(isRequired)
      .helpGroup(isRequired ? 'Columns:' : 'Design:');
    command.addOption(role.constant ? option.argParser(parseNumberOrColumn) : option);
  }
  command
    .optionsGroup('Columns:')
    .addOption(
      new Option('--all-covariates', 'take every other column as a covariate').conflicts(
        'covariates',
      ),
    );
  const noCovariates = new Option('--no-covariates', 'adjust for nothing');
  // As a negation it would overwrite --covariates, and their conflict would go unreported.
  noCovariates.negate = false;
  command.addOption(noCovariates.conflicts(['covariates', 'allCovariates']));
  for (const [, option] of OPTION_ENTRIES) command.addOption(createOption(option));
  return command;
}

export async function toRequest(source: DatasetSource, flags: RequestFlags): Promise<Request> {
  if (!flags.covariates && !flags.allCovariates && !flags.noCovariates) {
    throw new InputError(
      'no-covariates',
      'Name the columns that were measured before treatment with --covariates A,B, or take every other column with --all-covariates [--exclude A,B]; --no-covariates adjusts for nothing. The data cannot tell which came after treatment.',
    );
  }
  const header = await readHeader(
    { ...source, sheet: flags.sheet },
    listRoleColumns(flags).map(([, name]) => name),
  );
  const fields = Object.fromEntries(
    OPTION_ENTRIES.map(([name, { usage, syntax }]) => {
      const value = flags[new Option(usage).attributeName()];
      return [
        name,
        syntax === 'columns' && value ? parseColumnList(value as string[], header) : value,
      ];
    }),
  );
  const request = requestSchema.parse({
    ...flags,
    ...fields,
    covariates: flags.noCovariates
      ? []
      : (fields.covariates ?? listUnassignedColumns(header, flags)),
  });
  if (request.covariates.length === 0 && !flags.noCovariates && !isRandomised(request)) {
    throw new InputError(
      'no-covariates',
      'No covariate was chosen. Choose at least one column that was measured before treatment, or give --no-covariates to adjust for nothing.',
    );
  }
  if (!request.exclude) return request;
  // Names match loosely, so the exclusion goes by the column that each spelling stands for.
  const excluded = locateColumns(header, request.exclude);
  const listed = [...request.covariates, ...request.categorical, ...(request.moderators ?? [])];
  const indices = locateColumns(header, listed);
  const patched = applyPatch(request, {
    exclude: listed.filter((_, k) => excluded.includes(indices[k])),
  });
  return { ...patched, exclude: [...new Set(excluded)].map((index) => header[index]) };
}
