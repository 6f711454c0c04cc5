// The dose–response curve as a result holds it.
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { Histogram, Interval } from '../../../schema/common.ts';
import type { CurvePoint, DoseResponse } from '../../../schema/dose.ts';
import { MIN_DISCLOSED_ROWS } from '../../data/encoding/anonymize.ts';
import { type LinearEstimate, mapInterval } from '../../inference/effect-summary.ts';
import { createInfluenceInterval, estimateUncertainty } from '../../inference/mean-interval.ts';
import { countBelow } from '../../numeric/arrays.ts';
import { Cholesky } from '../../numeric/cholesky.ts';
import { sumByCluster } from '../../numeric/grouping.ts';
import { clamp, mean, quantile, variance } from '../../numeric/statistics.ts';
import { combine, dot } from '../../numeric/vectors.ts';
import { getOutcomeKind } from '../../outcomes/registry.ts';
import { roundToSpread } from '../exposure/cut-points.ts';
import type { DoseFunction } from './basis.ts';
import { TAIL_SHARE } from './outliers.ts';
import type { PopulationCurve } from './population-curve.ts';
import type { DoseStudy } from './prepare-study.ts';
import { type DoseSupport, MIN_EXPECTED_ROWS } from './support.ts';

const POINT_COUNT = 41;
const BIN_COUNT = 30;
/** The doses near a point are those within this share of the curve's range. */
const NEIGHBOURHOOD_SHARE = 0.05;

function getRange({ sortedDoses, compared }: DoseStudy): [number, number] {
  const { control, treated } = compared;
  return [
    Math.min(quantile(sortedDoses, TAIL_SHARE), control, treated),
    Math.max(quantile(sortedDoses, 1 - TAIL_SHARE), control, treated),
  ];
}

/** The doses that occur, if they are few; otherwise round, evenly spaced ones. The two compared are always among them. */
function listCurveDoses(study: DoseStudy): number[] {
  const [low, high] = getRange(study);
  const { control, treated } = study.compared;
  const inside = study.sortedDoses.filter(
    (dose, i, all) => dose >= low && dose <= high && dose !== all[i - 1],
  );
  const isIntegral = inside.every(Number.isInteger);
  const spaced = Array.from({ length: POINT_COUNT }, (_, k) => {
    const dose = low + (k * (high - low)) / (POINT_COUNT - 1);
    return isIntegral ? Math.round(dose) : roundToSpread(dose, high - low);
  });
  const isDiscrete =
    inside.length <= POINT_COUNT && inside.length * MIN_DISCLOSED_ROWS <= study.dose.length;
  const halfStep = (high - low) / (2 * (POINT_COUNT - 1));
  const isApart = (dose: number): boolean =>
    Math.min(Math.abs(dose - control), Math.abs(dose - treated)) > halfStep;
  return [...new Set([...(isDiscrete ? inside : spaced.filter(isApart)), control, treated])].sort(
    (a, b) => a - b,
  );
}

/** Whether enough rows got about this dose for the curve there to rest on data. */
export function hasNearbyRows(study: DoseStudy, dose: number): boolean {
  const [low, high] = getRange(study);
  const radius = NEIGHBOURHOOD_SHARE * (high - low);
  const { sortedDoses } = study;
  const minCount = clamp(sortedDoses.length / 200, 1, MIN_DISCLOSED_ROWS);
  return (
    countBelow(sortedDoses, dose + radius) - countBelow(sortedDoses, dose - radius) >= minCount
  );
}

/** Integer doses get bins of whole numbers. */
function countDoses({ sortedDoses }: DoseStudy, doses: number[]): Histogram {
  const [low, high] = [doses[0], doses.at(-1)!];
  const isIntegral = sortedDoses.every(Number.isInteger);
  const width = isIntegral
    ? Math.ceil((high - low + 1) / BIN_COUNT)
    : (high - low) / (BIN_COUNT - 1);
  const start = low - (isIntegral ? 0.5 : width / 2);
  const edges = Array.from(
    { length: Math.ceil((high - start) / width) + 1 },
    (_, k) => start + k * width,
  );
  const ranks = edges.map((edge) => countBelow(sortedDoses, edge));
  return { edges, counts: ranks.slice(1).map((rank, k) => rank - ranks[k]) };
}

/**
 * Cov(θ(D), D) / Var(D), the slope of the line that best fits the curve θ, whose coordinates' estimates are `axes`.
 * Unless θ is a line, it also depends on which doses were sampled.
 */
function estimateAverageSlope(
  { dose, whole }: DoseStudy,
  curve: PopulationCurve,
  axes: LinearEstimate[],
  target: Float64Array,
): Interval {
  const center = mean(dose, target);
  const squares = variance(dose, target) * mean(target) * dose.length;
  const weights = dose.map((value, row) => (target[row] * (value - center)) / squares);
  const sums = new Float64Array(axes.length);
  const values = dose.map((value, row) =>
    curve.getCoordinates(value).reduce((sum, coordinate, k) => {
      sums[k] += weights[row] * coordinate;
      return sum + axes[k].estimate * coordinate;
    }, 0),
  );
  const [slope, level] = [dot(weights, values), mean(values, target)];
  const influence = combine(
    axes.map((axis) => axis.influence),
    sums,
  ).map(
    (value, row) => value + weights[row] * (values[row] - level - slope * (dose[row] - center)),
  );
  return createInfluenceInterval(slope, influence, whole.clusters);
}

/** For each point, a vector whose distances from the others are the 95% margins of their differences. */
function computeLoadings(
  influences: Float64Array[],
  points: number[][],
  clusters?: Int32Array,
): number[][] {
  const sums = influences.map((influence) => Float64Array.from(sumByCluster(influence, clusters)));
  const size = sums.length;
  const covariance = new Float64Array(size * size).map((_, cell) => {
    const [i, j] = [Math.floor(cell / size), cell % size];
    return j > i ? 0 : dot(sums[i], sums[j]) * (i === j ? 1 + 1e-10 : 1);
  });
  const { lower } = new Cholesky(covariance, size);
  const critical = tQuantile(0.975, estimateUncertainty(sums[1]).freedom);
  return points.map((point) =>
    point.map(
      (_, j) => critical * point.reduce((sum, value, i) => sum + value * lower[i * size + j], 0),
    ),
  );
}

export function describeCurve(
  study: DoseStudy,
  curve: PopulationCurve,
  { shape, support, target }: { shape: DoseFunction; support: DoseSupport; target: Float64Array },
): { curve: CurvePoint[]; doseResponse: DoseResponse } {
  const { clusters } = study.whole;
  const doses = listCurveDoses(study);
  const points = doses.map((dose) => curve.getCoordinates(dose));
  const axes = points[0].map((_, k) => curve.estimate(points[0].map((__, j) => Number(j === k))));
  const influences = axes.map(({ influence }) => influence);
  const estimateAt = (point: number[]) =>
    createInfluenceInterval(
      dot(
        Float64Array.from(axes, ({ estimate }) => estimate),
        Float64Array.from(point),
      ),
      combine(influences, point),
      clusters,
    );
  const { hasEvents } = getOutcomeKind(study.whole);
  return {
    curve: doses.map((dose, k) => ({
      dose,
      ...mapInterval(estimateAt(points[k]), (value) => (hasEvents ? clamp(value, 0, 1) : value)),
      supportedShare: hasNearbyRows(study, dose)
        ? mean(support.findSupportedRows(dose, MIN_EXPECTED_ROWS.marking), target)
        : 0,
    })),
    doseResponse: {
      ...study.compared,
      slope: estimateAverageSlope(study, curve, axes, target),
      histogram: countDoses(study, doses),
      moderation: doses.map(shape),
      loadings: computeLoadings(influences, points, clusters),
    },
  };
}
