import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import { formatList } from '../../../schema/wording.ts';
import { restrictCheck } from '../../checks.ts';
import { getColumns } from '../../data/names.ts';
import { detectionLimitDetector } from '../../diagnostics/detection-limit.ts';
import { type Detector, sampleDetectorRows } from '../../diagnostics/detector.ts';
import { missingCodeDetector } from '../../diagnostics/missing-codes.ts';
import { missingLevelDetector } from '../../diagnostics/missing-level.ts';
import { heterogeneityCheck } from '../../effects/heterogeneity/index.ts';
import type { Cite, Sentence } from '../../methods/references.ts';
import { listDefaultVariants, type Variant, type VariantInput } from '../../robustness/variants.ts';
import type { Design } from '../design.ts';
import { adoptionOverlapCheck } from './checks/overlap.ts';
import { preTrendsCheck } from './checks/pre-trends.ts';
import { trendSensitivityCheck } from './checks/trend-sensitivity.ts';
import { createPanelEstimation, type PanelEstimate } from './estimation.ts';
import { listCohorts } from './panel.ts';
import { PANEL_REFERENCES } from './references.ts';
import { type PanelStudy, preparePanelStudy, validateRequest } from './study/prepare-study.ts';
import { SYNTHETIC_CONTROL_LABEL } from './synthetic-control.ts';

/** Looks for missing-value codes in the covariates that are used alone, since an event time of −9 is none. */
const usedColumnCodeDetector: Detector<PanelStudy> = {
  detect({ table, request, study, findings }) {
    const [treatment, outcome, ...covariates] = getColumns(table, [
      request.treatment,
      request.outcome,
      ...study.covariateNames,
    ]);
    const sampleRows = sampleDetectorRows(table.rowCount);
    return missingCodeDetector.detect({
      table,
      request,
      treatment,
      outcome,
      covariates,
      sampleRows,
      findings,
    });
  },
};

function describeAssumption({ outcome, treatment, covariates }: Request): string {
  const condition = covariates.length > 0 ? ' with the same covariates' : '';
  return `This is a causal effect only if, without ${treatment}, the adopters’ ${outcome} would have moved in parallel with that of the control units${condition} (parallel trends), and if the effect did not begin before adoption or spill over to other units. The periods before adoption can cast doubt on this, and cannot confirm it.`;
}

function describeMethods(
  { request, contrasts: [contrast], features, warnings }: Analysis,
  cite: Cite,
): Sentence[] {
  const { treatment, outcome, unit, period, neverTreated, cluster } = request;
  const clusterColumn =
    cluster ?? warnings.find(({ code }) => code === 'adoption-clusters')?.columns[0];
  const omitted = warnings.flatMap(({ code, columns }) =>
    code.endsWith('-covariate') ? columns : [],
  );
  const adjusted = request.covariates.filter(
    (name) => ![unit, period, request.adoption, ...omitted].includes(name),
  );
  const isPlacebo = contrast.effect !== undefined && contrast.effect.means === undefined;
  return [
    `The average effect of ${treatment} on ${outcome} among the treated was estimated with Ceteris by difference in differences, following each ${unit} over ${period}.`,
    `In each period, each cohort’s change since its last period before adoption was compared with that of the units ${neverTreated ? 'never' : 'not yet'} treated, and these effects were averaged with weights proportional to the treated observations ${cite(PANEL_REFERENCES.groupTime)}.`,
    adjusted.length > 0 &&
      `The comparisons were adjusted for ${formatList(adjusted)} by a doubly robust regression ${cite(PANEL_REFERENCES.doublyRobust)}, with spline and interaction terms chosen from the data.`,
    isPlacebo
      ? `Since few units were treated, the standard error came from placebo units ${cite(PANEL_REFERENCES.placeboUnits)}.`
      : `Standard errors were clustered by ${clusterColumn ?? unit}.`,
    'The event study has simultaneous (sup-t) bands.',
    contrast.alternatives?.some(({ label }) => label === SYNTHETIC_CONTROL_LABEL) &&
      `Synthetic difference in differences ${cite(PANEL_REFERENCES.syntheticControl)} is given for comparison.`,
    features.length > 0 &&
      'Effects by covariate were fitted to one doubly robust score for each unit, at equal time since adoption.',
  ];
}

/** The other choice of controls, where the two differ, before the usual variants. */
function listVariants(input: VariantInput<PanelEstimate>): Variant[] {
  const { panel } = input.estimates[0].study;
  const neverTreated = !panel.usesNeverTreatedOnly;
  const hasChoice = panel.referenceAdoption === panel.periodCount && listCohorts(panel).length > 1;
  const label = neverTreated ? 'Units never treated' : 'Units not yet treated';
  const controls: Variant = { kind: 'controls', label, patch: { set: { neverTreated } } };
  return [...(hasChoice ? [controls] : []), ...listDefaultVariants(input)];
}

/** Difference in differences: units over periods, with a treatment that switches on and stays on. */
export const panelDesign: Design<PanelStudy, PanelEstimate> = {
  name: 'panel',
  roles: ['treatment', 'outcome', 'unit', 'period', 'cluster', 'weights', 'counts'],
  exclusiveOptions: ['adoption', 'neverTreated'],
  isRequested: ({ dose }) => !dose,
  validateRequest,
  prepareStudy: preparePanelStudy,
  tableDetectors: [missingLevelDetector, detectionLimitDetector],
  detectors: [usedColumnCodeDetector],
  createEstimation: createPanelEstimation,
  checks: [
    preTrendsCheck,
    trendSensitivityCheck,
    restrictCheck(adoptionOverlapCheck, ({ problem }) => problem.x.features.length > 0),
    heterogeneityCheck,
  ],
  listVariants,
  describeAssumption,
  describeMethods,
};
