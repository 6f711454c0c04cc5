// Every group of adopters in every period, aggregated overall, by cohort and by time since adoption.
import { InputError } from '../../../schema/errors.ts';
import { formatCount } from '../../../schema/format.ts';
import { clamp } from '../../numeric/statistics.ts';
import { Aggregate, type AggregateEffect } from './aggregate.ts';
import { type Adjustment, type Comparison, GroupComparer } from './comparison.ts';
import { type AdoptionGroup, listAdoptionGroups, type Panel } from './panel.ts';

/** The event study reaches this many periods to each side of adoption. */
const MAX_OFFSET = 60;
/** Units × offsets, which bounds the memory of the influence values. */
const MAX_INFLUENCE_CELLS = 10_000_000;
/** Groups × periods × units. */
const MAX_COMPARED_CELLS = 2e9;

export interface GroupTimeEffects {
  overall: Aggregate;
  /** By first treated period. */
  byCohort: Map<number, Aggregate>;
  /** By periods since adoption. −1 is absent, since it is the base period. */
  byOffset: Map<number, Aggregate>;
}

type Visitor = (group: AdoptionGroup, period: number, comparison: Comparison) => void;

/** Visits each group's comparisons from `leadCount` periods before its adoption on. */
export function visitComparisons(
  panel: Panel,
  adjustment: Adjustment,
  groups: AdoptionGroup[],
  leadCount: number,
  visit: Visitor,
): void {
  const { periodCount, unitCount } = panel;
  if (groups.length * periodCount * unitCount > MAX_COMPARED_CELLS) {
    throw new InputError(
      'too-large',
      `The panel has ${formatCount(groups.length)} groups of adopters, ${formatCount(periodCount)} periods and ${formatCount(unitCount)} units, and their product may be at most ${formatCount(MAX_COMPARED_CELLS)}. Use longer periods.`,
    );
  }
  for (const group of groups) {
    const comparer = new GroupComparer(panel, adjustment, group);
    for (let period = Math.max(group.adoption - leadCount, 0); period < periodCount; period++) {
      const comparison = period === group.basePeriod ? undefined : comparer.compare(period);
      if (comparison) visit(group, period, comparison);
    }
  }
}

/** @param onTreatedCells Also receives each comparison after adoption. */
export function estimateGroupTimeEffects(
  panel: Panel,
  adjustment: Adjustment,
  groups: AdoptionGroup[],
  onTreatedCells: Visitor,
): GroupTimeEffects {
  const { unitCount } = panel;
  const effects: GroupTimeEffects = {
    overall: new Aggregate(unitCount),
    byCohort: new Map(),
    byOffset: new Map(),
  };
  const getAggregate = (aggregates: Map<number, Aggregate>, key: number): Aggregate =>
    aggregates.get(key) ?? aggregates.set(key, new Aggregate(unitCount)).get(key)!;
  const maxOffset = clamp(Math.floor(MAX_INFLUENCE_CELLS / unitCount / 2), 5, MAX_OFFSET);
  // Where most adoptions fall in a gap, the first period seen treated has to date them.
  const datedBalance = groups.reduce(
    (sum, { isAdoptionKnown, units }) => sum + (isAdoptionKnown ? 1 : -1) * units.length,
    0,
  );
  visitComparisons(panel, adjustment, groups, maxOffset, (group, period, comparison) => {
    const offset = period - group.adoption;
    const isDated = group.isAdoptionKnown || datedBalance < 0;
    if (isDated && offset <= maxOffset)
      getAggregate(effects.byOffset, offset).add(group, period, comparison);
    if (offset < 0) return;
    if (isDated) getAggregate(effects.byCohort, group.adoption).add(group, period, comparison);
    effects.overall.add(group, period, comparison);
    onTreatedCells(group, period, comparison);
  });
  return effects;
}

/** The overall effect alone, by default with no covariates; undefined if no treated cell has a comparison. */
export function estimateOverallEffect(
  panel: Panel,
  adjustment: Adjustment = { basis: [new Float32Array(panel.unitCount).fill(1)] },
): AggregateEffect | undefined {
  const overall = new Aggregate(panel.unitCount);
  visitComparisons(panel, adjustment, listAdoptionGroups(panel), 0, (...cells) =>
    overall.add(...cells),
  );
  return overall.periodsOfGroup.size > 0 ? overall.summarize(panel, adjustment) : undefined;
}
