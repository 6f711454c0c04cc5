// The functions of the covariates that trends may follow.
import type { Covariates } from '../../data/encoding/covariates.ts';
import { getEncoded } from '../../inference/held-out.ts';
import { selectTerms } from '../../learners/linear/index.ts';
import { Inputs, type Term } from '../../learners/linear/terms.ts';
import type { Problem } from '../../learners/problem.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { quantile } from '../../numeric/statistics.ts';
import { listAdopters, type Panel, type UntreatedFit } from './panel.ts';

/** Terms and propensities are learned from at most this many units. The comparisons use all. */
const MAX_TRAINING_UNITS = 20_000;
/** With fewer units than this, or fewer adopters than a quarter of it, the basis is linear. */
const MIN_FLEXIBLE_UNITS = 40;

export function sampleUnits(units: Int32Array, seed: number): Int32Array {
  return gather(units, new Random(seed, 'units').sample(units.length, MAX_TRAINING_UNITS));
}

/** The regression of each unit's untreated outcomes, less the common trend, on a function of the period. */
function createSlopeProblem(
  panel: Panel,
  { levels, trend }: UntreatedFit,
  getRegressor: (period: number) => number,
): Problem {
  const { unitCount, outcome, weights, adoption, unitWeights, clusters } = panel;
  const [counts, sums, squares, products] = [0, 1, 2, 3].map(() => new Float64Array(unitCount));
  outcome.forEach((cells, period) => {
    const regressor = getRegressor(period);
    for (let unit = 0; unit < unitCount; unit++) {
      if (period >= adoption[unit] || weights[period][unit] === 0) continue;
      counts[unit]++;
      sums[unit] += regressor;
      squares[unit] += regressor * regressor;
      products[unit] += regressor * (cells[unit] - trend[period] - levels[unit]);
    }
  });
  const information = squares.map((square, unit) => square - sums[unit] ** 2 / counts[unit]);
  return {
    loss: 'squared',
    target: products.map((product, unit) => product / information[unit]),
    weights: information.map((value, unit) => value * unitWeights[unit]),
    rows: indicesWhere(unitCount, (unit) => information[unit] > 1e-9),
    clusters,
  };
}

/**
 * The constant, the covariates, and every spline, product or step that predicts either the untreated trends
 * or adoption (double selection; Belloni et al. 2014). One basis serves all cohorts and periods.
 */
export function selectTrendBasis(
  panel: Panel,
  fit: UntreatedFit,
  x: Covariates,
  seed: number,
): Float32Array[] {
  const { unitCount, adoption, referenceAdoption, unitWeights, clusters } = panel;
  if (x.features.length === 0) return [new Float32Array(unitCount).fill(1)];
  const { dense } = getEncoded(x);
  const allUnits = indicesWhere(unitCount, () => true);
  const adopters = listAdopters(panel);
  const medianAdoption = quantile(gather(adoption, adopters).sort(), 0.5);
  const problems = [
    createSlopeProblem(panel, fit, (period) => period),
    createSlopeProblem(panel, fit, (period) => Number(period >= medianAdoption)),
  ];
  if (adopters.length >= MIN_FLEXIBLE_UNITS / 4) {
    const target = adoption.map((period) => Number(period < referenceAdoption));
    problems.push({ loss: 'logistic', target, weights: unitWeights, rows: allUnits, clusters });
  }
  const terms = new Map<string, Term>();
  for (const problem of problems) {
    if (problem.rows.length === 0) continue;
    const rows = sampleUnits(problem.rows, seed);
    const selected = selectTerms(
      dense,
      { ...problem, rows },
      { flexible: rows.length >= MIN_FLEXIBLE_UNITS },
    );
    for (const term of selected.terms) terms.set(JSON.stringify(term), term);
  }
  const inputs = new Inputs(dense, allUnits);
  return Array.from(terms.values(), (term) => inputs.evaluate(term));
}
