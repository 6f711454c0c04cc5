import { type Feature, sortByRequestOrder } from '../schema/feature.ts';
import { Form, parseCell } from './cells.ts';
import type { ColumnOptions } from './column-builder.ts';
import type { ReadOptions } from './dataset.ts';

/** A level such as `1.10` or `NA` is matched by its spelling. */
function toColumnOptions(fitted: Feature): ColumnOptions {
  if (fitted.kind === 'numeric') return { fitted };
  const literals = fitted.levels.filter(
    (level) => /^-?\d*\.\d*0$/.test(level) || parseCell(level).form === Form.missing,
  );
  return { fitted, isCategorical: true, literals };
}

/** Reads every record of a new table, and each covariate as the fit read it. */
export function createReplayOptions(features: Feature[]): ReadOptions & { columns: string[] } {
  const columns = sortByRequestOrder(features).map(({ name }) => name);
  return {
    columns,
    requiredColumns: columns,
    keepsAllRecords: true,
    columnOptions: features.map((feature) => [feature.name, toColumnOptions(feature)]),
  };
}
