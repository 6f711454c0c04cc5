// From a row's additive score to its expected outcome, for the losses that are not quadratic.
import { clamp, sigmoid } from '../../../numeric/statistics.ts';
import { createVector } from '../../../numeric/vectors.ts';

export interface Link {
  getMean(score: number): number;
  getSlope(score: number): number;
}

/** The expected outcome at evenly spaced scores from −`MAX_SCORE` to `MAX_SCORE`. It is flat beyond them. */
export type LinkTable = Float64Array;

export const MAX_SCORE = 12;
const STEPS_PER_UNIT = 16;
const STEP_COUNT = 2 * MAX_SCORE * STEPS_PER_UNIT;

const LOGISTIC_LINK: Link = {
  getMean: sigmoid,
  getSlope(score) {
    const probability = sigmoid(score);
    return probability * (1 - probability);
  },
};

export function tabulateLink(getMean: Link['getMean']): LinkTable {
  return createVector(STEP_COUNT + 1, (k) => getMean(k / STEPS_PER_UNIT - MAX_SCORE));
}

export function interpolateLink(table: LinkTable, score: number): number {
  const position = clamp((score + MAX_SCORE) * STEPS_PER_UNIT, 0, STEP_COUNT - 1e-9);
  const index = position | 0;
  return table[index] + (position - index) * (table[index + 1] - table[index]);
}

/** The link of a table, or the logistic link without one. */
export function createLink(table?: LinkTable): Link {
  if (!table) return LOGISTIC_LINK;
  const halfStep = 0.5 / STEPS_PER_UNIT;
  return {
    getMean: (score) => interpolateLink(table, score),
    getSlope: (score) =>
      STEPS_PER_UNIT *
      (interpolateLink(table, score + halfStep) - interpolateLink(table, score - halfStep)),
  };
}
