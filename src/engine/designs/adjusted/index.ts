import { detectionLimitDetector } from '../../diagnostics/detection-limit.ts';
import { leakageDetector } from '../../diagnostics/leakage/index.ts';
import { missingCodeDetector } from '../../diagnostics/missing-codes.ts';
import { missingLevelDetector } from '../../diagnostics/missing-level.ts';
import { cappedDurationDetector } from '../../diagnostics/other-designs/capped-duration.ts';
import { invitationDetector } from '../../diagnostics/other-designs/invitation.ts';
import { panelDetector } from '../../diagnostics/other-designs/panel.ts';
import { survivalDetector } from '../../diagnostics/other-designs/survival.ts';
import { postTreatmentDetector } from '../../diagnostics/post-treatment/index.ts';
import { postalCodeDetector } from '../../diagnostics/postal-codes.ts';
import { sampleSizeDetector } from '../../diagnostics/sample-size.ts';
import { sortFeaturesCanonically } from '../../study/canonical-order.ts';
import type { Design } from '../design.ts';
import { adjustedChecks } from './checks/index.ts';
import type { AdjustedEstimate } from './estimate.ts';
import { createEstimation } from './estimation.ts';
import { imbalanceDetector } from './experiment/imbalance.ts';
import { propensityMismatchDetector } from './experiment/propensity-mismatch.ts';
import { selectionDetector } from './experiment/selection.ts';
import { describeAssumption, describeMethods } from './methods.ts';
import { type ObservedStudy, prepareObservedStudy } from './missing/prepare.ts';
import { listAdjustedVariants } from './variants.ts';

/** Covariate adjustment: discrete arms, and no confounder outside the covariates. */
export const adjustedDesign: Design<ObservedStudy, AdjustedEstimate> = {
  name: 'adjusted',
  roles: ['treatment', 'outcome', 'cluster', 'weights', 'counts', 'propensity'],
  isRequested: ({ dose }) => !dose,
  prepareStudy: prepareObservedStudy,
  tableDetectors: [
    panelDetector,
    survivalDetector,
    cappedDurationDetector,
    invitationDetector,
    missingLevelDetector,
    missingCodeDetector,
    detectionLimitDetector,
  ],
  detectors: [
    sampleSizeDetector,
    leakageDetector,
    postTreatmentDetector,
    postalCodeDetector,
    imbalanceDetector,
    selectionDetector,
    propensityMismatchDetector,
  ],
  createEstimation: ({ study: { whole, missingness, ...study }, description }, request, context) =>
    createEstimation(
      sortFeaturesCanonically(whole ?? study),
      description.arms,
      request,
      context,
      missingness,
    ),
  checks: adjustedChecks,
  listVariants: listAdjustedVariants,
  describeAssumption,
  describeMethods,
};
