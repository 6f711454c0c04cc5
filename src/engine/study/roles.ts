import { createExclusionRemedies, type Warning } from '../../schema/diagnostic.ts';
import { createBlockingError, InputError } from '../../schema/errors.ts';
import type { Request } from '../../schema/request.ts';
import { listRoleColumns, type RoleName, ROLES, type RoleValues } from '../../schema/roles.ts';
import { locateColumns, quote, getColumns, normalizeText } from '../data/names.ts';
import type { Column, Table } from '../data/table.ts';
import { checkEventLayout } from './event-layout.ts';

/** The column in each role that the request fills. */
export type RoleColumns = Partial<Record<RoleName, Column>> &
  Record<'treatment' | 'outcome', Column>;

function listRoles(roles: RoleValues): [RoleName, string][] {
  return listRoleColumns(roles).map(([role, name]) => [role, normalizeText(name)]);
}

/** Every column that a request names, once. */
export function listRequestedColumns(request: Request): string[] {
  const { covariates, categorical, moderators = [] } = request;
  const listed = [...covariates, ...categorical, ...moderators].map(normalizeText);
  return [...new Set([...listRoles(request).map(([, name]) => name), ...listed])];
}

/**
 * Every column that has no other role. Only the names are needed:
 * the design, which sees every row, sets aside constants, identifiers and free text.
 */
export function listUnassignedColumns(names: string[], roles: RoleValues): string[] {
  const taken = locateColumns(
    names,
    listRoles(roles).map(([, name]) => name),
  );
  return names.filter((_, index) => !taken.includes(index));
}

/** The request with each column named as the table names it. */
function matchNames(request: Request, names: string[]): Request {
  const match = (requested: string[]): string[] => [
    ...new Set(locateColumns(names, requested).map((index) => names[index])),
  ];
  return {
    ...request,
    ...Object.fromEntries(listRoles(request).map(([role, name]) => [role, match([name])[0]])),
    covariates: match(request.covariates),
    categorical: match(request.categorical),
    moderators: request.moderators && match(request.moderators),
  };
}

function validateRoles(request: Request): void {
  const { covariates } = request;
  const roles = listRoles(request);
  for (const [role, name] of roles) {
    const [firstRole] = roles.find(([, other]) => other === name)!;
    if (firstRole !== role) {
      throw new InputError(
        'role-clash',
        `Column ${quote(name)} is both the ${firstRole} and the ${role}. Choose a different column for each.`,
      );
    }
    if (ROLES[role].asCovariate === 'refused' && covariates.includes(name)) {
      throw createBlockingError({
        code: 'role-clash',
        columns: [name],
        message: `Column ${quote(name)} is the ${role}, so it cannot be a covariate too. Remove it from the covariates.`,
        remedies: createExclusionRemedies([name]),
      });
    }
  }
  const unlisted = request.moderators?.find((name) => !covariates.includes(name));
  if (unlisted !== undefined) {
    throw new InputError(
      'role-clash',
      `The moderator ${quote(unlisted)} is not one of the covariates. Add it to them, or remove it from the moderators.`,
    );
  }
}

/** Finds and validates every column that a request names, and collects the reader's warnings about them. */
export function resolveRoles(
  table: Table,
  original: Request,
): { request: Request; columns: RoleColumns; warnings: Warning[] } {
  const request = matchNames(
    original,
    table.columns.map(({ name }) => name),
  );
  validateRoles(request);
  const used = getColumns(table, listRequestedColumns(request), request.covariates);
  const columns = listRoles(request).map(([role, name]) => [role, getColumns(table, [name])[0]]);
  const roleColumns: RoleColumns = Object.fromEntries(columns);
  checkEventLayout(table, roleColumns.treatment, roleColumns.outcome);
  return {
    request,
    columns: roleColumns,
    warnings: [...table.warnings, ...used.flatMap((column) => column.warnings ?? [])],
  };
}
