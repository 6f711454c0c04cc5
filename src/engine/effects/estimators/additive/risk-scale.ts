import { selectCovariateRows } from '../../../data/encoding/covariates.ts';
import {
  addValues,
  buildDesign,
  type Design,
  evaluate,
} from '../../../learners/additive/design.ts';
import { combine, createVector } from '../../../numeric/vectors.ts';
import { gather } from '../../../numeric/arrays.ts';
import { Random } from '../../../numeric/random.ts';
import { clamp, mean } from '../../../numeric/statistics.ts';
import type { ArmResponse } from '../../../data/response.ts';
import { addCurves, type Curves, type Fitted } from './fitted.ts';
import { interpolateLink, type LinkTable } from './link.ts';

/** Background sample sizes for the estimate, and for each draw's deviation from it. */
const BACKGROUND = { estimate: 1024, draws: 48 };

interface Background {
  design: Design;
  weights?: Float64Array;
}

/** exp(−logOdds), clamped to prevent overflow. */
function toInverseOdds(logOdds: number): number {
  return Math.exp(-clamp(logOdds, -100, 100));
}

/**
 * Partial dependence (Friedman 2001): for each slot of each term, the mean outcome over the background when
 * that term takes the slot's value and the others keep each row's.
 */
function computePartialDependence(
  { design, weights }: Background,
  block: Float64Array,
  table?: LinkTable,
): Float64Array {
  const { rowCount, terms, bands } = design;
  const logOdds = evaluate(design, block);
  const total = rowCount * (weights ? mean(weights) : 1);
  const shares = createVector(rowCount, (row) => (weights?.[row] ?? 1) / total);
  const dependence = new Float64Array(block.length);
  const others = new Float64Array(rowCount);
  terms.forEach(({ start, size }, t) => {
    addValues(bands[t], block, others.fill(0));
    for (let row = 0; row < rowCount; row++)
      others[row] = table ? logOdds[row] - others[row] : toInverseOdds(logOdds[row] - others[row]);
    for (let column = start; column < start + size; column++) {
      const own = toInverseOdds(block[column]);
      let sum = 0;
      if (table) {
        for (let row = 0; row < rowCount; row++)
          sum += shares[row] * interpolateLink(table, block[column] + others[row]);
      } else for (let row = 0; row < rowCount; row++) sum += shares[row] / (1 + own * others[row]);
      dependence[column] = sum;
    }
  });
  return dependence;
}

/** Each block's terms as expected outcomes (μ) and their differences (τ), up to a constant in each term. */
export function toRiskScale(
  { plans, baseline, effects, linkTables }: Fitted,
  design: Design,
  { x, weights }: ArmResponse,
  seed: number,
): Curves[] {
  const risks = evaluate(design, baseline.mean);
  const pool = new Random(seed, 'icnn background')
    .sample(x.rowCount, 16 * BACKGROUND.estimate)
    .sort((a, b) => risks[a] - risks[b]);
  // A systematic sample in the order of risk has a far lower variance than a simple random one.
  const [estimateRows, drawRows] = [BACKGROUND.estimate, BACKGROUND.draws].map(
    (size): Background => {
      const length = Math.min(size, pool.length);
      const rows = Int32Array.from(
        { length },
        (_, i) => pool[Math.floor(((i + 0.5) * pool.length) / length)],
      );
      const axes = plans.map((plan) => plan.axes);
      return {
        design: buildDesign(axes, selectCovariateRows(x, rows)),
        weights: weights && gather(weights, rows),
      };
    },
  );
  const dependence = (curves: Curves, arm: number): Curves => {
    const [fine, coarse] = [estimateRows, drawRows].map((rows) =>
      computePartialDependence(rows, curves.mean, linkTables?.[arm]),
    );
    const draws = curves.draws.map((draw) =>
      combine(
        [computePartialDependence(drawRows, draw, linkTables?.[arm]), coarse, fine],
        [1, -1, 1],
      ),
    );
    return { mean: fine, draws };
  };
  const control = dependence(baseline, 0);
  return [
    control,
    ...effects.map((effect, contrast) =>
      addCurves(dependence(addCurves(baseline, effect), contrast + 1), control, -1),
    ),
  ];
}
