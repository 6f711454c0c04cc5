import type { Task } from '../../../context.ts';
import { addScaled } from '../../../numeric/vectors.ts';
import { Random } from '../../../numeric/random.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import { fitBaselineRemainder } from './baseline-remainder.ts';
import { CovariateSelector } from './covariate-selection.ts';
import { PairSelector } from './pair-selection.ts';
import { type Adjustment, type FitState, Regression } from './regression.ts';
import type { AdditiveOptions } from './settings.ts';
import { refineKnots } from './knot-refinement.ts';
import { indexCovariates } from './covariate-index.ts';
import { estimatePrecisionWeights } from './heteroscedasticity.ts';

export type PilotOptions = Pick<AdditiveOptions, 'seed' | 'namedPairs' | 'maxScreenedPairs'>;

export interface Pilot {
  state: FitState;
  adjustment: Adjustment;
  /** The baseline has more than the additive terms can hold. */
  hasRemainder: boolean;
}

/** From this many rows, boosting is skipped if the screen tested every pair and found none. */
const CONCLUSIVE_SCREEN_ROWS = 20_000;

/** Pilot fits that select the terms and knots, and estimate the noise weights and the non-additive part of the baseline. */
export const pilotTask: Task<{ study: ArmResponse; options: PilotOptions }, Pilot> = {
  name: 'additive pilot',
  run({ study, options }) {
    const random = new Random(options.seed, 'icnn explore');
    const regression = new Regression(study, random);
    const covariates = indexCovariates(study);
    const pairs = new PairSelector(regression, covariates);
    pairs.addNamed(options.namedPairs);
    new CovariateSelector(regression, covariates).selectCovariates(options.namedPairs.flat());
    pairs.addScreened(options.maxScreenedPairs);
    const residuals = regression.residuals();
    const remainder =
      pairs.baselineMayInteract || study.x.rowCount < CONCLUSIVE_SCREEN_ROWS
        ? fitBaselineRemainder(study, residuals, regression.weights, options.seed)
        : undefined;
    const hasRemainder = remainder !== undefined;
    const state = refineKnots(regression, covariates.axes, regression.noise);
    if (getOutcomeKind(study).hasEvents) return { state, adjustment: {}, hasRemainder };
    if (remainder) addScaled(residuals, remainder, -1);
    const noise = estimatePrecisionWeights(regression, residuals, !hasRemainder, random);
    return { state, adjustment: { ...noise, offset: remainder }, hasRemainder };
  },
};
