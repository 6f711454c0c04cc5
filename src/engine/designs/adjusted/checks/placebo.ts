import tCdf from '@stdlib/stats-base-dists-t-cdf';
import type { ForestPlotResult } from '../../../../schema/checks.ts';
import type { Interval } from '../../../../schema/common.ts';
import { formatEffect } from '../../../../schema/format.ts';
import type { Check, Findings } from '../../../checks.ts';
import type { Context } from '../../../context.ts';
import { fitPropensities } from '../../../inference/cross-fit.ts';
import { estimateDoublyRobust } from '../../../inference/doubly-robust.ts';
import { assignFolds, getFoldStructure } from '../../../inference/folds.ts';
import { estimateDesignEffect } from '../../../numeric/design-effect.ts';
import { createArmIndicator } from '../../../inference/positivity.ts';
import { allocateShared } from '../../../numeric/arrays.ts';
import { Random } from '../../../numeric/random.ts';
import { type ArmResponse, MIN_ARM_ROWS } from '../../../data/response.ts';
import { type AdjustedEstimate, getPropensity } from '../estimate.ts';

/** The significance level at which the check fails. */
const FAILURE_LEVEL = 0.005;
/** The fake treatment goes to whole clusters if the real one is this concentrated in them. */
const CLUSTERED_DESIGN_EFFECT = 1.5;
const MAX_ATTEMPTS = 20;

/** The study with a fake treatment, drawn by each row's propensity, in place of the real one. */
function assignPlacebo(fitted: AdjustedEstimate, random: Random): ArmResponse {
  const { study, contrast, headline } = fitted;
  const { clusters } = study;
  // Strata compare rows within their levels, which may be the clusters.
  const byCluster =
    !study.strata &&
    estimateDesignEffect(createArmIndicator(study, contrast + 1), clusters) >
      CLUSTERED_DESIGN_EFFECT;
  const arm = allocateShared(Uint8Array, study.arm.length);
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const draws = study.outcome.map(() => random.uniform());
    const counts = [0, 0];
    for (let row = 0; row < arm.length; row++) {
      const draw = draws[clusters && byCluster ? clusters[row] % arm.length : row];
      arm[row] = Number(draw < getPropensity(fitted, row));
      counts[arm[row]] += headline.kept[row];
    }
    if (Math.min(...counts) >= MIN_ARM_ROWS) break;
  }
  return { ...study, arm, armCount: 2 };
}

export function createPlaceboChart(
  placebo: Interval,
  { estimate, lower, upper }: Interval,
): Pick<ForestPlotResult, 'chart' | 'caption' | 'rows'> {
  return {
    chart: 'forest-plot',
    caption:
      'The same estimate for a made-up treatment, which can have no effect. Its interval should include zero. This tests the method; it cannot rule out a hidden confounder.',
    rows: [
      { label: 'Fake treatment', ...placebo },
      { label: 'Real treatment', estimate, lower, upper, isHeadline: true },
    ],
  };
}

/**
 * Estimates the effect of a treatment that is as confounded as the real one and does nothing. Its
 * propensity is fitted anew. The real outcome model serves for both of its arms, with the real arm as a covariate.
 */
async function checkPlacebo(
  fitted: AdjustedEstimate,
  context: Context,
): Promise<Findings<ForestPlotResult>> {
  const { contrast, nuisances, headline, request } = fitted;
  const study = assignPlacebo(fitted, new Random(context.seed, 'placebo', contrast));
  const propensity = await fitPropensities(
    study,
    { getFolds: () => assignFolds(getFoldStructure(study), 2, context.seed), maxCount: 1 },
    context,
  );
  const expected = study.outcome.map((_, row) => nuisances.outcome[fitted.study.arm[row]][row]);
  const models = { propensity, outcome: [expected, expected], observation: nuisances.observation };
  const { interval, uncertainty } = estimateDoublyRobust(
    study,
    0,
    models,
    request.estimand ?? 'ate',
    headline.kept,
  );
  const { standardError, freedom } = uncertainty;
  const pValue =
    standardError > 0 ? 2 * tCdf(-Math.abs(interval.estimate) / standardError, freedom) : 1;
  const found = `A fake treatment, given to the same kinds of rows as the real one, shows an effect of ${formatEffect(interval, fitted.problem.scale)}`;
  const limit =
    'This tests the adjustment for measured covariates; it cannot reveal a hidden confounder.';
  const verdict: ForestPlotResult['verdict'] =
    pValue >= 0.05
      ? {
          status: 'pass',
          message: `${found}, which is consistent with none, as it should be. ${limit}`,
        }
      : pValue >= FAILURE_LEVEL
        ? {
            status: 'info',
            message: `${found}. That narrowly misses zero, as one sound analysis in twenty does by chance. Rerun with another seed, and distrust the estimate only if it happens again.`,
          }
        : {
            status: 'fail',
            message: `${found}, where there is none. The analysis can find effects that do not exist in these data, so distrust the real estimate. Look for clustered rows, extreme outcomes or thin overlap.`,
          };
  return { verdict, effect: interval, ...createPlaceboChart(interval, headline.effect) };
}

export const placeboCheck: Check<AdjustedEstimate, ForestPlotResult> = {
  id: 'placebo',
  title: 'Placebo treatment',
  question: 'Does a fake treatment show no effect?',
  passedSummary: 'A fake treatment shows no effect, as it should.',
  run: checkPlacebo,
  describeMethod: () => 'The adjustment was checked with a placebo treatment.',
};
