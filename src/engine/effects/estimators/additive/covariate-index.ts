import { AxisFactory } from '../../../learners/additive/axis.ts';
import { type Probe, toProbe } from '../../../learners/additive/screen.ts';
import type { ArmResponse } from '../../../data/response.ts';

export const PROBE_KNOTS = 6;

/** The axes, screening probes and moderator indices that term selection reads. */
export interface CovariateIndex {
  axes: AxisFactory;
  probes: Probe[];
  moderators: Set<number>;
}

export function indexCovariates({ x, moderators }: ArmResponse): CovariateIndex {
  const axes = new AxisFactory(x.features, x.columns);
  const probes = x.columns.map((column, j) => toProbe(axes.axis(j, PROBE_KNOTS, true), column));
  return { axes, probes, moderators: new Set(moderators) };
}
