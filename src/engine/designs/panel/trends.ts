// The raw mean outcome of each cohort over the periods.
import type { Trends, TrendSeries } from '../../../schema/adoption.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { countByGroup } from '../../numeric/grouping.ts';
import { mean } from '../../numeric/statistics.ts';
import type { Panel } from './panel.ts';

/** More cohorts than this are drawn in ranges of about equal size. */
const MAX_COHORT_SERIES = 5;

/** The first and last adoption of each series of adopters. */
function listCohortRanges({ adoption, periodCount }: Panel): [number, number][] {
  const sizes = countByGroup({ codes: adoption, count: periodCount + 1 }).subarray(0, periodCount);
  const cohorts = [...indicesWhere(periodCount, (period) => sizes[period] > 0)];
  if (cohorts.length <= MAX_COHORT_SERIES) return cohorts.map((cohort) => [cohort, cohort]);
  const total = sizes.reduce((a, b) => a + b);
  let passed = 0;
  const ranges = Map.groupBy(cohorts, (cohort) =>
    Math.floor((MAX_COHORT_SERIES * ((passed += sizes[cohort]) - sizes[cohort] / 2)) / total),
  );
  return Array.from(ranges.values(), (members) => [members[0], members.at(-1)!]);
}

function averageUnits(
  panel: Panel,
  period: number,
  units: Int32Array,
): { value: number; rowCount: number } {
  const [outcome, weights, rowCounts] = [
    panel.outcome[period],
    panel.weights[period],
    panel.rowCounts[period],
  ];
  let [sum, total, rowCount] = [0, 0, 0];
  for (const unit of units) {
    sum += weights[unit] * outcome[unit];
    total += weights[unit];
    rowCount += rowCounts[unit];
  }
  return { value: sum / total, rowCount };
}

function describeSeries(
  panel: Panel,
  [first, last]: [number, number],
  labels: string[],
): TrendSeries {
  const { adoption, unitCount, periodCount } = panel;
  const units = indicesWhere(
    unitCount,
    (unit) => adoption[unit] >= first && adoption[unit] <= last,
  );
  const points = labels.map((_, period) => averageUnits(panel, period, units));
  const isShifted = points.every(({ rowCount }) => rowCount < MIN_DISCLOSED_ROWS);
  const gaps = points.slice(0, isShifted ? last : 0).flatMap(({ value, rowCount }, period) => {
    const untreated = indicesWhere(unitCount, (unit) => adoption[unit] > period);
    return rowCount > 0 ? value - averageUnits(panel, period, untreated).value : [];
  });
  const shift = isShifted ? mean(gaps) : 0;
  const range = first === last ? labels[first] : `${labels[first]} to ${labels[last]}`;
  return {
    label: first === periodCount ? 'Never treated' : `Treated from ${range}`,
    units: units.length,
    adoption: first === periodCount ? undefined : first,
    means: points.map(({ value, rowCount }) =>
      rowCount >= (isShifted ? 1 : MIN_DISCLOSED_ROWS) ? value - shift : null,
    ),
    isShifted,
  };
}

export function describeTrends(panel: Panel, periods: string[]): Trends {
  const { adoption, periodCount } = panel;
  const ranges = listCohortRanges(panel);
  if (adoption.includes(periodCount)) ranges.push([periodCount, periodCount]);
  return {
    periods,
    series: ranges.toReversed().map((range) => describeSeries(panel, range, periods)),
  };
}
