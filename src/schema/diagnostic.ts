import * as z from 'zod';
import { requestPatchSchema } from './request.ts';

/** One reading of the table, and the change to the request that states it. */
const remedySchema = z.object({ label: z.string(), patch: requestPatchSchema });
export type Remedy = z.infer<typeof remedySchema>;

/** What the engine found in a table. No front parses its message. */
export const diagnosticSchema = z.object({
  code: z.string(),
  severity: z
    .enum(['blocking', 'resolved', 'warning', 'note'])
    .describe(
      '"blocking": only the user can answer it; in a result, it was overridden. "resolved": the analysis allows for it, and says so beside the answer.',
    ),
  columns: z.array(z.string()),
  message: z.string(),
  remedies: z.array(remedySchema).describe('The likeliest first.'),
  section: z
    .enum(['rows', 'population', 'checks'])
    .optional()
    .describe('The part of the result that states the same fact.'),
  contrast: z.number().int().optional().describe('The index of the one contrast that it concerns.'),
});
export type Diagnostic = z.infer<typeof diagnosticSchema>;

/** A diagnostic as it is raised: a warning about no column and with no remedy, unless it says otherwise. */
export type Warning = Pick<Diagnostic, 'code' | 'message'> & Partial<Diagnostic>;

export function toDiagnostic({
  code,
  severity = 'warning',
  columns = [],
  remedies = [],
  ...details
}: Warning): Diagnostic {
  return { code, severity, columns, ...details, remedies };
}

/** The remedy that overrides a blocking diagnostic. */
export function createOverride(code: string): Remedy {
  return { label: 'Continue regardless', patch: { set: { allow: [code] } } };
}

/** Remedies that leave out each of the covariates, in the given order, and then all of them. */
export function createExclusionRemedies(columns: string[]): Remedy[] {
  const single = columns.map((name) => ({
    label: `Leave out ${name}`,
    patch: { exclude: [name] },
  }));
  if (columns.length < 2) return single;
  return [...single, { label: 'Leave out all of these columns', patch: { exclude: columns } }];
}
