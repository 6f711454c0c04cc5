import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../schema/errors.ts';
import type { Request } from '../schema/request.ts';
import { bicauseTree } from './effects/estimators/bicause-tree.ts';
import { treeSettings } from './partition/settings.ts';
import { icnn } from './effects/estimators/icnn/index.ts';
import { findEstimator } from './effects/registry.ts';
import { parseSettings } from './settings.ts';

export const analysisSettings = z.object({
  compare: z
    .stringbool()
    .default(false)
    .describe('Also fit every other estimator, for the table that compares them.'),
});

/** Every analysis draws the tree and both models' score functions, so their settings (ICNN's include the GAM's) apply beside the estimator's. */
function listSchemas(estimator: string): z.ZodObject[] {
  return [analysisSettings, treeSettings, icnn.settings, findEstimator(estimator).settings];
}

export interface SettingDescription {
  key: string;
  description: string;
  default: string;
  isNumeric: boolean;
}

export function listSettings(estimator: string): SettingDescription[] {
  const fields = new Map<string, z.ZodType>(
    listSchemas(estimator).flatMap((schema) => Object.entries(schema.shape)),
  );
  return [...fields].map(([key, field]) => ({
    key,
    description: field.description ?? '',
    default: [field.parse(undefined)].flat().join(','),
    isNumeric: [undefined, '0'].some((text) => typeof field.safeParse(text).data === 'number'),
  }));
}

/** Refuses an unknown estimator, key or value before any work is done. */
export function validateSettings(request: Request): void {
  const { estimator, settings, moderators } = request;
  if (request.robustness && request.fitOnly) {
    throw new InputError(
      'bad-setting',
      '--robustness varies the average effect, which --fit-only skips. Leave out one of the two.',
    );
  }
  if (moderators && estimator === bicauseTree.name) {
    throw new InputError(
      'bad-setting',
      'The tree gives one effect for each leaf, so it cannot be limited to some moderators. Leave them out, or choose another estimator.',
    );
  }
  const schemas = listSchemas(estimator);
  const keys = schemas.flatMap((schema) => Object.keys(schema.shape));
  for (const key of Object.keys(settings)) {
    if (keys.includes(key)) continue;
    throw new InputError(
      'unknown-setting',
      `The estimator ${estimator} has no setting "${key}". Did you mean ${closest(key, keys)}?`,
    );
  }
  for (const schema of schemas) parseSettings(schema, settings);
}
