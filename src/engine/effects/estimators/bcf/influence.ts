import { type LeaveOneOutSums, poolLeaveOneOutSums } from '../../../learners/bart/leave-one-out.ts';
import type { Influence } from '../../influence.ts';

/**
 * The influence of each row on the chains' posterior.
 * @param order The study's row for each row of the chains' model.
 * @param inverseLink From the forest's sum to the outcome's units, up to a constant.
 */
export function computeForestInfluence(
  chains: LeaveOneOutSums[],
  order: Int32Array,
  inverseLink: (value: number) => number,
): Influence {
  const [control, treated] = poolLeaveOneOutSums(chains).map(({ fitted, leftOut }) => {
    const change = new Float64Array(order.length);
    order.forEach((row, i) => (change[row] = inverseLink(fitted[i]) - inverseLink(leftOut[i])));
    return change;
  });
  return { baseline: control, effects: [treated.map((change, row) => change - control[row])] };
}
