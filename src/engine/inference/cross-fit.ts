import type { Context } from '../context.ts';
import { allocateShared, tabulate } from '../numeric/arrays.ts';
import { estimateDesignEffect } from '../numeric/design-effect.ts';
import { deriveSeed } from '../numeric/random.ts';
import { clamp, mean } from '../numeric/statistics.ts';
import type { ArmResponse } from '../data/response.ts';
import { LOSSES } from '../learners/loss.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import { calibratePropensity, estimateBoostingWeight } from './calibrate.ts';
import { assignFolds, getFoldStructure } from './folds.ts';
import { warnOfSampling } from './held-out.ts';
import { createConstantPropensities, mergeKnownPropensities } from './known-propensity.ts';
import type { Nuisances } from './nuisances.ts';
import { fitObservation, hasMissingOutcomes, type Observation } from './observation.ts';
import {
  getMaxSplitCount,
  type NuisanceModel,
  predictOverSplits,
  type Splits,
} from './repeated-splits.ts';
import { getArmMoments, isSimpleSample } from './sample-means.ts';
import { stratifyOutcomeScores, stratifyPropensity } from './strata.ts';
import { fitTailOffset } from './tail-offset.ts';

export interface NuisanceContext extends Context {
  propensities(): Promise<Float64Array[]>;
  outcomes(): Promise<Float64Array[]>;
  observation(): Promise<Observation | undefined>;
  nuisances(): Promise<Nuisances>;
}

const MIN_PROPENSITY = 1e-6;

/** Small data needs most of its rows in every fit; large data does not. */
export function getFoldCount(rowCount: number): number {
  return rowCount < 400 ? 10 : rowCount < 20_000 ? 5 : rowCount < 80_000 ? 3 : 2;
}

/** Each arm's odds against the control, fitted on those two arms, give all (Begg and Gray 1984). */
export async function fitPropensities(
  study: ArmResponse,
  splits: Splits,
  context: Context,
): Promise<Float64Array[]> {
  const { arm, armCount, weights, clusters, knownPropensity } = study;
  const constant = createConstantPropensities(study);
  if (constant) return constant;
  const fitPairPropensity = async (level: number): Promise<Float64Array> => {
    const target = tabulate(arm.length, (row) => Number(arm[row] === level));
    const isTrainingRow = (row: number): boolean => arm[row] === 0 || arm[row] === level;
    const designEffect = estimateDesignEffect(target, clusters);
    const model: NuisanceModel = {
      name: `propensity ${level}`,
      problem: { loss: 'logistic', target, weights, clusters, designEffect },
      options: { maxTrees: 80 },
      isTrainingRow,
    };
    const [parts] = await predictOverSplits(study.x, splits, model, context);
    const effectiveWeights = target.map(
      (_, row) => (+isTrainingRow(row) * (weights?.[row] ?? 1)) / designEffect,
    );
    return stratifyPropensity(study, level, calibratePropensity(parts, target, effectiveWeights));
  };
  const odds = await Promise.all(
    Array.from({ length: armCount }, async (_, level) => {
      if (level === 0) return tabulate(arm.length, () => 1);
      const pairPropensity =
        knownPropensity && armCount === 2 ? knownPropensity : await fitPairPropensity(level);
      return tabulate(arm.length, (row) => {
        const bounded = clamp(pairPropensity[row], MIN_PROPENSITY, 1 - MIN_PROPENSITY);
        return bounded / (1 - bounded);
      });
    }),
  );
  for (let row = 0; row < arm.length; row++) {
    let total = 0;
    for (const values of odds) total += values[row];
    for (const values of odds) values[row] /= total;
  }
  if (armCount > 2) mergeKnownPropensities(study, odds);
  return odds;
}

async function fitOutcomes(
  study: ArmResponse,
  splits: Splits,
  context: Context,
): Promise<Float64Array[]> {
  const { outcome, weights, clusters } = study;
  if (isSimpleSample(study) && !hasMissingOutcomes(study)) {
    return Array.from(getArmMoments(study).means, (armMean) =>
      allocateShared(Float64Array, outcome.length).fill(armMean),
    );
  }
  if (study.fittedOutcomes) return study.fittedOutcomes;
  const { loss } = getOutcomeKind(study);
  const model: NuisanceModel = {
    name: 'outcome',
    problem: { loss, target: outcome, weights, clusters },
    options: { groups: { of: study.arm, count: study.armCount }, maxTrees: 200 },
    isTrainingRow: (row) => !Number.isNaN(outcome[row]),
  };
  const observed = outcome.filter((value) => !Number.isNaN(value));
  const center = mean(observed);
  // Predictions may exceed the observed range, but by no more than its distance from the mean.
  const floor = 2 * observed.reduce((a, b) => Math.min(a, b)) - center;
  const ceiling = 2 * observed.reduce((a, b) => Math.max(a, b)) - center;
  const predictions = await predictOverSplits(study.x, splits, model, context);
  const boostingWeight = estimateBoostingWeight(study, predictions);
  const scores = predictions.map(({ smooth, boosted }) =>
    smooth.map((score, row) => score + boostingWeight * boosted[row]),
  );
  return stratifyOutcomeScores(study, loss, scores).map((own) =>
    tabulate(outcome.length, (row) => clamp(LOSSES[loss].inverseLink(own[row]), floor, ceiling)),
  );
}

/** A long tail that the outcome follows adds variance, and confounds if the treatment follows it too. */
async function fitOutcomesWithTails(
  study: ArmResponse,
  splits: Splits,
  context: Context,
): Promise<Float64Array[]> {
  const offset = study.fittedOutcomes ? undefined : fitTailOffset(study);
  if (!offset) return fitOutcomes(study, splits, context);
  const outcome = tabulate(offset.length, (row) => study.outcome[row] - offset[row]);
  const fitted = await fitOutcomes({ ...study, outcome }, splits, context);
  return fitted.map((values) => tabulate(offset.length, (row) => values[row] + offset[row]));
}

export function memoize<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}

export function createSplits(study: ArmResponse, context: Context): Splits {
  const { rowCount } = study.x;
  return {
    maxCount: context.usesSingleSplit ? 1 : getMaxSplitCount(study.x),
    getFolds(split) {
      warnOfSampling(rowCount, context);
      const seed = deriveSeed(context.seed, 'split', split);
      return assignFolds(getFoldStructure(study), getFoldCount(rowCount), seed);
    },
  };
}

/** A context that cross-fits the study's nuisances when they are first asked for. */
export function createNuisanceContext(study: ArmResponse, context: Context): NuisanceContext {
  const { rowCount } = study.x;
  const splits = createSplits(study, context);
  const propensities = memoize(() => fitPropensities(study, splits, context));
  const outcomes = memoize(() => fitOutcomesWithTails(study, splits, context));
  const observation = memoize(async () =>
    hasMissingOutcomes(study) ? fitObservation(study, splits, context) : undefined,
  );
  const nuisances = memoize(async () => {
    const fold = study.x.features.length > 0 ? splits.getFolds(0) : new Uint8Array(rowCount);
    const [propensity, outcome, observed] = await Promise.all([
      propensities(),
      outcomes(),
      observation(),
    ]);
    return { fold, propensity, outcome, observation: observed };
  });
  return { ...context, propensities, outcomes, observation, nuisances };
}
