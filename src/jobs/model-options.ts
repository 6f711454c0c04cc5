// What the editor asks the engine before a run.
import { findDesign, selectDesign } from '../engine/designs/registry.ts';
import { isInScope } from '../engine/effects/estimator.ts';
import { parsePairs } from '../engine/effects/estimators/additive/settings.ts';
import { estimators } from '../engine/effects/registry.ts';
import { listSettings, validateSettings } from '../engine/setting-list.ts';
import { InputError } from '../schema/errors.ts';
import type { Request } from '../schema/request.ts';
import type { OutcomeKindName } from '../schema/result.ts';
import type { EstimatorDescription } from '../worker/protocol.ts';

/** The estimators whose scope covers the design of `request` and `outcomeKind`; all, while no design fits. */
export function describeEstimators(
  request: Request,
  outcomeKind: OutcomeKindName,
): EstimatorDescription[] {
  const design = findDesign(request)?.name;
  return estimators
    .filter(
      (estimator) => !design || isInScope(estimator, { design, outcome: { kind: outcomeKind } }),
    )
    .map(({ name, label, description }) => ({
      name,
      label,
      description,
      settings: listSettings(name),
    }));
}

/** Whether a design accepts the roles and the options of `request`. */
export function hasDesign(request: Request): boolean {
  try {
    selectDesign(request);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The message with which a run would refuse the estimator or the settings of `request`. */
export function findSettingsError(request: Request): string | undefined {
  const { covariates, moderators = covariates, settings } = request;
  try {
    validateSettings(request);
    const moderatorIndices = moderators.map((name) => covariates.indexOf(name));
    parsePairs(settings.interactions ?? '', covariates, moderatorIndices);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
