import { type Check, restrictCheck } from '../../../checks.ts';
import { heterogeneityCheck } from '../../../effects/heterogeneity/index.ts';
import { hasVaryingKnownPropensity } from '../../../inference/known-propensity.ts';
import type { AdjustedEstimate } from '../estimate.ts';
import { allocationCheck } from '../experiment/allocation.ts';
import { balanceCheck, randomisedBalanceCheck } from './balance.ts';
import { missingnessCheck } from './missingness.ts';
import { overlapCheck } from './overlap.ts';
import { placeboCheck } from './placebo.ts';
import { sensitivityCheck } from './sensitivity.ts';

function hasCovariates({ study }: AdjustedEstimate): boolean {
  return study.x.features.length > 0;
}

/** Whether the comparison rests on a model of who was treated. */
function isModelled(estimate: AdjustedEstimate): boolean {
  return hasCovariates(estimate) && !estimate.study.isRandomised;
}

/** In the order in which they are shown. */
export const adjustedChecks: Check<AdjustedEstimate>[] = [
  allocationCheck,
  restrictCheck(
    overlapCheck,
    (estimate) => isModelled(estimate) || hasVaryingKnownPropensity(estimate.study),
  ),
  restrictCheck(balanceCheck, isModelled),
  restrictCheck<AdjustedEstimate>(
    randomisedBalanceCheck,
    (estimate) => hasCovariates(estimate) && !isModelled(estimate),
  ),
  heterogeneityCheck,
  restrictCheck(sensitivityCheck, ({ study }) => !study.isRandomised),
  restrictCheck(placeboCheck, isModelled),
  missingnessCheck,
];
