import type { z } from 'zod';
import { InputError } from '../schema/errors.ts';
import type { Settings } from '../schema/request.ts';
import { describeIssue } from '../schema/validation.ts';

/** Parses the keys that a schema owns, and fills in its defaults. */
export function parseSettings<Schema extends z.ZodObject>(
  schema: Schema,
  settings: Settings,
): z.infer<Schema> {
  const parsed = schema.safeParse(settings);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const key = String(issue.path[0]);
  throw new InputError(
    'bad-setting',
    `The setting ${key} cannot be "${settings[key]}". ${describeIssue(issue)}`,
  );
}
