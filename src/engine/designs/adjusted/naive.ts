import type { Interval } from '../../../schema/common.ts';
import { tabulate } from '../../numeric/arrays.ts';
import type { ArmResponse } from '../../data/response.ts';
import {
  createInfluenceInterval,
  createStudentInterval,
  estimateMeanWithInfluence,
  boundInterval,
} from '../../inference/mean-interval.ts';
import { createMeanPair } from '../../inference/effect-summary.ts';
import { estimateSampleMean, isSimpleSample } from '../../inference/sample-means.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';

function estimateMeanDifference(
  study: ArmResponse,
  contrast: number,
  getWeight: (row: number) => number,
): Interval {
  const { arm, outcome, weights, clusters } = study;
  const [control, treated] = [0, contrast + 1].map((level) =>
    estimateMeanWithInfluence(
      outcome,
      tabulate(arm.length, (row) =>
        arm[row] === level ? getWeight(row) * (weights?.[row] ?? 1) : 0,
      ),
    ),
  );
  const influence = treated.influence.map((value, row) => value - control.influence[row]);
  const estimate = treated.estimate - control.estimate;
  return boundInterval(
    createInfluenceInterval(estimate, influence, clusters),
    getOutcomeKind(study).scale,
  );
}

/** The difference between the two arms' mean outcomes, adjusted for nothing. */
export function estimateNaiveDifference(study: ArmResponse, contrast: number): Interval {
  if (!isSimpleSample(study)) return estimateMeanDifference(study, contrast, () => 1);
  const [control, treated] = [0, contrast + 1].map((level) => estimateSampleMean(study, level));
  const uncertainty = createMeanPair({ control, treated }).getUncertainty(-1, 1);
  const interval = createStudentInterval(treated.estimate - control.estimate, uncertainty);
  return boundInterval(interval, getOutcomeKind(study).scale);
}

/** Inverse propensity weighting (Hájek) by the headline's own weights, so about the same population. */
export function estimateWeightedDifference(
  study: ArmResponse,
  contrast: number,
  { control, treated }: Record<'control' | 'treated', { weights: Float64Array }>,
): Interval {
  return estimateMeanDifference(
    study,
    contrast,
    (row) => (control.weights[row] + treated.weights[row]) / (study.weights?.[row] ?? 1),
  );
}
