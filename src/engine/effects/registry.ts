import { InputError } from '../../schema/errors.ts';
import { auto } from './selection/auto.ts';
import { bayesianGam } from './estimators/bayesian-gam/index.ts';
import { bcf } from './estimators/bcf/index.ts';
import { bicauseTree } from './estimators/bicause-tree.ts';
import { causalForest } from './estimators/causal-forest/index.ts';
import type { Estimator } from './estimator.ts';
import { gaussianProcess } from './estimators/gaussian-process/index.ts';
import { icnn } from './estimators/icnn/index.ts';
import { rNam } from './estimators/r-nam/index.ts';
import { rNn } from './estimators/r-nn/index.ts';
import { sNn } from './estimators/s-nn/index.ts';
import { tNn } from './estimators/t-nn/index.ts';
import { tcnn } from './estimators/tcnn/index.ts';

export const estimators: Estimator[] = [
  auto,
  bayesianGam,
  icnn,
  tcnn,
  sNn,
  tNn,
  rNn,
  rNam,
  causalForest,
  bcf,
  gaussianProcess,
  bicauseTree,
];

export function findEstimator(name: string): Estimator {
  const found = estimators.find((estimator) => estimator.name === name);
  if (found) return found;
  const names = estimators.map((estimator) => estimator.name).join(', ');
  throw new InputError(
    'unknown-estimator',
    `There is no estimator "${name}". Choose one of: ${names}.`,
  );
}
