// The columns that describe how the data was collected: weights, clusters and a known propensity.
import { InputError } from '../../schema/errors.ts';
import { tabulate } from '../numeric/arrays.ts';
import { groupByKey } from '../numeric/grouping.ts';
import { mean } from '../numeric/statistics.ts';
import { quote } from '../data/names.ts';
import type { ArmResponse } from '../data/response.ts';
import {
  type Column,
  getFileRowNumber,
  getValuesOrCodes,
  type NumericColumn,
  type Table,
} from '../data/table.ts';

function requireNumeric(column: Column, role: string): NumericColumn {
  if (column.kind === 'numeric' && !column.time) return column;
  throw new InputError(
    'not-numeric',
    `Column ${quote(column.name)} cannot be the ${role}, because it does not hold numbers. Choose a numeric column.`,
  );
}

export function validateWeights(table: Table, column: Column): NumericColumn {
  const weights = requireNumeric(column, 'weights');
  const row = weights.values.findIndex((weight) => weight < 0);
  if (row < 0) return weights;
  throw new InputError(
    'negative-weight',
    `The weights ${quote(column.name)} hold ${weights.values[row]} in data row ${getFileRowNumber(table, row)}. A weight cannot be negative: correct it, or choose another column.`,
  );
}

export function scaleWeights({ values }: NumericColumn): Float64Array {
  const average = mean(values);
  return tabulate(values.length, (row) => values[row] / average);
}

/** Clusters numbered in order of appearance, so that their spelling cannot change the folds. */
export function numberClusters(column: Column): Int32Array {
  const labels = getValuesOrCodes(column);
  const { codes, count } = groupByKey(labels.length, (row) => labels[row]);
  if (count > 1) return codes;
  throw new InputError(
    'one-cluster',
    `Column ${quote(column.name)} puts every row in one cluster. Choose a column that tells the clusters apart, or none.`,
  );
}

/**
 * `ArmResponse.knownPropensity` for each of `rows`, whose arms are in `arm`.
 * @param source A column of those values, or the probability of each arm but the control.
 */
export function readPropensity(
  table: Table,
  source: Column | number,
  rows: Int32Array,
  { arm, armCount }: Pick<ArmResponse, 'arm' | 'armCount'>,
): Float64Array {
  const isSharedByArms = typeof source === 'number' && armCount > 2;
  const controlPropensity = isSharedByArms ? 1 - (armCount - 1) * source : 1;
  if (controlPropensity <= 0) {
    throw new InputError(
      'bad-propensity',
      `A propensity of ${Number(source)} for each of ${armCount - 1} treated arms leaves none for the control. Give the probability of one treated arm, or a column with the probability of the arm that each row got.`,
    );
  }
  const column = typeof source === 'number' ? undefined : requireNumeric(source, 'propensity');
  return tabulate(rows.length, (k) => {
    const value = column ? column.values[rows[k]] : Number(source);
    if (value > 0 && value < 1) return isSharedByArms && arm[k] === 0 ? controlPropensity : value;
    const location = column
      ? ` in data row ${getFileRowNumber(table, rows[k])} of column ${quote(column.name)}`
      : '';
    throw new InputError(
      'bad-propensity',
      `The propensity${location} is ${Number.isNaN(value) ? 'missing' : value}. It must be the probability of treatment, above 0 and below 1.`,
    );
  });
}
