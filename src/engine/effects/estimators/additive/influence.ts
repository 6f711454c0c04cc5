import { evaluate } from '../../../learners/additive/design.ts';
import { MIN_NOISE_VARIANCE, type Posterior } from '../../../learners/additive/gibbs.ts';
import { mean } from '../../../numeric/statistics.ts';
import { computeInfluence, type Influence, thinDraws } from '../../influence.ts';
import { createLink } from './link.ts';
import type { Regression } from './regression.ts';

/** The influence of each row on a posterior of the regression's coefficients. */
export function computeAdditiveInfluence(regression: Regression, posterior: Posterior): Influence {
  const { design, members, study, weights, centre, unit, isQuadratic } = regression;
  const evaluateBlocks = (coefficients: Float64Array[]): Float64Array[] =>
    regression.toControlBaseline(coefficients).map((block) => evaluate(design, block));
  // The residuals of a draw, since those of the posterior mean are biased low.
  const residualVariance = mean(
    regression.residuals(posterior.draws[0]).map((residual, row) => weights[row] * residual ** 2),
  );
  const noiseVariance = mean(members.map(({ noise }) => noise ?? residualVariance));
  const information = weights.map((weight) => weight / Math.max(noiseVariance, MIN_NOISE_VARIANCE));
  const linkTables = regression.tabulateLinks();
  const links = Array.from({ length: study.armCount }, (_, arm) => createLink(linkTables?.[arm]));
  return computeInfluence({
    arm: study.arm,
    mean: evaluateBlocks(posterior.mean),
    draws: thinDraws(posterior.draws).values().map(evaluateBlocks),
    score: regression.residuals(posterior.mean).map((residual, row) => residual * information[row]),
    information,
    inverseLink: isQuadratic
      ? (value) => unit * value
      : (value, arm) => links[arm].getMean(centre + value),
  });
}
