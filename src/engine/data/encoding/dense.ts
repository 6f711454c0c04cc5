import type { Feature } from '../../../schema/feature.ts';
import { allocateShared } from '../../numeric/arrays.ts';
import { clamp } from '../../numeric/statistics.ts';
import type { Covariates } from './covariates.ts';
import { clampToFences } from './numeric-feature.ts';

/** Standardised values are clamped here, so that a long tail has bounded leverage. */
const MAX_STANDARDIZED_VALUE = 6;

/** Covariates as a matrix of inputs of order 1, for networks and linear models. */
export interface DenseMatrix {
  rowCount: number;
  width: number;
  /** Row by row. */
  values: Float32Array;
  /** The feature that each matrix column comes from. */
  featureIndices: number[];
}

export function getDenseWidth(feature: Feature): number {
  if (feature.kind === 'numeric') return feature.hasMissing ? 2 : 1;
  return feature.levels.length <= 2 ? 1 : feature.levels.length;
}

/** The name of a number, of the indicator of its gaps, or of the indicator of one level. */
export function getColumnName(
  feature: Feature,
  { level = 0, isMissing }: { level?: number; isMissing?: boolean },
): string {
  if (isMissing) return `${feature.name} is missing`;
  return feature.kind === 'numeric' ? feature.name : `${feature.name} = ${feature.levels[level]}`;
}

/** The name of each column of `toDense`. */
export function listDenseNames(features: Feature[]): string[] {
  return features.flatMap((feature) =>
    Array.from({ length: getDenseWidth(feature) }, (_, k) =>
      getColumnName(
        feature,
        feature.kind === 'numeric'
          ? { isMissing: k > 0 }
          : { level: feature.levels.length === 2 ? 1 : k },
      ),
    ),
  );
}

/**
 * Numbers are standardised (two-valued ones become 0 and 1); a missing one sits at the centre and sets
 * an indicator, and an outlier at its fence. Categories get an indicator each, or one for two. The layout depends on the features alone.
 */
export function toDense({ rowCount, features, columns }: Covariates): DenseMatrix {
  const featureIndices = features.flatMap((feature, j) =>
    Array.from({ length: getDenseWidth(feature) }, () => j),
  );
  const width = featureIndices.length;
  const values = allocateShared(Float32Array, rowCount * width);
  features.forEach((feature, j) => {
    const column = columns[j];
    const first = featureIndices.indexOf(j);
    if (feature.kind === 'categorical') {
      const single = getDenseWidth(feature) === 1;
      for (let row = 0; row < rowCount; row++) {
        if (single) values[row * width + first] = column[row];
        else values[row * width + first + column[row]] = 1;
      }
      return;
    }
    const { grid } = feature;
    const [origin, unit] =
      grid.length === 2 ? [grid[0], grid[1] - grid[0]] : [feature.center, feature.scale];
    for (let row = 0; row < rowCount; row++) {
      const missing = Number.isNaN(column[row]);
      const value = missing ? feature.center : clampToFences(feature, column[row]);
      values[row * width + first] = clamp(
        (value - origin) / unit,
        -MAX_STANDARDIZED_VALUE,
        MAX_STANDARDIZED_VALUE,
      );
      if (missing && feature.hasMissing) values[row * width + first + 1] = 1;
    }
  });
  return { rowCount, width, values, featureIndices };
}
