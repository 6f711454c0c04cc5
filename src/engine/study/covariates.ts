import type { Warning } from '../../schema/diagnostic.ts';
import { InputError } from '../../schema/errors.ts';
import { isRandomised } from '../../schema/experiment.ts';
import type { Feature } from '../../schema/feature.ts';
import type { Request } from '../../schema/request.ts';
import { summarizeColumn } from '../data/column-kind.ts';
import type { Covariates } from '../data/encoding/covariates.ts';
import { learnCategoricalFeature } from '../data/encoding/encode-levels.ts';
import { encodeColumn } from '../data/encoding/encode.ts';
import { learnNumericFeature } from '../data/encoding/numeric-feature.ts';
import { selectColumnRows, toCategorical } from '../data/levels.ts';
import { getColumns, quote, quoteList } from '../data/names.ts';
import { type Column, getValuesOrCodes, type Table } from '../data/table.ts';

type Warn = (warning: Warning) => void;

/** The covariates that vary between groups of `rows`, with the columns that hold codes as categories. */
export function selectCovariates(
  table: Table,
  request: Request,
  rows: Int32Array,
  warn: Warn,
): Column[] {
  const usable = getColumns(table, request.covariates).flatMap((whole) => {
    const picked = selectColumnRows(whole, rows);
    const isMarked = request.categorical.includes(picked.name) || picked.name === request.cluster;
    const marked = isMarked ? toCategorical(picked) : picked;
    const { kind, unsuitable } = summarizeColumn(marked);
    if (!unsuitable) return [kind === 'categorical' ? toCategorical(marked) : marked];
    warn({
      code: `${kind}-covariate`,
      ...(kind !== 'constant' && { severity: 'resolved' }),
      columns: [marked.name],
      message: `Column ${quote(marked.name)} was left out of the covariates, because it ${unsuitable}.`,
    });
    return [];
  });
  if (usable.length > 0 || request.covariates.length === 0 || isRandomised(request)) return usable;
  throw new InputError(
    'no-covariates',
    `No covariate can be used: each of ${quoteList(request.covariates)} is constant, an identifier or free text. Choose a column that was measured before treatment and varies between rows.`,
  );
}

/** @param rowCount Required if `columns` may be empty. */
export function learnCovariates(
  columns: Column[],
  warn: Warn,
  rowCount = getValuesOrCodes(columns[0]).length,
): Covariates {
  const learnFeature = (column: Column): Feature => {
    if (column.kind === 'categorical') return learnCategoricalFeature(column, warn);
    return learnNumericFeature(column.name, column.values, column.time);
  };
  const features = columns.map((column) => ({
    ...learnFeature(column),
    label: column.label,
    format: column.format,
  }));
  const encoded = columns.map((column, j) => encodeColumn(column, features[j]));
  return { rowCount, features, columns: encoded };
}

export function findModerators(features: Feature[], names: string[] | undefined): number[] {
  const moderators = features.flatMap(({ name }, j) => (!names || names.includes(name) ? [j] : []));
  if (moderators.length > 0 || features.length === 0) return moderators;
  throw new InputError(
    'no-moderators',
    'None of the moderators can be used. Name a covariate that varies between rows, or name no moderators.',
  );
}
