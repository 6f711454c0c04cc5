import type { Interval } from '../../../schema/common.ts';
import type { Request } from '../../../schema/request.ts';
import type { Contrast } from '../../../schema/result.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import type { Context } from '../../context.ts';
import type { EffectProblem } from '../../effects/problem.ts';
import { createScoreProblem } from '../../effects/score-response.ts';
import { estimateRatio } from '../../inference/anderson-rubin.ts';
import { memoize } from '../../inference/cross-fit.ts';
import { summarizeScores } from '../../inference/effect-summary.ts';
import { boundInterval, estimateMeanWithInfluence } from '../../inference/mean-interval.ts';
import { gather, tabulate } from '../../numeric/arrays.ts';
import { mean, Z_95 } from '../../numeric/statistics.ts';
import { addNodeEffects, fitGroupPartition } from '../../partition/score-effects.ts';
import type { Estimate, Estimation, PreparedStudy } from '../design.ts';
import { type AverageEffects, estimateAverageEffects } from './average-effects.ts';
import type { PanelStudy } from './study/prepare-study.ts';
import { createUnitDetails } from './subgroups.ts';
import { estimateSyntheticControl, SYNTHETIC_CONTROL_LABEL } from './synthetic-control.ts';
import { describeTrends } from './trends.ts';
import { computeUnitScores, type UnitScores } from './unit-scores.ts';

/** The share of its precision that a unit without an effect of its own keeps in the estimators' fit. */
const UNSUPPORTED_WEIGHT = 0.01;

/** All that a check of the panel design may read. */
export interface PanelEstimate extends Estimate {
  study: PanelStudy;
  scale: EffectScale;
  averages: AverageEffects;
  scores: UnitScores;
}

/** The effect on the treated cells of `units`; undefined if they are too few. */
function estimateLeafEffect(
  { ratioScores, weights, clusters, scale }: EffectProblem,
  units: Int32Array,
): Interval | undefined {
  const [numerator, denominator] = [ratioScores!.numerator, ratioScores!.denominator].map(
    (scores) => estimateMeanWithInfluence(gather(scores, units), weights && gather(weights, units)),
  );
  const ratio = estimateRatio(numerator, denominator, clusters && gather(clusters, units));
  return ratio && boundInterval(ratio, scale);
}

/** The margin of the average that the scores lack: they hold the mix of times since adoption fixed. */
function computeSharedMargin(
  { pseudoOutcome, scale, weights, clusters }: EffectProblem,
  { precision }: UnitScores,
  { effect }: AverageEffects,
): number {
  const combined = precision.map((value, unit) => value * (weights?.[unit] ?? 1));
  const { standardError = 0 } = summarizeScores(pseudoOutcome, {
    scale,
    weights: combined,
    clusters,
  });
  return Z_95 * Math.sqrt(Math.max(effect.standardError ** 2 - standardError ** 2, 0));
}

function listSyntheticControl(
  { panel, untreatedFit }: PanelStudy,
  { effect, overall }: AverageEffects,
  scale: EffectScale,
  seed: number,
): NonNullable<Contrast['alternatives']> {
  const interval =
    effect.placeboCount === undefined
      ? undefined
      : estimateSyntheticControl(panel, untreatedFit, overall, seed);
  return interval ? [{ label: SYNTHETIC_CONTROL_LABEL, ...boundInterval(interval, scale) }] : [];
}

export function createPanelEstimation(
  { study, description }: PreparedStudy<PanelStudy>,
  request: Request,
  context: Context,
): Estimation<PanelEstimate> {
  const { panel, units, untreatedFit } = study;
  const { scale } = description;
  const { seed } = context;
  const getAverages = memoize(() => estimateAverageEffects(study, scale, seed));
  const getScores = memoize(() => computeUnitScores(panel, units, getAverages(), seed));
  const groupNames = {
    treated: 'adopters',
    control: 'others',
    definition: `Each ${request.unit} is one row here. The tree balances the units that adopt against the others, and a leaf’s effect is that on its adopters.`,
  };
  return {
    features: units.x.features,
    fitPartitions: async () => [await fitGroupPartition(units, context, groupNames)],

    async estimateEffects([partition]) {
      const [averages, scores] = [getAverages(), getScores()];
      const { x, moderators, weights, clusters, arm } = units;
      const { pseudoOutcome, ratioScores, residuals, comparable } = scores;
      const problem: EffectProblem = {
        x,
        moderators,
        weights,
        clusters,
        ...createUnitDetails(study, averages, scores, scale),
        contrast: 0,
        scale,
        pseudoOutcome,
        ratioScores,
        residuals,
        comparable,
        group: arm,
        comparedGroups: [0, 1],
      };
      const hasOwnEffects = x.features.length > 0 && averages.effect.placeboCount === undefined;
      const sections = {
        ...averages.sections,
        sharedMargin: hasOwnEffects ? computeSharedMargin(problem, scores, averages) : undefined,
        trends: describeTrends(study.rawPanel, study.periodLabels),
        tree: hasOwnEffects
          ? addNodeEffects(partition, (rows) => estimateLeafEffect(problem, rows))
          : partition.tree,
        alternatives: [
          ...listSyntheticControl(study, averages, scale, seed),
          ...(description.contrasts[0].alternatives ?? []),
        ],
      };
      return [
        { study, scale, averages, scores, sections, target: averages.overall.weights, problem },
      ];
    },

    getResponseProblem: memoize(async () => {
      const { pseudoOutcome, precision, comparable } = getScores();
      const weights = precision.map(
        (value, unit) =>
          value * panel.unitWeights[unit] * (comparable[unit] ? 1 : UNSUPPORTED_WEIGHT),
      );
      const commonLevel = mean(untreatedFit.trend);
      const baselineScores = tabulate(
        panel.unitCount,
        (unit) => untreatedFit.levels[unit] + commonLevel,
      );
      return createScoreProblem(
        { ...units, weights, scores: pseudoOutcome, baselineScores },
        context,
      );
    }),
  };
}
