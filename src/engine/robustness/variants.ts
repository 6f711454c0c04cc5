// The choices that a robustness analysis varies. A design lists those that apply to it.
import type { Effect } from '../../schema/effect.ts';
import type { RequestPatch } from '../../schema/request.ts';
import type { Analysis } from '../../schema/result.ts';
import type { VariantResult } from '../../schema/robustness.ts';
import type { Context } from '../context.ts';
import { applyDeclarations } from '../data/declarations.ts';
import { isMissing } from '../data/levels.ts';
import { learnLimits } from '../data/limit-values.ts';
import { getColumns } from '../data/names.ts';
import type { Table } from '../data/table.ts';
import type { Estimate } from '../designs/design.ts';
import { indicesWhere } from '../numeric/arrays.ts';
import { listConditionFilters } from '../study/row-filter.ts';
import { rankCovariatesByInfluence } from './influence.ts';

type VariantName = Pick<VariantResult, 'kind' | 'label'>;

/** A variant that runs the headline stage again. */
export interface RefitVariant extends VariantName, Pick<Context, 'hasLinearNuisances'> {
  patch?: RequestPatch;
  /** The rows of the table to keep; by default all. */
  rows?: Int32Array;
}

/** A variant that reuses the fitted models of the main analysis. */
export interface DerivedVariant extends VariantName {
  estimateEffect(contrast: number): Effect;
}

export type Variant = RefitVariant | DerivedVariant;

/** The finished main analysis. */
export interface VariantInput<OwnEstimate extends Estimate = Estimate> {
  table: Table;
  analysis: Analysis;
  estimates: OwnEstimate[];
}

/** From this many rows on, the headline stage is a large share of a run, so there are fewer refits. */
const MIN_LARGE_ROW_COUNT = 20_000;
const REFIT_COUNTS = { small: { seeds: 2, covariates: 3 }, large: { seeds: 1, covariates: 2 } };
const MAX_SUSPECT_COVARIATES = 4;

function getRefitCounts({ rows }: Analysis): { seeds: number; covariates: number } {
  return REFIT_COUNTS[rows.used < MIN_LARGE_ROW_COUNT ? 'small' : 'large'];
}

/** Without covariates, nothing is drawn at random. */
function listSeedVariants({ analysis }: VariantInput): Variant[] {
  if (analysis.features.length === 0) return [];
  return Array.from({ length: getRefitCounts(analysis).seeds }, (_, index) => {
    const seed = analysis.request.seed + index + 1;
    return { kind: 'seed', label: `Seed ${seed}`, patch: { set: { seed } } };
  });
}

function listModelVariants({ analysis }: VariantInput): Variant[] {
  if (analysis.features.length === 0) return [];
  return [{ kind: 'model', label: 'Linear nuisance models', hasLinearNuisances: true }];
}

/** The rows that have the outcome and every covariate, unless all the analysed rows do. */
function listCompleteRowVariants(
  { table, analysis: { request, features } }: VariantInput,
  patch?: RequestPatch,
): Variant[] {
  const names = [request.outcome, request.time ?? [], features.map(({ name }) => name)].flat();
  const declaredTable = learnLimits(applyDeclarations(table, request), request.covariates).table;
  const columns = getColumns(declaredTable, names);
  const filters = listConditionFilters(declaredTable, request).flatMap((entry) => entry.filters);
  // The refit applies the row filter itself, and needs the levels that it names.
  const rows = indicesWhere(
    table.rowCount,
    (row) =>
      columns.every((column) => !isMissing(column, row)) ||
      filters.some((filter) => filter.excludes(row)),
  );
  if (rows.length === table.rowCount) return [];
  return [{ kind: 'rows', label: 'Complete rows only', rows, patch }];
}

/** Leaves out, one at a time, the covariates that a diagnostic questions and the most influential ones. */
function listCovariateVariants(input: VariantInput): Variant[] {
  const { request, warnings } = input.analysis;
  const ranked = rankCovariatesByInfluence(input);
  const suspects = warnings
    .filter(({ severity }) => severity === 'blocking' || severity === 'warning')
    .toSorted((a, b) => Number(b.severity === 'blocking') - Number(a.severity === 'blocking'))
    .flatMap(({ columns }) => ranked.filter((name) => columns.includes(name)));
  const names = new Set([
    ...[...new Set(suspects)].slice(0, MAX_SUSPECT_COVARIATES),
    ...ranked.slice(0, getRefitCounts(input.analysis).covariates),
  ]);
  return [...names].flatMap((name) => {
    const column = getColumns(input.table, [name])[0];
    // The request may spell a name otherwise than the table does.
    const exclude = request.covariates.filter(
      (covariate) => getColumns(input.table, [covariate])[0] === column,
    );
    return { kind: 'covariate', label: `Without ${name}`, patch: { exclude } };
  });
}

/** The variants of a design that lists none of its own. */
export function listDefaultVariants(input: VariantInput): Variant[] {
  return [...listSeedVariants(input), ...listCovariateVariants(input)];
}

/**
 * The variants of a design with cross-fitted nuisance models and one row for each unit.
 * @param completeRowPatch Fixes what the design would otherwise choose from the rows.
 */
export function listCrossFittedVariants(
  input: VariantInput,
  completeRowPatch?: RequestPatch,
): Variant[] {
  return [
    ...listSeedVariants(input),
    ...listModelVariants(input),
    ...listCompleteRowVariants(input, completeRowPatch),
    ...listCovariateVariants(input),
  ];
}
