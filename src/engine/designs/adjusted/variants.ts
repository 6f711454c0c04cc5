import type { Effect } from '../../../schema/effect.ts';
import { estimandSchema } from '../../../schema/options.ts';
import type { Estimand } from '../../../schema/request.ts';
import { hasEqualPropensities } from '../../inference/known-propensity.ts';
import {
  listCrossFittedVariants,
  type Variant,
  type VariantInput,
} from '../../robustness/variants.ts';
import { estimateAverageEffect } from './average-effect.ts';
import type { AdjustedEstimate } from './estimate.ts';
import { addAttritionBounds } from './missing/bounds.ts';

const ESTIMAND_LABELS: Record<Estimand, string> = {
  ate: 'All rows (ATE)',
  att: 'The treated (ATT)',
  atc: 'The controls (ATC)',
  overlap: 'Overlap weights',
};
const TRIMMING_THRESHOLDS = [0.05, 0.1];

function reestimateEffect(
  fitted: AdjustedEstimate,
  estimand: Estimand,
  minPropensity?: number,
): Effect {
  const { study, contrast, nuisances, arms, tree, leafOfRow } = fitted;
  const options = { estimand, arms, tree, leafOfRow, minPropensity };
  const average = estimateAverageEffect(study, contrast, nuisances, options);
  return addAttritionBounds(fitted, estimand, average);
}

/** Other estimands and trimming rules. With equal propensities they all describe one population. */
function listPopulationVariants({ estimates }: VariantInput<AdjustedEstimate>): Variant[] {
  const [{ study, request }] = estimates;
  if (hasEqualPropensities(study)) return [];
  const { estimand: mainEstimand = 'ate' } = request;
  return [
    ...estimandSchema.options
      .filter((estimand) => estimand !== mainEstimand)
      .map((estimand): Variant => ({
        kind: 'estimand',
        label: ESTIMAND_LABELS[estimand],
        estimateEffect: (contrast) => reestimateEffect(estimates[contrast], estimand),
      })),
    ...TRIMMING_THRESHOLDS.map((threshold): Variant => ({
      kind: 'trimming',
      label: `Propensity ${threshold} to ${1 - threshold}`,
      estimateEffect: (contrast) => reestimateEffect(estimates[contrast], mainEstimand, threshold),
    })),
  ];
}

export function listAdjustedVariants(input: VariantInput<AdjustedEstimate>): Variant[] {
  const { control } = input.analysis.contrasts[0];
  return [
    ...listPopulationVariants(input),
    ...listCrossFittedVariants(input, { set: { control } }),
  ];
}
