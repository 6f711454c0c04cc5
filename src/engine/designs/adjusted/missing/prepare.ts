// The study of a table with missing outcomes or gaps in a confounder.
import { createOverride, type Warning } from '../../../../schema/diagnostic.ts';
import { formatCount, formatShare } from '../../../../schema/format.ts';
import type { Request } from '../../../../schema/request.ts';
import { pluralize, quote, quoteList } from '../../../data/names.ts';
import type { Table } from '../../../data/table.ts';
import { indicesWhere, tabulate } from '../../../numeric/arrays.ts';
import { mean } from '../../../numeric/statistics.ts';
import { sortFeaturesCanonically } from '../../../study/canonical-order.ts';
import type { RowFilter } from '../../../study/rows.ts';
import type { PreparedStudy } from '../../design.ts';
import { type AdjustedStudy, prepareStudy } from '../prepare-study.ts';
import { type ConfounderGaps, findConfounderGaps } from './confounder-gaps.ts';
import { countMissingValues, type Missingness } from './missingness.ts';

/** The rows with an outcome, which the detectors read, and what the estimation needs besides. */
export interface ObservedStudy extends AdjustedStudy {
  missingness?: Missingness;
}

/** Weights that sum to less than this share of the rows leave some kinds of row unrepresented. */
const MIN_REPRESENTED_SHARE = 0.85;

/** The study without the rows that lack a confounder, and with the others weighted to represent them. */
function prepareCompleteRows(
  table: Table,
  request: Request,
  { sourceRows }: AdjustedStudy,
  gaps: ConfounderGaps,
  extraFilters: RowFilter[],
): PreparedStudy<ObservedStudy> {
  const factors = new Float64Array(table.rowCount).fill(1);
  sourceRows.forEach((source, row) => (factors[source] = gaps.weights[row]));
  const { study, ...rest } = prepareStudy(table, request, [
    ...extraFilters,
    {
      code: 'missing-confounder',
      reason: `no value for ${gaps.columns.length > 1 ? 'one of the confounders' : 'the confounder'} ${quoteList(gaps.columns)}`,
      excludes: (row) => factors[row] === 0,
    },
  ]);
  const applyWeights = (part: AdjustedStudy): AdjustedStudy => {
    const weights = part.outcome.map(
      (_, row) => factors[part.sourceRows[row]] * (part.weights?.[row] ?? 1),
    );
    const meanWeight = mean(weights);
    return { ...part, weights: tabulate(weights.length, (row) => weights[row] / meanWeight) };
  };
  return {
    ...rest,
    study: { ...applyWeights(study), whole: study.whole && applyWeights(study.whole) },
  };
}

function describeGaps({ columns, weights, unresolvedColumns }: ConfounderGaps): Warning[] {
  const gapCount = indicesWhere(weights.length, (row) => weights[row] === 0).length;
  const representedShare = mean(weights);
  const coverage =
    representedShare < MIN_REPRESENTED_SHARE
      ? `They represent only about ${formatShare(representedShare)} of the ${formatCount(weights.length)}: the rest are kinds of row that hardly ever have a value, and the estimate does not cover them.`
      : `They are weighted to represent all ${formatCount(weights.length)}.`;
  const diagnostics: Warning[] = [
    {
      code: 'confounder-gaps',
      severity: 'resolved',
      columns,
      message: `Confounding by ${quoteList(columns)} cannot be removed from the ${pluralize(gapCount, 'row')} with a missing value there, so the arms are compared in the other rows. ${coverage}`,
    },
    {
      code: 'confounder-mostly-missing',
      severity: 'blocking',
      columns: unresolvedColumns,
      message: `The arms differ in ${quoteList(unresolvedColumns)}, which also predicts the outcome, but too few rows have a value to compare the arms in those rows alone. The rows without one would stay confounded. Fill in the missing values, or continue if a blank means that the value does not apply or played no part in the choice of treatment.`,
      remedies: [createOverride('confounder-mostly-missing')],
    },
  ];
  return diagnostics.filter((diagnostic) => diagnostic.columns!.length > 0);
}

function describeMissingOutcomes({ whole, arm }: ObservedStudy, outcome: string): Warning[] {
  if (!whole) return [];
  return [
    {
      code: 'weighted-for-missing-outcome',
      severity: 'resolved',
      columns: [outcome],
      message: `The outcome ${quote(outcome)} is missing in ${pluralize(whole.arm.length - arm.length, 'row')}. The estimate is about them too: similar rows that have an outcome are weighted to represent them.`,
    },
  ];
}

export function prepareObservedStudy(
  table: Table,
  request: Request,
  extraFilters: RowFilter[] = [],
): PreparedStudy<ObservedStudy> {
  const unfiltered = prepareStudy(table, request, extraFilters);
  const whole = unfiltered.study.whole ?? unfiltered.study;
  const gaps = findConfounderGaps(sortFeaturesCanonically(whole));
  const { study, description, warnings } = gaps?.columns.length
    ? prepareCompleteRows(table, request, whole, gaps, extraFilters)
    : unfiltered;
  const { arms } = description;
  return {
    study: {
      ...study,
      missingness: countMissingValues(whole, request.outcome, arms, gaps?.columns ?? []),
    },
    description,
    warnings: [
      ...warnings,
      ...describeMissingOutcomes(study, request.outcome),
      ...(gaps ? describeGaps(gaps) : []),
    ],
  };
}
