// Synthetic difference in differences (Arkhangelsky et al. 2021), for a few treated units.
import type { Interval } from '../../../schema/common.ts';
import { createStudentInterval } from '../../inference/mean-interval.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { fitSimplexWeights } from '../../numeric/simplex.ts';
import { mean, variance } from '../../numeric/statistics.ts';
import { dot } from '../../numeric/vectors.ts';
import type { Aggregate } from './aggregate.ts';
import { MIN_CONTROL_CLUSTERS, type Panel, type UntreatedFit } from './panel.ts';

export const SYNTHETIC_CONTROL_LABEL = 'Synthetic control weighting';

const MAX_DONORS = 100;
const MAX_PLACEBOS = 40;
const MAX_PRE_PERIODS = 40;
const MAX_TREATED_SERIES = 12;
/** A donor's other periods are filled with the common trend. */
const MIN_OBSERVED_SHARE = 0.7;
/** The penalty of the time weights, in noise standard deviations. It only makes them unique. */
const TIME_PENALTY = 1e-6;

/** A unit's outcomes before adoption, and their mean after it. */
interface Series {
  before: Float64Array;
  after: number;
}

function centerValues(values: Float64Array): Float64Array {
  const center = mean(values);
  return values.map((value) => value - center);
}

/** Donors are weighted to follow the treated unit before adoption, and periods to resemble those after it. */
export function estimateSyntheticEffect(
  treated: Series,
  donors: Series[],
  postPeriodCount: number,
): number {
  const steps = donors.flatMap(({ before }) =>
    Array.from(before.subarray(1), (value, period) => value - before[period]),
  );
  const noise = variance(steps);
  const unitWeights = fitSimplexWeights(
    donors.map(({ before }) => centerValues(before)),
    centerValues(treated.before),
    Math.sqrt(postPeriodCount) * noise * treated.before.length,
  );
  const timeWeights = fitSimplexWeights(
    Array.from(treated.before, (_, period) =>
      centerValues(Float64Array.from(donors, ({ before }) => before[period])),
    ),
    centerValues(Float64Array.from(donors, ({ after }) => after)),
    TIME_PENALTY ** 2 * noise * donors.length,
  );
  const getChange = ({ before, after }: Series): number => after - dot(timeWeights, before);
  return getChange(treated) - dot(unitWeights, Float64Array.from(donors, getChange));
}

/** The mean of `units` in each period, less their own levels; NaN where none is observed. */
function averageSeries(panel: Panel, levels: Float64Array, units: number[]): Float64Array {
  return Float64Array.from(panel.outcome, (cells, period) =>
    mean(
      units.map((unit) => cells[unit] - levels[unit]),
      units.map((unit) => panel.weights[period][unit]),
    ),
  );
}

function splitByCluster({ clusters }: Panel, units: Int32Array): number[][] {
  return [...Map.groupBy(units, (unit) => (clusters ? clusters[unit] : unit)).values()];
}

/** The weighted mean over the treated units or clusters; undefined with too few donors or periods before adoption. */
export function estimateSyntheticControl(
  panel: Panel,
  { levels, trend }: UntreatedFit,
  overall: Aggregate,
  seed: number,
): Interval | undefined {
  const { adoption, referenceAdoption, unitCount } = panel;
  const random = new Random(seed, 'donors');
  const pool = splitByCluster(
    panel,
    indicesWhere(unitCount, (unit) => adoption[unit] >= referenceAdoption),
  );
  const donorValues = Array.from(random.sample(pool.length, MAX_DONORS), (index) =>
    averageSeries(panel, levels, pool[index]),
  );
  const parts = [...overall.periodsOfGroup]
    .flatMap(([group, periods]) =>
      splitByCluster(panel, group.units).map((units) => ({
        group,
        periods,
        units,
        weight: mean(gather(overall.weights, units)) * units.length,
      })),
    )
    .filter(({ weight }) => weight > 0);
  if (parts.length > MAX_TREATED_SERIES) return undefined;
  const total = parts.reduce((sum, { weight }) => sum + weight, 0);
  let [estimate, errorVariance, donorCount] = [0, 0, Infinity];
  for (const { group, periods, units, weight } of parts) {
    const values = averageSeries(panel, levels, units);
    const isObserved = (period: number): boolean => !Number.isNaN(values[period]);
    const before = [...indicesWhere(group.adoption, isObserved).slice(-MAX_PRE_PERIODS)];
    const after = periods.filter(isObserved);
    const toSeries = (own: Float64Array): Series => {
      const getValue = (period: number): number =>
        Number.isNaN(own[period]) ? trend[period] : own[period];
      return { before: Float64Array.from(before, getValue), after: mean(after.map(getValue)) };
    };
    const donors = donorValues
      .filter((own) =>
        [before, after].every(
          (window) =>
            mean(window.map((period) => Number(!Number.isNaN(own[period])))) >= MIN_OBSERVED_SHARE,
        ),
      )
      .map(toSeries);
    if (before.length < 2 || donors.length < MIN_CONTROL_CLUSTERS) return undefined;
    const placebos = Array.from(random.sample(donors.length, MAX_PLACEBOS), (index) =>
      estimateSyntheticEffect(donors[index], donors.toSpliced(index, 1), after.length),
    );
    estimate += (weight / total) * estimateSyntheticEffect(toSeries(values), donors, after.length);
    errorVariance += (weight / total) ** 2 * mean(placebos.map((effect) => effect * effect));
    donorCount = Math.min(donorCount, placebos.length);
  }
  return createStudentInterval(estimate, {
    standardError: Math.sqrt(errorVariance),
    freedom: donorCount - 1,
  });
}
