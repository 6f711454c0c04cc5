import type { Feature } from '../../../schema/feature.ts';
import { gather } from '../../numeric/arrays.ts';

/** Encoded covariates, one column per feature. The columns are shared, and never written to. */
export interface Covariates {
  rowCount: number;
  features: Feature[];
  /**
   * A numeric feature: its values in the user's units, NaN where missing. New data may hold NaN even
   * if the fit saw none. A categorical feature: indices into its levels, always valid.
   */
  columns: Float64Array[];
}

export function selectCovariateRows(x: Covariates, rows: Int32Array): Covariates {
  return {
    rowCount: rows.length,
    features: x.features,
    columns: x.columns.map((column) => gather(column, rows)),
  };
}

export function selectFeatures(x: Covariates, indices: number[]): Covariates {
  return {
    rowCount: x.rowCount,
    features: indices.map((j) => x.features[j]),
    columns: indices.map((j) => x.columns[j]),
  };
}
