// The effect on the treated, and whom it covers.
import type { Effect, EffectSummary } from '../../../schema/effect.ts';
import { formatCount } from '../../../schema/format.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import { pluralize } from '../../data/names.ts';
import {
  createMeanPair,
  summarizeEstimate,
  summarizeMeanPair,
} from '../../inference/effect-summary.ts';
import type { Aggregate, AggregateEffect } from './aggregate.ts';
import type { Panel } from './panel.ts';
import type { TreatedCells } from './treated-cells.ts';

/** The effect with the treated rows' mean outcome, and their mean had they stayed untreated. */
function summarizeWithMeans(
  effect: AggregateEffect,
  { weights }: Aggregate,
  cells: TreatedCells,
  panel: Panel,
  scale: EffectScale,
): EffectSummary {
  const outcomes = new Float64Array(panel.unitCount);
  cells.units.forEach(
    (unit, cell) =>
      (outcomes[unit] += cells.weights[cell] * panel.outcome[cells.periods[cell]][unit]),
  );
  const total = weights.reduce((a, b) => a + b);
  const estimate = outcomes.reduce((a, b) => a + b) / total;
  const influence = outcomes.map((sum, unit) => (sum - estimate * weights[unit]) / total);
  const control = {
    estimate: estimate - effect.estimate,
    influence: influence.map((value, unit) => value - effect.influence[unit]),
  };
  return summarizeMeanPair(
    createMeanPair({ control, treated: { estimate, influence } }, panel.clusters),
    scale,
  );
}

/** The treated rows that have no comparison, by cause. */
function listExclusions(
  panel: Panel,
  isMatched: Uint8Array,
  comparedRowCount: number,
): Effect['excludedRules'] {
  let [unmatched, late, other] = [0, 0, -comparedRowCount];
  panel.rowCounts.forEach((counts, period) => {
    for (let unit = 0; unit < counts.length; unit++) {
      if (period < panel.adoption[unit]) continue;
      if (isMatched[unit] === 0) unmatched += counts[unit];
      else if (period >= panel.referenceAdoption) late += counts[unit];
      else other += counts[unit];
    }
  });
  return [
    { rule: 'periods in which too few units are still untreated', n: late },
    { rule: 'units with covariates that no control unit has', n: unmatched },
    { rule: 'periods in which too few like control units are observed', n: other },
  ]
    .filter(({ n }) => n > 0)
    .sort((a, b) => b.n - a.n);
}

export function describeEffect(
  panel: Panel,
  effect: AggregateEffect,
  overall: Aggregate,
  cells: TreatedCells,
  isMatched: Uint8Array,
  scale: EffectScale,
): Effect {
  const { placeboCount, unitCount } = effect;
  const rowCount = cells.units.reduce(
    (sum, unit, cell) => sum + panel.rowCounts[cells.periods[cell]][unit],
    0,
  );
  const excludedRules = listExclusions(panel, isMatched, rowCount);
  const excludedRows = excludedRules.reduce((sum, { n }) => sum + n, 0);
  const population = [
    `The estimate covers ${pluralize(rowCount, 'treated row')} of ${pluralize(unitCount, 'unit')}.`,
    `It compares their change since the last period before adoption with that of the units ${panel.usesNeverTreatedOnly ? 'never' : 'not yet'} treated.`,
    excludedRows > 0 &&
      `It leaves out ${pluralize(excludedRows, 'treated row')} with no comparison.`,
    placeboCount !== undefined &&
      `With so few treated, the interval comes from ${formatCount(placeboCount)} placebo ${panel.clusters ? 'clusters' : 'units'}, and assumes that the treated are no noisier than they are.`,
  ];
  return {
    ...(placeboCount === undefined
      ? summarizeWithMeans(effect, overall, cells, panel, scale)
      : summarizeEstimate(effect.estimate, effect, scale)),
    estimand: excludedRows > 0 ? 'att-comparable' : 'att',
    method: 'difference-in-differences',
    rows: rowCount,
    excludedRows,
    excludedRules,
    population: population.filter(Boolean).join(' '),
  };
}
