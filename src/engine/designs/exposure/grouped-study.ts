// An instrument or a dose is an exposure that the covariates make as good as random. Divided into two groups,
// it gets the adjusted design's row filters, clusters, strata, handling of missing values and detectors.
import { InputError } from '../../../schema/errors.ts';
import type { Request } from '../../../schema/request.ts';
import { quote } from '../../data/names.ts';
import type { CategoricalColumn, Column, Table } from '../../data/table.ts';
import { detectionLimitDetector } from '../../diagnostics/detection-limit.ts';
import type { Detector, TableDetector } from '../../diagnostics/detector.ts';
import { leakageDetector } from '../../diagnostics/leakage/index.ts';
import { missingCodeDetector } from '../../diagnostics/missing-codes.ts';
import { missingLevelDetector } from '../../diagnostics/missing-level.ts';
import { survivalDetector } from '../../diagnostics/other-designs/survival.ts';
import { postTreatmentDetector } from '../../diagnostics/post-treatment/index.ts';
import { postalCodeDetector } from '../../diagnostics/postal-codes.ts';
import { sampleSizeDetector } from '../../diagnostics/sample-size.ts';
import { sortFeaturesCanonically } from '../../study/canonical-order.ts';
import type { RowFilter } from '../../study/rows.ts';
import { imbalanceDetector } from '../adjusted/experiment/imbalance.ts';
import { propensityMismatchDetector } from '../adjusted/experiment/propensity-mismatch.ts';
import { selectionDetector } from '../adjusted/experiment/selection.ts';
import type { Missingness } from '../adjusted/missing/missingness.ts';
import { prepareObservedStudy } from '../adjusted/missing/prepare.ts';
import type { AdjustedStudy } from '../adjusted/prepare-study.ts';
import type { PreparedStudy } from '../design.ts';

/** Two groups of the table's rows, the control first. A code of −1 is a row without a treatment. */
export type Groups = Pick<CategoricalColumn, 'levels' | 'codes'>;

export interface GroupedStudy {
  /** Every row of the estimand, with its group as `arm`. A missing outcome is NaN. */
  whole: AdjustedStudy;
  /** The rows with an outcome, which the detectors read. */
  observed: AdjustedStudy;
  missingness?: Missingness;
}

export function prepareGroupedStudy(
  table: Table,
  request: Request,
  treatment: Column,
  groups: Groups,
  extraFilters: RowFilter[] = [],
): PreparedStudy<GroupedStudy> {
  const { name, warnings } = treatment;
  const columns = table.columns.map((column): Column => {
    return column === treatment ? { kind: 'categorical', name, warnings, ...groups } : column;
  });
  const [control, treated] = groups.levels;
  const prepared = prepareObservedStudy(
    { ...table, columns },
    { ...request, control, treated },
    extraFilters,
  );
  const { whole, missingness, ...observed } = prepared.study;
  const rows = whole ?? observed;
  return {
    ...prepared,
    study: { whole: { ...rows, ...sortFeaturesCanonically(rows) }, observed, missingness },
  };
}

export function requireAverageEstimand({ estimand = 'ate' }: Request, subject: string): void {
  if (estimand === 'ate') return;
  throw new InputError(
    'unsupported-estimand',
    `The estimand ${quote(estimand)} does not apply: ${subject}. Leave the estimand unset.`,
  );
}

export const exposureTableDetectors: TableDetector[] = [
  survivalDetector,
  missingLevelDetector,
  missingCodeDetector,
  detectionLimitDetector,
];

/** The adjusted design's detectors, with the exposure as their treatment. */
export const exposureDetectors = [
  sampleSizeDetector,
  leakageDetector,
  postTreatmentDetector,
  postalCodeDetector,
  imbalanceDetector,
  selectionDetector,
  propensityMismatchDetector,
].map((detector): Detector<GroupedStudy> => ({
  detect: ({ study, request, ...input }) =>
    detector.detect({
      ...input,
      study: study.observed,
      request: { ...request, treatment: input.description.armColumn ?? request.treatment },
    }),
}));
