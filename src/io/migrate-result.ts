// The one migration: a result file of format version 1, written by release 0.1.0, to the current format.
import { type Findings, toCheckResult } from '../engine/checks.ts';
import { describeExclusion } from '../engine/designs/adjusted/checks/overlap.ts';
import { createPlaceboChart } from '../engine/designs/adjusted/checks/placebo.ts';
import { adjustedDesign } from '../engine/designs/adjusted/index.ts';
import { describeBinaryOutcome } from '../engine/outcomes/binary.ts';
import { OUTCOME_KINDS } from '../engine/outcomes/registry.ts';
import type { Checks, OverlapResult, SensitivityResult } from '../schema/checks.ts';
import type { Interval } from '../schema/common.ts';
import { type Diagnostic, toDiagnostic, type Warning } from '../schema/diagnostic.ts';
import type { Effect } from '../schema/effect.ts';
import {
  type Contrast,
  FIRST_RELEASE,
  FORMAT_VERSION,
  type ColumnOutcomeKind,
  type OutcomeDescription,
  type Result,
  type SavedModel,
} from '../schema/result.ts';
import { migrateEstimatorNames } from './migrate-estimators.ts';

interface ChecksV1 {
  overlap: Findings<OverlapResult>;
  balance: object;
  heterogeneity: object;
  sensitivity: Findings<SensitivityResult>;
  placebo: { effect: Interval };
}

export interface ResultV1 extends Pick<
  Result,
  'request' | 'rows' | 'arms' | 'features' | 'model' | 'modelNote' | 'support' | 'dataset'
> {
  outcome: { binary: boolean; event?: string };
  contrasts: (Omit<Contrast, 'checks'> & { checks?: ChecksV1 })[];
  warnings: Warning[];
}

function migrateChecks(checks: ChecksV1, effect: Effect): Checks {
  const { overlap, sensitivity, placebo } = checks;
  const additions = {
    overlap: {
      chart: 'propensity-histogram',
      summary:
        effect.excludedRows > 0
          ? overlap.verdict.message.replace(effect.population, describeExclusion(effect))
          : undefined,
    },
    balance: { chart: 'balance-plot' },
    heterogeneity: { chart: 'effect-ranking' },
    sensitivity: {
      chart: 'sensitivity-contour',
      notes: sensitivity.eValue && [sensitivity.eValue.message],
    },
    placebo: createPlaceboChart(placebo.effect, effect),
  };
  return Object.fromEntries(
    (Object.keys(additions) as (keyof ChecksV1)[]).map((id) => [
      id,
      toCheckResult(
        adjustedDesign.checks.find((check) => check.id === id)!,
        { ...checks[id], ...additions[id] } as Findings,
      ),
    ]),
  );
}

function migrateWarning(warning: Warning, { rows, contrasts }: ResultV1): Diagnostic {
  const { code, message } = warning;
  if (code === 'sampled-rows') return toDiagnostic({ ...warning, severity: 'note' });
  if (rows.leftOut.some((reason) => reason.code === code))
    return toDiagnostic({ ...warning, section: 'rows' });
  const contrast = contrasts.findIndex(
    ({ effect }) => effect && message.endsWith(effect.population),
  );
  return toDiagnostic(contrast < 0 ? warning : { ...warning, section: 'population', contrast });
}

/** The dense networks' intervals had fixed factors, which are now saved with the model. */
function migrateModel(model: SavedModel): SavedModel {
  if (!['tcnn', 's-nn', 't-nn', 'r-nn'].includes(model.estimator)) return model;
  const parameters = model.parameters as { binary: boolean };
  const loss = parameters.binary ? 'logistic' : 'squared';
  return { ...model, parameters: { ...parameters, loss, spreadFactor: 1.15, betweenFactor: 2 } };
}

/** The caller validates what this returns; a damaged file may also make it throw. */
export function migrateResult(saved: ResultV1): Result {
  const { request } = saved;
  const outcome: OutcomeDescription & { kind: ColumnOutcomeKind } = saved.outcome.binary
    ? describeBinaryOutcome(request.outcome, saved.outcome.event ?? '1')
    : { kind: 'continuous', binary: false, quantity: request.outcome };
  const result: Result = {
    ...saved,
    formatVersion: FORMAT_VERSION,
    version: FIRST_RELEASE,
    design: 'adjusted',
    outcome,
    scale: OUTCOME_KINDS[outcome.kind].scale,
    assumption: adjustedDesign.describeAssumption(request),
    model: saved.model && migrateModel(saved.model),
    contrasts: saved.contrasts.map(({ checks, ...contrast }) => ({
      ...contrast,
      ...(checks && { checks: migrateChecks(checks, contrast.effect!) }),
    })),
    warnings: saved.warnings.map((warning) => migrateWarning(warning, saved)),
  };
  return { ...result, ...migrateEstimatorNames(result) };
}
