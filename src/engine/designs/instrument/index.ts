import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import { type Cite, REFERENCES, type Sentence } from '../../methods/references.ts';
import { listCrossFittedVariants } from '../../robustness/variants.ts';
import {
  describeAdjustment,
  describeMissingValues,
  describeStructure,
} from '../adjusted/methods.ts';
import type { Design } from '../design.ts';
import {
  exposureDetectors,
  exposureTableDetectors,
  requireAverageEstimand,
} from '../exposure/grouped-study.ts';
import { instrumentChecks } from './checks.ts';
import { createInstrumentEstimation, type InstrumentEstimate } from './estimation.ts';
import { type InstrumentStudy, prepareInstrumentStudy } from './prepare-study.ts';

function describeAssumption({ instrument, treatment, outcome, covariates }: Request): string {
  const condition = covariates.length > 0 ? ' among rows with the same covariates' : '';
  return `This is a causal effect only if ${instrument} changes ${outcome} through ${treatment} and in no other way (the exclusion restriction), ${instrument} is as good as random${condition}, and in no row does it move ${treatment} the opposite way (monotonicity). The data cannot confirm these.`;
}

function describeMethods(analysis: Analysis, cite: Cite): Sentence[] {
  const { instrument, treatment, outcome } = analysis.request;
  return [
    `The effect of ${treatment} on ${outcome} among compliers ${cite(REFERENCES.compliers)} was estimated with Ceteris ${describeAdjustment(analysis)}, with ${instrument} as the instrument.`,
    ...describeMissingValues(analysis, cite),
    `It is the ratio of the instrument’s effects on the outcome and on the treatment, each from cross-fitted orthogonal scores ${cite(REFERENCES.crossFitting)}, and its interval is valid for a weak instrument ${cite(REFERENCES.andersonRubin)}.`,
    analysis.model &&
      `Per-row effects were fitted to doubly robust instrumental-variable scores ${cite(REFERENCES.instrumentScores)}.`,
    ...describeStructure(analysis),
  ];
}

/** An instrumental variable: something as good as random that reaches the outcome through the treatment alone. */
export const instrumentDesign: Design<InstrumentStudy, InstrumentEstimate> = {
  name: 'instrument',
  roles: ['treatment', 'outcome', 'instrument', 'cluster', 'weights', 'counts', 'propensity'],
  isRequested: ({ instrument }) => instrument !== undefined,
  validateRequest: (request) =>
    requireAverageEstimand(request, 'an instrument gives the effect on the rows that it moves'),
  prepareStudy: prepareInstrumentStudy,
  tableDetectors: exposureTableDetectors,
  detectors: exposureDetectors,
  createEstimation: createInstrumentEstimation,
  checks: instrumentChecks,
  listVariants: listCrossFittedVariants,
  describeAssumption,
  describeMethods,
};
