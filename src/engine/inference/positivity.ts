import type { Tree } from '../../schema/tree.ts';
import { countBelow } from '../numeric/arrays.ts';
import { estimateDesignEffect } from '../numeric/design-effect.ts';
import { mean } from '../numeric/statistics.ts';
import { type ArmResponse, hasKnownAssignment } from '../data/response.ts';

export interface LeafAssignment {
  tree: Tree;
  leafOfRow: Int32Array;
}

// A row's relative propensity for an arm is its propensity over the arm's share of all rows. It is 1 in any
// randomised trial, however rare the arm.

/** Overlap fails when a sizeable group's propensity for an arm is below both of these. */
const FAILURE_THRESHOLDS = { relative: 1 / 10, absolute: 1 / 40 };
/** Once it has failed, rows below this are not compared: with equal arms, Crump et al.'s 0.1. */
export const MIN_RELATIVE_PROPENSITY = 1 / 5;
/** A group is too small to test unless it would hold this many of the arm at the overall share. */
const MIN_EXPECTED_ROWS = 6;
const GROUP_GROWTH = 1.25;

export function createArmIndicator({ arm }: Pick<ArmResponse, 'arm'>, level: number): Uint8Array {
  return arm.map((value) => Number(value === level));
}

export function getArmShare({ arm, weights }: ArmResponse, level: number): number {
  let own = 0;
  let total = 0;
  for (let row = 0; row < arm.length; row++) {
    const weight = weights ? weights[row] : 1;
    own += weight * Number(arm[row] === level);
    total += weight;
  }
  return own / total;
}

/**
 * Whether some of the `population` has next to no counterpart in an arm. Groups are the rows with the
 * lowest propensities. A group's propensity is the mean of its modelled and its observed share, so neither
 * a shrunken model nor sampling noise decides alone; and the smaller the group, the emptier it must be.
 */
export function hasOverlapFailure(
  study: ArmResponse,
  level: number,
  propensity: Float64Array,
  population: Float64Array,
): boolean {
  const { arm, weights } = study;
  const share = getArmShare(study, level);
  const designEffect = estimateDesignEffect(createArmIndicator(study, level), study.clusters);
  const lowPropensities = propensity
    .filter((value) => value < MIN_RELATIVE_PROPENSITY * share)
    .sort();
  const descending: number[] = [];
  for (let size = lowPropensities.length; size >= 1; size /= GROUP_GROWTH)
    descending.push(lowPropensities[Math.floor(size) - 1]);
  const limits = Float64Array.from(descending).reverse();
  const [rows, propensitySums, members] = [0, 1, 2].map(() => new Float64Array(limits.length + 1));
  for (let row = 0; row < arm.length; row++) {
    const group = countBelow(limits, propensity[row]);
    const weight = weights?.[row] ?? 1;
    rows[group] += weight;
    propensitySums[group] += (weight * (propensity[row] + Number(arm[row] === level))) / 2;
    members[group] += population[row];
  }
  const populationSize = mean(population) * population.length;
  let [cumulativeRows, cumulativePropensity, cumulativeMembers] = [0, 0, 0];
  return limits.some((_, group) => {
    const expected = share * (cumulativeRows += rows[group]);
    const relativePropensity = (cumulativePropensity += propensitySums[group]) / expected;
    const limit = Math.min(FAILURE_THRESHOLDS.relative, FAILURE_THRESHOLDS.absolute / share);
    const size = (cumulativeMembers += members[group]) / populationSize;
    return (
      expected >= MIN_EXPECTED_ROWS * designEffect && relativePropensity < Math.min(limit, size)
    );
  });
}

/**
 * Marks the rows that have no support in an arm, for use once overlap has failed.
 * They are those with a low propensity, and those in a large excluded leaf that has hardly any of the arm,
 * since a smooth model blurs the edge of a rule such as "nobody over 70 is treated".
 */
export function findUnsupportedRows(
  study: ArmResponse,
  level: number,
  propensity: Float64Array,
  { tree, leafOfRow }: LeafAssignment,
): Uint8Array {
  const share = getArmShare(study, level);
  const [rows, inArm] = [0, 1].map(() => new Int32Array(tree.nodes.length));
  leafOfRow.forEach((leaf, row) => {
    rows[leaf]++;
    inArm[leaf] += Number(study.arm[row] === level);
  });
  const minimum =
    2 * MIN_EXPECTED_ROWS * estimateDesignEffect(createArmIndicator(study, level), study.clusters);
  const empty = tree.nodes.map(
    ({ excluded }, leaf) =>
      excluded &&
      rows[leaf] * share >= Math.max(minimum, (2 * inArm[leaf]) / MIN_RELATIVE_PROPENSITY),
  );
  return study.arm.map((_, row) =>
    Number(empty[leafOfRow[row]] || propensity[row] < MIN_RELATIVE_PROPENSITY * share),
  );
}

/**
 * Propensities bounded below for use as weights: 5 / (√n ln n) with equal arms (Gruber et al. 2022),
 * and in proportion for a rarer arm. n is the `count` of rows that the estimate is about.
 * A known propensity is used as it is.
 */
export function truncatePropensity(
  study: ArmResponse,
  level: number,
  propensity: Float64Array,
  count = propensity.length,
): Float64Array {
  if (hasKnownAssignment(study)) return propensity;
  const relative = Math.min(10 / (Math.sqrt(count) * Math.log(count)), MIN_RELATIVE_PROPENSITY);
  const minimum = relative * getArmShare(study, level);
  return propensity.map((value) => Math.max(value, minimum));
}
