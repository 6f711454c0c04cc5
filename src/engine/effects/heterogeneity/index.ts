import type { HeterogeneityResult } from '../../../schema/checks.ts';
import type { Verdict } from '../../../schema/common.ts';
import { appendUnit, formatEffect, formatNumber, formatPValue } from '../../../schema/format.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import type { Check, Findings } from '../../checks.ts';
import type { Context } from '../../context.ts';
import { selectFeatures } from '../../data/encoding/covariates.ts';
import { assignFolds } from '../../inference/folds.ts';
import { type FoldModel, predictHeldOut } from '../../inference/held-out.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { deriveSeed } from '../../numeric/random.ts';
import { quote } from '../../data/names.ts';
import { limitsModerators } from '../../data/sample.ts';
import { REFERENCES } from '../../methods/references.ts';
import type { EffectProblem } from '../problem.ts';
import { boundHeterogeneity } from './bound.ts';
import {
  applySidakCorrection,
  computeResidualEffects,
  testRanking,
  testShapes,
} from './score-tests.ts';
import { estimateEffectsByRank, testExceedsBias } from './ranking.ts';
import { computeRobustResiduals } from './robust-residuals.ts';

type Heterogeneity = Findings<HeterogeneityResult>;

const SIGNIFICANCE_LEVEL = 0.05;
/** Trees fitted to so noisy a target overshoot, and their noise would drown a weak signal. */
const BOOSTING_SHRINKAGE = 0.5;
/** With fewer comparable rows, or clusters, in an arm, none can be held out. */
const MIN_ARM_ROWS = 20;
const MIN_ARM_CLUSTERS = 4;

/** More folds waste fewer rows on the first, which is never tested, and cost more fits. */
function getFoldCount(cells: number): number {
  return cells < 50_000 ? 8 : cells < 500_000 ? 5 : 4;
}

function canHoldOut(
  { group, comparedGroups, clusters }: EffectProblem,
  weights: Float64Array,
): boolean {
  return comparedGroups.every((level) => {
    const rows = indicesWhere(weights.length, (row) => weights[row] > 0 && group[row] === level);
    const clusterCount = clusters ? new Set(rows.map((row) => clusters[row])).size : Infinity;
    return rows.length >= MIN_ARM_ROWS && clusterCount >= MIN_ARM_CLUSTERS;
  });
}

function describeBound(bound: Heterogeneity['bound'], scale: EffectScale): string {
  if (!bound) return '';
  const size = scale.factor * bound.difference;
  return ` It could still differ by up to ${appendUnit(formatNumber(size, 2), scale.unit)} between large groups that one covariate defines (most for ${quote(bound.feature)}); the data rules out more than that.`;
}

function getVerdict(
  { detected, pValue, groups, bound }: Omit<Heterogeneity, 'verdict' | 'chart'>,
  feature: string | undefined,
  scale: EffectScale,
): Verdict {
  if (!detected) {
    return {
      status: 'info',
      message: `No difference in the effect between rows was detected on held-out rows (${formatPValue(pValue)}). That does not show that it is the same for everyone.${describeBound(bound, scale)} A subgroup that stands out may be noise.`,
    };
  }
  const where = feature === undefined ? '' : `, most clearly with ${quote(feature)}`;
  const found = `The effect differs between rows by more than chance (${formatPValue(pValue)})${where}.`;
  const [lowest, highest] = [groups[0], groups.at(-1)!];
  const margin = Math.hypot(lowest.upper - lowest.estimate, highest.estimate - highest.lower);
  if (highest.estimate - lowest.estimate <= margin) {
    return {
      status: 'info',
      message: `${found} But on held-out rows the group predicted highest is not clearly above the group predicted lowest, so do not yet rely on per-row effects to choose whom to treat.`,
    };
  }
  return {
    status: 'pass',
    message: `${found} On held-out rows it is ${formatEffect(lowest, scale)} in the group predicted lowest, and ${formatEffect(highest, scale)} in the group predicted highest.`,
  };
}

/**
 * Whether the effect differs between rows. A learned ranking finds any pattern that is strong, fixed
 * shapes find weak and simple ones, and each of the two tests gets half of the level.
 */
async function checkHeterogeneity(
  problem: EffectProblem,
  context: Context,
): Promise<Heterogeneity> {
  const { x, moderators, clusters, contrast, group, comparable } = problem;
  const chart = 'effect-ranking';
  if (moderators.length === 0) {
    const message = 'Without covariates, whether the effect differs between rows cannot be tested.';
    return { verdict: { status: 'info', message }, chart, detected: false, pValue: 1, groups: [] };
  }
  const { residuals } = problem;
  if (!canHoldOut(problem, residuals.weights)) {
    const message = `There are too few ${clusters ? 'rows or clusters' : 'rows'} to test whether the effect differs between rows. It may differ a great deal, but no subgroup can be singled out.`;
    return { verdict: { status: 'info', message }, chart, detected: false, pValue: 1, groups: [] };
  }
  const seed = deriveSeed(context.seed, 'heterogeneity', contrast);
  const fold = assignFolds({ group, clusters }, getFoldCount(x.rowCount * moderators.length), seed);
  const robustResiduals = await computeRobustResiduals(problem, residuals, fold, context);
  const effects = computeResidualEffects(robustResiduals, clusters);
  const model: FoldModel = {
    name: `ranking ${contrast}`,
    problem: { loss: 'squared', target: effects.target, weights: effects.weights, clusters },
    options: { maxTrees: 40 },
    isTrainingRow: (row, k) => fold[row] < k && effects.weights[row] > 0,
  };
  const candidates = limitsModerators(problem) ? selectFeatures(x, moderators) : x;
  const [{ smooth, boosted }] = await predictHeldOut(candidates, fold, model, context);
  const predicted = smooth.map((value, row) => value + BOOSTING_SHRINKAGE * boosted[row]);

  const shapes = testShapes(problem, effects);
  const testRows = indicesWhere(fold.length, (row) => fold[row] > 0 && comparable[row] === 1);
  const ranking = estimateEffectsByRank(problem, { rows: testRows, fold, predicted }, seed);
  const pValue = Math.max(
    applySidakCorrection(Math.min(testRanking(predicted, fold, effects), shapes.pValue), 2),
    problem.maxBias ? testExceedsBias(ranking.groups, problem.maxBias) : 0,
  );
  const findings = {
    detected: pValue < SIGNIFICANCE_LEVEL,
    pValue,
    bound:
      pValue < SIGNIFICANCE_LEVEL || problem.maxBias
        ? undefined
        : boundHeterogeneity(problem, computeResidualEffects(residuals, clusters)),
    ...ranking,
  };
  const feature =
    applySidakCorrection(shapes.pValue, 2) < SIGNIFICANCE_LEVEL ? shapes.feature : undefined;
  return { verdict: getVerdict(findings, feature, problem.scale), chart, ...findings };
}

export const heterogeneityCheck: Check<{ problem: EffectProblem }, HeterogeneityResult> = {
  id: 'heterogeneity',
  title: 'Heterogeneity',
  question: 'Does the effect really differ between rows?',
  passedSummary: 'The differences between rows hold on held-out data.',
  run: ({ problem }, context) => checkHeterogeneity(problem, context),
  describeMethod: ({ targeting, groups }, cite) =>
    groups.length > 0 &&
    `Heterogeneity was tested on held-out rows${targeting ? `, and summarised by the rank-weighted average treatment effect ${cite(REFERENCES.rate)}` : ''}.`,
};
