import type { ArmResponse } from '../../../data/response.ts';
import type { Posterior } from '../../../learners/additive/gibbs.ts';
import { addScaled } from '../../../numeric/vectors.ts';
import type { Random } from '../../../numeric/random.ts';
import { getOutcomeKind } from '../../../outcomes/registry.ts';
import { computeAdditiveInfluence } from './influence.ts';
import { type Adjustment, type FitState, PILOT_SCHEDULE, Regression } from './regression.ts';
import { describeFit, type Description } from './scores.ts';
import type { AdditiveOptions } from './settings.ts';

/** What the pilot fits hand to the task that fits the reported model. */
export interface FinalFitInput<Options extends AdditiveOptions = AdditiveOptions> {
  study: ArmResponse;
  options: Options;
  state: FitState;
  adjustment: Adjustment;
}

/** The regression on the pilot's terms and weights, with its sums taken. */
export function createFinalRegression(
  { study, state, adjustment }: FinalFitInput,
  random: Random,
): Regression {
  const regression = new Regression(study, random, state, adjustment);
  regression.updateQuadraticForm();
  // The sandwich variance needs residuals from a draw under the final weights.
  if (study.clusters || study.weights || adjustment.needsSandwich)
    regression.sample(PILOT_SCHEDULE);
  return regression;
}

/** Converts a posterior to the outcome's units or log odds, with block 0 as μ, and derives the score functions. */
export function describePosterior(
  regression: Regression,
  { mean, draws }: Posterior,
  options: AdditiveOptions,
): Description {
  const { study, plans, design } = regression;
  const [center, ...others] = [mean, ...draws].map((coefficients) => {
    const blocks = regression
      .toControlBaseline(coefficients)
      .map((block) => addScaled(new Float64Array(block.length), block, regression.unit));
    blocks[0][0] += regression.centre;
    return blocks;
  });
  const [baseline, ...effects] = center.map((block, b) => ({
    mean: block,
    draws: others.map((draw) => draw[b]),
  }));
  const logOdds = getOutcomeKind(study).hasEvents;
  const linkTables = regression.tabulateLinks();
  return {
    ...describeFit({ plans, baseline, effects, logOdds, linkTables }, design, study, options),
    ...(options.needsInfluence && {
      influence: computeAdditiveInfluence(regression, { mean, draws }),
    }),
  };
}
