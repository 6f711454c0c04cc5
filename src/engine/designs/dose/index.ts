import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import { listDistinctValues } from '../../data/levels.ts';
import { findColumn } from '../../data/names.ts';
import type { Table } from '../../data/table.ts';
import { type Cite, REFERENCES, type Sentence } from '../../methods/references.ts';
import { listCrossFittedVariants } from '../../robustness/variants.ts';
import { MAX_ARMS } from '../../study/arms.ts';
import {
  describeAdjustment,
  describeAssumption,
  describeMissingValues,
  describeStructure,
} from '../adjusted/methods.ts';
import type { Design } from '../design.ts';
import {
  exposureDetectors,
  exposureTableDetectors,
  requireAverageEstimand,
} from '../exposure/grouped-study.ts';
import { doseChecks } from './checks.ts';
import { createDoseEstimation, type DoseEstimate } from './estimation.ts';
import { type DoseStudy, prepareDoseStudy } from './prepare-study.ts';

/** A numeric treatment with more values than there can be arms is a dose, unless two of them are named as levels. */
function isDoseImplied(table: Table, { treatment, control, treated }: Request): boolean {
  const column = findColumn(table, treatment);
  if (column?.kind !== 'numeric' || column.time) return false;
  if (control !== undefined && treated !== undefined) return false;
  return listDistinctValues(column.values, MAX_ARMS + 1).length > MAX_ARMS;
}

function describeMethods(analysis: Analysis, cite: Cite): Sentence[] {
  const { request, contrasts } = analysis;
  const [{ treated, control, effect }] = contrasts;
  return [
    `The dose–response curve of ${request.outcome} in ${request.treatment}, and the effect of ${treated} against ${control}, were estimated with Ceteris ${describeAdjustment(analysis)}, under the assumption of no unmeasured confounding.`,
    ...describeMissingValues(analysis, cite),
    `The outcome was regressed on a spline of the dose, on a cross-fitted baseline and propensity function ${cite(REFERENCES.propensityFunction)}, and on their products with the dose, and the fit was averaged over the rows.`,
    effect?.estimand === 'ate-comparable' &&
      'Because overlap failed, it covers only the rows with counterparts at both doses.',
    ...describeStructure(analysis),
  ];
}

/** The treatment is an amount, and no confounder lies outside the covariates. */
export const doseDesign: Design<DoseStudy, DoseEstimate> = {
  name: 'dose',
  roles: ['treatment', 'outcome', 'cluster', 'weights', 'counts'],
  isRequested: ({ dose }) => dose === true,
  inferRequest: (table, request) => (isDoseImplied(table, request) ? { dose: true } : undefined),
  validateRequest: (request) =>
    requireAverageEstimand(request, 'a dose has no treated and control rows'),
  prepareStudy: prepareDoseStudy,
  tableDetectors: exposureTableDetectors,
  detectors: exposureDetectors,
  createEstimation: createDoseEstimation,
  lacksTreatmentRule: true,
  checks: doseChecks,
  listVariants(input) {
    const [{ control, treated }] = input.analysis.contrasts;
    return listCrossFittedVariants(input, { set: { control, treated } });
  },
  describeAssumption,
  describeMethods,
};
