// What subgroups, Table 1 and the row export read from the adjusted design.
import type { Estimand } from '../../../schema/request.ts';
import { selectRows } from '../../data/response.ts';
import type { GroupEffect, RowDetails } from '../../effects/problem.ts';
import { estimateDoublyRobust } from '../../inference/doubly-robust.ts';
import {
  createMeanPair,
  type LinearEstimate,
  summarizeMeanPair,
} from '../../inference/effect-summary.ts';
import { estimateSampleMean, isSimpleSample } from '../../inference/sample-means.ts';
import { gather, tabulate } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import type { AverageEffect } from './average-effect.ts';
import { type FittedContrast, getPropensity } from './estimate.ts';

function subtractInfluence({
  control,
  treated,
}: Record<'control' | 'treated', LinearEstimate>): Float64Array {
  return treated.influence.map((value, row) => value - control.influence[row]);
}

/** The headline's estimator on `rows`, with the models of the whole sample. */
function estimateGroupEffect(
  { study, contrast, nuisances }: FittedContrast,
  estimand: Estimand,
  rows: Int32Array,
): GroupEffect {
  const { scale } = getOutcomeKind(study);
  if (isSimpleSample(study)) {
    const { observation } = nuisances;
    const sample = selectRows(study, rows);
    const selected = observation && { ...observation, weights: gather(observation.weights, rows) };
    const [control, treated] = [0, contrast + 1].map((level) =>
      estimateSampleMean(sample, level, selected),
    );
    const means = createMeanPair({ control, treated });
    return { summary: summarizeMeanPair(means, scale), uncertainty: means.getUncertainty(-1, 1) };
  }
  const members = new Uint8Array(study.arm.length);
  for (const row of rows) members[row] = 1;
  const parts = estimateDoublyRobust(study, contrast, nuisances, estimand, members);
  return {
    summary: summarizeMeanPair(parts.means, scale),
    uncertainty: parts.uncertainty,
    influence: subtractInfluence(parts),
  };
}

export function createRowDetails(
  fitted: FittedContrast,
  estimand: Estimand,
  { kept, target, parts, effect }: AverageEffect,
): RowDetails {
  const { study, nuisances } = fitted;
  const rowCount = study.arm.length;
  const computeWeightedScores = (): Float64Array => {
    const totalWeight = mean(target) * rowCount;
    const estimate = parts.treated.estimate - parts.control.estimate;
    return subtractInfluence(parts).map(
      (value, row) => totalWeight * value + target[row] * estimate,
    );
  };
  return {
    sourceRows: 'sourceRows' in study ? (study.sourceRows as Int32Array) : undefined,
    kept,
    observed: nuisances.observation?.weights,
    estimateGroupEffect: (rows) => estimateGroupEffect(fitted, estimand, rows),
    getWeightedScores: estimand === 'ate' ? undefined : computeWeightedScores,
    getWeighting: () => ({
      propensity: tabulate(rowCount, (row) => getPropensity(fitted, row)),
      weights: tabulate(
        rowCount,
        (row) => effect.rows * (parts.control.weights[row] + parts.treated.weights[row]),
      ),
    }),
  };
}
