import { createExclusionRemedies, type Warning } from '../../../schema/diagnostic.ts';
import type { Effect } from '../../../schema/effect.ts';
import { createBlockingError } from '../../../schema/errors.ts';
import type { Estimand } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import { allocateShared, tabulate } from '../../numeric/arrays.ts';
import { quote, quoteList } from '../../data/names.ts';
import { type ArmResponse, MIN_ARM_ROWS } from '../../data/response.ts';
import {
  type DoublyRobust,
  estimateDoublyRobust,
  computeDoublyRobustScores,
} from '../../inference/doubly-robust.ts';
import { hasEqualPropensities } from '../../inference/known-propensity.ts';
import type { Nuisances } from '../../inference/nuisances.ts';
import { summarizeMeanPair } from '../../inference/effect-summary.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import { type FittedContrast, getPropensity, hasObservedOutcome } from './estimate.ts';
import { estimateVarianceReduction } from './experiment/variance-reduction.ts';
import { listOneArmGroups, markOneArmRows, type OneArmGroup } from './one-arm-groups.ts';
import { describePopulation } from './population.ts';
import {
  getArmShare,
  MIN_RELATIVE_PROPENSITY,
  hasOverlapFailure,
  type LeafAssignment,
  findUnsupportedRows,
} from '../../inference/positivity.ts';
import { computeTargetWeights } from '../../inference/target.ts';

export interface AverageEffect {
  effect: Effect;
  /** Each row's weight in the estimand. */
  target: Float64Array;
  /** The rows with counterparts in both arms, whatever the estimand: only they have an effect of their own. */
  comparable: Uint8Array;
  /** The rows that the estimate used. */
  kept: Uint8Array;
  /** Propensities, within the two arms, outside which rows were not used. */
  bounds: [number, number];
  /** Doubly robust, per row. */
  scores: Float64Array;
  parts: DoublyRobust;
  warnings: Warning[];
}

/** Fewer comparable rows than both of these are an artefact of smoothing a deterministic rule. */
const MIN_COMPARABLE = { rows: 100, share: 0.05 };

/** The arms whose overlap an estimand requires: the ATT needs controls for the treated, and no more. */
const REQUIRED_ARMS = { ate: [0, 1], att: [0], atc: [1], overlap: [] };

function throwNoOverlap(study: ArmResponse, { tree }: LeafAssignment, names: string[]): never {
  const splits = tree.nodes
    .filter(({ path }) => path.length < 3)
    .flatMap(({ feature }) => feature ?? []);
  const columns = [...new Set([...(study.strata ?? []).map(({ column }) => column), ...splits])];
  const cause = columns.length > 0 ? quoteList(columns) : 'the covariates';
  throw createBlockingError({
    code: 'no-overlap',
    columns,
    message: `Rows with ${quote(names[1])} and rows with ${quote(names[0])} cannot be compared: the arm is almost entirely decided by ${cause}, so hardly any row has a counterpart in the other arm. Leave out a column that records the treatment or was measured after it. If treatment really follows a fixed rule, adjusting for covariates cannot find its effect.`,
    remedies: createExclusionRemedies(columns.length < study.x.features.length ? columns : []),
  });
}

function countEvents(
  { study: { arm, armCount, outcome }, contrast, nuisances }: FittedContrast,
  kept: Uint8Array,
): Effect['events'] {
  const [rows, events] = [0, 1].map(() => new Int32Array(armCount));
  for (let row = 0; row < arm.length; row++) {
    if (!kept[row] || !hasObservedOutcome(nuisances, row)) continue;
    rows[arm[row]]++;
    events[arm[row]] += outcome[row];
  }
  const [control, treated] = [0, contrast + 1].map((level) => ({
    events: events[level],
    rows: rows[level],
  }));
  return { control, treated };
}

interface Options extends LeafAssignment {
  estimand: Estimand;
  arms: Analysis['arms'];
  /** Also leaves out the rows whose propensity for either of the two arms is below this. */
  minPropensity?: number;
}

interface Support extends Pick<AverageEffect, 'kept' | 'comparable'> {
  oneArmGroups: OneArmGroup[];
  /** The sides for whose low propensity rows were left out. */
  trimmed: number[];
}

/** The rows of `population` that can be compared. */
function findSupport(
  { study, contrast, nuisances }: FittedContrast,
  population: Float64Array,
  { estimand, arms, minPropensity, ...partition }: Options,
): Support {
  const { arm } = study;
  const { propensity } = nuisances;
  const levels = [0, contrast + 1];
  if (hasEqualPropensities(study)) {
    const allRows = allocateShared(Uint8Array, arm.length).fill(1);
    return { kept: allRows, comparable: allRows, oneArmGroups: [], trimmed: [] };
  }
  const oneArmGroups = listOneArmGroups(study, contrast, partition);
  // Levels that lack an arm are left out in any case, and are no reason to trim the other rows.
  const oneArmLevels = oneArmGroups.filter(({ isLeaf }) => !isLeaf);
  const otherPropensity = levels.map((level, side) => {
    const isLacking = markOneArmRows(oneArmLevels, [side], arm.length);
    return propensity[level].map((value, row) => Math.max(value, isLacking[row]));
  });
  /** The sides whose lack of rows is reason to leave some out: all of them, if any one fails. */
  const listFailingArms = (sides: number[], among: Float64Array): number[] =>
    sides.some((side) => hasOverlapFailure(study, levels[side], otherPropensity[side], among))
      ? sides
      : [];
  const findSupportedRows = (requiredSides: number[], trimmedSides: number[]): Uint8Array => {
    const rows = allocateShared(Uint8Array, arm.length).fill(1);
    for (const lacking of [
      markOneArmRows(oneArmGroups, requiredSides, arm.length),
      ...trimmedSides.map((side) =>
        findUnsupportedRows(study, levels[side], propensity[levels[side]], partition),
      ),
    ]) {
      for (let row = 0; row < arm.length; row++) rows[row] &= 1 - lacking[row];
    }
    for (let row = 0; minPropensity && row < arm.length; row++) {
      const treatedPropensity = getPropensity({ study, contrast, nuisances }, row);
      if (Math.min(treatedPropensity, 1 - treatedPropensity) < minPropensity) rows[row] = 0;
    }
    return rows;
  };
  const trimmed = listFailingArms(REQUIRED_ARMS[estimand], population);
  const kept = findSupportedRows(REQUIRED_ARMS[estimand], trimmed);
  const comparable =
    estimand === 'ate'
      ? kept
      : findSupportedRows(
          [0, 1],
          [...trimmed, ...listFailingArms([0, 1], computeTargetWeights(study, contrast, 'ate'))],
        );
  const counts = levels.map((level) =>
    comparable.reduce(
      (sum, is, row) => sum + is * Number(arm[row] === level && hasObservedOutcome(nuisances, row)),
      0,
    ),
  );
  const hasTooFewRows =
    counts[0] + counts[1] < Math.min(MIN_COMPARABLE.rows, MIN_COMPARABLE.share * arm.length);
  if (hasTooFewRows || Math.min(...counts) < MIN_ARM_ROWS)
    throwNoOverlap(study, partition, [arms[0].level, arms[contrast + 1].level]);
  return { kept, comparable, oneArmGroups, trimmed };
}

/** The doubly robust average effect, over as much of the estimand's population as can be compared. */
export function estimateAverageEffect(
  study: ArmResponse,
  contrast: number,
  nuisances: Nuisances,
  options: Options,
): AverageEffect {
  const { estimand, arms, ...partition } = options;
  const fitted = { study, contrast, nuisances };
  const levels = [0, contrast + 1];
  const population = computeTargetWeights(study, contrast, estimand, nuisances.propensity);
  const { kept, comparable, oneArmGroups, trimmed } = findSupport(fitted, population, options);
  const parts = estimateDoublyRobust(study, contrast, nuisances, estimand, kept);
  const described = describePopulation(
    estimand,
    population,
    kept,
    partition,
    oneArmGroups.map((group) => ({ ...group, missingArm: arms[levels[group.side]].level })),
  );
  const shares = levels.map((level) => getArmShare(study, level));
  const [controlBound, treatedBound] = shares.map((share, side) =>
    trimmed.includes(side) ? (MIN_RELATIVE_PROPENSITY * share) / (shares[0] + shares[1]) : 0,
  );
  const { scale, hasEvents } = getOutcomeKind(study);
  const subject = study.armCount > 2 ? `For ${quote(arms[contrast + 1].level)}: ` : '';
  return {
    effect: {
      ...summarizeMeanPair(parts.means, scale),
      events: hasEvents ? countEvents(fitted, kept) : undefined,
      varianceReduction: estimateVarianceReduction(fitted, estimand, kept, parts),
      method: 'doubly-robust',
      ...described,
    },
    target: kept.includes(0)
      ? tabulate(kept.length, (row) => population[row] * kept[row])
      : population,
    comparable,
    kept,
    bounds: [treatedBound, 1 - controlBound],
    scores: computeDoublyRobustScores(study, contrast, nuisances),
    parts,
    warnings: [
      ...(described.excludedRows > 0
        ? [
            {
              code: 'poor-overlap',
              message: subject + described.population,
              section: 'population' as const,
              contrast,
            },
          ]
        : []),
    ],
  };
}
