// Units without an identifier: their rows agree in every covariate.
import type { Covariates } from '../../data/encoding/covariates.ts';
import {
  estimateIntraclassCorrelation,
  groupByValue,
  type Grouping,
  intersectGroups,
} from '../../numeric/grouping.ts';
import { variance } from '../../numeric/statistics.ts';
import { mapPair, type ResidualPair } from '../residuals.ts';
import { type Dependence, MIN_CLUSTER_COUNT, MIN_Z } from './dependence.ts';
import { removeCovariateEffects } from './model-residuals.ts';

const MIN_CORRELATION = 0.12;

/** Rows grouped by their values in all the `columns`. */
export function groupByProfile(columns: (Float64Array | Int32Array)[]): Grouping {
  return columns
    .slice(1)
    .reduce(
      (profiles, column) =>
        profiles.count === column.length
          ? profiles
          : intersectGroups(profiles, groupByValue(column).codes),
      groupByValue(columns[0]),
    );
}

export function findRepeatedProfiles(
  profiles: Grouping,
  x: Covariates,
  pair: ResidualPair,
): Dependence | undefined {
  const isShared = (residuals: ResidualPair): boolean =>
    Object.values(
      mapPair(residuals, (values) => estimateIntraclassCorrelation(values, profiles)),
    ).every(({ correlation, z }) => correlation > MIN_CORRELATION && z > MIN_Z);
  if (profiles.count <= MIN_CLUSTER_COUNT || !isShared(pair)) return undefined;
  const residuals = removeCovariateEffects(pair, x, profiles.codes);
  // A treatment that the covariates decide is constant within profiles too.
  if (variance(residuals.treatment) < 0.4 * variance(pair.treatment) || !isShared(residuals))
    return undefined;
  return {
    code: 'repeated-rows',
    columns: [],
    clusters: profiles,
    finding:
      'Rows with matching covariates agree in treatment and outcome as repeated measurements of one unit do.',
  };
}
