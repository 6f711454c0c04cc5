// Part of the migration from format version 1. Release 0.1.0 gave the names `icnn` and `r-nam` to the model that is now
// `bayesian-gam`. Only under `uncertainty=dropout` were its curves those of neural networks.
import { findEstimator } from '../engine/effects/registry.ts';
import type { Contrast, Result, SavedModel } from '../schema/result.ts';

type NamedParts = Pick<Result, 'request' | 'model' | 'modelNote' | 'contrasts'>;

const GAM = 'bayesian-gam';
const R_NAM_LABEL = 'Bayesian GAM without pairs';

function renameModel(model: SavedModel): SavedModel {
  if (model.estimator === 'icnn' || model.estimator === 'r-nam')
    return { ...model, estimator: GAM };
  if (model.estimator !== 'auto') return model;
  const { members, ...others } = model.parameters as { members: SavedModel[] };
  return { ...model, parameters: { ...others, members: members.map(renameModel) } };
}

function nameScores(contrast: Contrast, model: string): Contrast {
  const { label } = findEstimator(model);
  return contrast.scores ? { ...contrast, scores: { ...contrast.scores, model, label } } : contrast;
}

/** Names every model in a version 1 result after what was fitted. No parameter changes. */
export function migrateEstimatorNames({
  request,
  model,
  modelNote,
  contrasts,
}: NamedParts): NamedParts {
  if (request.settings?.uncertainty === 'dropout') {
    const scoreModel = request.fitOnly && request.estimator === 'r-nam' ? 'r-nam' : 'icnn';
    return { request, contrasts: contrasts.map((contrast) => nameScores(contrast, scoreModel)) };
  }
  const { label } = findEstimator(GAM);
  const names: Record<string, object> = {
    icnn: { estimator: GAM, label },
    'r-nam': { label: R_NAM_LABEL },
  };
  return {
    // A request for R-NAM stands, since no request for the GAM gives the same fit and score functions.
    request: request.estimator === 'icnn' ? { ...request, estimator: GAM } : request,
    model: model && renameModel(model),
    modelNote: modelNote?.replaceAll('ICNN', label).replaceAll('R-NAM', R_NAM_LABEL),
    contrasts: contrasts.map((contrast) => ({
      ...nameScores(contrast, GAM),
      estimators: contrast.estimators?.map((row) => ({ ...row, ...names[row.estimator] })),
    })),
  };
}
