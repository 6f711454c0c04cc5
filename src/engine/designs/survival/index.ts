import { adjustedDesign } from '../adjusted/index.ts';
import type { Design } from '../design.ts';
import { censoringCheck } from './censoring-check.ts';
import { createSurvivalEstimation, type SurvivalEstimate } from './estimation.ts';
import { layoutDetector } from './layout-detector.ts';
import { describeSurvivalAssumption, describeSurvivalMethods } from './methods.ts';
import { prepareSurvivalStudy, type SurvivalStudy } from './prepare.ts';
import { proportionalHazardsCheck } from './proportional-hazards-check.ts';

/** Covariate adjustment for a censored time to an event. */
export const survivalDesign: Design<SurvivalStudy, SurvivalEstimate> = {
  ...adjustedDesign,
  roles: [...adjustedDesign.roles, 'time', 'start'],
  exclusiveOptions: ['horizon', 'measure', 'censored'],
  isRequested: ({ time, start, horizon, measure, censored, dose }) =>
    !dose && [time, start, horizon, measure, censored].some((field) => field !== undefined),
  prepareStudy: prepareSurvivalStudy,
  detectors: [layoutDetector, ...adjustedDesign.detectors],
  createEstimation: createSurvivalEstimation,
  checks: [censoringCheck, ...adjustedDesign.checks, proportionalHazardsCheck],
  describeAssumption: describeSurvivalAssumption,
  describeMethods: describeSurvivalMethods,
};
