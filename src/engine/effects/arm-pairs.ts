// The difference between any two arms, from the contrasts against the control.
import type { Comparisons } from '../../schema/comparisons.ts';
import { type EffectSummary, effectSummarySchema } from '../../schema/effect.ts';
import type { Contrast } from '../../schema/result.ts';
import type { Estimate } from '../designs/design.ts';
import {
  computePValue,
  createMeanPair,
  type LinearEstimate,
  type MeanPair,
  summarizeMeanPair,
} from '../inference/effect-summary.ts';
import { boundInterval, estimateMeanWithInfluence } from '../inference/mean-interval.ts';
import { applyHolmCorrection } from '../numeric/p-values.ts';
import type { EffectProblem } from './problem.ts';

/** All arms over one population. Arm 0 is the control. */
export interface ArmComparer {
  /** Present unless that population is every contrast's own. */
  commonRows?: number;
  /** Whether the pairs hold the arms' means. Otherwise they hold effects against the control. */
  hasMeans: boolean;
  getPair: (control: number, treated: number) => MeanPair;
}

/** 1 for the rows that are comparable in every contrast. */
export function intersectComparableRows(problems: Pick<EffectProblem, 'comparable'>[]): Uint8Array {
  return problems
    .map(({ comparable }) => comparable)
    .reduce((common, comparable) => common.map((isCommon, row) => isCommon & comparable[row]));
}

export function createArmComparer(estimates: Estimate[]): ArmComparer {
  const [first, ...others] = estimates;
  const { clusters, weights } = first.problem;
  const createComparer = (arms: LinearEstimate[], hasMeans: boolean): ArmComparer => ({
    hasMeans,
    getPair: (control, treated) =>
      createMeanPair({ control: arms[control], treated: arms[treated] }, clusters),
  });
  // A sample mean is the same for every estimand.
  const isShared =
    first.means?.control.independent !== undefined ||
    others.every(({ target }) => target.every((weight, row) => weight === first.target[row]));
  if (isShared && first.means)
    return createComparer(
      [first.means.control, ...estimates.map(({ means }) => means!.treated)],
      true,
    );

  const problems = estimates.map(({ problem }) => problem);
  const common = intersectComparableRows(problems);
  const target = isShared
    ? first.target
    : Float64Array.from(common, (isCommon, row) => isCommon * (weights?.[row] ?? 1));
  const controlScores = first.problem.armScores?.control;
  const scores = controlScores
    ? [controlScores, ...problems.map(({ armScores }) => armScores!.treated)]
    : [new Float64Array(target.length), ...problems.map(({ pseudoOutcome }) => pseudoOutcome)];
  const arms = scores.map((values) => estimateMeanWithInfluence(values, target));
  return {
    ...createComparer(arms, controlScores !== undefined),
    commonRows: isShared ? undefined : common.reduce((count, isCommon) => count + isCommon, 0),
  };
}

/** @param maxBias By how much the difference may be off, where an arm's effect is only bounded. */
function summarizePair(
  pair: MeanPair,
  hasMeans: boolean,
  maxBias: number,
  { scale }: EffectProblem,
): EffectSummary {
  const summary = summarizeMeanPair(pair, scale);
  if (hasMeans && maxBias === 0) return summary;
  const { estimate, lower, upper, standardError } = summary;
  return {
    ...boundInterval({ estimate, lower: lower - maxBias, upper: upper + maxBias }, scale),
    standardError,
    pValue: computePValue(Math.max(Math.abs(estimate) - maxBias, 0), pair.getUncertainty(-1, 1)),
  };
}

/** Undefined with two arms, or if no row is comparable in all contrasts. */
export function compareAllArms(
  estimates: Estimate[],
  contrasts: Contrast[],
): Comparisons | undefined {
  if (estimates.length < 2) return undefined;
  const { commonRows, hasMeans, getPair } = createArmComparer(estimates);
  if (commonRows === 0) return undefined;
  const names = [contrasts[0].control, ...contrasts.map(({ treated }) => treated)];
  const maxBiases = [0, ...estimates.map(({ problem }) => problem.maxBias ?? 0)];
  const pairs = names.flatMap((controlName, control) =>
    contrasts.slice(control).map(({ treated: treatedName, effect }, offset) => {
      const treated = control + 1 + offset;
      const isHeadline = control === 0 && commonRows === undefined && effect?.pValue !== undefined;
      const maxBias = maxBiases[control] + maxBiases[treated];
      const summary = isHeadline
        ? effectSummarySchema.parse(effect)
        : summarizePair(getPair(control, treated), hasMeans, maxBias, estimates[0].problem);
      return { treated: treatedName, control: controlName, ...summary };
    }),
  );
  const adjusted = applyHolmCorrection(pairs.map(({ pValue }) => pValue!));
  return { commonRows, pairs: pairs.map((pair, k) => ({ ...pair, adjustedPValue: adjusted[k] })) };
}
