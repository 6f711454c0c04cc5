// The two estimates that stand beside the answer, and are never the answer.
import type { Interval } from '../../../schema/common.ts';
import type { Contrast } from '../../../schema/result.ts';
import { createInfluenceInterval } from '../../inference/mean-interval.ts';
import type { Panel } from './panel.ts';

const MAX_SWEEPS = 200;
const TOLERANCE = 1e-9;

/** Subtracts from `values` their weighted mean, for each unit or over all cells. Returns the largest mean in absolute value. */
function center(values: Float64Array[], weights: Float64Array[], isByUnit: boolean): number {
  const [sums, totals] = [0, 1].map(() => new Float64Array(isByUnit ? values[0].length : 1));
  const stride = Number(isByUnit);
  values.forEach((cells, period) => {
    const cellWeights = weights[period];
    for (let unit = 0; unit < cells.length; unit++) {
      sums[stride * unit] += cellWeights[unit] * cells[unit];
      totals[stride * unit] += cellWeights[unit];
    }
  });
  const means = sums.map((sum, index) => sum / totals[index] || 0);
  for (const cells of values)
    for (let unit = 0; unit < cells.length; unit++) cells[unit] -= means[stride * unit];
  return means.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
}

/** Removes unit and period effects in place, by alternating projections. A balanced panel needs one sweep. */
function removeFixedEffects(values: Float64Array[], weights: Float64Array[]): void {
  const scale = center(values, weights, true);
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    values.forEach((cells, period) => center([cells], [weights[period]], false));
    if (center(values, weights, true) <= TOLERANCE * scale) return;
  }
}

/** The slope of the outcome on the treatment, once `residualize` has removed the other terms from both. */
function estimateSlope(panel: Panel, residualize: (values: Float64Array[]) => void): Interval {
  const { weights, adoption, unitCount, clusters } = panel;
  const outcome = panel.outcome.map((cells) => cells.slice());
  const treatment = outcome.map((cells, period) =>
    cells.map((_, unit) => Number(period >= adoption[unit])),
  );
  residualize(outcome);
  residualize(treatment);
  const [products, squares] = [0, 1].map(() => new Float64Array(unitCount));
  treatment.forEach((cells, period) => {
    for (let unit = 0; unit < unitCount; unit++) {
      products[unit] += weights[period][unit] * cells[unit] * outcome[period][unit];
      squares[unit] += weights[period][unit] * cells[unit] * cells[unit];
    }
  });
  const total = squares.reduce((a, b) => a + b);
  const slope = products.reduce((a, b) => a + b) / total;
  const influence = products.map((product, unit) => (product - slope * squares[unit]) / total);
  return createInfluenceInterval(slope, influence, clusters);
}

export function estimateConventionalEffects(
  panel: Panel,
): Pick<Contrast, 'naive' | 'alternatives'> {
  const { weights } = panel;
  const fixedEffects = estimateSlope(panel, (values) => removeFixedEffects(values, weights));
  return {
    naive: estimateSlope(panel, (values) => center(values, weights, false)),
    alternatives: Number.isFinite(fixedEffects.estimate)
      ? [{ label: 'Two-way fixed effects', ...fixedEffects }]
      : [],
  };
}
