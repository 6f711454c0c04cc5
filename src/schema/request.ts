import * as z from 'zod';
import { type estimandSchema, OPTIONS } from './options.ts';
import { ROLES } from './roles.ts';

export type Estimand = z.infer<typeof estimandSchema>;

/** `--set KEY=VALUE` pairs as typed. The part of the engine that owns a key parses its value. */
export type Settings = Record<string, string>;

function getShape<Table extends Record<string, { schema: z.ZodType }>>(
  table: Table,
): { [Key in keyof Table]: Table[Key]['schema'] } {
  const entries = Object.entries(table).map(([key, { schema }]) => [key, schema]);
  return Object.fromEntries(entries);
}

/** Everything that decides a result, apart from the data. */
export const requestSchema = z.object({ ...getShape(ROLES), ...getShape(OPTIONS) });
export type Request = z.infer<typeof requestSchema>;
export type RequestInput = z.input<typeof requestSchema>;

/** A change to a request. Its flags can be appended to the command that made the request. */
export interface RequestPatch {
  /** Lists and key-value pairs are added to the request's own; any other value replaces it. */
  set?: Partial<Request>;
  /** Covariates to leave out. */
  exclude?: string[];
}

export const requestPatchSchema = z.object({
  set: z.record(z.string(), z.unknown()).optional().describe('Fields of the request.'),
  exclude: z.array(z.string()).optional().describe('Covariates to leave out.'),
}) as z.ZodType<RequestPatch>;

function mergeValues(current: unknown, added: unknown): unknown {
  if (Array.isArray(current) && Array.isArray(added)) return [...new Set([...current, ...added])];
  return typeof current === 'object' && typeof added === 'object'
    ? { ...current, ...added }
    : added;
}

/**
 * Removes `names` from the covariates, the moderators and the categorical columns, without recording
 * them in `exclude`. A column that is a covariate again leaves `exclude`.
 */
export function removeCovariates<Target extends Partial<Request>>(
  request: Target,
  names: string[],
): Target {
  const removeNames = (list?: string[]): string[] | undefined =>
    list?.filter((name) => !names.includes(name));
  const moderators = removeNames(request.moderators);
  const covariates = removeNames(request.covariates);
  const exclude = request.exclude?.filter((name) => !covariates?.includes(name));
  return {
    ...request,
    exclude: exclude?.length ? exclude : undefined,
    covariates,
    categorical: removeNames(request.categorical),
    moderators: moderators?.length ? moderators : undefined,
  };
}

export function applyPatch<Target extends Partial<Request>>(
  request: Target,
  { set = {}, exclude = [] }: RequestPatch,
): Target {
  const patched = { ...request };
  for (const key of Object.keys(set) as (keyof Request)[])
    Object.assign(patched, { [key]: mergeValues(request[key], set[key]) });
  const recorded = [...new Set([...(patched.exclude ?? []), ...exclude])];
  return removeCovariates({ ...patched, exclude: recorded }, exclude);
}
